#include "layer/vulkan/core/readback.h"

#include "layer/vulkan/core/device.h"
#include "layer/vulkan/core/memory.h"

/* Small blocks share a slab, since drivers may allow as few as 4,096 allocations. */
enum {
    SMALLEST_ORDER = 8,
    SLAB_ORDER = 18,
    LARGEST_ORDER = 31,
};

struct dm_slab {
    struct dm_slab *next;
    struct dm_buffer buffer;
    struct dm_block blocks[];
};

static void destroy_slab(struct dm_device *device, struct dm_slab *slab)
{
    dm_buffer_finish(&slab->buffer, device);
    free(slab);
}

static VkResult add_slab(struct dm_device *device, unsigned order)
{
    size_t count = order < SLAB_ORDER ? (size_t)1 << (SLAB_ORDER - order) : 1;
    struct dm_slab *slab = calloc(1, sizeof(*slab) + count * sizeof(slab->blocks[0]));
    if (!slab)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    VkResult result = dm_buffer_init(&slab->buffer, device, (VkDeviceSize)count << order, DM_BUFFER_MAPPED);
    if (result != VK_SUCCESS) {
        destroy_slab(device, slab);
        /* The commands that need a block have no other way to say that memory is short. */
        return result == VK_ERROR_OUT_OF_HOST_MEMORY ? result : VK_ERROR_OUT_OF_DEVICE_MEMORY;
    }

    struct dm_readback_heap *heap = &device->readback;
    slab->next = heap->slabs;
    heap->slabs = slab;
    while (count--) {
        size_t offset = count << order;
        slab->blocks[count] = (struct dm_block){
            slab->buffer.buffer, offset, (char *)slab->buffer.bytes + offset, order, heap->idle[order]};
        heap->idle[order] = &slab->blocks[count];
    }
    return VK_SUCCESS;
}

VkResult dm_block_acquire(struct dm_device *device, uint64_t size, struct dm_block **block)
{
    if (size > UINT64_C(1) << LARGEST_ORDER)
        return VK_ERROR_OUT_OF_DEVICE_MEMORY;
    unsigned order = SMALLEST_ORDER;
    while (UINT64_C(1) << order < size)
        order++;

    struct dm_readback_heap *heap = &device->readback;
    dm_lock(&device->spares_lock, DM_LOCK_SPARES);
    VkResult result = heap->idle[order] ? VK_SUCCESS : add_slab(device, order);
    *block = heap->idle[order];
    if (*block)
        heap->idle[order] = (*block)->next;
    dm_unlock(&device->spares_lock, DM_LOCK_SPARES);
    return result;
}

void dm_block_release(struct dm_device *device, struct dm_block *block)
{
    if (!block)
        return;
    struct dm_readback_heap *heap = &device->readback;
    dm_lock(&device->spares_lock, DM_LOCK_SPARES);
    block->next = heap->idle[block->order];
    heap->idle[block->order] = block;
    dm_unlock(&device->spares_lock, DM_LOCK_SPARES);
}

bool dm_readback_is_possible(struct dm_device *device)
{
    return !device->instance->has_memory_guard_below || add_slab(device, SMALLEST_ORDER) == VK_SUCCESS;
}

void dm_readback_heap_finish(struct dm_device *device)
{
    while (device->readback.slabs) {
        struct dm_slab *slab = device->readback.slabs;
        device->readback.slabs = slab->next;
        destroy_slab(device, slab);
    }
}
