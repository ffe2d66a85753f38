/* Blocks of memory that the GPU writes and the host reads. A zeroed heap is empty and valid. Thread-safe. */
#pragma once

#include "base/array.h"
#include "layer/vulkan/core/compat.h"

struct dm_device;

struct dm_block {
    VkBuffer buffer;
    VkDeviceSize offset;
    void *bytes;
    unsigned order; /* Its size is 2 to this power. */
    struct dm_block *next;
};

struct dm_readback_heap {
    struct dm_slab *slabs;
    struct dm_block *idle[32];
};

/* The contents are whatever the last user left. */
VkResult dm_block_acquire(struct dm_device *device, uint64_t size, struct dm_block **block);
void dm_block_release(struct dm_device *device, struct dm_block *block);
/* False where a layer below would hide what the GPU writes. */
bool dm_readback_is_possible(struct dm_device *device);
void dm_readback_heap_finish(struct dm_device *device);
