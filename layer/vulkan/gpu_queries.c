#include "layer/vulkan/gpu_queries.h"

#include <string.h>

#include "base/log.h"
#include "layer/vulkan/capture/capture.h"
#include "layer/vulkan/inspection.h"

static VKAPI_ATTR VkResult VKAPI_CALL enumerate_extensions(VkPhysicalDevice handle, const char *layer,
                                                           uint32_t *count, VkExtensionProperties *properties)
{
    static const VkExtensionProperties ours[] = {{VK_KHR_PERFORMANCE_QUERY_EXTENSION_NAME, 1},
                                                 {DM_FRAME_BOUNDARY_EXTENSION_NAME, 1}};
    uint32_t our_count = dm_capture_is_requested(dm_instance_of(handle)) ? 2 : 1;
    bool is_our_layer =
        layer && (!strcmp(layer, DM_EXPLICIT_LAYER_NAME) || !strcmp(layer, DM_IMPLICIT_LAYER_NAME));
    if (layer && *layer && !is_our_layer)
        return dm_instance_of(handle)->next.EnumerateDeviceExtensionProperties(handle, layer, count,
                                                                               properties);

    VkExtensionProperties *below = NULL;
    uint32_t below_count = 0;
    VkResult result = is_our_layer ? VK_SUCCESS : dm_read_extensions(handle, &below, &below_count);
    if (result == VK_SUCCESS) {
        uint32_t total = 0;
        for (uint32_t i = 0; i < below_count + our_count; i++) {
            const VkExtensionProperties *extension = i < below_count ? &below[i] : &ours[i - below_count];
            if (i >= below_count && dm_extensions_include(below, below_count, extension->extensionName))
                continue;
            if (properties && total < *count)
                properties[total] = *extension;
            total++;
        }
        *count = properties ? DM_MIN(*count, total) : total;
        result = *count < total ? VK_INCOMPLETE : VK_SUCCESS;
    }
    free(below);
    return result;
}

/* An output chain is writable, so a node of ours can be hidden from the driver and put back. */
struct hidden_node {
    VkBaseOutStructure *previous, *node;
};

static struct hidden_node hide(void *head, VkStructureType type)
{
    VkBaseOutStructure *previous = head;
    while (previous->pNext && previous->pNext->sType != type)
        previous = previous->pNext;
    struct hidden_node hidden = {previous, previous->pNext};
    if (hidden.node)
        previous->pNext = hidden.node->pNext;
    return hidden;
}

static void *reveal(struct hidden_node hidden)
{
    if (hidden.node)
        hidden.previous->pNext = hidden.node;
    return hidden.node;
}

static void get_features(VkPhysicalDevice handle, VkPhysicalDeviceFeatures2 *features,
                         PFN_vkGetPhysicalDeviceFeatures2 next)
{
    struct hidden_node hidden =
        hide(features, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PERFORMANCE_QUERY_FEATURES_KHR);
    struct hidden_node hidden_boundary = {0};
    if (dm_capture_is_requested(dm_instance_of(handle)))
        hidden_boundary = hide(features, DM_STRUCTURE_TYPE_FRAME_BOUNDARY_FEATURES);
    next(handle, features);
    struct dm_frame_boundary *boundary = reveal(hidden_boundary);
    if (boundary)
        boundary->flags = VK_TRUE;
    VkPhysicalDevicePerformanceQueryFeaturesKHR *ours = reveal(hidden);
    if (ours) {
        struct dm_gpu *gpu;
        ours->performanceCounterQueryPools = VK_TRUE;
        ours->performanceCounterMultipleQueryPools =
            dm_gpu_get(handle, &gpu) == VK_SUCCESS && gpu->allows_multiple_pools;
    }
}

static void report_portable(const struct dm_gpu *gpu, const struct dm_inspection *inspection)
{
    uint32_t supplied = 0;
    for (uint32_t i = 0; i < gpu->family_count; i++)
        supplied |= gpu->families[i].portable.supplied;
    bool has_driver_counters = dm_gpu_has_extension(gpu, VK_KHR_PERFORMANCE_QUERY_EXTENSION_NAME);
    bool is_turned_off = !dm_setting_number(&gpu->instance->settings, DM_SETTING_DRIVER_COUNTERS);
    const struct {
        const char *subject;
        bool works;
        const char *gives, *obstacle, *fix;
    } checks[] = {
        {"timestamps", supplied & DM_INPUT(DM_IN_TIME), "gpu.time", "no queue of this device has timestamps",
         NULL},
        {"pipeline statistics", supplied & DM_STATISTICS_INPUTS,
         "vertices, primitives and shader invocations", "the driver lacks pipelineStatisticsQuery", NULL},
        {"occlusion", supplied & DM_OCCLUSION_INPUTS, "samples.passed",
         "the driver lacks occlusionQueryPrecise", NULL},
        {"mesh statistics", supplied & DM_INPUT(DM_IN_MESH_INVOCATIONS), "task and mesh invocations",
         "the driver lacks meshShaderQueries", NULL},
        {"clock correlation", gpu->can_calibrate, "sampled counters can be placed on the GPU's timeline",
         "sampled counters need VK_EXT_calibrated_timestamps, which the driver lacks", NULL},
        {"driver counters", gpu->merges_driver, "listed as driver.*",
         !has_driver_counters ? "the driver has no VK_KHR_performance_query of its own"
         : is_turned_off      ? "turned off by the driver_counters setting"
                              : "hidden while Drawmeter uses the same hardware",
         has_driver_counters && is_turned_off ? "set DRAWMETER_DRIVER_COUNTERS=1" : NULL},
    };
    for (size_t i = 0; i < DM_COUNT_OF(checks); i++) {
        struct dm_finding finding = {checks[i].subject, checks[i].works,
                                     checks[i].works ? checks[i].gives : checks[i].obstacle, checks[i].fix};
        inspection->on_finding(inspection->context, &finding);
    }
}

static void inspect(VkPhysicalDevice handle, struct dm_inspection *inspection)
{
    inspection->layer_version = DRAWMETER_VERSION;
    if (strcmp(inspection->caller_version, DRAWMETER_VERSION) != 0)
        return;
    struct dm_gpu *gpu;
    inspection->result = dm_gpu_get(handle, &gpu);
    if (inspection->result != VK_SUCCESS)
        return;

    report_portable(gpu, inspection);
    DM_EACH (finding, &gpu->probe.findings)
        inspection->on_finding(inspection->context, finding);
    for (uint32_t i = 0; i < gpu->family_count; i++) {
        DM_EACH (counter, &gpu->families[i].counters)
            inspection->on_counter(inspection->context, &(*counter)->info, (*counter)->source->name);
    }
}

static void get_properties(VkPhysicalDevice handle, VkPhysicalDeviceProperties2 *properties,
                           PFN_vkGetPhysicalDeviceProperties2 next)
{
    struct hidden_node hidden =
        hide(properties, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PERFORMANCE_QUERY_PROPERTIES_KHR);
    struct hidden_node inspection = hide(properties, DM_STRUCTURE_TYPE_INSPECTION);
    next(handle, properties);
    if (reveal(inspection))
        inspect(handle, (struct dm_inspection *)inspection.node);
    VkPhysicalDevicePerformanceQueryPropertiesKHR *ours = reveal(hidden);
    if (ours)
        ours->allowCommandBufferQueryCopies = VK_FALSE;
}

static VKAPI_ATTR void VKAPI_CALL get_features_core(VkPhysicalDevice handle,
                                                    VkPhysicalDeviceFeatures2 *features)
{
    get_features(handle, features, dm_instance_of(handle)->next.GetPhysicalDeviceFeatures2);
}

static VKAPI_ATTR void VKAPI_CALL get_features_khr(VkPhysicalDevice handle,
                                                   VkPhysicalDeviceFeatures2 *features)
{
    get_features(handle, features, dm_instance_of(handle)->next.GetPhysicalDeviceFeatures2KHR);
}

static VKAPI_ATTR void VKAPI_CALL get_properties_core(VkPhysicalDevice handle,
                                                      VkPhysicalDeviceProperties2 *properties)
{
    get_properties(handle, properties, dm_instance_of(handle)->next.GetPhysicalDeviceProperties2);
}

static VKAPI_ATTR void VKAPI_CALL get_properties_khr(VkPhysicalDevice handle,
                                                     VkPhysicalDeviceProperties2 *properties)
{
    get_properties(handle, properties, dm_instance_of(handle)->next.GetPhysicalDeviceProperties2KHR);
}

static void describe_value(const struct dm_gpu *gpu, const struct dm_family *family,
                           const struct dm_counter *counter, VkPerformanceCounterKHR *out)
{
    out->unit = dm_unit_to_vulkan(counter->info.unit);
    out->scope = dm_counter_scope(gpu, family, counter);
    if (counter->source == &family->driver.source) {
        const VkPerformanceCounterKHR *native = &family->driver.counters[counter->providers->input];
        out->storage = native->storage;
        memcpy(out->uuid, native->uuid, sizeof(out->uuid));
    } else {
        out->storage = counter->info.type == DM_TYPE_FLOAT64 ? VK_PERFORMANCE_COUNTER_STORAGE_FLOAT64_KHR
                                                             : VK_PERFORMANCE_COUNTER_STORAGE_UINT64_KHR;
        dm_counter_uuid(counter->info.id, out->uuid);
    }
}

static void describe_text(const struct dm_family *family, const struct dm_counter *counter,
                          VkPerformanceCounterDescriptionKHR *out)
{
    out->flags = 0;
    if (counter->source == &family->driver.source)
        out->flags = family->driver.descriptions[counter->providers->input].flags;
    if (counter->info.flags & DM_COUNTER_TIMED)
        out->flags |= VK_PERFORMANCE_COUNTER_DESCRIPTION_CONCURRENTLY_IMPACTED_BIT_KHR;
    if (counter->info.flags & DM_COUNTER_PERTURBING)
        out->flags |= VK_PERFORMANCE_COUNTER_DESCRIPTION_PERFORMANCE_IMPACTING_BIT_KHR;
    snprintf(out->name, sizeof(out->name), "%s", counter->info.id);
    snprintf(out->category, sizeof(out->category), "%s", counter->info.category);
    snprintf(out->description, sizeof(out->description), "%s", counter->info.description);
}

static VKAPI_ATTR VkResult VKAPI_CALL enumerate_counters(VkPhysicalDevice handle, uint32_t family_index,
                                                         uint32_t *count, VkPerformanceCounterKHR *counters,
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
            describe_value(gpu, family, family->counters.items[i], &counters[i]);
        if (descriptions)
            describe_text(family, family->counters.items[i], &descriptions[i]);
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

static VKAPI_ATTR void VKAPI_CALL get_pass_count(VkPhysicalDevice handle,
                                                 const VkQueryPoolPerformanceCreateInfoKHR *info,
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
    const struct dm_step *step =
        selection ? dm_driver_step(&gpu->families[info->queueFamilyIndex].driver, selection) : NULL;
    if (step) {
        VkQueryPoolPerformanceCreateInfoKHR native = dm_driver_pool_info(step, info->queueFamilyIndex);
        gpu->instance->next.GetPhysicalDeviceQueueFamilyPerformanceQueryPassesKHR(handle, &native,
                                                                                  pass_count);
    }
    dm_selection_destroy(selection);
}

const struct dm_hook dm_gpu_hooks[] = {
    DM_OWN_HOOK(EnumerateDeviceExtensionProperties, enumerate_extensions),
    DM_OWN_HOOK(EnumeratePhysicalDeviceQueueFamilyPerformanceQueryCountersKHR, enumerate_counters),
    DM_OWN_HOOK(GetPhysicalDeviceQueueFamilyPerformanceQueryPassesKHR, get_pass_count),
    DM_HOOK(GetPhysicalDeviceFeatures2, get_features_core),
    DM_HOOK(GetPhysicalDeviceFeatures2KHR, get_features_khr),
    DM_HOOK(GetPhysicalDeviceProperties2, get_properties_core),
    DM_HOOK(GetPhysicalDeviceProperties2KHR, get_properties_khr),
    {0},
};
