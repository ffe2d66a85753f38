/* Tells frames apart. */
#pragma once

#include "layer/vulkan/capture/state.h"

extern const struct dm_hook dm_boundary_hooks[], dm_surface_hooks[];

void dm_boundaries_note_instance(struct dm_instance *instance);
void dm_boundaries_start(struct dm_capture *capture, const VkDeviceCreateInfo *info);
/* These two write frames, which takes the results lock or a device that nothing else uses. */
bool dm_boundaries_write_frames(struct dm_device *device); /* False if none was ready. */
void dm_boundaries_end_all(struct dm_capture *capture);
