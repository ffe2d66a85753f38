/* What the application asks a physical device about the extension. */
#pragma once

#include "layer/vulkan/measure/state.h"

extern const struct dm_hook dm_enumeration_hooks[];
extern const struct dm_answer dm_extension_answers[];

VkResult dm_gpu_select(const struct dm_gpu *gpu, const VkQueryPoolPerformanceCreateInfoKHR *info,
                       struct dm_selection **selection);

bool dm_allows_multiple_pools(const struct dm_gpu *gpu);
/* The step that lives in its source's own queries, or NULL. */
struct dm_step *dm_queried_step(const struct dm_gpu *gpu, const struct dm_selection *selection);
/* The caller frees the indices. False when memory ran out. */
bool dm_queried_pool_info(const struct dm_step *step, uint32_t family,
                          VkQueryPoolPerformanceCreateInfoKHR *info);
