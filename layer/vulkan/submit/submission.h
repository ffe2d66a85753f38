/* The executions of one submit to the driver, and the fence that says when they can be recycled. */
#pragma once

#include "layer/vulkan/submit/execution.h"

enum dm_submission_state {
    DM_SUBMISSION_WAITING, /* For its channels to be programmed. */
    DM_SUBMISSION_RUNNING,
    DM_SUBMISSION_HARVESTED,
};

struct dm_submission {
    struct dm_submission *next;
    struct dm_lane *lane;
    VkFence fence;
    struct dm_execution *first, *last;
    uint32_t channels;                               /* That it uses, as DM_CHANNEL bits. */
    const struct dm_config *wanted[DM_SOURCE_LIMIT]; /* NULL where any will do. */

    /* Under the schedule's lock, once it is in its lane's list. */
    enum dm_submission_state state;
    uint64_t gate; /* The value of the queue's gate that it waits for, or 0. */
    uint32_t spoiled;
    uint64_t missed_at; /* When its fence was first seen signalled with its results still absent, or 0. */
    bool is_fenced;     /* Its fence has been submitted. */
    bool is_abandoned;  /* The driver refused it, or dropped it. */
};

/* These are for the thread that submits to the queue. */
VkResult dm_submission_acquire(struct dm_device *device, struct dm_lane *lane,
                               struct dm_submission **submission);
void dm_submission_add(struct dm_submission *submission, struct dm_execution *execution);
void dm_submission_note_channels(struct dm_device *device, struct dm_submission *submission);

/* With the schedule's lock held. */
void dm_submission_release(struct dm_device *device, struct dm_submission *submission);
void dm_submissions_finish(struct dm_device *device, struct dm_lane *lane);
