/* Learns the handles of a device's queues. */
#pragma once

#include "layer/vulkan/core/device.h"

extern const struct dm_hook dm_queue_hooks[];

/* Its place among device->queues. */
uint32_t dm_queue_index(const struct dm_device *device, VkQueue handle);
