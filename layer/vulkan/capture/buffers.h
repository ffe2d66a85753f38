/* Numbers the application's buffers, and follows which of them draws read: see geometry.h. */
#pragma once

#include "layer/vulkan/capture/state.h"

extern const struct dm_hook dm_buffer_hooks[];

void dm_buffers_start(struct dm_capture *capture);
