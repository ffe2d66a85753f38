#include "layer/vulkan/extension/enumeration.h"

#include <string.h>

#include "base/log.h"
#include "layer/vulkan/measure/counters.h"

bool dm_allows_multiple_pools(const struct dm_gpu *gpu)
{
    return !dm_querying_source(gpu) || dm_querying_source(gpu)->allows_multiple_pools;
}

static void fill_features(VkPhysicalDevice handle, void *structure)
{
    VkPhysicalDevicePerformanceQueryFeaturesKHR *features = structure;
    struct dm_gpu *gpu;
    features->performanceCounterQueryPools = VK_TRUE;
    features->performanceCounterMultipleQueryPools =
        dm_gpu_get(handle, &gpu) == VK_SUCCESS && dm_allows_multiple_pools(gpu);
}

static void fill_properties(VkPhysicalDevice handle, void *structure)
{
    ((VkPhysicalDevicePerformanceQueryPropertiesKHR *)structure)->allowCommandBufferQueryCopies = VK_FALSE;
}

const struct dm_answer dm_extension_answers[] = {
    {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PERFORMANCE_QUERY_FEATURES_KHR, fill_features},
    {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PERFORMANCE_QUERY_PROPERTIES_KHR, fill_properties},
    {0},
};

static void describe_value(const struct dm_gpu *gpu, uint32_t family, const struct dm_counter *counter,
                           VkPerformanceCounterKHR *out)
{
    const VkPerformanceCounterKHR *queried = dm_counter_as_queried(gpu, family, counter, &(VkFlags){0});
    out->unit = dm_unit_to_vulkan(counter->info.unit);
    out->scope = dm_counter_scope(gpu, family, counter);
    if (queried) {
        out->storage = queried->storage;
        memcpy(out->uuid, queried->uuid, sizeof(out->uuid));
    } else {
        out->storage = counter->info.type == DM_TYPE_FLOAT64 ? VK_PERFORMANCE_COUNTER_STORAGE_FLOAT64_KHR
                                                             : VK_PERFORMANCE_COUNTER_STORAGE_UINT64_KHR;
        dm_counter_uuid(counter->info.id, out->uuid);
    }
}

static void describe_text(const struct dm_gpu *gpu, uint32_t family, const struct dm_counter *counter,
                          VkPerformanceCounterDescriptionKHR *out)
{
    dm_counter_as_queried(gpu, family, counter, &out->flags);
    if (counter->info.flags & DM_COUNTER_TIMED)
        out->flags |= VK_PERFORMANCE_COUNTER_DESCRIPTION_CONCURRENTLY_IMPACTED_BIT_KHR;
    if (counter->info.flags & DM_COUNTER_PERTURBING)
        out->flags |= VK_PERFORMANCE_COUNTER_DESCRIPTION_PERFORMANCE_IMPACTING_BIT_KHR;
    snprintf(out->name, sizeof(out->name), "%s", counter->info.id);
    snprintf(out->category, sizeof(out->category), "%s", counter->info.category);
    snprintf(out->description, sizeof(out->description), "%s", counter->info.description);
}

static VkResult enumerate_counters(VkPhysicalDevice handle, uint32_t family_index, uint32_t *count,
                                   VkPerformanceCounterKHR *counters,
                                   VkPerformanceCounterDescriptionKHR *descriptions)
{
    struct dm_gpu *gpu;
    VkResult result = dm_gpu_get(handle, &gpu);
    if (result != VK_SUCCESS)
        return result;

    uint32_t total = family_index < gpu->family_count ? gpu->families[family_index].counters.count : 0;
    *count = counters || descriptions ? DM_MIN(*count, total) : total;
    for (uint32_t i = 0; i < *count; i++) {
        const struct dm_family *family = &gpu->families[family_index];
        if (counters)
            describe_value(gpu, family_index, family->counters.items[i], &counters[i]);
        if (descriptions)
            describe_text(gpu, family_index, family->counters.items[i], &descriptions[i]);
    }
    return *count < total ? VK_INCOMPLETE : VK_SUCCESS;
}

static bool names_real_counters(const struct dm_gpu *gpu, const VkQueryPoolPerformanceCreateInfoKHR *info)
{
    if (!info || info->queueFamilyIndex >= gpu->family_count) {
        dm_warn(
            "a performance query pool needs a VkQueryPoolPerformanceCreateInfoKHR with a valid queue family");
        return false;
    }
    uint32_t total = gpu->families[info->queueFamilyIndex].counters.count;
    for (uint32_t i = 0; i < info->counterIndexCount; i++) {
        if (info->pCounterIndices[i] >= total) {
            dm_warn("counter index %u is out of range: queue family %u has %u counters",
                    info->pCounterIndices[i], info->queueFamilyIndex, total);
            return false;
        }
    }
    return true;
}

VkResult dm_gpu_select(const struct dm_gpu *gpu, const VkQueryPoolPerformanceCreateInfoKHR *info,
                       struct dm_selection **selection)
{
    *selection = NULL;
    if (!names_real_counters(gpu, info))
        return VK_ERROR_UNKNOWN;

    const struct dm_counter **counters = calloc(info->counterIndexCount + 1, sizeof(struct dm_counter *));
    for (uint32_t i = 0; counters && i < info->counterIndexCount; i++)
        counters[i] = gpu->families[info->queueFamilyIndex].counters.items[info->pCounterIndices[i]];
    if (counters)
        *selection = dm_selection_create(counters, info->counterIndexCount);
    free(counters);
    return *selection ? VK_SUCCESS : VK_ERROR_OUT_OF_HOST_MEMORY;
}

struct dm_step *dm_queried_step(const struct dm_gpu *gpu, const struct dm_selection *selection)
{
    DM_EACH (step, &selection->steps) {
        if ((*step)->source == (struct dm_source *)dm_querying_source(gpu))
            return *step;
    }
    return NULL;
}

bool dm_queried_pool_info(const struct dm_step *step, uint32_t family,
                          VkQueryPoolPerformanceCreateInfoKHR *info)
{
    uint32_t *indices = calloc(step->config.input_count + 1, sizeof(*indices));
    *info = (VkQueryPoolPerformanceCreateInfoKHR){
        VK_STRUCTURE_TYPE_QUERY_POOL_PERFORMANCE_CREATE_INFO_KHR, NULL, family,
        indices ? dm_as_snapshot_source(step->source)
                      ->queries->choose(step->source, family, &step->config, indices)
                : 0,
        indices};
    return indices;
}

static void get_pass_count(VkPhysicalDevice handle, const VkQueryPoolPerformanceCreateInfoKHR *info,
                           uint32_t *pass_count)
{
    /* This command cannot fail. Too few passes would hang the reader, so a failure is tried once more. */
    struct dm_gpu *gpu;
    struct dm_selection *selection = NULL;
    for (int attempt = 0; attempt < 2 && !selection; attempt++) {
        if (dm_gpu_get(handle, &gpu) == VK_SUCCESS)
            dm_gpu_select(gpu, info, &selection);
    }
    *pass_count = selection ? selection->pass_count : 1;
    const struct dm_step *step = selection ? dm_queried_step(gpu, selection) : NULL;
    if (step)
        *pass_count = dm_querying_source(gpu)->queries->count_passes(step->source, info->queueFamilyIndex,
                                                                     &step->config);
    dm_selection_destroy(selection);
}

const struct dm_hook dm_enumeration_hooks[] = {
    DM_OWN_HOOK(EnumeratePhysicalDeviceQueueFamilyPerformanceQueryCountersKHR, enumerate_counters),
    DM_OWN_HOOK(GetPhysicalDeviceQueueFamilyPerformanceQueryPassesKHR, get_pass_count),
    {0},
};
