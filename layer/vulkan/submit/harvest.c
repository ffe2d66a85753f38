#include "layer/vulkan/submit/harvest.h"

#include "base/log.h"
#include "base/thread.h"
#include "layer/vulkan/submit/deltas.h"
#include "layer/vulkan/submit/turns.h"

enum progress {
    ALL_HARVESTED,
    AWAITS_GPU,
    AWAITS_SAMPLE,
};

static bool has_closing_samples(struct dm_schedule *schedule, const struct dm_submission *submission,
                                const struct dm_execution *execution)
{
    bool has_all = true;
    for (uint32_t i = 0; i < schedule->measure->channel_count; i++) {
        if (submission->wanted[i] && schedule->measure->channels[i].channel.stream)
            has_all &=
                dm_stream_has_reached(schedule->measure->channels[i].channel.stream, execution->seen_done_at);
        /* Validation takes a driver's performance query for unfinished until it has seen a fence. */
        const struct dm_snapshot_source *snapshot = schedule->measure->channels[i].snapshot;
        if (submission->channels & DM_CHANNEL(i) && snapshot && snapshot->prepare)
            has_all &= submission->is_fenced &&
                       schedule->device->next.GetFenceStatus(schedule->device->handle, submission->fence) !=
                           VK_NOT_READY;
    }
    return has_all || dm_now() - execution->seen_done_at > schedule->device->wait_limit;
}

static enum progress harvest(struct dm_schedule *schedule, struct dm_submission *submission)
{
    for (struct dm_execution *execution = submission->first; execution && !submission->is_abandoned;
         execution = execution->next) {
        if (execution->is_harvested)
            continue;
        /* The first takes the host's times for the whole submission. */
        bool awaits_rest = schedule->device->gpu->lacks_timestamps && submission->channels;
        if (!dm_execution_is_done(awaits_rest ? submission->last : execution))
            return AWAITS_GPU;
        if (!execution->seen_done_at)
            execution->seen_done_at = dm_now();
        if (!has_closing_samples(schedule, submission, execution))
            return AWAITS_SAMPLE;
        struct dm_reading reading;
        dm_reading_init(&reading, schedule->device, execution, submission->spoiled);
        dm_schedule_unlock(schedule);
        DM_TELL(UP, schedule->device, work_harvested, &reading);
        dm_schedule_lock(schedule);
        execution->is_harvested = true;
    }
    dm_turn_end(schedule, submission);
    return ALL_HARVESTED;
}

void dm_release_oldest(struct dm_schedule *schedule, struct dm_lane *lane)
{
    struct dm_submission *submission = lane->oldest;
    lane->oldest = submission->next;
    lane->backlog--;
    if (!lane->oldest)
        lane->newest = NULL;
    dm_submission_release(schedule->device, submission);
}

/*
 * For a submission whose fence has signalled. After a GPU reset, Mesa signals the fences of work that never
 * ran and reports no error from vkGetFenceStatus. The wait is for layers below that shadow mapped memory.
 */
static void check_for_loss(struct dm_schedule *schedule, struct dm_submission *submission)
{
    const struct dm_execution *execution = submission->first;
    while (execution && dm_execution_is_done(execution))
        execution = execution->next;
    if (!execution || submission->is_abandoned || schedule->is_exiting)
        return;
    if (!submission->missed_at)
        submission->missed_at = dm_now();
    if (schedule->device->is_lost || dm_now() - submission->missed_at > schedule->device->wait_limit) {
        dm_warn("the device is taken to be lost: it signalled a fence without running the work before it");
        schedule->device->is_lost = submission->is_abandoned = true;
    }
}

/* A fence also covers what was submitted before it. Asking for its status is how we learn of device loss. */
static void recycle(struct dm_schedule *schedule, struct dm_lane *lane)
{
    while (lane->oldest) {
        const struct dm_submission *fenced = lane->oldest;
        while (fenced && !fenced->is_fenced)
            fenced = fenced->next;
        if (!fenced || dm_device_check(schedule->device, schedule->device->next.GetFenceStatus(
                                                             schedule->device->handle, fenced->fence)))
            return;
        if (lane->oldest->state != DM_SUBMISSION_HARVESTED) {
            check_for_loss(schedule, lane->oldest);
            return;
        }
        dm_release_oldest(schedule, lane);
    }
}

bool dm_harvest(struct dm_schedule *schedule)
{
    bool awaits_sample = false;
    DM_EACH (lane, &schedule->lanes) {
        enum progress progress = ALL_HARVESTED;
        for (struct dm_submission *submission = lane->oldest;
             submission && (progress == ALL_HARVESTED || schedule->closed_gates);
             submission = submission->next) {
            if (submission->gate && submission->state != DM_SUBMISSION_WAITING)
                dm_gate_open(schedule, submission);
            else if (submission->gate && !dm_turn_must_wait(schedule, submission))
                dm_turn_begin(schedule, submission);
            if (submission->state == DM_SUBMISSION_WAITING || submission->gate)
                break;
            if (submission->state == DM_SUBMISSION_RUNNING && progress == ALL_HARVESTED)
                progress = harvest(schedule, submission);
        }
        awaits_sample |= progress == AWAITS_SAMPLE;
        recycle(schedule, lane);
    }
    dm_schedule_unlock(schedule);
    DM_TELL(UP, schedule->device, harvest_ended, schedule->device);
    dm_schedule_lock(schedule);
    return awaits_sample;
}
