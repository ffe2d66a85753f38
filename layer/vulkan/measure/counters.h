/* What each queue family of a GPU can count. */
#pragma once

#include "layer/vulkan/core/gpu.h"

extern const struct dm_answer dm_inspection_answers[];

/* Fills the families' catalogs, once every source has probed. */
VkResult dm_counters_list(struct dm_gpu *gpu);
/* What its source says of a counter that lives in that source's own queries, else NULL. */
const VkPerformanceCounterKHR *dm_counter_as_queried(const struct dm_gpu *gpu, uint32_t family,
                                                     const struct dm_counter *counter,
                                                     VkPerformanceCounterDescriptionFlagsKHR *flags);
VkPerformanceCounterScopeKHR dm_counter_scope(const struct dm_gpu *gpu, uint32_t family,
                                              const struct dm_counter *counter);
VkPerformanceCounterUnitKHR dm_unit_to_vulkan(enum dm_unit unit);
