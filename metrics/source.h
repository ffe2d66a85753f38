/*
 * A source yields raw deltas for a range of GPU work. This is the part of it that no graphics API
 * touches: what it can count and which inputs can be counted together.
 *
 * A stream source is whole here, through `start`. A snapshot source records commands, so a front end
 * extends it (layer/vulkan/measure/snapshot.h).
 *
 * A source describes hardware and may serve several devices at once. Its callbacks may run on any thread.
 */
#pragma once

#include "base/settings.h"
#include "metrics/program.h"

struct dm_catalog;
struct dm_samples_folder;
struct dm_sampler;
struct dm_source;

/* What a source must be programmed with for one pass. */
struct dm_config {
    const struct dm_binding *binding; /* The set's table. Both are NULL when no set is needed. */
    const struct dm_table_set *set;
    uint32_t *inputs; /* Ascending. */
    uint32_t input_count;
};

/* `list` is required, and `destroy` of a source that is given to dm_probe_add. */
struct dm_source_ops {
    void (*destroy)(struct dm_source *source);
    /* Adds the source's counters. False when memory ran out. */
    bool (*list)(struct dm_source *source, struct dm_catalog *catalog);
    /* Whether this device delivers the input. A counter that needs one that it lacks is not listed. */
    bool (*supplies)(const struct dm_source *source, uint32_t input);
    /* For a stream: the nanoseconds between an input's steps, where it moves more seldom than it is sampled.
     */
    uint64_t (*step_period)(const struct dm_source *source, uint32_t input);
    /* Whether these inputs can be counted in one pass. */
    bool (*fits)(const struct dm_source *source, const struct dm_config *config);
    /* The profiling lock: false while another user has the hardware. Never waits. */
    bool (*try_lock)(struct dm_source *source);
    void (*unlock)(struct dm_source *source);
    /* Starts a stream. `config` outlives the sampler. NULL on failure. */
    struct dm_sampler *(*start)(struct dm_source *source, const struct dm_config *config,
                                struct dm_error *error);
};

struct dm_source {
    const struct dm_source_ops *ops;
    const char *name;
    uint32_t input_count;
    uint16_t counter_flags; /* dm_counter_flag bits that all its counters have. */
    uint8_t status;         /* dm_status bits that all its values have. */
    /* The hardware delivers every input at once, so a configuration names them all. */
    bool delivers_all_inputs;
    /* Some inputs are means, whose weights it keeps in the deltas, `input_count` places further on. */
    bool has_weights;
    struct dm_samples_folder
        *samples_folder; /* dm_probe_add sets it, where the `save_samples` setting asks. */
};

/* One line of `drawmeter doctor`. */
struct dm_finding {
    const char *subject;
    bool works;
    const char *detail;
    const char *fix; /* NULL when there is nothing the user can do. */
};

enum {
    DM_SOURCE_LIMIT = 8
};

/* What a source is told about a GPU, and what it answers. */
struct dm_probe {
    uint32_t vendor_id, device_id;
    int render_minor;     /* Of /dev/dri/renderD<minor>; -1 when the driver does not say. */
    char pci_address[16]; /* Such as 0000:01:00.0; empty when the driver does not say. */
    const struct dm_settings *settings;

    struct dm_source *sources[DM_SOURCE_LIMIT];
    uint32_t source_count;
    /* A source uses the hardware behind the driver's own counters, which must then stay hidden. */
    bool displaces_driver;
    DM_ARRAY(struct dm_finding) findings;
    struct dm_arena arena;
    bool failed; /* Memory ran out. */
};

typedef void dm_probe_function(struct dm_probe *probe);

/* Every stream source of this build, ending in NULL: metrics/sources/list.c. */
extern dm_probe_function *const dm_stream_probes[];

/* Takes ownership. NULL stands for a source that could not be allocated. */
void dm_probe_add(struct dm_probe *probe, struct dm_source *source);
void dm_probe_note(struct dm_probe *probe, const char *subject, bool works, const char *detail,
                   const char *fix);
/* A new probe of the same GPU, without settings. */
struct dm_probe dm_probe_identity(const struct dm_probe *probe);
void dm_probe_finish(struct dm_probe *probe);

/* Whether a source programmed with `active` delivers all that `wanted` needs. */
bool dm_config_covers(const struct dm_config *active, const struct dm_config *wanted);
/* The copy owns its inputs, until dm_config_finish. False when memory ran out. */
bool dm_config_copy(struct dm_config *copy, const struct dm_config *config);
void dm_config_finish(struct dm_config *config);
