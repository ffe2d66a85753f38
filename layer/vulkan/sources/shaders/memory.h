/* Buffers that shaders reach by address. */
#pragma once

#include "layer/vulkan/core/device.h"

struct dm_addressed_buffer {
    VkBuffer buffer;
    VkDeviceMemory memory;
    VkDeviceAddress address;
    void *bytes; /* NULL unless mapped. */
    bool is_imported;
};

/* Give it a zeroed buffer, and finish that whatever the result. */
VkResult dm_addressed_buffer_init(struct dm_addressed_buffer *buffer, const struct dm_device *device,
                                  VkDeviceSize size, bool is_mapped);
void dm_addressed_buffer_finish(const struct dm_addressed_buffer *buffer, const struct dm_device *device);
