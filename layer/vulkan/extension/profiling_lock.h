/* The profiling lock. It counts holders: only the first takes the hardware, and only the last gives it up. */
#pragma once

#include "layer/vulkan/extension/state.h"

extern const struct dm_hook dm_profiling_lock_hooks[];

/* For a device that is destroyed while the lock is held. */
void dm_profiling_lock_abandon(struct dm_device *device);
