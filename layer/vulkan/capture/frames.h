/* Tells frames apart, chooses those to capture, and times the calls that hold the application up. */
#pragma once

#include "layer/vulkan/batch.h"
#include "layer/vulkan/capture/capture.h"
#include "layer/vulkan/execution.h"

extern const struct dm_hook dm_frame_hooks[];

void dm_frames_start(struct dm_capture *capture, const VkDeviceCreateInfo *info);
/* Puts the execution in the present frame. */
void dm_frames_join(struct dm_capture *capture, struct dm_execution *execution);
/* Whether work that is submitted now is captured. */
bool dm_frames_is_capturing(struct dm_capture *capture);
/* After a submit that began at `began`; ends the frame if it is a boundary. */
void dm_frames_submitted(struct dm_capture *capture, const struct dm_batches *batches, uint64_t began);

/* These are called with the device's mutex held. */
void dm_frames_add_gpu_time(struct dm_capture *capture, uint32_t frame, uint64_t queue_time);
/* Once harvested, or given up. */
void dm_frames_leave(struct dm_capture *capture, struct dm_execution *execution);
/* Writes every frame, whether or not the GPU has finished it. */
void dm_frames_finish(struct dm_capture *capture);
