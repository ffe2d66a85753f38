#include "layer/vulkan/submit/turns.h"

#include "base/log.h"
#include "base/thread.h"

static void count_users(struct dm_schedule *schedule, const struct dm_submission *submission, int change)
{
    for (uint32_t i = 0; i < schedule->measure->channel_count; i++)
        schedule->measure->channels[i].channel.users += submission->channels & DM_CHANNEL(i) ? change : 0;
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
static uint32_t changed_channels(const struct dm_schedule *schedule, const struct dm_submission *submission)
{
    uint32_t channels = 0;
    for (uint32_t i = 0; i < schedule->measure->channel_count; i++) {
        if (submission->wanted[i] &&
            !dm_channel_delivers(&schedule->measure->channels[i].channel, submission->wanted[i]))
            channels |= DM_CHANNEL(i);
    }
    return channels;
}

bool dm_turn_must_wait(const struct dm_schedule *schedule, const struct dm_submission *submission)
{
    if (!submission->channels || schedule->device->is_lost)
        return false;
    uint32_t contended = changed_channels(schedule, submission) | overwritten_channels(submission);
    /* Host times tell submissions apart only if they run one at a time. */
    contended |= schedule->device->gpu->lacks_timestamps ? submission->channels : 0;
    /* An earlier one can be waiting only behind a gate. */
    if (!contended && !schedule->closed_gates)
        return false;
    for (const struct dm_submission *earlier = submission->lane->oldest; earlier != submission;
         earlier = earlier->next) {
        if (earlier->state == DM_SUBMISSION_WAITING ||
            (earlier->state == DM_SUBMISSION_RUNNING && earlier->channels & contended))
            return true;
    }
    return false;
}

static bool runs_on(const struct dm_lane *lane, const struct dm_recording *recording)
{
    for (const struct dm_submission *other = lane->oldest; other; other = other->next) {
        bool is_sent = !other->is_abandoned && (other->state == DM_SUBMISSION_RUNNING || other->gate);
        for (const struct dm_execution *execution = other->first; is_sent && execution;
             execution = execution->next) {
            DM_EACH (part, &execution->parts) {
                if (part->recording == recording && !execution->is_harvested &&
                    !dm_execution_is_done(execution))
                    return true;
            }
        }
    }
    return false;
}

struct dm_recording *dm_turn_find_contended(const struct dm_schedule *schedule,
                                            const struct dm_submission *submission)
{
    for (const struct dm_execution *execution = submission->first; execution; execution = execution->next) {
        DM_EACH (part, &execution->parts) {
            struct dm_recording *recording = part->recording;
            if (!recording->is_simultaneous || !recording->chunks.count || recording->is_contended)
                continue;
            DM_EACH (lane, &schedule->lanes) {
                if (lane != submission->lane && runs_on(lane, recording))
                    return recording;
            }
        }
    }
    return NULL;
}

void dm_turns_spoil(struct dm_schedule *schedule, uint32_t channels)
{
    DM_EACH (lane, &schedule->lanes) {
        for (struct dm_submission *other = lane->oldest; other; other = other->next)
            other->spoiled |= other->state == DM_SUBMISSION_RUNNING ? channels : 0;
    }
}

void dm_gate_open(struct dm_schedule *schedule, struct dm_submission *submission)
{
    VkSemaphoreSignalInfo signal = {VK_STRUCTURE_TYPE_SEMAPHORE_SIGNAL_INFO, NULL, submission->lane->gate,
                                    submission->gate};
    /* A gate that stayed shut would hang the queue, so the next collection tries again. */
    if (dm_device_check(schedule->device, schedule->device->next.SignalSemaphore(schedule->device->handle,
                                                                                 &signal)) == VK_SUCCESS ||
        schedule->device->is_lost) {
        submission->gate = 0;
        schedule->closed_gates--;
    }
}

/* After a failure the channel delivers nothing, and the next submission tries again. */
static void program(struct dm_gpu_channel *channel, VkQueue queue, const struct dm_config *config)
{
    channel->queue = queue;
    if (!dm_channel_configure(&channel->channel, config))
        dm_channel_stop(&channel->channel);
}

void dm_turn_begin(struct dm_schedule *schedule, struct dm_submission *submission)
{
    uint32_t overwritten = overwritten_channels(submission);
    uint32_t changed = changed_channels(schedule, submission);
    if (overwritten)
        dm_turns_spoil(schedule, overwritten);
    submission->spoiled = overwritten;
    for (uint32_t i = 0; i < schedule->measure->channel_count; i++) {
        if (changed & DM_CHANNEL(i) && schedule->measure->channels[i].channel.users)
            submission->spoiled |= DM_CHANNEL(i);
        else if (changed & DM_CHANNEL(i))
            program(&schedule->measure->channels[i], submission->lane->queue->handle, submission->wanted[i]);
    }
    if (submission->spoiled)
        dm_warn("some results are flagged invalid: earlier work, on another queue or past the wait limit, "
                "still had the counter hardware");
    count_users(schedule, submission, 1);
    submission->state = DM_SUBMISSION_RUNNING;
    if (submission->channels && submission->first)
        submission->first->let_run_at = dm_now();
    if (submission->gate)
        dm_gate_open(schedule, submission);
}

void dm_turn_end(struct dm_schedule *schedule, struct dm_submission *submission)
{
    count_users(schedule, submission, -1);
    submission->state = DM_SUBMISSION_HARVESTED;
}

struct dm_submission *dm_gates_find_held(const struct dm_schedule *schedule, uint64_t gate)
{
    DM_EACH (lane, &schedule->lanes) {
        for (struct dm_submission *submission = lane->oldest; submission; submission = submission->next) {
            if (submission->gate && submission->gate <= gate)
                return submission;
        }
    }
    return NULL;
}

void dm_gates_force(struct dm_schedule *schedule, uint64_t gate)
{
    struct dm_submission *gated;
    while ((gated = dm_gates_find_held(schedule, gate)) && gated->state == DM_SUBMISSION_WAITING)
        dm_turn_begin(schedule, gated);
}
