#include "layer/vulkan/submit/scheduler.h"

#include "base/log.h"
#include "base/thread.h"
#include "layer/vulkan/submit/harvest.h"
#include "layer/vulkan/submit/turns.h"

#define CHANNEL_PERIOD (500 * DM_MICROSECOND)
#define UNASKED_PERIOD (10 * DM_MILLISECOND)

static void lock_both(struct dm_schedule *schedule)
{
    dm_lock(&schedule->results_lock, DM_LOCK_RESULTS);
    dm_schedule_lock(schedule);
}

static void unlock_results(struct dm_schedule *schedule)
{
    dm_unlock(&schedule->results_lock, DM_LOCK_RESULTS);
}

static void pause_unlocked(struct dm_schedule *schedule, unsigned *rounds)
{
    dm_schedule_unlock(schedule);
    dm_back_off(rounds);
    dm_schedule_lock(schedule);
}

static void harvest_if_free(struct dm_schedule *schedule)
{
    if (dm_try_lock(&schedule->results_lock, DM_LOCK_RESULTS, 0)) {
        dm_harvest(schedule);
        unlock_results(schedule);
    }
}

void dm_scheduler_try_harvest(struct dm_schedule *schedule)
{
    dm_schedule_lock(schedule);
    harvest_if_free(schedule);
    dm_schedule_unlock(schedule);
}

static bool has_work(const struct dm_schedule *schedule)
{
    bool found = false;
    DM_EACH (lane, &schedule->lanes)
        found |= lane->oldest != NULL;
    return found;
}

bool dm_scheduler_settle(struct dm_schedule *schedule)
{
    /* Work that keeps finishing must not hold the caller beyond the limit. */
    uint64_t deadline = dm_deadline(2 * schedule->device->wait_limit);
    for (unsigned rounds = 0;; dm_back_off(&rounds)) {
        lock_both(schedule);
        bool awaits_sample = dm_harvest(schedule), is_left = has_work(schedule);
        dm_schedule_unlock(schedule);
        unlock_results(schedule);
        if (!awaits_sample || dm_now() >= deadline)
            return is_left;
    }
}

/* How long the worker may rest: UINT64_MAX when nothing needs it. */
static uint64_t rest_period(const struct dm_schedule *schedule)
{
    bool is_lost = schedule->device->is_lost, is_urgent = schedule->closed_gates;
    for (uint32_t i = 0; i < schedule->measure->channel_count; i++)
        is_urgent |= schedule->measure->channels[i].channel.users && !is_lost &&
                     (!schedule->harvests_unasked || schedule->device->gpu->lacks_timestamps);
    if (is_urgent)
        return CHANNEL_PERIOD;
    return schedule->worker_has_news || (schedule->harvests_unasked && !is_lost && has_work(schedule))
               ? UNASKED_PERIOD
               : UINT64_MAX;
}

/* Opens gates, and harvests before a stream's timeline forgets, without the application. */
static void *work(void *argument)
{
    struct dm_schedule *schedule = argument;
    for (bool goes_on = true; goes_on; dm_schedule_unlock(schedule)) {
        lock_both(schedule);
        schedule->worker_has_news = false;
        if (!schedule->worker_must_stop)
            dm_harvest(schedule);
        unlock_results(schedule);
        uint64_t period = rest_period(schedule);
        schedule->worker_is_idle = period == UINT64_MAX;
        if (!schedule->worker_must_stop)
            dm_await(&schedule->worker_wake, &schedule->lock, dm_deadline(period));
        schedule->worker_is_idle = false;
        goes_on = !schedule->worker_must_stop;
    }
    return NULL;
}

static void rouse_worker(struct dm_schedule *schedule)
{
    if (!schedule->has_worker && !schedule->worker_must_stop)
        schedule->has_worker = dm_thread_start(&schedule->worker, "drawmeter-work", work, schedule);
    if (schedule->worker_is_idle)
        pthread_cond_signal(&schedule->worker_wake);
}

void dm_scheduler_nudge(struct dm_schedule *schedule)
{
    dm_schedule_lock(schedule);
    schedule->worker_has_news = true;
    rouse_worker(schedule);
    if (!schedule->has_worker)
        harvest_if_free(schedule);
    dm_schedule_unlock(schedule);
}

static bool create_gate(struct dm_device *device, struct dm_lane *lane)
{
    VkSemaphoreTypeCreateInfo type = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO,
                                      .semaphoreType = VK_SEMAPHORE_TYPE_TIMELINE};
    VkSemaphoreCreateInfo info = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, .pNext = &type};
    VkSemaphore gate;
    if (!lane->gate && device->next.CreateSemaphore(device->handle, &info, NULL, &gate) == VK_SUCCESS)
        lane->gate = gate;
    return lane->gate;
}

/* A wait holds back everything later on its queue, so the application's batch needs no change. */
static VkResult submit_gate(struct dm_device *device, const struct dm_lane *lane, uint64_t value)
{
    VkPipelineStageFlags stage = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
    VkTimelineSemaphoreSubmitInfo values = {.sType = VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO,
                                            .waitSemaphoreValueCount = 1,
                                            .pWaitSemaphoreValues = &value};
    VkSubmitInfo batch = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                          .pNext = &values,
                          .waitSemaphoreCount = 1,
                          .pWaitSemaphores = &lane->gate,
                          .pWaitDstStageMask = &stage};
    return dm_device_check(device, device->next.QueueSubmit(lane->queue->handle, 1, &batch, VK_NULL_HANDLE));
}

/* Validation checks at the submit that queries were reset, and cannot know what happens before a gate opens.
 */
static bool is_reset_by_harvest(const struct dm_schedule *schedule, const struct dm_submission *submission)
{
    bool is = false;
    for (uint32_t i = 0; i < schedule->measure->channel_count; i++) {
        const struct dm_snapshot_source *snapshot = schedule->measure->channels[i].snapshot;
        is |= submission->channels & DM_CHANNEL(i) && snapshot && snapshot->prepare;
    }
    return is;
}

/*
 * A simultaneous-use command buffer has one set of slots, so its runs on two queues take turns. The other
 * queue may be waiting for this very submit, hence the limit, after which the recording is given up.
 */
static void await_other_queues(struct dm_schedule *schedule, const struct dm_submission *submission)
{
    struct dm_recording *recording = dm_turn_find_contended(schedule, submission);
    uint64_t deadline = recording ? dm_deadline(schedule->device->wait_limit) : 0;
    for (unsigned rounds = 0; recording; recording = dm_turn_find_contended(schedule, submission)) {
        if (dm_now() < deadline && !schedule->device->is_lost) {
            pause_unlocked(schedule, &rounds);
        } else {
            dm_warn("some results are flagged invalid: " DM_CONTENDED_REASON);
            recording->is_contended = true;
        }
    }
}

VkResult dm_scheduler_admit(struct dm_schedule *schedule, struct dm_submission *submission)
{
    struct dm_lane *lane = submission->lane;
    uint64_t gate = 0;
    dm_schedule_lock(schedule);
    await_other_queues(schedule, submission);
    submission->next = NULL;
    *(lane->newest ? &lane->newest->next : &lane->oldest) = submission;
    lane->newest = submission;
    lane->backlog++;
    bool needs_worker = submission->channels || schedule->harvests_unasked;
    if (needs_worker && !schedule->has_worker)
        rouse_worker(schedule);
    if (dm_turn_must_wait(schedule, submission) && schedule->can_gate && schedule->has_worker &&
        !is_reset_by_harvest(schedule, submission) && create_gate(schedule->device, lane)) {
        gate = submission->gate = ++schedule->last_gate;
        schedule->closed_gates++;
    } else {
        /* Earlier work ends unaided, unless it waits for an event that the application sets late. */
        uint64_t deadline = dm_deadline(schedule->device->wait_limit);
        for (unsigned rounds = 0; dm_turn_must_wait(schedule, submission) && dm_now() < deadline;
             harvest_if_free(schedule))
            pause_unlocked(schedule, &rounds);
        dm_turn_begin(schedule, submission);
    }
    if (gate || (needs_worker && schedule->worker_is_idle))
        pthread_cond_signal(&schedule->worker_wake);
    dm_schedule_unlock(schedule);
    return gate ? submit_gate(schedule->device, lane, gate) : VK_SUCCESS;
}

void dm_scheduler_submitted(struct dm_schedule *schedule, struct dm_submission *submission, bool was_accepted,
                            bool is_fenced)
{
    dm_schedule_lock(schedule);
    submission->is_abandoned = !was_accepted;
    submission->is_fenced = is_fenced;
    dm_schedule_unlock(schedule);
}

uint64_t dm_scheduler_newest_gate(struct dm_schedule *schedule)
{
    dm_schedule_lock(schedule);
    uint64_t gate = schedule->closed_gates ? schedule->last_gate : 0;
    dm_schedule_unlock(schedule);
    return gate;
}

void dm_scheduler_await_gate(struct dm_schedule *schedule, uint64_t gate)
{
    uint64_t deadline = dm_deadline(schedule->device->wait_limit);
    dm_schedule_lock(schedule);
    for (unsigned rounds = 0; dm_gates_find_held(schedule, gate) && dm_now() < deadline;)
        pause_unlocked(schedule, &rounds);
    dm_gates_force(schedule, gate);
    dm_schedule_unlock(schedule);
}

void dm_scheduler_stop_channels(struct dm_schedule *schedule)
{
    dm_scheduler_settle(schedule);
    lock_both(schedule);
    dm_gates_force(schedule, UINT64_MAX);
    dm_turns_spoil(schedule, DM_ALL_CHANNELS);
    for (uint32_t i = 0; i < schedule->measure->channel_count; i++)
        dm_channel_stop(&schedule->measure->channels[i].channel);
    dm_schedule_unlock(schedule);
    unlock_results(schedule);
}

static void dismiss_worker(struct dm_schedule *schedule)
{
    dm_gates_force(schedule, UINT64_MAX);
    schedule->worker_must_stop = true;
    pthread_cond_signal(&schedule->worker_wake);
    dm_schedule_unlock(schedule);
}

static bool awaits_gpu(const struct dm_schedule *schedule)
{
    DM_EACH (lane, &schedule->lanes) {
        for (const struct dm_submission *each = lane->oldest; each; each = each->next) {
            if (!each->is_abandoned && !each->last->is_harvested && !dm_execution_is_done(each->last))
                return true;
        }
    }
    return false;
}

void dm_scheduler_drain(struct dm_schedule *schedule)
{
    uint64_t deadline = dm_deadline(schedule->device->wait_limit);
    if (!dm_try_lock(&schedule->lock, DM_LOCK_SCHEDULE, DM_SECOND))
        return;
    for (unsigned rounds = 0; awaits_gpu(schedule) && !schedule->device->is_lost && dm_now() < deadline;)
        pause_unlocked(schedule, &rounds);
    dm_schedule_unlock(schedule);
}

bool dm_scheduler_halt(struct dm_schedule *schedule)
{
    /* The thread that is exiting may itself hold a lock, if it came from a signal handler. */
    if (!dm_try_lock(&schedule->results_lock, DM_LOCK_RESULTS, DM_SECOND))
        return false;
    if (!dm_try_lock(&schedule->lock, DM_LOCK_SCHEDULE, DM_SECOND)) {
        unlock_results(schedule);
        return false;
    }
    uint64_t deadline = dm_deadline(DM_SECOND);
    for (unsigned rounds = 0; dm_harvest(schedule) && dm_now() < deadline;)
        pause_unlocked(schedule, &rounds);
    schedule->can_gate = false;
    schedule->is_exiting = true;
    dismiss_worker(schedule);
    return true;
}

void dm_scheduler_stop(struct dm_device *device)
{
    struct dm_schedule *schedule = dm_schedule_of(device);
    dm_schedule_lock(schedule);
    dismiss_worker(schedule);
    if (schedule->has_worker)
        pthread_join(schedule->worker, NULL);
    /* The application waited for its own work, but our fence may trail it. */
    if (dm_scheduler_settle(schedule))
        device->next.DeviceWaitIdle(device->handle);
    DM_EACH (lane, &schedule->lanes) {
        while (lane->oldest)
            dm_release_oldest(schedule, lane);
        dm_submissions_finish(device, lane);
        device->next.DestroySemaphore(device->handle, lane->gate, NULL);
    }
}
