#include "layer/vulkan/submission.h"

#include "base/log.h"
#include "layer/vulkan/capture/records.h"
#include "layer/vulkan/query_pool.h"

static void destroy(struct dm_device *device, struct dm_submission *submission)
{
    device->next.DestroyFence(device->handle, submission->fence, NULL);
    free(submission);
}

VkResult dm_submission_acquire(struct dm_device *device, struct dm_queue *queue,
                               struct dm_submission **acquired)
{
    pthread_mutex_lock(&device->mutex);
    struct dm_submission *submission = queue->idle_submissions;
    if (submission)
        queue->idle_submissions = submission->next;
    pthread_mutex_unlock(&device->mutex);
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
    *submission = (struct dm_submission){.queue = queue, .fence = fence};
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
    const struct dm_channel *channel = dm_device_channel(device, step->source);
    if (!channel || dm_family_lacking_channels(device, submission->queue->family) &
                        DM_CHANNEL(channel - device->channels))
        return;
    const struct dm_config **wanted = &submission->wanted[channel - device->channels];
    submission->channels |= DM_CHANNEL(channel - device->channels);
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
        DM_EACH (run, &execution->runs) {
            DM_EACH (step, &run->pool->selection->steps) {
                if (!run->is_reset && (*step)->pass == execution->pass)
                    want(device, submission, *step);
            }
        }
        const struct dm_selection *captured =
            execution->is_captured ? dm_records_selection(submission->queue) : NULL;
        for (uint32_t i = 0; captured && i < captured->steps.count; i++) {
            if (dm_step_runs_in(captured, captured->steps.items[i], execution->frame))
                want(device, submission, captured->steps.items[i]);
        }
    }
}

void dm_submission_release(struct dm_device *device, struct dm_submission *submission)
{
    struct dm_queue *queue = submission->queue;
    while (submission->first) {
        struct dm_execution *execution = submission->first;
        submission->first = execution->next;
        dm_execution_release(device, queue, execution);
    }
    submission->next = queue->idle_submissions;
    queue->idle_submissions = submission;
}

void dm_submissions_finish(struct dm_device *device, struct dm_queue *queue)
{
    while (queue->idle_submissions) {
        struct dm_submission *submission = queue->idle_submissions;
        queue->idle_submissions = submission->next;
        destroy(device, submission);
    }
    dm_executions_finish(device, queue);
}
