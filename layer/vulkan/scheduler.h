/*
 * Follows submissions to their end, and decides when each may run.
 *
 * A channel is reprogrammed only while nothing that uses it is running. A submission that needs that waits
 * for the earlier ones on its own queue: on the GPU behind a gate, where the application enabled timeline
 * semaphores, and otherwise in the submitting thread for a limited time. It never waits for another
 * queue, which could form a cycle; its results are then flagged invalid. Thread-safe.
 */
#pragma once

#include "layer/vulkan/submission.h"

/* Takes the submission just before it goes to the driver. It may submit a gate, or wait. */
VkResult dm_scheduler_admit(struct dm_device *device, struct dm_submission *submission);
void dm_scheduler_submitted(struct dm_device *device, struct dm_submission *submission, bool was_accepted,
                            bool is_fenced);

/* Harvests and recycles what has finished, without waiting. */
void dm_scheduler_collect(struct dm_device *device);
/* The same, but also awaits the closing samples of finished work. Returns whether any work is left. */
bool dm_scheduler_settle(struct dm_device *device);

/* The newest gate that is still closed, or 0. */
uint64_t dm_scheduler_newest_gate(struct dm_device *device);
/* Waits until that gate and the earlier ones are open, and forces them after the wait limit. */
void dm_scheduler_await_gate(struct dm_device *device, uint64_t gate);

/* Gives the hardware up. Work that is still running gets invalid results. */
void dm_scheduler_stop_channels(struct dm_device *device);
void dm_scheduler_finish(struct dm_device *device);
/* At exit: harvests what has finished and stops the worker. When true, the caller holds the mutex. */
bool dm_scheduler_halt(struct dm_device *device);
