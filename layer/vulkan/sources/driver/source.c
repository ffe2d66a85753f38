/* The driver's own VK_KHR_performance_query. An input is one of its counter indices in a queue family. */
#include <string.h>

#include "layer/vulkan/measure/counters.h"
#include "layer/vulkan/measure/snapshot.h"

struct driver {
    struct dm_snapshot_source snapshot;
    struct family {
        uint32_t count;
        VkPerformanceCounterKHR *counters;
        VkPerformanceCounterDescriptionKHR *descriptions;
    } families[];
};

static enum dm_unit unit_from_vulkan(VkPerformanceCounterUnitKHR vulkan)
{
    for (int unit = 0; unit < DM_UNIT_END; unit++) {
        if (dm_unit_to_vulkan(unit) == vulkan)
            return unit;
    }
    return DM_UNIT_COUNT;
}

static bool list(struct dm_source *source, uint32_t index, struct dm_catalog *catalog)
{
    const struct family *family = &((struct driver *)source)->families[index];
    for (uint32_t i = 0; i < family->count; i++) {
        const VkPerformanceCounterDescriptionKHR *description = &family->descriptions[i];
        char id[VK_MAX_DESCRIPTION_SIZE + 32];
        snprintf(id, sizeof(id), "driver.%s", description->name);
        /* The index keeps an ID unique where the name is taken already, or will be cut short. */
        if (dm_catalog_find(catalog, id) || strlen(id) > DM_TEXT_LIMIT)
            snprintf(id, sizeof(id), "driver.%u.%s", i, description->name);
        bool is_real = family->counters[i].storage >= VK_PERFORMANCE_COUNTER_STORAGE_FLOAT32_KHR;
        struct dm_counter_info info = {
            .id = id,
            .name = description->name,
            .category = description->category,
            .description = description->description,
            .unit = unit_from_vulkan(family->counters[i].unit),
            .type = is_real ? DM_TYPE_FLOAT64 : DM_TYPE_UINT64,
        };
        if (!dm_catalog_add_input(catalog, source, &info, i, 0))
            return false;
    }
    return true;
}

static const VkPerformanceCounterKHR *describe(const struct dm_source *source, uint32_t index, uint32_t input,
                                               VkPerformanceCounterDescriptionFlagsKHR *flags)
{
    const struct family *family = &((const struct driver *)source)->families[index];
    *flags = family->descriptions[input].flags;
    return &family->counters[input];
}

static uint32_t count_passes(const struct dm_gpu *gpu, const VkQueryPoolPerformanceCreateInfoKHR *info)
{
    uint32_t passes = 1;
    gpu->instance->next.GetPhysicalDeviceQueueFamilyPerformanceQueryPassesKHR(gpu->handle, info, &passes);
    return passes;
}

static VkResult read_query(struct dm_device *device, VkQueryPool pool, uint32_t query, bool waits,
                           uint32_t count, uint64_t *values)
{
    /* A driver writes only half of a 32-bit result. */
    size_t size = count * sizeof(*values);
    memset(values, 0, size);
    return dm_device_check(device,
                           device->next.GetQueryPoolResults(device->handle, pool, query, 1, size, values,
                                                            size, waits ? VK_QUERY_RESULT_WAIT_BIT : 0));
}

static VkResult try_lock(struct dm_device *device, const VkAcquireProfilingLockInfoKHR *info)
{
    VkAcquireProfilingLockInfoKHR poll = *info;
    poll.timeout = 0;
    return device->next.AcquireProfilingLockKHR(device->handle, &poll);
}

static void unlock(struct dm_device *device)
{
    device->next.ReleaseProfilingLockKHR(device->handle);
}

static VkResult read_family(struct dm_gpu *gpu, uint32_t index, struct family *family)
{
    PFN_vkEnumeratePhysicalDeviceQueueFamilyPerformanceQueryCountersKHR enumerate =
        gpu->instance->next.EnumeratePhysicalDeviceQueueFamilyPerformanceQueryCountersKHR;
    VkResult result = enumerate(gpu->handle, index, &family->count, NULL, NULL);
    if (result != VK_SUCCESS)
        return result;
    family->counters = dm_arena_alloc(&gpu->probe.arena, (family->count + 1) * sizeof(*family->counters));
    family->descriptions =
        dm_arena_alloc(&gpu->probe.arena, (family->count + 1) * sizeof(*family->descriptions));
    if (!family->counters || !family->descriptions)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    for (uint32_t i = 0; i < family->count; i++) {
        family->counters[i].sType = VK_STRUCTURE_TYPE_PERFORMANCE_COUNTER_KHR;
        family->descriptions[i].sType = VK_STRUCTURE_TYPE_PERFORMANCE_COUNTER_DESCRIPTION_KHR;
    }
    result = enumerate(gpu->handle, index, &family->count, family->counters, family->descriptions);
    return result < 0 ? result : VK_SUCCESS;
}

/* It lives in the probe's arena. */
static void destroy(struct dm_source *source)
{
}

static bool is_usable(struct dm_gpu *gpu, bool has_pools)
{
    bool has_extension = dm_gpu_has_extension(gpu, VK_KHR_PERFORMANCE_QUERY_EXTENSION_NAME);
    bool is_turned_off = !dm_setting_number(gpu->probe.settings, DM_SETTING_DRIVER_COUNTERS);
    bool works = has_pools && !is_turned_off && !gpu->probe.displaces_driver;
    dm_probe_note(&gpu->probe, "driver counters", works,
                  works            ? "listed as driver.*"
                  : !has_extension ? "the driver has no VK_KHR_performance_query of its own"
                  : is_turned_off  ? "turned off by the driver_counters setting"
                                   : "hidden while Drawmeter uses the same hardware",
                  has_extension && is_turned_off ? "set DRAWMETER_DRIVER_COUNTERS=1" : NULL);
    return works;
}

static VkResult probe(struct dm_gpu *gpu)
{
    static const struct dm_source_ops ops = {.destroy = destroy};
    static const struct dm_source_queries queries = {list,     describe, count_passes, read_query,
                                                     try_lock, unlock,   NULL,         NULL};
    VkPhysicalDevicePerformanceQueryFeaturesKHR features = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PERFORMANCE_QUERY_FEATURES_KHR};
    dm_gpu_read_feature(gpu, VK_KHR_PERFORMANCE_QUERY_EXTENSION_NAME, &features);
    if (!is_usable(gpu, features.performanceCounterQueryPools))
        return VK_SUCCESS;
    struct driver *driver =
        dm_arena_alloc(&gpu->probe.arena, sizeof(*driver) + gpu->family_count * sizeof(struct family));
    if (!driver)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    driver->snapshot = (struct dm_snapshot_source){
        .source = {.ops = &ops, .name = "driver"},
        .queue_flags = VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT,
        .queries = &queries,
        .allows_multiple_pools = features.performanceCounterMultipleQueryPools,
    };
    VkResult result = VK_SUCCESS;
    for (uint32_t i = 0; result == VK_SUCCESS && i < gpu->family_count; i++) {
        if (gpu->families[i].properties.queueFlags & driver->snapshot.queue_flags)
            result = read_family(gpu, i, &driver->families[i]);
        driver->snapshot.source.input_count =
            DM_MAX(driver->snapshot.source.input_count, driver->families[i].count);
    }
    dm_probe_add(&gpu->probe, &driver->snapshot.source);
    return result;
}

struct dm_feature dm_driver_feature = {.probe = probe};
