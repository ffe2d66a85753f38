/* The stream source over the machine's perf PMUs. It does not change once the probe has filled it. */
#pragma once

#include "metrics/catalog.h"
#include "metrics/sources/pmu/machine.h"
#include "metrics/store.h"

struct dm_pmu_input {
    bool is_time; /* The nanoseconds that passed. */
    /* The boxes that are summed. None where the machine does not deliver the input. */
    struct dm_pmu_part *parts;
    uint32_t part_count;
    uint32_t counters; /* A bit for each counter that can take it; 0 for one that needs none. */
    uint64_t factor;
    bool is_megahertz;
    uint64_t step_period; /* See dm_source_ops. */
};

struct dm_pmu_part {
    const struct dm_pmu *pmu;
    struct dm_perf_event event;
};

/* A counter that a PMU describes itself. */
struct dm_pmu_found {
    struct dm_counter_info info;
    uint32_t input;
    double scale;
};

struct dm_pmu_source {
    struct dm_source source;
    struct dm_machine machine; /* Its arena holds what follows. */
    struct dm_store store;
    DM_ARRAY(struct dm_pmu_input) inputs;
    DM_ARRAY(const struct dm_binding *) bindings;
    DM_ARRAY(struct dm_pmu_found) found;
    bool is_denied;
};

/* Encodes an event for every box called `pmu`, and checks that the kernel takes it. */
bool dm_pmu_resolve(struct dm_pmu_source *source, const char *pmu, const char *terms,
                    struct dm_pmu_input *input, struct dm_error *error);
/* Adds the counters of the PMUs that describe themselves. */
void dm_pmu_discover(struct dm_pmu_source *source, struct dm_probe *probe);

bool dm_pmu_fits(const struct dm_source *source, const struct dm_config *config);
struct dm_sampler *dm_pmu_start(struct dm_source *source, const struct dm_config *config,
                                struct dm_error *error);
