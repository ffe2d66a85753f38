/* vkQueueSubmit and vkQueueSubmit2: puts an execution around each measured command buffer. */
#include "base/log.h"
#include "layer/vulkan/core/chain.h"
#include "layer/vulkan/core/queue.h"
#include "layer/vulkan/measure/meter.h"
#include "layer/vulkan/submit/batch.h"
#include "layer/vulkan/submit/scheduler.h"
#include "layer/vulkan/submit/semaphores.h"

/* Submissions in flight on one queue. */
enum {
    HELPING_BACKLOG = 32,   /* Past this a submit helps the worker, */
    WAITING_BACKLOG = 1024, /* and past this it waits for it, which bounds memory. */
};

/* One call of the application's. */
struct submit {
    struct dm_device *device;
    struct dm_schedule *schedule;
    struct dm_lane *lane;
    struct dm_batches batches;
    struct dm_arena arena;
    /* Where channels are used, each batch is a group of its own, since it may have to wait its turn. */
    uint32_t group_size, group_count;
    struct dm_submission **submissions; /* Per group; NULL for one that measures nothing. */
    bool is_out_of_reach;               /* A batch cannot take further command buffers. */
};

static const struct dm_command_buffer *buffer_at(struct dm_batch batch, uint32_t index)
{
    return dm_command_buffer_of(dm_batch_command_buffer(batch, index));
}

static struct dm_recording *recording_at(struct dm_batch batch, uint32_t index)
{
    return dm_meter_of(buffer_at(batch, index))->recording;
}

static bool has_recordings(struct dm_batch batch, uint32_t first, uint32_t end)
{
    while (first < end && !recording_at(batch, first))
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

/* A video queue and a protected batch can take no epilogue. */
static bool takes_our_commands(const struct submit *submit, struct dm_batch batch)
{
    return dm_family_can_execute(submit->device, submit->lane->queue->family) &&
           !dm_batch_is_protected(batch);
}

static void note_unmeasured(const struct submit *submit, struct dm_batch batch, const char *reason)
{
    struct dm_device *device = submit->device;
    for (uint32_t i = 0; i < dm_batch_size(batch); i++) {
        DM_TELL(UP, device, buffer_unmeasured, buffer_at(batch, i),
                (uint32_t)(submit->lane->queue - device->queues.items));
        if (!recording_at(batch, i))
            continue;
        DM_TELL(UP, device, work_unmeasured, device, recording_at(batch, i));
        if (device->session)
            dm_session_note_gap(device->session, DM_PRESENT_FRAME, (struct dm_gap){.reason = reason});
    }
}

static VkResult execute_unit(struct submit *submit, struct dm_submission *submission, struct dm_batch batch,
                             uint32_t first, uint32_t end)
{
    struct dm_execution *execution;
    VkResult result = dm_execution_acquire(submit->device, submit->lane, &execution);
    if (result != VK_SUCCESS)
        return result;
    dm_submission_add(submission, execution);

    for (uint32_t i = first; i < end; i++) {
        struct dm_recording *recording = recording_at(batch, i);
        if (recording && !dm_execution_add(execution, recording))
            return VK_ERROR_OUT_OF_HOST_MEMORY;
    }
    DM_EACH_DOWN (feature, &submit->device->features) {
        if (feature->work_coming && !feature->work_coming(submit->device, execution))
            return VK_ERROR_OUT_OF_HOST_MEMORY;
    }
    DM_EACH_UP (feature, &submit->device->features) {
        if (feature->work_submitted &&
            !feature->work_submitted(submit->device, execution, *dm_batch_chain(batch)))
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
    if (dm_batch_replace(batch, &submit->arena, entries, count))
        return VK_SUCCESS;
    submit->is_out_of_reach = !submit->arena.failed;
    return VK_ERROR_OUT_OF_HOST_MEMORY;
}

static void withhold_structures(struct submit *submit, struct dm_batch batch)
{
    DM_EACH (type, &submit->schedule->withheld)
        dm_chain_remove(&submit->arena, dm_batch_chain(batch), *type);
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
        if (!takes_our_commands(submit, batch)) {
            note_unmeasured(submit, batch, "it is protected, or on a queue that cannot be measured");
        } else if (has_recordings(batch, 0, dm_batch_size(batch))) {
            if (!*submission)
                result = dm_submission_acquire(device, submit->lane, submission);
            if (result == VK_SUCCESS)
                result = wrap_units(submit, *submission, batch);
        }
        withhold_structures(submit, batch);
    }
    return result == VK_SUCCESS && submit->arena.failed ? VK_ERROR_OUT_OF_HOST_MEMORY : result;
}

static VkResult send(struct dm_device *device, VkQueue queue, const struct dm_batches *batches,
                     uint32_t first, uint32_t count, VkFence fence)
{
    return dm_device_check(
        device, dm_batches_submit(dm_below(device, &dm_submit_feature), queue, batches, first, count, fence));
}

static VkResult launch_measured(struct submit *submit, struct dm_submission *submission, uint32_t first,
                                VkFence fence)
{
    struct dm_device *device = submit->device;
    VkQueue queue = submit->lane->queue->handle;
    for (const struct dm_execution *execution = submission->first; execution; execution = execution->next)
        DM_TELL(UP, device, work_sent, device, execution);
    if (dm_measure_of(device)->uses_channels)
        dm_submission_note_channels(device, submission);
    VkResult result = dm_scheduler_admit(submit->schedule, submission);
    if (result == VK_SUCCESS)
        result = send(device, queue, &submit->batches, first, submit->group_size,
                      fence ? fence : submission->fence);
    bool is_fenced = result == VK_SUCCESS &&
                     (!fence || send(device, queue, &submit->batches, 0, 0, submission->fence) == VK_SUCCESS);
    dm_scheduler_submitted(submit->schedule, submission, result == VK_SUCCESS, is_fenced);
    return result;
}

static VkResult launch(struct submit *submit, uint32_t group, VkFence fence)
{
    struct dm_device *device = submit->device;
    uint32_t first = group * submit->group_size;
    struct dm_submission *submission = submit->submissions[group];
    submit->submissions[group] = NULL;

    if (submit->schedule->can_gate)
        dm_batch_visit_waits(dm_batch_at(&submit->batches, first), device, dm_semaphore_before_wait);
    VkResult result = submission ? launch_measured(submit, submission, first, fence)
                                 : send(device, submit->lane->queue->handle, &submit->batches, first,
                                        submit->group_size, fence);
    if (submit->schedule->can_gate && result == VK_SUCCESS)
        dm_batch_visit_signals(dm_batch_at(&submit->batches, first), device, dm_semaphore_after_signal);
    /* After any other error the application may assume that nothing was submitted. */
    return result != VK_SUCCESS && group ? dm_device_check(device, VK_ERROR_DEVICE_LOST) : result;
}

static void release(const struct submit *submit, struct dm_submission **submission)
{
    if (!*submission)
        return;
    dm_schedule_lock(submit->schedule);
    dm_submission_release(submit->device, *submission);
    dm_schedule_unlock(submit->schedule);
    *submission = NULL;
}

static bool record_resets(const struct submit *submit, struct dm_submission *submission)
{
    struct dm_execution *execution;
    if (dm_execution_acquire(submit->device, submit->lane, &execution) != VK_SUCCESS)
        return false;
    dm_submission_add(submission, execution);
    execution->is_harvested = true;
    for (uint32_t i = 0; i < submit->batches.count; i++) {
        struct dm_batch batch = dm_batch_at(&submit->batches, i);
        for (uint32_t j = 0; takes_our_commands(submit, batch) && j < dm_batch_size(batch); j++) {
            if (recording_at(batch, j) && !dm_execution_add(execution, recording_at(batch, j)))
                return false;
        }
    }
    return dm_execution_needs_prologue(execution) &&
           dm_execution_record(submit->device, execution) == VK_SUCCESS;
}

/* The hidden queries still run, and must be reset first (VUID-vkCmdBeginQuery-None-00807). */
static void reset_ahead(const struct submit *submit)
{
    struct dm_submission *submission = NULL;
    if (dm_submission_acquire(submit->device, submit->lane, &submission) != VK_SUCCESS ||
        !record_resets(submit, submission)) {
        release(submit, &submission);
        return;
    }
    VkSubmitInfo batch = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                          .commandBufferCount = 1,
                          .pCommandBuffers = &submission->first->prologue};
    bool is_sent = dm_scheduler_admit(submit->schedule, submission) == VK_SUCCESS &&
                   send(submit->device, submit->lane->queue->handle, &(struct dm_batches){false, 1, &batch},
                        0, 1, submission->fence) == VK_SUCCESS;
    dm_scheduler_submitted(submit->schedule, submission, is_sent, is_sent);
}

static bool has_query(const struct dm_recording *recording)
{
    bool found = false;
    DM_EACH (range, &recording->ranges)
        found |= range->owner != NULL;
    DM_EACH (child, &recording->children)
        found |= has_query(child->recording);
    return found;
}

/* The application's own performance queries would never become available, so it gets the error instead. */
static bool may_go_unmeasured(const struct submit *submit, const struct dm_batches *batches)
{
    if (!submit->is_out_of_reach)
        return !submit->schedule->serves_queries;
    for (uint32_t i = 0; i < batches->count; i++) {
        struct dm_batch batch = dm_batch_at(batches, i);
        for (uint32_t j = 0; j < dm_batch_size(batch); j++) {
            if (recording_at(batch, j) && has_query(recording_at(batch, j))) {
                dm_warn("cannot run performance queries: a batch's VkDeviceGroupSubmitInfo lies behind an "
                        "unknown structure");
                return false;
            }
        }
    }
    return true;
}

static VkResult send_unmeasured(struct submit *submit, struct dm_batches originals, VkFence fence)
{
    struct dm_device *device = submit->device;
    const char *reason = submit->is_out_of_reach
                             ? "its VkDeviceGroupSubmitInfo lies behind a structure newer than this layer"
                             : "memory ran out when it was submitted";
    dm_warn("some work is not measured: %s", reason);
    submit->batches = originals;
    bool is_copied = dm_batches_copy(&submit->batches, &submit->arena);
    if (!is_copied)
        submit->batches = originals;
    reset_ahead(submit);
    for (uint32_t i = 0; i < originals.count; i++) {
        struct dm_batch batch = dm_batch_at(&submit->batches, i);
        if (is_copied)
            withhold_structures(submit, batch);
        if (takes_our_commands(submit, batch))
            note_unmeasured(submit, batch, reason);
        if (submit->schedule->can_gate)
            dm_batch_visit_waits(batch, device, dm_semaphore_before_wait);
    }
    VkResult result = send(device, submit->lane->queue->handle, &submit->batches, 0, originals.count, fence);
    for (uint32_t i = 0; submit->schedule->can_gate && result == VK_SUCCESS && i < originals.count; i++)
        dm_batch_visit_signals(dm_batch_at(&originals, i), device, dm_semaphore_after_signal);
    return result;
}

static bool concerns_us(const struct dm_schedule *schedule, const struct dm_batches *batches)
{
    for (uint32_t i = 0; i < batches->count; i++) {
        struct dm_batch batch = dm_batch_at(batches, i);
        bool does = schedule->closed_gates || has_recordings(batch, 0, dm_batch_size(batch));
        DM_EACH (type, &schedule->withheld)
            does |= dm_chain_find(*dm_batch_chain(batch), *type) != NULL;
        if (does)
            return true;
    }
    return false;
}

static bool has_earlier_executions(const struct dm_batches *batches)
{
    for (uint32_t i = 0; i < batches->count; i++) {
        struct dm_batch batch = dm_batch_at(batches, i);
        for (uint32_t j = 0; j < dm_batch_size(batch); j++) {
            const struct dm_recording *recording = recording_at(batch, j);
            if (recording && recording->references > 1)
                return true;
        }
    }
    return false;
}

/* A submit that resets slots on the host must see them read first. Any other waits for no evaluation. */
static void harvest_earlier(const struct submit *submit)
{
    uint32_t backlog = submit->lane->backlog;
    bool resets_on_host =
        dm_family_timestamp_kind(submit->device, submit->lane->queue->family) == DM_KIND_HOST_TIMESTAMP;
    if (backlog > WAITING_BACKLOG || (resets_on_host && has_earlier_executions(&submit->batches)))
        dm_scheduler_settle(submit->schedule);
    else if (!submit->schedule->harvests_unasked || backlog > HELPING_BACKLOG)
        dm_scheduler_try_harvest(submit->schedule);
}

static VkResult submit_batches(VkQueue handle, struct dm_batches batches, VkFence fence)
{
    struct dm_device *device = dm_device_of(handle);
    struct dm_schedule *schedule = dm_schedule_of(device);
    if (!concerns_us(schedule, &batches))
        return send(device, handle, &batches, 0, batches.count, fence);

    struct submit submit = {.device = device,
                            .schedule = schedule,
                            .lane = &schedule->lanes.items[dm_queue_index(device, handle)],
                            .batches = batches};
    submit.group_size = dm_measure_of(device)->uses_channels ? 1 : batches.count;
    submit.group_count = batches.count / submit.group_size;

    dm_lock(&submit.lane->lock, DM_LOCK_QUEUE);
    harvest_earlier(&submit);
    VkResult result = prepare(&submit);
    bool goes_unmeasured = result != VK_SUCCESS && may_go_unmeasured(&submit, &batches);
    for (uint32_t group = 0; result == VK_SUCCESS && group < submit.group_count; group++)
        result = launch(&submit, group, group + 1 == submit.group_count ? fence : VK_NULL_HANDLE);
    for (uint32_t group = 0; submit.submissions && group < submit.group_count; group++)
        release(&submit, &submit.submissions[group]);
    if (goes_unmeasured)
        result = send_unmeasured(&submit, batches, fence);
    dm_unlock(&submit.lane->lock, DM_LOCK_QUEUE);
    dm_arena_finish(&submit.arena);
    return result;
}

static VkResult queue_submit(VkQueue queue, uint32_t count, const VkSubmitInfo *infos, VkFence fence)
{
    return submit_batches(queue, (struct dm_batches){false, count, infos}, fence);
}

static VkResult queue_submit2(VkQueue queue, uint32_t count, const VkSubmitInfo2 *infos, VkFence fence)
{
    return submit_batches(queue, (struct dm_batches){true, count, infos}, fence);
}

static enum dm_start start(struct dm_device *device, const struct dm_device_request *request)
{
    struct dm_schedule *schedule = dm_schedule_of(device);
    schedule->device = device;
    schedule->measure = dm_measure_of(device);
    schedule->serves_queries =
        dm_enables_extension(request->original, VK_KHR_PERFORMANCE_QUERY_EXTENSION_NAME);
    DM_EACH (queue, &device->queues) {
        if (!DM_PUSH(&schedule->lanes, (struct dm_lane){.queue = queue}))
            return DM_START_OUT_OF_MEMORY;
    }
    return DM_START_ON;
}

static void finish(struct dm_device *device)
{
    free(dm_schedule_of(device)->lanes.items);
    free(dm_schedule_of(device)->withheld.items);
}

static const struct dm_hook hooks[] = {
    DM_HOOK(QueueSubmit, queue_submit), DM_HOOK(QueueSubmit2, queue_submit2), {0}};

struct dm_feature dm_submit_feature = {
    .device_size = sizeof(struct dm_schedule),
    .start = start,
    .stop = dm_scheduler_stop,
    .finish = finish,
    .hooks = (const struct dm_hook *const[]){hooks, NULL},
};
