#include "layer/vulkan/command_buffer.h"

#include <string.h>

#include "layer/vulkan/capture/identity.h"
#include "layer/vulkan/capture/marks.h"
#include "layer/vulkan/range.h"
#include "layer/vulkan/render_pass.h"

/* Two threads' command buffers must not share a cache line, nor a pair that the CPU fetches together. */
enum {
    SEPARATION = 128
};

struct dm_command_pool {
    struct dm_command_buffer *buffers;
    uint32_t family;
    bool is_protected; /* No query may be used in its command buffers. */
};

struct dm_map dm_command_buffers;

static void clear(struct dm_command_buffer *buffer)
{
    dm_recording_release(buffer->recording);
    size_t start = offsetof(struct dm_command_buffer, tally);
    memset((char *)buffer + start, 0, sizeof(*buffer) - start);
}

static void forget(struct dm_command_buffer *buffer)
{
    if (!buffer)
        return;
    *(buffer->previous ? &buffer->previous->next : &buffer->pool->buffers) = buffer->next;
    if (buffer->next)
        buffer->next->previous = buffer->previous;
    dm_identity_forget(buffer->device, VK_OBJECT_TYPE_COMMAND_BUFFER, DM_POINTER_KEY(buffer->handle));
    dm_map_remove(&dm_command_buffers, DM_POINTER_KEY(buffer->handle));
    dm_recording_release(buffer->recording);
    free(buffer);
}

static void forget_pool(void *value)
{
    struct dm_command_pool *pool = value;
    for (struct dm_command_buffer *buffer = pool ? pool->buffers : NULL, *next; buffer; buffer = next) {
        next = buffer->next;
        forget(buffer);
    }
    free(pool);
}

void dm_command_pools_finish(struct dm_device *device)
{
    dm_map_finish(&device->command_pools, forget_pool);
}

static VKAPI_ATTR VkResult VKAPI_CALL create_pool(VkDevice owner, const VkCommandPoolCreateInfo *info,
                                                  const VkAllocationCallbacks *allocator,
                                                  VkCommandPool *handle)
{
    struct dm_device *device = dm_device_of(owner);
    VkResult result = device->next.CreateCommandPool(owner, info, allocator, handle);
    if (result != VK_SUCCESS)
        return result;
    struct dm_command_pool *pool = calloc(1, sizeof(*pool));
    if (pool) {
        pool->family = info->queueFamilyIndex;
        pool->is_protected = info->flags & VK_COMMAND_POOL_CREATE_PROTECTED_BIT;
    }
    if (pool && dm_map_insert(&device->command_pools, DM_KEY(*handle), (uintptr_t)pool))
        return VK_SUCCESS;
    free(pool);
    device->next.DestroyCommandPool(owner, *handle, allocator);
    return VK_ERROR_OUT_OF_HOST_MEMORY;
}

static VKAPI_ATTR void VKAPI_CALL destroy_pool(VkDevice owner, VkCommandPool handle,
                                               const VkAllocationCallbacks *allocator)
{
    struct dm_device *device = dm_device_of(owner);
    forget_pool((void *)dm_map_remove(&device->command_pools, DM_KEY(handle)));
    device->next.DestroyCommandPool(owner, handle, allocator);
}

static VKAPI_ATTR void VKAPI_CALL free_buffers(VkDevice owner, VkCommandPool pool, uint32_t count,
                                               const VkCommandBuffer *handles)
{
    for (uint32_t i = 0; i < count; i++)
        forget(dm_command_buffer_find(handles[i]));
    dm_device_of(owner)->next.FreeCommandBuffers(owner, pool, count, handles);
}

static bool remember(struct dm_device *device, const VkCommandBufferAllocateInfo *info,
                     VkCommandBuffer handle)
{
    struct dm_command_buffer *buffer =
        aligned_alloc(SEPARATION, (sizeof(*buffer) / SEPARATION + 1) * SEPARATION);
    if (!buffer || !dm_map_insert(&dm_command_buffers, DM_POINTER_KEY(handle), (uintptr_t)buffer)) {
        free(buffer);
        return false;
    }
    struct dm_command_pool *pool = dm_map_pointer(&device->command_pools, DM_KEY(info->commandPool));
    *buffer = (struct dm_command_buffer){
        .next_commands = device->next_commands,
        .device = device,
        .handle = handle,
        .pool = pool,
        .next = pool->buffers,
        .is_secondary = info->level == VK_COMMAND_BUFFER_LEVEL_SECONDARY,
        .timestamp_kind = dm_family_timestamp_kind(device, pool->family),
    };
    if (buffer->next)
        buffer->next->previous = buffer;
    pool->buffers = buffer;
    return true;
}

static VKAPI_ATTR VkResult VKAPI_CALL allocate_buffers(VkDevice owner,
                                                       const VkCommandBufferAllocateInfo *info,
                                                       VkCommandBuffer *handles)
{
    struct dm_device *device = dm_device_of(owner);
    VkResult result = device->next.AllocateCommandBuffers(owner, info, handles);
    for (uint32_t i = 0; result == VK_SUCCESS && i < info->commandBufferCount; i++) {
        if (remember(device, info, handles[i]))
            continue;
        /* Layers below find their device through a handle's dispatch pointer, which the loader sets later. */
        for (uint32_t j = 0; j < info->commandBufferCount; j++)
            device->set_loader_data(owner, handles[j]);
        free_buffers(owner, info->commandPool, info->commandBufferCount, handles);
        memset(handles, 0, info->commandBufferCount * sizeof(VkCommandBuffer));
        result = VK_ERROR_OUT_OF_HOST_MEMORY;
    }
    return result;
}

struct dm_recording *dm_command_buffer_start_recording(struct dm_command_buffer *buffer)
{
    buffer->recording = dm_recording_acquire(buffer->device);
    buffer->ran_out_of_memory |= !buffer->recording;
    return buffer->recording;
}

static VKAPI_ATTR VkResult VKAPI_CALL begin_buffer(VkCommandBuffer handle,
                                                   const VkCommandBufferBeginInfo *info)
{
    struct dm_command_buffer *buffer = dm_command_buffer_of(handle);
    clear(buffer);
    dm_render_pass_inherit(buffer, info);
    if (buffer->is_secondary) {
        /* The primary may have these active (VUID-vkCmdExecuteCommands-pCommandBuffers-00105). */
        buffer->taken_tracks = (info->pInheritanceInfo->occlusionQueryEnable ? 1U << DM_TRACK_OCCLUSION : 0) |
                               (info->pInheritanceInfo->pipelineStatistics ? 1U << DM_TRACK_STATISTICS : 0);
    }
    buffer->is_simultaneous = info->flags & VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT;
    if (buffer->device->capture && !buffer->pool->is_protected)
        dm_marks_begin(buffer, buffer->pool->family, info->flags);
    return buffer->device->next.BeginCommandBuffer(handle, info);
}

static VKAPI_ATTR VkResult VKAPI_CALL end_buffer(VkCommandBuffer handle)
{
    struct dm_command_buffer *buffer = dm_command_buffer_of(handle);
    if (buffer->recording) {
        dm_ranges_finish(buffer);
        if (buffer->is_captured)
            dm_marks_end(buffer);
        buffer->recording->is_simultaneous = buffer->is_simultaneous;
        dm_recording_seal(buffer->recording);
    }
    VkResult result = buffer->device->next.EndCommandBuffer(handle);
    return result == VK_SUCCESS && buffer->ran_out_of_memory ? VK_ERROR_OUT_OF_HOST_MEMORY : result;
}

/* Returns the inputs that a range around the secondary misses. */
static uint32_t adopt(struct dm_command_buffer *buffer, const struct dm_command_buffer *secondary)
{
    if (buffer->is_captured)
        dm_marks_before_secondary(buffer, secondary);
    for (int i = 0; i < DM_TALLY_COUNT; i++)
        buffer->tally[i] += secondary->tally[i];
    buffer->has_opaque_work |= secondary->has_opaque_work;
    if (secondary->suspension != DM_SUSPENSION_UNCHANGED)
        buffer->suspension = secondary->suspension;
    /* All of them run in one command, so nothing of ours can go between them. */
    buffer->is_barred = true;
    if (secondary->recording && dm_command_buffer_recording(buffer))
        buffer->ran_out_of_memory |=
            !dm_recording_adopt(buffer->recording, secondary->recording, buffer->target);

    uint32_t missed = DM_ALL_CHANNELS;
    if (secondary->has_opaque_work)
        missed |= DM_OPAQUE_INPUTS;
    if (secondary->tally[DM_TALLY_DRAWS])
        missed |= DM_DRAW_STATISTICS | DM_OCCLUSION_INPUTS;
    if (secondary->tally[DM_TALLY_DISPATCHES])
        missed |= DM_INPUT(DM_IN_CS_INVOCATIONS);
    return missed;
}

static VKAPI_ATTR void VKAPI_CALL execute_commands(VkCommandBuffer handle, uint32_t count,
                                                   const VkCommandBuffer *secondaries)
{
    struct dm_command_buffer *buffer = dm_command_buffer_of(handle);
    bool takes_only_secondaries = buffer->is_in_render_pass && buffer->is_barred;
    uint32_t missed = 0;
    dm_ranges_before_secondaries(buffer);
    for (uint32_t i = 0; i < count; i++)
        missed |= adopt(buffer, dm_command_buffer_of(secondaries[i]));
    buffer->device->next.CmdExecuteCommands(handle, count, secondaries);
    dm_ranges_after_secondaries(buffer, missed,
                                takes_only_secondaries || (!buffer->is_in_render_pass &&
                                                           buffer->suspension == DM_SUSPENSION_PENDING));
}

const struct dm_hook dm_command_buffer_hooks[] = {
    DM_HOOK(CreateCommandPool, create_pool),           DM_HOOK(DestroyCommandPool, destroy_pool),
    DM_HOOK(AllocateCommandBuffers, allocate_buffers), DM_HOOK(FreeCommandBuffers, free_buffers),
    DM_HOOK(BeginCommandBuffer, begin_buffer),         DM_HOOK(EndCommandBuffer, end_buffer),
    DM_HOOK(CmdExecuteCommands, execute_commands),     {0},
};
