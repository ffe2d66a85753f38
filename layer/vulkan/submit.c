#include "layer/vulkan/submit.h"

#include "base/log.h"
#include "base/thread.h"
#include "layer/vulkan/batch.h"
#include "layer/vulkan/capture/frames.h"
#include "layer/vulkan/chain.h"
#include "layer/vulkan/command_buffer.h"
#include "layer/vulkan/query_pool.h"
#include "layer/vulkan/scheduler.h"
#include "layer/vulkan/semaphores.h"

enum {
    BACKLOG_LIMIT = 32
};

/* One call of the application's. */
struct submit {
    struct dm_device *device;
    struct dm_queue *queue;
    struct dm_batches batches;
    struct dm_arena arena;
    /* Where channels are used, each batch is a group of its own, since it may have to wait its turn. */
    uint32_t group_size, group_count;
    struct dm_submission **submissions; /* Per group; NULL for one that measures nothing. */
};

static const VkPerformanceQuerySubmitInfoKHR *pass_info(struct dm_batch batch)
{
    return dm_chain_find(*dm_batch_chain(batch), VK_STRUCTURE_TYPE_PERFORMANCE_QUERY_SUBMIT_INFO_KHR);
}

static const struct dm_command_buffer *buffer_at(struct dm_batch batch, uint32_t index)
{
    return dm_command_buffer_of(dm_batch_command_buffer(batch, index));
}

static bool has_recordings(struct dm_batch batch, uint32_t first, uint32_t end)
{
    while (first < end && !buffer_at(batch, first)->recording)
        first++;
    return first < end;
}

/* Nothing may come between a suspended render pass and its resumption, so such a chain is one unit. */
static uint32_t end_of_unit(struct dm_batch batch, uint32_t first)
{
    bool is_suspended = false;
    do {
        enum dm_suspension suspension = buffer_at(batch, first++)->suspension;
        if (suspension != DM_SUSPENSION_UNCHANGED)
            is_suspended = suspension == DM_SUSPENSION_PENDING;
    } while (is_suspended && first < dm_batch_size(batch));
    return first;
}

/*
 * A video queue or a protected batch can reset queries but not fill their cells, so there the reset takes
 * effect at once.
 */
static bool resets_on_host(const struct submit *submit, struct dm_batch batch)
{
    if (dm_family_can_execute(submit->device, submit->queue->family) && !dm_batch_is_protected(batch))
        return false;
    for (uint32_t i = 0; i < dm_batch_size(batch); i++) {
        const struct dm_recording *recording = buffer_at(batch, i)->recording;
        for (uint32_t j = 0; recording && j < recording->runs.count; j++) {
            const struct dm_query_run *run = &recording->runs.items[j];
            dm_query_pool_reset(run->pool, run->first, run->count);
        }
    }
    return true;
}

static VkResult execute_unit(struct submit *submit, struct dm_submission *submission, struct dm_batch batch,
                             uint32_t first, uint32_t end)
{
    const VkPerformanceQuerySubmitInfoKHR *pass = pass_info(batch);
    struct dm_execution *execution;
    VkResult result =
        dm_execution_acquire(submit->device, submit->queue, pass ? pass->counterPassIndex : 0, &execution);
    if (result != VK_SUCCESS)
        return result;
    dm_submission_add(submission, execution);
    if (submit->device->capture && !dm_execution_capture(submit->device, submit->queue, execution))
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    for (uint32_t i = first; i < end; i++) {
        struct dm_recording *recording = buffer_at(batch, i)->recording;
        if (recording && !dm_execution_add(execution, recording))
            return VK_ERROR_OUT_OF_HOST_MEMORY;
    }
    return dm_execution_record(submit->device, execution);
}

static VkResult wrap_units(struct submit *submit, struct dm_submission *submission, struct dm_batch batch)
{
    uint32_t size = dm_batch_size(batch), count = 0;
    struct dm_batch_entry *entries = dm_arena_alloc(&submit->arena, sizeof(*entries) * 3 * size);
    if (!entries)
        return VK_ERROR_OUT_OF_HOST_MEMORY;

    for (uint32_t first = 0, end; first < size; first = end) {
        end = end_of_unit(batch, first);
        bool is_measured = has_recordings(batch, first, end);
        VkResult result = is_measured ? execute_unit(submit, submission, batch, first, end) : VK_SUCCESS;
        if (result != VK_SUCCESS)
            return result;
        if (is_measured && dm_execution_needs_prologue(submission->last))
            entries[count++] = (struct dm_batch_entry){submission->last->prologue, first};
        for (uint32_t i = first; i < end; i++)
            entries[count++] = (struct dm_batch_entry){dm_batch_command_buffer(batch, i), i};
        if (is_measured)
            entries[count++] = (struct dm_batch_entry){submission->last->epilogue, end - 1};
    }
    return dm_batch_replace(batch, &submit->arena, entries, count) ? VK_SUCCESS : VK_ERROR_OUT_OF_HOST_MEMORY;
}

/* Everything that can fail comes before the first batch reaches the driver. */
static VkResult prepare(struct submit *submit)
{
    struct dm_device *device = submit->device;
    submit->submissions =
        dm_arena_alloc(&submit->arena, submit->group_count * sizeof(struct dm_submission *));
    if (!submit->submissions || !dm_batches_copy(&submit->batches, &submit->arena))
        return VK_ERROR_OUT_OF_HOST_MEMORY;

    VkResult result = VK_SUCCESS;
    for (uint32_t i = 0; result == VK_SUCCESS && i < submit->batches.count; i++) {
        struct dm_batch batch = dm_batch_at(&submit->batches, i);
        struct dm_submission **submission = &submit->submissions[i / submit->group_size];
        if (has_recordings(batch, 0, dm_batch_size(batch)) && !resets_on_host(submit, batch)) {
            if (!*submission)
                result = dm_submission_acquire(device, submit->queue, submission);
            if (result == VK_SUCCESS)
                result = wrap_units(submit, *submission, batch);
        }
        if (!device->gpu->merges_driver)
            dm_chain_remove(&submit->arena, dm_batch_chain(batch),
                            VK_STRUCTURE_TYPE_PERFORMANCE_QUERY_SUBMIT_INFO_KHR);
        if (!device->driver_marks_frames)
            dm_chain_remove(&submit->arena, dm_batch_chain(batch), DM_STRUCTURE_TYPE_FRAME_BOUNDARY);
    }
    return result == VK_SUCCESS && submit->arena.failed ? VK_ERROR_OUT_OF_HOST_MEMORY : result;
}

static VkResult launch_measured(struct submit *submit, struct dm_submission *submission, uint32_t first,
                                VkFence fence)
{
    struct dm_device *device = submit->device;
    VkQueue queue = submit->queue->handle;
    if (device->uses_channels)
        dm_submission_note_channels(device, submission);
    VkResult result = dm_scheduler_admit(device, submission);
    if (result == VK_SUCCESS)
        result = dm_batches_submit(device, queue, &submit->batches, first, submit->group_size,
                                   fence ? fence : submission->fence);
    bool is_fenced =
        result == VK_SUCCESS &&
        (!fence || dm_batches_submit(device, queue, &submit->batches, 0, 0, submission->fence) == VK_SUCCESS);
    dm_scheduler_submitted(device, submission, result == VK_SUCCESS, is_fenced);
    return result;
}

static VkResult launch(struct submit *submit, uint32_t group, VkFence fence)
{
    struct dm_device *device = submit->device;
    uint32_t first = group * submit->group_size;
    struct dm_submission *submission = submit->submissions[group];
    submit->submissions[group] = NULL;

    if (device->can_gate)
        dm_batch_visit_waits(dm_batch_at(&submit->batches, first), device, dm_semaphore_before_wait);
    VkResult result = submission ? launch_measured(submit, submission, first, fence)
                                 : dm_batches_submit(device, submit->queue->handle, &submit->batches, first,
                                                     submit->group_size, fence);
    if (device->can_gate && result == VK_SUCCESS)
        dm_batch_visit_signals(dm_batch_at(&submit->batches, first), device, dm_semaphore_after_signal);
    /* After any other error the application may assume that nothing was submitted. */
    return result != VK_SUCCESS && group ? dm_device_check(device, VK_ERROR_DEVICE_LOST) : result;
}

static bool concerns_us(const struct dm_device *device, const struct dm_batches *batches)
{
    for (uint32_t i = 0; i < batches->count; i++) {
        struct dm_batch batch = dm_batch_at(batches, i);
        if (device->closed_gates || pass_info(batch) ||
            dm_chain_find(*dm_batch_chain(batch), DM_STRUCTURE_TYPE_FRAME_BOUNDARY) ||
            has_recordings(batch, 0, dm_batch_size(batch)))
            return true;
    }
    return false;
}

static bool has_earlier_executions(const struct dm_batches *batches)
{
    for (uint32_t i = 0; i < batches->count; i++) {
        struct dm_batch batch = dm_batch_at(batches, i);
        for (uint32_t j = 0; j < dm_batch_size(batch); j++) {
            const struct dm_recording *recording = buffer_at(batch, j)->recording;
            if (recording && recording->references > 1)
                return true;
        }
    }
    return false;
}

/*
 * Capture's harvest is the worker's job, unless it has fallen behind, or this submit resets slots on the
 * host that must be read first.
 */
static void harvest_earlier(const struct submit *submit)
{
    struct dm_device *device = submit->device;
    if (dm_family_timestamp_kind(device, submit->queue->family) == DM_KIND_HOST_TIMESTAMP &&
        has_earlier_executions(&submit->batches))
        dm_scheduler_settle(device);
    else if (!device->capture || submit->queue->backlog > BACKLOG_LIMIT)
        dm_scheduler_collect(device);
}

static VkResult submit_measured(struct dm_device *device, VkQueue handle, struct dm_batches batches,
                                VkFence fence)
{
    if (!concerns_us(device, &batches))
        return dm_batches_submit(device, handle, &batches, 0, batches.count, fence);

    struct submit submit = {.device = device, .queue = dm_queue_of(device, handle), .batches = batches};
    submit.group_size = device->uses_channels ? 1 : batches.count;
    submit.group_count = batches.count / submit.group_size;

    pthread_mutex_lock(&submit.queue->submitting);
    harvest_earlier(&submit);
    VkResult result = prepare(&submit);
    for (uint32_t group = 0; result == VK_SUCCESS && group < submit.group_count; group++)
        result = launch(&submit, group, group + 1 == submit.group_count ? fence : VK_NULL_HANDLE);
    for (uint32_t group = 0; submit.submissions && group < submit.group_count; group++) {
        if (submit.submissions[group]) {
            pthread_mutex_lock(&device->mutex);
            dm_submission_release(device, submit.submissions[group]);
            pthread_mutex_unlock(&device->mutex);
        }
    }
    pthread_mutex_unlock(&submit.queue->submitting);
    dm_arena_finish(&submit.arena);
    return result;
}

static void warn_of_uncaptured(struct dm_capture *capture, const struct dm_batches *batches)
{
    for (uint32_t i = 0; i < batches->count; i++) {
        struct dm_batch batch = dm_batch_at(batches, i);
        for (uint32_t j = 0; j < dm_batch_size(batch); j++) {
            if (!buffer_at(batch, j)->is_captured && capture->session.frame_is_chosen)
                dm_warn("some work is missing from the capture: it is protected, on a queue that cannot be "
                        "measured, or was recorded before capture began");
        }
    }
}

static VkResult submit_batches(VkQueue handle, struct dm_batches batches, VkFence fence)
{
    struct dm_device *device = dm_device_of(handle);
    if (!device->capture)
        return submit_measured(device, handle, batches, fence);
    uint64_t began = dm_now();
    warn_of_uncaptured(device->capture, &batches);
    VkResult result = submit_measured(device, handle, batches, fence);
    if (result == VK_SUCCESS)
        dm_frames_submitted(device->capture, &batches, began);
    return result;
}

static VKAPI_ATTR VkResult VKAPI_CALL queue_submit(VkQueue queue, uint32_t count, const VkSubmitInfo *infos,
                                                   VkFence fence)
{
    return submit_batches(queue, (struct dm_batches){false, count, infos}, fence);
}

static VKAPI_ATTR VkResult VKAPI_CALL queue_submit2(VkQueue queue, uint32_t count, const VkSubmitInfo2 *infos,
                                                    VkFence fence)
{
    return submit_batches(queue, (struct dm_batches){true, count, infos}, fence);
}

const struct dm_hook dm_submit_hooks[] = {
    DM_HOOK(QueueSubmit, queue_submit),
    DM_HOOK(QueueSubmit2, queue_submit2),
    DM_HOOK(QueueSubmit2KHR, queue_submit2),
    {0},
};
