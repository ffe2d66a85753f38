#include "layer/vulkan/submit/submission.h"

#include "base/log.h"

static void destroy(struct dm_device *device, struct dm_submission *submission)
{
    device->next.DestroyFence(device->handle, submission->fence, NULL);
    free(submission);
}

VkResult dm_submission_acquire(struct dm_device *device, struct dm_lane *lane,
                               struct dm_submission **acquired)
{
    dm_schedule_lock(dm_schedule_of(device));
    struct dm_submission *submission = lane->idle_submissions;
    if (submission)
        lane->idle_submissions = submission->next;
    dm_schedule_unlock(dm_schedule_of(device));
    if (!submission && !(submission = calloc(1, sizeof(*submission))))
        return VK_ERROR_OUT_OF_HOST_MEMORY;

    VkFence fence = submission->fence;
    VkFenceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    VkResult result = fence ? device->next.ResetFences(device->handle, 1, &fence)
                            : device->next.CreateFence(device->handle, &info, NULL, &fence);
    if (result != VK_SUCCESS) {
        destroy(device, submission);
        return result;
    }
    *submission = (struct dm_submission){.lane = lane, .fence = fence};
    *acquired = submission;
    return VK_SUCCESS;
}

void dm_submission_add(struct dm_submission *submission, struct dm_execution *execution)
{
    *(submission->last ? &submission->last->next : &submission->first) = execution;
    submission->last = execution;
}

static void want(struct dm_device *device, struct dm_submission *submission, const struct dm_step *step)
{
    int index = dm_channel_index(device, step->source);
    if (index < 0 || dm_family_lacking_channels(device, submission->lane->queue->family) & DM_CHANNEL(index))
        return;
    const struct dm_config **wanted = &submission->wanted[index];
    submission->channels |= DM_CHANNEL(index);
    if (!*wanted || dm_config_covers(&step->config, *wanted))
        *wanted = &step->config;
    else if (!dm_config_covers(*wanted, &step->config))
        dm_warn("two query pools in one batch need different %s configurations; the later is flagged invalid",
                step->source->name);
}

void dm_submission_note_channels(struct dm_device *device, struct dm_submission *submission)
{
    for (const struct dm_execution *execution = submission->first; execution; execution = execution->next) {
        DM_EACH (part, &execution->parts)
            submission->channels |= part->recording->host_read_channels;
        DM_EACH (step, &execution->steps)
            want(device, submission, *step);
    }
}

void dm_submission_release(struct dm_device *device, struct dm_submission *submission)
{
    struct dm_lane *lane = submission->lane;
    while (submission->first) {
        struct dm_execution *execution = submission->first;
        submission->first = execution->next;
        dm_execution_release(device, execution);
    }
    submission->next = lane->idle_submissions;
    lane->idle_submissions = submission;
}

void dm_submissions_finish(struct dm_device *device, struct dm_lane *lane)
{
    while (lane->idle_submissions) {
        struct dm_submission *submission = lane->idle_submissions;
        lane->idle_submissions = submission->next;
        destroy(device, submission);
    }
    dm_executions_finish(device, lane);
}
