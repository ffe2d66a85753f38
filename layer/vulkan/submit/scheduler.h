/* Who harvests and when: the application's threads, and a worker. Thread-safe. */
#pragma once

#include "layer/vulkan/submit/submission.h"

/* Takes the submission just before it goes to the driver. It may submit a gate, or wait: see turns.h. */
VkResult dm_scheduler_admit(struct dm_schedule *schedule, struct dm_submission *submission);
void dm_scheduler_submitted(struct dm_schedule *schedule, struct dm_submission *submission, bool was_accepted,
                            bool is_fenced);

/* Harvests what has finished, unless another thread is busy with results. */
void dm_scheduler_try_harvest(struct dm_schedule *schedule);
/* Has the worker harvest soon, even if no work is in flight. */
void dm_scheduler_nudge(struct dm_schedule *schedule);
/* Harvests, and awaits the closing samples of finished work. Returns whether any work is left. */
bool dm_scheduler_settle(struct dm_schedule *schedule);

/* The newest gate that is still closed, or 0. */
uint64_t dm_scheduler_newest_gate(struct dm_schedule *schedule);
/* Waits until that gate and the earlier ones are open, and forces them after the wait limit. */
void dm_scheduler_await_gate(struct dm_schedule *schedule, uint64_t gate);

/* Gives the hardware up. Work that is still running gets invalid results. */
void dm_scheduler_stop_channels(struct dm_schedule *schedule);
void dm_scheduler_stop(struct dm_device *device);
/* At exit: waits, up to the wait limit, until the GPU has run what it was given. Calls no driver. */
void dm_scheduler_drain(struct dm_schedule *schedule);
/* At exit: harvests what has finished and stops the worker. When true, the caller holds the results lock. */
bool dm_scheduler_halt(struct dm_schedule *schedule);
