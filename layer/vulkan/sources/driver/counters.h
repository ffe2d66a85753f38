/* The counters of the driver's own VK_KHR_performance_query, and the pools that measure them. */
#pragma once

#include "layer/vulkan/measure/snapshot.h"
#include "layer/vulkan/sources/driver/quirks.h"

/* One of the driver's counters, under its own name or under that of the Hardware family. */
struct dm_driver_input {
    uint32_t index; /* The driver's. */
    bool is_neutral;
    VkPerformanceCounterStorageKHR storage; /* In which the driver gives it. */
    VkPerformanceCounterKHR counter;        /* As the extension describes it. */
    const VkPerformanceCounterDescriptionKHR *description;
    const struct dm_counter_quirk *quirk;
};

struct dm_driver_family {
    struct dm_driver_input *inputs;
    uint32_t count;
};

struct dm_driver {
    struct dm_snapshot_source snapshot;
    const struct dm_gpu *gpu;
    uint32_t quirks;
    /* Of capture: its family, the widest scope that it can serve, and the widest among its counters. */
    uint32_t family;
    VkPerformanceCounterScopeKHR allowed_scope, scope;
    struct dm_driver_family families[];
};

VkResult dm_driver_read_family(struct dm_driver *driver, struct dm_gpu *gpu, uint32_t family);
/* Those whose scope is no wider than `allowed_scope`. False when memory ran out. */
bool dm_driver_list(struct dm_source *source, uint32_t family, struct dm_catalog *catalog);
enum dm_type dm_driver_input_type(const struct dm_driver_input *input);

/* The driver's indices of a configuration's inputs, each once. Gives their number. */
uint32_t dm_driver_indices(const struct dm_driver_family *family, const struct dm_config *config,
                           uint32_t *indices);
VkQueryPoolPerformanceCreateInfoKHR dm_driver_pool_info(uint32_t family, uint32_t count,
                                                        const uint32_t *indices);
uint32_t dm_driver_count_passes(const struct dm_gpu *gpu, const VkQueryPoolPerformanceCreateInfoKHR *info);
VkResult dm_driver_create_pool(struct dm_device *device, const VkQueryPoolPerformanceCreateInfoKHR *info,
                               uint32_t queries, VkQueryPool *pool);
VkResult dm_driver_read_query(struct dm_device *device, VkQueryPool pool, uint32_t query, bool waits,
                              uint32_t count, uint64_t *values);

/* The input's place among a pool's results, or NULL. */
const uint64_t *dm_driver_result(const VkQueryPoolPerformanceCreateInfoKHR *pool, const uint64_t *values,
                                 const struct dm_driver_input *input);
/* A result, widened to the input's type. */
union dm_value dm_driver_value(const struct dm_driver_input *input, uint64_t result);
