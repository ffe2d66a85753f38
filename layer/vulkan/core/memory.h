/*
 * Buffers of the layer's own, which every queue may use.
 *
 * GFXReconstruct answers vkMapMemory with a guarded copy: a read snapshots a page, and the next submit writes
 * the snapshot back over the GPU's results. So above that layer we import pages, which need no mapping.
 */
#pragma once

#include "layer/vulkan/core/device_request.h"

enum dm_buffer_use {
    DM_BUFFER_MAPPED = 1,
    DM_BUFFER_ADDRESSED = 2, /* Shaders reach it by its address. */
    DM_BUFFER_PREDICATE = 4, /* For conditional rendering, which the device must have. */
};

struct dm_buffer {
    VkBuffer buffer;
    VkDeviceMemory memory;
    VkDeviceAddress address;
    void *bytes;
    bool is_imported;
};

/* Returns whether the device will import memory. */
bool dm_memory_request(struct dm_device_request *request);

/* Give it a zeroed buffer, and finish that whatever the result. `use` has dm_buffer_use bits. */
VkResult dm_buffer_init(struct dm_buffer *buffer, const struct dm_device *device, VkDeviceSize size,
                        unsigned use);
void dm_buffer_finish(const struct dm_buffer *buffer, const struct dm_device *device);
