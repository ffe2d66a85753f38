/* Gives each pipeline and shader object that the application makes an event of its own. */
#pragma once

#include "layer/vulkan/core/device.h"

extern struct dm_feature dm_events_feature;
extern const struct dm_hook dm_compile_hooks[];
