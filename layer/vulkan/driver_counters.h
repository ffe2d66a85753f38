/* The driver's own VK_KHR_performance_query as a source. An input is one of its counter indices. */
#pragma once

#include "layer/vulkan/compat.h"
#include "metrics/selection.h"

struct dm_driver_source {
    struct dm_source source;
    VkPerformanceCounterKHR *counters;
    VkPerformanceCounterDescriptionKHR *descriptions;
};

VkResult dm_driver_source_init(struct dm_driver_source *driver, VkPhysicalDevice gpu, uint32_t family);
void dm_driver_source_finish(struct dm_driver_source *driver);

/* The selection's step for the driver, or NULL. */
struct dm_step *dm_driver_step(const struct dm_driver_source *driver, const struct dm_selection *selection);
VkQueryPoolPerformanceCreateInfoKHR dm_driver_pool_info(const struct dm_step *step, uint32_t family);

VkPerformanceCounterUnitKHR dm_unit_to_vulkan(enum dm_unit unit);
