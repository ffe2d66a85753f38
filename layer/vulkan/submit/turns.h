/*
 * Decides when a submission may run. The caller holds the schedule's lock.
 *
 * A channel is reprogrammed only while nothing that uses it is running. A submission that needs that waits
 * for the earlier ones on its own queue: on the GPU behind a gate, where the application enabled timeline
 * semaphores, and otherwise in the submitting thread for a limited time. It never waits for another
 * queue, which could form a cycle; its results are then flagged invalid.
 */
#pragma once

#include "layer/vulkan/submit/submission.h"

bool dm_turn_must_wait(const struct dm_schedule *schedule, const struct dm_submission *submission);
/* A recording of the submission whose slots another queue is still to write, or NULL. */
struct dm_recording *dm_turn_find_contended(const struct dm_schedule *schedule,
                                            const struct dm_submission *submission);
/* Programs its channels, and opens its gate. */
void dm_turn_begin(struct dm_schedule *schedule, struct dm_submission *submission);
void dm_turn_end(struct dm_schedule *schedule, struct dm_submission *submission);
/* Running work gets invalid results for these channels. */
void dm_turns_spoil(struct dm_schedule *schedule, uint32_t channels);

void dm_gate_open(struct dm_schedule *schedule, struct dm_submission *submission);
/* The first submission of some queue that is behind this gate or an earlier one, or NULL. */
struct dm_submission *dm_gates_find_held(const struct dm_schedule *schedule, uint64_t gate);
void dm_gates_force(struct dm_schedule *schedule, uint64_t gate);
