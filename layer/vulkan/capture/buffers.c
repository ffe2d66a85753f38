#include "layer/vulkan/capture/buffers.h"

#include "layer/vulkan/capture/marks.h"

void dm_buffers_start(struct dm_capture *capture)
{
#define BELOW(name) \
    capture->name = \
        (__typeof__(capture->name))dm_function_below(capture->device, &dm_capture_feature, "vk" #name)
    BELOW(CmdBindIndexBuffer);
    BELOW(CmdBindIndexBuffer2);
    BELOW(CmdBindVertexBuffers);
    BELOW(CmdBindVertexBuffers2);
#undef BELOW
}

/* Without memory a buffer only goes without a number. */
static VkResult create_buffer(VkDevice owner, const VkBufferCreateInfo *info,
                              const VkAllocationCallbacks *allocator, VkBuffer *handle)
{
    struct dm_device *device = dm_device_of(owner);
    struct dm_capture *capture = dm_capture_of(device);
    VkResult result = dm_below(device, &dm_capture_feature)->CreateBuffer(owner, info, allocator, handle);
    /* Staging buffers come and go with timing. Usage is 0 where a chained structure gives it. */
    bool may_be_drawn =
        !info->usage || info->usage & (VK_BUFFER_USAGE_INDEX_BUFFER_BIT | VK_BUFFER_USAGE_VERTEX_BUFFER_BIT);
    if (result == VK_SUCCESS && may_be_drawn)
        dm_map_insert(&capture->buffer_numbers, DM_KEY(*handle), ++capture->last_buffer_number);
    return result;
}

static void destroy_buffer(VkDevice owner, VkBuffer handle, const VkAllocationCallbacks *allocator)
{
    struct dm_device *device = dm_device_of(owner);
    dm_map_remove(&dm_capture_of(device)->buffer_numbers, DM_KEY(handle));
    dm_below(device, &dm_capture_feature)->DestroyBuffer(owner, handle, allocator);
}

static uint64_t hash_of(const struct dm_capture *capture, VkBuffer buffer, VkDeviceSize offset)
{
    return dm_geometry_mix(dm_geometry_mix(0, dm_map_get(&capture->buffer_numbers, DM_KEY(buffer))), offset);
}

static const struct dm_capture *note_indices(VkCommandBuffer handle, VkBuffer indices, VkDeviceSize offset)
{
    const struct dm_command_buffer *buffer = dm_command_buffer_of(handle);
    struct dm_marker *marker = dm_marker_of(buffer);
    if (marker->is_per_draw)
        marker->sources.indices = dm_geometry_mix(hash_of(marker->capture, indices, offset), 0);
    return dm_capture_of(buffer->device);
}

static const struct dm_capture *note_vertices(VkCommandBuffer handle, uint32_t first, uint32_t count,
                                              const VkBuffer *buffers, const VkDeviceSize *offsets)
{
    const struct dm_command_buffer *buffer = dm_command_buffer_of(handle);
    struct dm_marker *marker = dm_marker_of(buffer);
    if (marker->is_per_draw && count &&
        (!marker->sources.vertices || first <= marker->sources.vertex_binding)) {
        marker->sources.vertices = hash_of(marker->capture, buffers[0], offsets[0]);
        marker->sources.vertex_binding = first;
    }
    return dm_capture_of(buffer->device);
}

static void bind_indices(VkCommandBuffer handle, VkBuffer buffer, VkDeviceSize offset, VkIndexType type)
{
    note_indices(handle, buffer, offset)->CmdBindIndexBuffer(handle, buffer, offset, type);
}

static void bind_indices2(VkCommandBuffer handle, VkBuffer buffer, VkDeviceSize offset, VkDeviceSize size,
                          VkIndexType type)
{
    note_indices(handle, buffer, offset)->CmdBindIndexBuffer2(handle, buffer, offset, size, type);
}

static void bind_vertices(VkCommandBuffer handle, uint32_t first, uint32_t count, const VkBuffer *buffers,
                          const VkDeviceSize *offsets)
{
    note_vertices(handle, first, count, buffers, offsets)
        ->CmdBindVertexBuffers(handle, first, count, buffers, offsets);
}

static void bind_vertices2(VkCommandBuffer handle, uint32_t first, uint32_t count, const VkBuffer *buffers,
                           const VkDeviceSize *offsets, const VkDeviceSize *sizes,
                           const VkDeviceSize *strides)
{
    note_vertices(handle, first, count, buffers, offsets)
        ->CmdBindVertexBuffers2(handle, first, count, buffers, offsets, sizes, strides);
}

const struct dm_hook dm_buffer_hooks[] = {
    DM_HOOK(CreateBuffer, create_buffer),
    DM_HOOK(DestroyBuffer, destroy_buffer),
    DM_HOOK(CmdBindIndexBuffer, bind_indices),
    DM_NEWER_HOOK(CmdBindIndexBuffer2, bind_indices2),
    DM_HOOK(CmdBindVertexBuffers, bind_vertices),
    DM_HOOK(CmdBindVertexBuffers2, bind_vertices2),
    {0},
};
