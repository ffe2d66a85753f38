/* A snapshot source: one that the layer records into command buffers, at both ends of a range. */
#pragma once

#include "layer/vulkan/measure/slots.h"
#include "metrics/selection.h"

/*
 * For a source whose snapshots are Vulkan's own performance queries. The application's command buffer is
 * recorded once for all passes, and may use one pool alone, so each of its pools stands on one of the
 * source's.
 */
struct dm_source_queries {
    bool (*list)(struct dm_source *source, uint32_t family, struct dm_catalog *catalog);
    const VkPerformanceCounterKHR *(*describe)(const struct dm_source *source, uint32_t family,
                                               uint32_t input,
                                               VkPerformanceCounterDescriptionFlagsKHR *flags);
    uint32_t (*count_passes)(const struct dm_source *source, uint32_t family, const struct dm_config *config);
    VkResult (*read)(struct dm_device *device, VkQueryPool pool, uint32_t query, bool waits, uint32_t count,
                     uint64_t *values);
    VkResult (*try_lock)(struct dm_device *device, const VkAcquireProfilingLockInfoKHR *info);
    void (*unlock)(struct dm_device *device);
    /* The counters of a configuration's pool, which are no more than its inputs. Gives their number. */
    uint32_t (*choose)(const struct dm_source *source, uint32_t family, const struct dm_config *config,
                       uint32_t *indices);
    /* Sets the step's deltas from what `read` gave for that pool. */
    void (*convert)(const VkQueryPoolPerformanceCreateInfoKHR *pool, const uint64_t *values,
                    struct dm_step *step);
};

/* Every source of a dm_gpu's probe that has no `start` is one of these. */
struct dm_snapshot_source {
    struct dm_source source;
    VkQueueFlags queue_flags; /* A queue family needs one of these. */

    /* Optional: adds the extensions and features that it needs to a device about to be created. */
    void (*request)(struct dm_device_request *request);
    /* In place of slots, and so of all that follows. A GPU has at most one such source. */
    const struct dm_source_queries *queries;
    bool allows_multiple_pools;
    /* Its slots on one device, for free(). Without `ops`, its counters are invalid there. NULL when memory
     * ran out. */
    struct dm_slot_kind *(*open)(struct dm_snapshot_source *source, struct dm_device *device);

    /* Optional: before they are freed. */
    void (*close)(struct dm_slot_kind *kind);
    /*
     * Optional: programs the hardware for work on `queue`, while no work that uses the source is running.
     * It may be called on a thread of the layer. A NULL configuration gives the hardware up.
     */
    bool (*configure)(struct dm_slot_kind *kind, VkQueue queue, const struct dm_config *config,
                      struct dm_error *error);
    /*
     * Optional, for a source that is programmed by the commands that it records, so that a recording keeps
     * its `turn` however often it runs. Capture calls it once its file is open. False when memory ran out.
     */
    bool (*prepare)(struct dm_slot_kind *kind, const struct dm_selection *selection);
    bool opens_first; /* Its snapshot must be the first command of a command buffer. */
    /* Adds one slot's words to the deltas of the configuration's inputs. */
    void (*accumulate)(const struct dm_slot_kind *kind, const struct dm_config *config, const uint64_t *words,
                       struct dm_deltas *deltas);
};

static inline struct dm_snapshot_source *dm_as_snapshot_source(struct dm_source *source)
{
    return source->ops->start ? NULL : (struct dm_snapshot_source *)source;
}

/* The source that has `queries`, or NULL. */
static inline struct dm_snapshot_source *dm_querying_source(const struct dm_gpu *gpu)
{
    for (uint32_t i = 0; i < gpu->probe.source_count; i++) {
        struct dm_snapshot_source *snapshot = dm_as_snapshot_source(gpu->probe.sources[i]);
        if (snapshot && snapshot->queries)
            return snapshot;
    }
    return NULL;
}
