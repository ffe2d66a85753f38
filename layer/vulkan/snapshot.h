/* A snapshot source: one that the layer records into command buffers, at both ends of a range. */
#pragma once

#include "layer/vulkan/slots.h"

struct dm_device_request;
struct dm_gpu;

/* Every source of a dm_gpu's probe that has no `start` is one of these. */
struct dm_snapshot_source {
    struct dm_source source;
    VkQueueFlags queue_flags; /* A queue family needs one of these. */

    /* Optional: adds the extensions and features that it needs to a device about to be created. */
    void (*request)(struct dm_snapshot_source *source, struct dm_device_request *request);
    /* Its slots on one device, perhaps inside a larger object. Must be cheap. NULL when memory ran out. */
    struct dm_slot_kind *(*open)(struct dm_snapshot_source *source, struct dm_device *device);
    /*
     * Optional: puts the source between the layer and the driver, for one that must see or change other
     * commands. It runs first thing on a new device, before `open`, and may replace
     * device->next.GetDeviceProcAddr, through which the layer then resolves everything. So its hook for
     * vkDestroyDevice runs last. False when memory ran out.
     */
    bool (*interpose)(struct dm_snapshot_source *source, struct dm_device *device,
                      const struct dm_device_request *request);
    /* Optional: gives device->writer what is left, when the process exits with the device still open. */
    void (*flush)(struct dm_slot_kind *kind);
    /* After dm_slot_kind_finish. */
    void (*close)(struct dm_slot_kind *kind);
    /*
     * Optional: programs the hardware for work on `queue`, while no work that uses the source is running.
     * It may be called on a thread of the layer. A NULL configuration gives the hardware up.
     */
    bool (*configure)(struct dm_slot_kind *kind, VkQueue queue, const struct dm_config *config,
                      struct dm_error *error);
    /* Adds one slot's words to the deltas of the configuration's inputs. */
    void (*accumulate)(const struct dm_slot_kind *kind, const struct dm_config *config, const uint64_t *words,
                       struct dm_deltas *deltas);
};

static inline struct dm_snapshot_source *dm_as_snapshot_source(struct dm_source *source)
{
    return source->ops->start ? NULL : (struct dm_snapshot_source *)source;
}

/* Adds sources to gpu->probe. These run before the stream probes. */
typedef void dm_snapshot_probe_function(struct dm_gpu *gpu);

/* Every snapshot source of this build, ending in NULL: layer/vulkan/sources/list.c. */
extern dm_snapshot_probe_function *const dm_snapshot_probes[];
