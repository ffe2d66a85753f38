/* VK_KHR_performance_query on one device. */
#pragma once

#include "layer/vulkan/submit/state.h"

struct dm_extension {
    struct dm_lock lock; /* Guards these two, which are the profiling lock's. */
    uint32_t holders, locked_channels;
    _Atomic bool driver_refused_lock; /* The last time that it was asked. */
};

extern struct dm_feature dm_extension_feature;

static inline struct dm_extension *dm_extension_of(const struct dm_device *device)
{
    return device->states[dm_extension_feature.place];
}
