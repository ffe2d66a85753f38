/* The measured work that one device has in flight. */
#pragma once

#include "layer/vulkan/measure/state.h"

/* One queue's share. */
struct dm_lane {
    const struct dm_queue *queue;
    /* Held through a measured submit. It guards the pool, and keeps our extra submits beside theirs. */
    struct dm_lock lock;
    VkCommandPool command_pool;
    VkSemaphore gate;

    /* Under the schedule's lock. */
    struct dm_submission *oldest, *newest, *idle_submissions;
    _Atomic uint32_t backlog; /* The length of that list. */
    struct dm_execution *idle_executions;
};

struct dm_schedule {
    struct dm_device *device;
    struct dm_measure *measure;
    DM_ARRAY(struct dm_lane) lanes; /* In the order of the device's queues. */
    bool serves_queries;            /* The application may have performance queries of its own. */

    /* Features set these when they start. */
    DM_ARRAY(VkStructureType) withheld; /* Structures of a batch that the driver must not see. */
    bool harvests_unasked;              /* Results are wanted without the application's reading any. */

    _Atomic bool can_gate; /* It has channels, and the application enabled timeline semaphores. */
    _Atomic bool is_exiting;
    _Atomic uint32_t closed_gates, last_execution_id;

    /* Guards what features evaluate results into. Submissions leave their lanes only under it. */
    struct dm_lock results_lock;
    /* Guards what follows, the lanes' lists and the channels. Never held while evaluating, or waiting for the
     * GPU. */
    struct dm_lock lock;
    uint64_t last_gate;
    pthread_t worker;
    pthread_cond_t worker_wake;
    bool has_worker, worker_is_idle, worker_has_news, worker_must_stop;
};

extern struct dm_feature dm_submit_feature;

static inline struct dm_schedule *dm_schedule_of(const struct dm_device *device)
{
    return device->states[dm_submit_feature.place];
}

static inline void dm_schedule_lock(struct dm_schedule *schedule)
{
    dm_lock(&schedule->lock, DM_LOCK_SCHEDULE);
}

static inline void dm_schedule_unlock(struct dm_schedule *schedule)
{
    dm_unlock(&schedule->lock, DM_LOCK_SCHEDULE);
}
