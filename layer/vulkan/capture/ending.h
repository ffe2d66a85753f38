/* Gets finished work into the file however the process ends: few programs destroy their device. */
#pragma once

#include "layer/vulkan/capture/state.h"

extern const struct dm_hook dm_ending_hooks[];

void dm_ending_watch(struct dm_capture *capture);
void dm_ending_harvest_ended(struct dm_device *device);
void dm_ending_forget(struct dm_capture *capture);
