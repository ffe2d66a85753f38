#include "layer/vulkan/core/readback.h"

#include "layer/vulkan/core/device.h"
#include "layer/vulkan/core/host_memory.h"

/* Small blocks share a slab, since drivers may allow as few as 4,096 allocations. */
enum {
    SMALLEST_ORDER = 8,
    SLAB_ORDER = 18,
    LARGEST_ORDER = 31,
};

struct dm_slab {
    struct dm_slab *next;
    VkBuffer buffer;
    VkDeviceMemory memory;
    void *imported_pages;
    struct dm_block blocks[];
};

/* Every buffer can live in coherent memory. Reading uncached memory is many times slower. */
static uint32_t choose_memory_type(const struct dm_gpu *gpu, uint32_t allowed)
{
    const VkMemoryPropertyFlags coherent =
        VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    uint32_t type = 0;
    if (!dm_gpu_find_memory_type(gpu, allowed, coherent | VK_MEMORY_PROPERTY_HOST_CACHED_BIT, &type))
        dm_gpu_find_memory_type(gpu, allowed, coherent, &type);
    return type;
}

static VkResult map_slab(struct dm_device *device, struct dm_slab *slab, VkDeviceSize size, void **bytes)
{
    VkBufferCreateInfo buffer_info = {
        .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
        .pNext = device->imports_memory ? &dm_importing_buffer : NULL,
        .size = size,
        .usage = VK_BUFFER_USAGE_TRANSFER_DST_BIT | VK_BUFFER_USAGE_TRANSFER_SRC_BIT,
        .sharingMode = device->families.count > 1 ? VK_SHARING_MODE_CONCURRENT : VK_SHARING_MODE_EXCLUSIVE,
        .queueFamilyIndexCount = device->families.count,
        .pQueueFamilyIndices = device->families.items,
    };
    VkBuffer buffer;
    VkResult result = device->next.CreateBuffer(device->handle, &buffer_info, NULL, &buffer);
    if (result != VK_SUCCESS)
        return result;
    slab->buffer = buffer;
    if (device->imports_memory) {
        result = dm_host_memory_import(device, buffer, NULL, &slab->memory, &slab->imported_pages);
        *bytes = slab->imported_pages;
        return result;
    }

    VkMemoryRequirements needs;
    device->next.GetBufferMemoryRequirements(device->handle, buffer, &needs);
    VkMemoryAllocateInfo memory_info = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
        .allocationSize = needs.size,
        .memoryTypeIndex = choose_memory_type(device->gpu, needs.memoryTypeBits),
    };
    VkDeviceMemory memory;
    result = device->next.AllocateMemory(device->handle, &memory_info, NULL, &memory);
    if (result != VK_SUCCESS)
        return result;
    slab->memory = memory;

    result = device->next.BindBufferMemory(device->handle, buffer, memory, 0);
    return result == VK_SUCCESS ? dm_host_memory_map(device, memory, bytes) : result;
}

static void destroy_slab(struct dm_device *device, struct dm_slab *slab)
{
    device->next.DestroyBuffer(device->handle, slab->buffer, NULL);
    device->next.FreeMemory(device->handle, slab->memory, NULL);
    free(slab->imported_pages);
    free(slab);
}

static VkResult add_slab(struct dm_device *device, unsigned order)
{
    size_t count = order < SLAB_ORDER ? (size_t)1 << (SLAB_ORDER - order) : 1;
    struct dm_slab *slab = calloc(1, sizeof(*slab) + count * sizeof(slab->blocks[0]));
    if (!slab)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    void *bytes;
    VkResult result = map_slab(device, slab, (VkDeviceSize)count << order, &bytes);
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
        slab->blocks[count] =
            (struct dm_block){slab->buffer, offset, (char *)bytes + offset, order, heap->idle[order]};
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
