#include "layer/vulkan/objects/command_buffer.h"

#include <string.h>

#include "layer/vulkan/objects/render_pass.h"

enum {
    /* Two threads' command buffers must not share a cache line, nor a pair that the CPU fetches together. */
    SEPARATION = 128,
    STATE_ALIGNMENT = 16,
};

struct dm_command_pool {
    struct dm_object object;
    struct dm_command_buffer *buffers;
    VkCommandPoolCreateInfo info;
};

struct dm_map dm_command_buffers;

static void forget(struct dm_command_buffer *buffer)
{
    if (!buffer)
        return;
    *(buffer->previous ? &buffer->previous->next : &buffer->pool->buffers) = buffer->next;
    if (buffer->next)
        buffer->next->previous = buffer->previous;
    dm_map_remove(&dm_command_buffers, DM_POINTER_KEY(buffer->handle));
    DM_TELL(DOWN, buffer->device, recording_dropped, buffer);
    dm_addons_finish(&buffer->object.addons);
    free(buffer);
}

static void forget_buffers(struct dm_object *pool)
{
    for (struct dm_command_buffer *buffer = ((struct dm_command_pool *)pool)->buffers, *next; buffer;
         buffer = next) {
        next = buffer->next;
        forget(buffer);
    }
}

static void *describe_pool(const struct dm_device *device, const VkCommandPoolCreateInfo *info)
{
    struct dm_command_pool *pool = dm_object_create(VK_OBJECT_TYPE_COMMAND_POOL, sizeof(*pool));
    if (pool) {
        pool->object.finish = forget_buffers;
        pool->info = *info;
    }
    return pool;
}

DM_TRACK(CommandPool, VK_OBJECT_TYPE_COMMAND_POOL, describe_pool)

static void free_buffers(VkDevice owner, VkCommandPool pool, uint32_t count, const VkCommandBuffer *handles)
{
    for (uint32_t i = 0; i < count; i++)
        forget(dm_command_buffer_find(handles[i]));
    dm_device_of(owner)->next.FreeCommandBuffers(owner, pool, count, handles);
}

static size_t round_up(size_t size, size_t alignment)
{
    return (size + alignment - 1) / alignment * alignment;
}

/* The features' states follow it, in the same allocation. */
static struct dm_command_buffer *allocate_with_states(const struct dm_device *device)
{
    size_t size = sizeof(struct dm_command_buffer), offsets[DM_FEATURE_LIMIT] = {0};
    DM_EACH_UP (feature, &device->features) {
        offsets[feature->place] = round_up(size, STATE_ALIGNMENT);
        size = offsets[feature->place] + feature->buffer_size;
    }
    struct dm_command_buffer *buffer = aligned_alloc(SEPARATION, round_up(size, SEPARATION));
    if (!buffer)
        return NULL;
    memset(buffer, 0, size);
    buffer->size = size;
    for (size_t place = 0; place < DM_FEATURE_LIMIT; place++)
        buffer->states[place] = offsets[place] ? (char *)buffer + offsets[place] : NULL;
    return buffer;
}

static bool remember(struct dm_device *device, const VkCommandBufferAllocateInfo *info,
                     VkCommandBuffer handle)
{
    struct dm_command_buffer *buffer = allocate_with_states(device);
    if (!buffer || !dm_map_insert(&dm_command_buffers, DM_POINTER_KEY(handle), (uintptr_t)buffer)) {
        free(buffer);
        return false;
    }
    struct dm_command_pool *pool =
        dm_object_find(device, VK_OBJECT_TYPE_COMMAND_POOL, DM_KEY(info->commandPool));
    buffer->object.type = VK_OBJECT_TYPE_COMMAND_BUFFER;
    buffer->next_commands = dm_objects_of(device)->next_commands;
    buffer->device = device;
    buffer->handle = handle;
    buffer->family = pool->info.queueFamilyIndex;
    buffer->is_secondary = info->level == VK_COMMAND_BUFFER_LEVEL_SECONDARY;
    buffer->is_protected = pool->info.flags & VK_COMMAND_POOL_CREATE_PROTECTED_BIT;
    buffer->last_size = UINT32_MAX;
    buffer->pool = pool;
    buffer->next = pool->buffers;
    if (buffer->next)
        buffer->next->previous = buffer;
    pool->buffers = buffer;
    return true;
}

static VkResult allocate_buffers(VkDevice owner, const VkCommandBufferAllocateInfo *info,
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

static VkResult begin_buffer(VkCommandBuffer handle, const VkCommandBufferBeginInfo *info)
{
    struct dm_command_buffer *buffer = dm_command_buffer_of(handle);
    DM_TELL(DOWN, buffer->device, recording_dropped, buffer);
    size_t start = offsetof(struct dm_command_buffer, counts);
    memset((char *)buffer + start, 0, buffer->size - start);
    dm_render_pass_inherit(buffer, info);
    buffer->is_simultaneous = info->flags & VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT;
    VkResult result = buffer->device->next.BeginCommandBuffer(handle, info);
    if (result == VK_SUCCESS)
        DM_TELL(UP, buffer->device, recording_begun, buffer, info);
    return result;
}

static VkResult end_buffer(VkCommandBuffer handle)
{
    struct dm_command_buffer *buffer = dm_command_buffer_of(handle);
    DM_TELL(DOWN, buffer->device, recording_ending, buffer);
    VkResult result = buffer->device->next.EndCommandBuffer(handle);
    return result == VK_SUCCESS && buffer->ran_out_of_memory ? VK_ERROR_OUT_OF_HOST_MEMORY : result;
}

void dm_scope_begin(struct dm_command_buffer *buffer, bool is_barred)
{
    bool was_barred = buffer->is_barred;
    buffer->is_barred = is_barred;
    DM_TELL(UP, buffer->device, scope_begun, buffer, was_barred);
}

static void execute_commands(VkCommandBuffer handle, uint32_t count, const VkCommandBuffer *secondaries)
{
    struct dm_command_buffer *buffer = dm_command_buffer_of(handle);
    bool takes_only_secondaries = buffer->is_in_render_pass && buffer->is_barred;
    for (uint32_t i = 0; i < count; i++) {
        const struct dm_command_buffer *secondary = dm_command_buffer_of(secondaries[i]);
        DM_TELL(DOWN, buffer->device, secondary_coming, buffer, secondary);
        for (int kind = 0; kind < DM_COMMAND_COUNTS; kind++)
            buffer->counts[kind] += secondary->counts[kind];
        buffer->has_opaque_work |= secondary->has_opaque_work;
        if (secondary->suspension != DM_SUSPENSION_UNCHANGED)
            buffer->suspension = secondary->suspension;
        /* All of them run in one command, so nothing of ours can go between them. */
        buffer->is_barred = true;
    }
    buffer->device->next.CmdExecuteCommands(handle, count, secondaries);
    dm_scope_begin(buffer, takes_only_secondaries ||
                               (!buffer->is_in_render_pass && buffer->suspension == DM_SUSPENSION_PENDING));
}

const struct dm_hook dm_command_buffer_hooks[] = {
    DM_TRACKING_HOOKS(CommandPool),
    DM_HOOK(AllocateCommandBuffers, allocate_buffers),
    DM_HOOK(FreeCommandBuffers, free_buffers),
    DM_HOOK(BeginCommandBuffer, begin_buffer),
    DM_HOOK(EndCommandBuffer, end_buffer),
    DM_HOOK(CmdExecuteCommands, execute_commands),
    {0},
};
