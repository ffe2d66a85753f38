/* Hooks for the commands that the layer knows only by class. */
#pragma once

#include "layer/vulkan/core/device.h"

void dm_commands_load(struct dm_device *device);
/* NULL for a name that needs no hook. Notes unknown commands. */
PFN_vkVoidFunction dm_command_find_hook(struct dm_device *device, const char *name);
const char *dm_command_name(enum dm_command_index index);
