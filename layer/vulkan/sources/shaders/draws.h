/* The commands that run shaders. */
#pragma once

#include "layer/vulkan/sources/shaders/interposer.h"

void dm_shading_commands_load(struct dm_interposer *interposer);
PFN_vkVoidFunction dm_shading_command_hook(const char *name);
