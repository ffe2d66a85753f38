#include "layer/vulkan/scheduler.h"

#include "base/log.h"
#include "base/thread.h"
#include "layer/vulkan/capture/frames.h"
#include "layer/vulkan/harvest.h"
#include "metrics/stream.h"

#define CHANNEL_PERIOD (500 * DM_MICROSECOND)
#define CAPTURE_PERIOD (10 * DM_MILLISECOND)

static void count_users(struct dm_device *device, const struct dm_submission *submission, int change)
{
    for (uint32_t i = 0; i < device->channel_count; i++)
        device->channels[i].users += submission->channels & DM_CHANNEL(i) ? change : 0;
    for (struct dm_execution *execution = submission->first; execution; execution = execution->next) {
        DM_EACH (part, &execution->parts)
            part->recording->unharvested += change;
    }
}

/* Channels whose slots it would overwrite before the host has read them. */
static uint32_t overwritten_channels(const struct dm_submission *submission)
{
    uint32_t channels = 0;
    for (struct dm_execution *execution = submission->first; execution; execution = execution->next) {
        DM_EACH (part, &execution->parts)
            channels |= part->recording->unharvested ? part->recording->host_read_channels : 0;
    }
    return channels;
}

/* Channels that it needs reprogrammed. */
static uint32_t changed_channels(const struct dm_device *device, const struct dm_submission *submission)
{
    uint32_t channels = 0;
    for (uint32_t i = 0; i < device->channel_count; i++) {
        if (submission->wanted[i] && !dm_channel_delivers(&device->channels[i], submission->wanted[i]))
            channels |= DM_CHANNEL(i);
    }
    return channels;
}

static bool must_wait(const struct dm_device *device, const struct dm_submission *submission)
{
    if (!submission->channels || device->is_lost)
        return false;
    uint32_t contended = changed_channels(device, submission) | overwritten_channels(submission);
    for (const struct dm_submission *earlier = submission->queue->oldest; earlier != submission;
         earlier = earlier->next) {
        if (earlier->state == DM_SUBMISSION_WAITING ||
            (earlier->state == DM_SUBMISSION_RUNNING && earlier->channels & contended))
            return true;
    }
    return false;
}

static void spoil_running(struct dm_device *device, uint32_t channels)
{
    DM_EACH (queue, &device->queues) {
        for (struct dm_submission *other = queue->oldest; other; other = other->next)
            other->spoiled |= other->state == DM_SUBMISSION_RUNNING ? channels : 0;
    }
}

static void open_gate(struct dm_device *device, struct dm_submission *submission)
{
    VkSemaphoreSignalInfo signal = {VK_STRUCTURE_TYPE_SEMAPHORE_SIGNAL_INFO, NULL, submission->queue->gate,
                                    submission->gate};
    /* A gate that stayed shut would hang the queue, so the next collection tries again. */
    if (dm_device_check(device, device->next.SignalSemaphore(device->handle, &signal)) == VK_SUCCESS ||
        device->is_lost) {
        submission->gate = 0;
        device->closed_gates--;
    }
}

static void let_run(struct dm_device *device, struct dm_submission *submission)
{
    uint32_t overwritten = overwritten_channels(submission);
    uint32_t changed = changed_channels(device, submission);
    if (overwritten)
        spoil_running(device, overwritten);
    submission->spoiled = overwritten;
    for (uint32_t i = 0; i < device->channel_count; i++) {
        if (changed & DM_CHANNEL(i) && device->channels[i].users)
            submission->spoiled |= DM_CHANNEL(i);
        else if (changed & DM_CHANNEL(i))
            dm_channel_configure(&device->channels[i], submission->queue->handle, submission->wanted[i]);
    }
    if (submission->spoiled)
        dm_warn("some results are flagged invalid: earlier work, on another queue or past the wait limit, "
                "still had the counter hardware");
    count_users(device, submission, 1);
    submission->state = DM_SUBMISSION_RUNNING;
    if (submission->gate)
        open_gate(device, submission);
}

static bool has_closing_samples(struct dm_device *device, const struct dm_submission *submission,
                                const struct dm_execution *execution)
{
    bool has_all = true;
    for (uint32_t i = 0; i < device->channel_count; i++) {
        if (submission->wanted[i] && device->channels[i].stream)
            has_all &= dm_stream_has_reached(device->channels[i].stream, execution->seen_done_at);
    }
    return has_all || dm_now() - execution->seen_done_at > device->wait_limit;
}

enum progress {
    ALL_HARVESTED,
    AWAITS_GPU,
    AWAITS_SAMPLE,
};

static enum progress harvest(struct dm_device *device, struct dm_submission *submission)
{
    for (struct dm_execution *execution = submission->first; execution && !submission->is_abandoned;
         execution = execution->next) {
        if (execution->is_harvested)
            continue;
        if (!dm_execution_is_done(execution))
            return AWAITS_GPU;
        if (!execution->seen_done_at)
            execution->seen_done_at = dm_now();
        if (!has_closing_samples(device, submission, execution))
            return AWAITS_SAMPLE;
        dm_harvest(device, submission->queue, execution, submission->spoiled);
        execution->is_harvested = true;
        if (execution->is_captured)
            dm_frames_leave(device->capture, execution);
    }
    count_users(device, submission, -1);
    submission->state = DM_SUBMISSION_HARVESTED;
    return ALL_HARVESTED;
}

static void release_oldest(struct dm_device *device, struct dm_queue *queue)
{
    struct dm_submission *submission = queue->oldest;
    queue->oldest = submission->next;
    queue->backlog--;
    if (!queue->oldest)
        queue->newest = NULL;
    dm_submission_release(device, submission);
}

/*
 * For a submission whose fence has signalled. After a GPU reset, Mesa signals the fences of work that never
 * ran and reports no error from vkGetFenceStatus. The wait is for layers below that shadow mapped memory.
 */
static void check_for_loss(struct dm_device *device, struct dm_submission *submission)
{
    const struct dm_execution *execution = submission->first;
    while (execution && dm_execution_is_done(execution))
        execution = execution->next;
    if (!execution || submission->is_abandoned || device->is_exiting)
        return;
    if (!submission->missed_at)
        submission->missed_at = dm_now();
    if (device->is_lost || dm_now() - submission->missed_at > device->wait_limit) {
        dm_warn("the device is taken to be lost: it signalled a fence without running the work before it");
        device->is_lost = submission->is_abandoned = true;
    }
}

/* A fence also covers what was submitted before it. Asking for its status is how we learn of device loss. */
static void recycle(struct dm_device *device, struct dm_queue *queue)
{
    while (queue->oldest) {
        const struct dm_submission *fenced = queue->oldest;
        while (fenced && !fenced->is_fenced)
            fenced = fenced->next;
        if (!fenced || dm_device_check(device, device->next.GetFenceStatus(device->handle, fenced->fence)))
            return;
        if (queue->oldest->state != DM_SUBMISSION_HARVESTED) {
            check_for_loss(device, queue->oldest);
            return;
        }
        release_oldest(device, queue);
    }
}

/* Returns whether finished work is waiting for a sample. */
static bool collect(struct dm_device *device)
{
    bool awaits_sample = false;
    DM_EACH (queue, &device->queues) {
        enum progress progress = ALL_HARVESTED;
        for (struct dm_submission *submission = queue->oldest;
             submission && (progress == ALL_HARVESTED || device->closed_gates);
             submission = submission->next) {
            if (submission->gate && submission->state != DM_SUBMISSION_WAITING)
                open_gate(device, submission);
            else if (submission->gate && !must_wait(device, submission))
                let_run(device, submission);
            if (submission->state == DM_SUBMISSION_WAITING || submission->gate)
                break;
            if (submission->state == DM_SUBMISSION_RUNNING && progress == ALL_HARVESTED)
                progress = harvest(device, submission);
        }
        awaits_sample |= progress == AWAITS_SAMPLE;
        recycle(device, queue);
    }
    return awaits_sample;
}

void dm_scheduler_collect(struct dm_device *device)
{
    pthread_mutex_lock(&device->mutex);
    collect(device);
    pthread_mutex_unlock(&device->mutex);
}

static void pause_unlocked(struct dm_device *device, unsigned *rounds)
{
    pthread_mutex_unlock(&device->mutex);
    dm_back_off(rounds);
    pthread_mutex_lock(&device->mutex);
}

bool dm_scheduler_settle(struct dm_device *device)
{
    /* Work that keeps finishing must not hold the caller beyond the limit. */
    uint64_t deadline = dm_deadline(2 * device->wait_limit);
    unsigned rounds = 0;
    pthread_mutex_lock(&device->mutex);
    while (collect(device) && dm_now() < deadline)
        pause_unlocked(device, &rounds);
    bool has_work = false;
    DM_EACH (queue, &device->queues)
        has_work |= queue->oldest != NULL;
    pthread_mutex_unlock(&device->mutex);
    return has_work;
}

/* Opens gates, and harvests for capture and before a stream's timeline forgets, without the application. */
static void *work(void *argument)
{
    struct dm_device *device = argument;
    pthread_mutex_lock(&device->mutex);
    while (!device->worker_must_stop) {
        collect(device);
        bool has_work = false, uses_channels = device->closed_gates;
        DM_EACH (queue, &device->queues)
            has_work |= queue->oldest && !device->is_lost;
        for (uint32_t i = 0; i < device->channel_count; i++)
            uses_channels |= device->channels[i].users && !device->is_lost && !device->capture;
        device->worker_is_idle = !uses_channels && !(has_work && device->capture);
        if (!device->worker_is_idle)
            dm_condition_wait(&device->worker_wake, &device->mutex,
                              dm_deadline(uses_channels ? CHANNEL_PERIOD : CAPTURE_PERIOD));
        else
            pthread_cond_wait(&device->worker_wake, &device->mutex);
    }
    pthread_mutex_unlock(&device->mutex);
    return NULL;
}

static bool create_gate(struct dm_device *device, struct dm_queue *queue)
{
    VkSemaphoreTypeCreateInfo type = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO,
                                      .semaphoreType = VK_SEMAPHORE_TYPE_TIMELINE};
    VkSemaphoreCreateInfo info = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, .pNext = &type};
    VkSemaphore gate;
    if (!queue->gate && device->next.CreateSemaphore(device->handle, &info, NULL, &gate) == VK_SUCCESS)
        queue->gate = gate;
    return queue->gate;
}

/* A wait holds back everything later on its queue, so the application's batch needs no change. */
static VkResult submit_gate(struct dm_device *device, const struct dm_queue *queue, uint64_t value)
{
    VkPipelineStageFlags stage = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
    VkTimelineSemaphoreSubmitInfo values = {.sType = VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO,
                                            .waitSemaphoreValueCount = 1,
                                            .pWaitSemaphoreValues = &value};
    VkSubmitInfo batch = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                          .pNext = &values,
                          .waitSemaphoreCount = 1,
                          .pWaitSemaphores = &queue->gate,
                          .pWaitDstStageMask = &stage};
    return dm_device_check(device, device->next.QueueSubmit(queue->handle, 1, &batch, VK_NULL_HANDLE));
}

VkResult dm_scheduler_admit(struct dm_device *device, struct dm_submission *submission)
{
    struct dm_queue *queue = submission->queue;
    uint64_t gate = 0;
    pthread_mutex_lock(&device->mutex);
    submission->next = NULL;
    *(queue->newest ? &queue->newest->next : &queue->oldest) = submission;
    queue->newest = submission;
    queue->backlog++;
    bool needs_worker = submission->channels || device->capture;
    if (needs_worker && !device->has_worker)
        device->has_worker = dm_thread_start(&device->worker, "drawmeter-work", work, device);

    if (must_wait(device, submission) && device->can_gate && device->has_worker &&
        create_gate(device, queue)) {
        gate = submission->gate = ++device->last_gate;
        device->closed_gates++;
    } else {
        /* Earlier work ends unaided, unless it waits for an event that the application sets late. */
        uint64_t deadline = dm_deadline(device->wait_limit);
        for (unsigned rounds = 0; must_wait(device, submission) && dm_now() < deadline; collect(device))
            pause_unlocked(device, &rounds);
        let_run(device, submission);
    }
    if (gate || (needs_worker && device->worker_is_idle))
        pthread_cond_signal(&device->worker_wake);
    pthread_mutex_unlock(&device->mutex);
    return gate ? submit_gate(device, queue, gate) : VK_SUCCESS;
}

void dm_scheduler_submitted(struct dm_device *device, struct dm_submission *submission, bool was_accepted,
                            bool is_fenced)
{
    pthread_mutex_lock(&device->mutex);
    submission->is_abandoned = !was_accepted;
    submission->is_fenced = is_fenced;
    pthread_mutex_unlock(&device->mutex);
}

uint64_t dm_scheduler_newest_gate(struct dm_device *device)
{
    pthread_mutex_lock(&device->mutex);
    uint64_t gate = device->closed_gates ? device->last_gate : 0;
    pthread_mutex_unlock(&device->mutex);
    return gate;
}

/* The first submission of some queue that is behind this gate or an earlier one. */
static struct dm_submission *find_gated(const struct dm_device *device, uint64_t gate)
{
    DM_EACH (queue, &device->queues) {
        for (struct dm_submission *submission = queue->oldest; submission; submission = submission->next) {
            if (submission->gate && submission->gate <= gate)
                return submission;
        }
    }
    return NULL;
}

static void force_gates(struct dm_device *device, uint64_t gate)
{
    struct dm_submission *gated;
    while ((gated = find_gated(device, gate)) && gated->state == DM_SUBMISSION_WAITING)
        let_run(device, gated);
}

void dm_scheduler_await_gate(struct dm_device *device, uint64_t gate)
{
    uint64_t deadline = dm_deadline(device->wait_limit);
    unsigned rounds = 0;
    pthread_mutex_lock(&device->mutex);
    while (find_gated(device, gate) && dm_now() < deadline)
        pause_unlocked(device, &rounds);
    force_gates(device, gate);
    pthread_mutex_unlock(&device->mutex);
}

void dm_scheduler_stop_channels(struct dm_device *device)
{
    dm_scheduler_settle(device);
    pthread_mutex_lock(&device->mutex);
    force_gates(device, UINT64_MAX);
    spoil_running(device, DM_ALL_CHANNELS);
    for (uint32_t i = 0; i < device->channel_count; i++)
        dm_channel_stop(&device->channels[i]);
    pthread_mutex_unlock(&device->mutex);
}

bool dm_scheduler_halt(struct dm_device *device)
{
    /* The thread that is exiting may itself hold the mutex, if it came from a signal handler. */
    uint64_t deadline = dm_deadline(DM_SECOND);
    unsigned rounds = 0;
    while (pthread_mutex_trylock(&device->mutex)) {
        if (dm_now() > deadline)
            return false;
        dm_back_off(&rounds);
    }
    while (collect(device) && dm_now() < deadline)
        pause_unlocked(device, &rounds);
    force_gates(device, UINT64_MAX);
    device->worker_must_stop = true;
    device->can_gate = false;
    device->is_exiting = true;
    pthread_cond_signal(&device->worker_wake);
    return true;
}

void dm_scheduler_finish(struct dm_device *device)
{
    pthread_mutex_lock(&device->mutex);
    force_gates(device, UINT64_MAX);
    device->worker_must_stop = true;
    pthread_cond_signal(&device->worker_wake);
    pthread_mutex_unlock(&device->mutex);
    if (device->has_worker)
        pthread_join(device->worker, NULL);

    /* The application waited for its own work, but our fence may trail it. */
    if (dm_scheduler_settle(device))
        device->next.DeviceWaitIdle(device->handle);
    DM_EACH (queue, &device->queues) {
        while (queue->oldest)
            release_oldest(device, queue);
        dm_submissions_finish(device, queue);
        device->next.DestroySemaphore(device->handle, queue->gate, NULL);
    }
}
