/* Tells frames apart, chooses those to capture, and times the calls that hold the application up. */
#pragma once

#include "layer/vulkan/batch.h"
#include "layer/vulkan/capture/capture.h"
#include "layer/vulkan/execution.h"

extern const struct dm_hook dm_frame_hooks[];

void dm_frames_start(struct dm_capture *capture, const VkDeviceCreateInfo *info);
/* Puts the execution in the present frame. */
void dm_frames_join(struct dm_capture *capture, struct dm_execution *execution);
/* After a submit that began at `began`; ends the frame if it is a boundary. */
void dm_frames_submitted(struct dm_capture *capture, const struct dm_batches *batches, uint64_t began);

/* For a captured execution that was harvested or given up, with the device's mutex held. */
void dm_frames_leave(struct dm_capture *capture, struct dm_execution *execution);
