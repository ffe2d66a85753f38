/*
 * Guesses whether a recording will run in an inspected frame, from how the program has used the earlier ones.
 * A wrong yes perturbs another frame, and a wrong no loses footprints, and the pictures of targets that
 * are overwritten.
 */
#pragma once

#include "layer/vulkan/submit/execution.h"

/* When a recording begins, while some frame is yet to be inspected. */
bool dm_habits_expect_inspection(struct dm_command_buffer *buffer, struct dm_recording *recording,
                                 bool is_reusable);
void dm_habits_recording_ending(struct dm_command_buffer *buffer);
void dm_habits_recording_dropped(struct dm_command_buffer *buffer);
void dm_habits_work_submitted(struct dm_device *device, const struct dm_execution *execution);
