#include "layer/vulkan/submit/execution.h"

#include <string.h>

static VkResult allocate_commands(struct dm_device *device, struct dm_lane *lane,
                                  struct dm_execution *execution)
{
    if (!lane->command_pool) {
        VkCommandPoolCreateInfo info = {
            .sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
            .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT | VK_COMMAND_POOL_CREATE_TRANSIENT_BIT,
            .queueFamilyIndex = lane->queue->family,
        };
        VkCommandPool pool;
        VkResult result = device->next.CreateCommandPool(device->handle, &info, NULL, &pool);
        if (result != VK_SUCCESS)
            return result;
        lane->command_pool = pool;
    }
    VkCommandBuffer handles[2];
    VkCommandBufferAllocateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
        .commandPool = lane->command_pool,
        .commandBufferCount = DM_COUNT_OF(handles),
    };
    VkResult result = device->next.AllocateCommandBuffers(device->handle, &info, handles);
    for (size_t i = 0; result == VK_SUCCESS && i < DM_COUNT_OF(handles); i++)
        result = device->set_loader_data(device->handle, handles[i]);
    if (result == VK_SUCCESS) {
        execution->prologue = handles[0];
        execution->epilogue = handles[1];
    }
    return result;
}

VkResult dm_execution_acquire(struct dm_device *device, struct dm_lane *lane, struct dm_execution **acquired)
{
    dm_schedule_lock(dm_schedule_of(device));
    struct dm_execution *execution = lane->idle_executions;
    if (execution)
        lane->idle_executions = execution->next;
    dm_schedule_unlock(dm_schedule_of(device));

    if (!execution) {
        execution = calloc(1, sizeof(*execution));
        VkResult result =
            execution ? allocate_commands(device, lane, execution) : VK_ERROR_OUT_OF_HOST_MEMORY;
        if (result != VK_SUCCESS) {
            free(execution);
            return result;
        }
    }
    do
        execution->id = ++dm_schedule_of(device)->last_execution_id;
    while (!execution->id);
    execution->next = NULL;
    execution->lane = lane;
    execution->words = 1;
    execution->let_run_at = execution->seen_done_at = 0;
    execution->begin_time = execution->end_time = (struct dm_slot){0};
    execution->is_harvested = execution->is_read_at_exit = false;
    execution->is_captured = execution->is_inspected = execution->is_perturbed = false;
    *acquired = execution;
    return VK_SUCCESS;
}

static void add_part(struct dm_execution *execution, struct dm_recording *recording,
                     struct dm_target inherited)
{
    recording->references++;
    execution->parts.items[execution->parts.count++] =
        (struct dm_part){recording, inherited, execution->words};
    execution->words += recording->words;
}

bool dm_execution_add(struct dm_execution *execution, struct dm_recording *recording)
{
    if (!DM_RESERVE(&execution->parts, recording->children.count + 1))
        return false;
    add_part(execution, recording, (struct dm_target){.samples = 1});
    DM_EACH (child, &recording->children)
        add_part(execution, child->recording, child->target);
    return true;
}

bool dm_execution_time(struct dm_device *device, struct dm_execution *execution)
{
    struct dm_recording *own = dm_recording_acquire(device, 0);
    if (!own)
        return false;
    enum dm_kind_index kind = dm_family_timestamp_kind(device, execution->lane->queue->family);
    execution->begin_time = dm_recording_take_slot(own, kind, 1);
    execution->end_time = dm_recording_take_slot(own, kind, 1);
    dm_recording_seal(own);
    bool added = dm_execution_add(execution, own);
    dm_recording_release(own);
    return added;
}

static void write_timestamp(const struct dm_device *device, const struct dm_execution *execution,
                            VkCommandBuffer commands, struct dm_slot slot)
{
    if (slot.views)
        device->next.CmdWriteTimestamp(
            commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT,
            execution->parts.items[execution->parts.count - 1].recording->chunks.items[slot.chunk]->pool,
            slot.index);
}

void dm_execution_barrier(const struct dm_device *device, const struct dm_execution *execution,
                          VkPipelineStageFlags after)
{
    VkMemoryBarrier memory = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
        .srcAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
        .dstAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT | VK_ACCESS_HOST_READ_BIT,
    };
    device->next.CmdPipelineBarrier(execution->epilogue, after,
                                    VK_PIPELINE_STAGE_TRANSFER_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1,
                                    &memory, 0, NULL, 0, NULL);
}

static void record_prologue(struct dm_device *device, const struct dm_execution *execution)
{
    DM_EACH (part, &execution->parts) {
        DM_EACH (chunk, &part->recording->chunks)
            (*chunk)->kind->ops->reset(*chunk, execution->prologue);
    }
    DM_TELL(UP, device, prologue_recorded, device, execution);
    write_timestamp(device, execution, execution->prologue, execution->begin_time);
}

static void record_epilogue(struct dm_device *device, const struct dm_execution *execution)
{
    if (execution->is_harvested)
        return;
    VkCommandBuffer commands = execution->epilogue;
    const struct dm_block *block = execution->block;
    write_timestamp(device, execution, commands, execution->end_time);
    DM_EACH (part, &execution->parts) {
        DM_EACH (entry, &part->recording->chunks) {
            const struct dm_chunk *chunk = *entry;
            if (chunk->kind->ops->copy)
                chunk->kind->ops->copy(chunk, commands, block->buffer,
                                       block->offset +
                                           (part->first_word + chunk->first_word) * sizeof(uint64_t));
        }
    }
    DM_TELL(UP, device, epilogue_recorded, device, execution);
    dm_execution_barrier(device, execution, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT);
    device->next.CmdFillBuffer(commands, block->buffer, block->offset, sizeof(execution->id), execution->id);
    dm_execution_barrier(device, execution, VK_PIPELINE_STAGE_TRANSFER_BIT);
}

static VkResult record(struct dm_device *device, const struct dm_execution *execution,
                       VkCommandBuffer commands,
                       void (*contents)(struct dm_device *, const struct dm_execution *))
{
    VkCommandBufferBeginInfo info = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                     .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
    /* ANV 22.3 drops an ordinary command buffer that follows a simultaneous-use one in a batch. */
    DM_EACH (part, &execution->parts) {
        if (part->recording->is_simultaneous)
            info.flags = VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT;
    }
    VkResult result = device->next.BeginCommandBuffer(commands, &info);
    if (result != VK_SUCCESS)
        return result;
    contents(device, execution);
    return device->next.EndCommandBuffer(commands);
}

VkResult dm_execution_record(struct dm_device *device, struct dm_execution *execution)
{
    VkResult result = dm_block_acquire(device, execution->words * sizeof(uint64_t), &execution->block);
    if (result != VK_SUCCESS)
        return result;
    *(_Atomic uint32_t *)execution->block->bytes = 0;
    /* lavapipe 22.3 copies nothing for the further views' queries, rather than zeros. */
    DM_EACH (part, &execution->parts) {
        if (part->recording->has_multiview)
            memset((uint64_t *)execution->block->bytes + part->first_word, 0,
                   part->recording->words * sizeof(uint64_t));
    }
    /* At exit nobody will read this, and a layer below may have destroyed what our barriers need. */
    execution->is_harvested |= dm_schedule_of(device)->is_exiting && !execution->is_read_at_exit;
    if (dm_execution_needs_prologue(execution))
        result = record(device, execution, execution->prologue, record_prologue);
    return result == VK_SUCCESS ? record(device, execution, execution->epilogue, record_epilogue) : result;
}

void dm_execution_release(struct dm_device *device, struct dm_execution *execution)
{
    struct dm_lane *lane = execution->lane;
    dm_addons_clear(&execution->addons);
    DM_EACH (part, &execution->parts)
        dm_recording_release(part->recording);

    dm_block_release(device, execution->block);
    execution->block = NULL;
    execution->parts.count = execution->steps.count = 0;
    execution->next = lane->idle_executions;
    lane->idle_executions = execution;
}

void dm_executions_finish(struct dm_device *device, struct dm_lane *lane)
{
    while (lane->idle_executions) {
        struct dm_execution *execution = lane->idle_executions;
        lane->idle_executions = execution->next;
        free(execution->parts.items);
        free(execution->steps.items);
        dm_addons_finish(&execution->addons);
        free(execution);
    }
    device->next.DestroyCommandPool(device->handle, lane->command_pool, NULL);
}
