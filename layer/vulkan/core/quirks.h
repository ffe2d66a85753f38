/* Everything that the Vulkan front end does differently for particular drivers. */
#pragma once

#include "layer/vulkan/core/gpu.h"

/* A tiler interleaves the draws of a render pass, so only a whole pass has a time. */
static inline bool dm_gpu_is_tiler(const struct dm_gpu *gpu)
{
    enum {
        IMAGINATION = 0x1010,
        APPLE = 0x106b,
        ARM = 0x13b5,
        BROADCOM = 0x14e4,
        QUALCOMM = 0x5143,
        DRIVER_HONEYKRISP = 26,
    };
    uint32_t vendor = gpu->properties.vendorID;
    return vendor == IMAGINATION || vendor == APPLE || vendor == ARM || vendor == BROADCOM ||
           vendor == QUALCOMM || (int)gpu->driver_id == DRIVER_HONEYKRISP;
}

/* lavapipe charges a draw's time to its neighbour, or loses it, unless a spare timestamp follows each. */
static inline bool dm_gpu_needs_spare_timestamps(const struct dm_gpu *gpu)
{
    return gpu->properties.vendorID == VK_VENDOR_ID_MESA &&
           gpu->properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU;
}
