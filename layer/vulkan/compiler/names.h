/* The names that compiler statistics have on every driver. */
#pragma once

#include "layer/vulkan/core/gpu.h"

/* NULL for a statistic that has none. */
const char *dm_common_statistic(VkDriverId driver, const char *name);
