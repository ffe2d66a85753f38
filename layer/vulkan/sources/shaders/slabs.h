/* Shares of a few large buffers, since drivers may allow as few as 4,096 allocations. Thread-safe. */
#pragma once

#include "layer/vulkan/core/device.h"
#include "layer/vulkan/core/memory.h"

struct dm_shared_slab {
    struct dm_shared_slab *next;
    struct dm_buffer buffer;
    VkDeviceSize size, used;
    VkDescriptorPool pool; /* With `set`, for those who want one: see `equip`. */
    VkDescriptorSet set;
};

struct dm_share {
    const struct dm_shared_slab *slab;
    VkDeviceSize offset, size;
    struct dm_share *next_idle;
};

struct dm_slabs {
    /* Set these first. */
    struct dm_device *device;
    unsigned use; /* dm_buffer_use bits. */
    /* Optional. The second is for a slab that has a pool. */
    bool (*equip)(struct dm_device *device, struct dm_shared_slab *slab);
    void (*unequip)(struct dm_device *device, struct dm_shared_slab *slab);

    struct dm_lock lock;
    struct dm_shared_slab *newest;
    struct dm_share *idle;
};

/* It starts where an earlier share ended, and holds whatever was left there. NULL when memory ran out. */
struct dm_share *dm_share_acquire(struct dm_slabs *slabs, VkDeviceSize size);
/* Takes NULL too. */
void dm_share_release(struct dm_slabs *slabs, struct dm_share *share);
/* Every share must have been released. */
void dm_slabs_finish(struct dm_slabs *slabs);
