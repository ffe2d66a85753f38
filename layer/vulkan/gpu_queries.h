/* What the application asks a physical device about the extension. */
#pragma once

#include "layer/vulkan/gpu.h"

extern const struct dm_hook dm_gpu_hooks[];

VkResult dm_gpu_select(const struct dm_gpu *gpu, const VkQueryPoolPerformanceCreateInfoKHR *info,
                       struct dm_selection **selection);
