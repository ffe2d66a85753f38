/*
 * Labels and object names. VK_EXT_debug_utils is an instance extension, so the loader resolves its device
 * commands through the instance too, and these hooks may see a device that is not captured.
 */
#pragma once

#include "layer/vulkan/core/dispatch.h"

extern const struct dm_hook dm_debug_utils_hooks[];
/* Its predecessor, VK_EXT_debug_marker, is a device extension. */
extern const struct dm_hook dm_debug_marker_hooks[];
