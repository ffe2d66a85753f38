/* The mock driver's entry points and physical device. */
#include <stdio.h>

#include "tests/fakes/mock_internal.h"

const void *mock_find(const void *chain, VkStructureType type)
{
    const VkBaseInStructure *node = chain;
    while (node && node->sType != type)
        node = node->pNext;
    return node;
}

static VkResult give(uint32_t *count, void *out, const void *items, uint32_t total, size_t size)
{
    *count = out ? DM_MIN(*count, total) : total;
    if (out && *count)
        memcpy(out, items, *count * size);
    return *count < total ? VK_INCOMPLETE : VK_SUCCESS;
}

static VkResult create_instance(const VkInstanceCreateInfo *info, const VkAllocationCallbacks *allocator,
                                VkInstance *handle)
{
    struct object *instance = mock_object();
    (void)DM_PUSH(&instance->children, mock_object());
    *handle = (VkInstance)instance;
    return VK_SUCCESS;
}

static void destroy_instance(VkInstance handle, const VkAllocationCallbacks *allocator)
{
    mock_free(OBJECT(handle));
}

static VkResult instance_extensions(const char *layer, uint32_t *count, VkExtensionProperties *out)
{
    VkExtensionProperties extension = {VK_KHR_GET_PHYSICAL_DEVICE_PROPERTIES_2_EXTENSION_NAME, 2};
    return give(count, out, &extension, 1, sizeof(extension));
}

static VkResult instance_version(uint32_t *version)
{
    *version = VK_API_VERSION_1_2;
    return VK_SUCCESS;
}

static VkResult physical_devices(VkInstance instance, uint32_t *count, VkPhysicalDevice *out)
{
    return give(count, out, OBJECT(instance)->children.items, 1, sizeof(VkPhysicalDevice));
}

static VkResult device_extensions(VkPhysicalDevice gpu, const char *layer, uint32_t *count,
                                  VkExtensionProperties *out)
{
    const VkExtensionProperties all[] = {{VK_KHR_PERFORMANCE_QUERY_EXTENSION_NAME, 1},
                                         {VK_EXT_CALIBRATED_TIMESTAMPS_EXTENSION_NAME, 1}};
    return give(count, out, all + !mock.has_native_counters, mock.has_native_counters + mock.can_calibrate,
                sizeof(all[0]));
}

static VkResult time_domains(VkPhysicalDevice gpu, uint32_t *count, VkTimeDomainEXT *out)
{
    const VkTimeDomainEXT all[] = {VK_TIME_DOMAIN_DEVICE_EXT, VK_TIME_DOMAIN_CLOCK_MONOTONIC_EXT};
    return give(count, out, all, DM_COUNT_OF(all), sizeof(all[0]));
}

/* The mock's clock runs only with its work, so it bears no relation to the host's. */
static VkResult calibrate(VkDevice device, uint32_t count, const VkCalibratedTimestampInfoEXT *infos,
                          uint64_t *times, uint64_t *deviation)
{
    return VK_ERROR_UNKNOWN;
}

static void properties(VkPhysicalDevice gpu, VkPhysicalDeviceProperties *out)
{
    *out = (VkPhysicalDeviceProperties){
        .apiVersion = VK_API_VERSION_1_2, .vendorID = mock.is_tiler ? 0x13b5 : 0xffff, .deviceName = "mock"};
    uint32_t *words = (uint32_t *)&out->limits;
    for (size_t i = 0; i < sizeof(out->limits) / sizeof(*words); i++)
        words[i] = 4096;
    out->limits.minStorageBufferOffsetAlignment = out->limits.nonCoherentAtomSize =
        out->limits.bufferImageGranularity = 1;
    out->limits.viewportBoundsRange[1] = 8192;
    out->limits.viewportBoundsRange[0] = -8192;
    out->limits.timestampPeriod = 2.5F;
}

static void properties2(VkPhysicalDevice gpu, VkPhysicalDeviceProperties2 *out)
{
    properties(gpu, &out->properties);
    VkPhysicalDeviceVulkan12Properties *core =
        (void *)mock_find(out, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_PROPERTIES);
    if (core) {
        core->maxTimelineSemaphoreValueDifference = UINT32_MAX;
        core->maxPerStageDescriptorUpdateAfterBindStorageBuffers =
            core->maxDescriptorSetUpdateAfterBindStorageBuffers = 16;
    }
}

static void features(VkPhysicalDevice gpu, VkPhysicalDeviceFeatures *out)
{
    *out = (VkPhysicalDeviceFeatures){.geometryShader = 1,
                                      .tessellationShader = 1,
                                      .occlusionQueryPrecise = 1,
                                      .pipelineStatisticsQuery = 1,
                                      .inheritedQueries = 1};
}

static void features2(VkPhysicalDevice gpu, VkPhysicalDeviceFeatures2 *out)
{
    features(gpu, &out->features);
    VkPhysicalDeviceVulkan12Features *core =
        (void *)mock_find(out, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES);
    VkPhysicalDevicePerformanceQueryFeaturesKHR *native =
        (void *)mock_find(out, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PERFORMANCE_QUERY_FEATURES_KHR);
    if (core)
        core->timelineSemaphore = core->hostQueryReset = VK_TRUE;
    if (native)
        native->performanceCounterQueryPools = mock.has_native_counters;
}

static void families(VkPhysicalDevice gpu, uint32_t *count, VkQueueFamilyProperties *out)
{
    const VkQueueFamilyProperties all[] = {
        {VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT | VK_QUEUE_TRANSFER_BIT,
         2 + mock.extra_graphics_queues,
         36,
         {1, 1, 1}},
        {VK_QUEUE_COMPUTE_BIT | VK_QUEUE_TRANSFER_BIT, 1, 36, {1, 1, 1}},
        {VK_QUEUE_TRANSFER_BIT, 1, 36, {1, 1, 1}},
    };
    give(count, out, all, DM_COUNT_OF(all), sizeof(all[0]));
}

static void memory_types(VkPhysicalDevice gpu, VkPhysicalDeviceMemoryProperties *out)
{
    *out = (VkPhysicalDeviceMemoryProperties){
        2,
        {{VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT, 0},
         {VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT, 0}},
        1,
        {{1U << 30, 1}}};
}

static void format(VkPhysicalDevice gpu, VkFormat which, VkFormatProperties *out)
{
    *out = (VkFormatProperties){0xffff, 0xffff, 0xffff};
}

static VkResult image_format(VkPhysicalDevice gpu, VkFormat which, VkImageType type, VkImageTiling tiling,
                             VkImageUsageFlags usage, VkImageCreateFlags flags, VkImageFormatProperties *out)
{
    *out = (VkImageFormatProperties){{4096, 4096, 1}, 1, 16, VK_SAMPLE_COUNT_1_BIT, 1U << 30};
    return VK_SUCCESS;
}

static VkResult counters(VkPhysicalDevice gpu, uint32_t family, uint32_t *count, VkPerformanceCounterKHR *out,
                         VkPerformanceCounterDescriptionKHR *texts)
{
    const VkPerformanceCounterKHR all[] = {
        {.scope = VK_PERFORMANCE_COUNTER_SCOPE_COMMAND_BUFFER_KHR,
         .storage = VK_PERFORMANCE_COUNTER_STORAGE_UINT64_KHR,
         .uuid = {0xa}},
        {.scope = VK_PERFORMANCE_COUNTER_SCOPE_COMMAND_BUFFER_KHR,
         .storage = VK_PERFORMANCE_COUNTER_STORAGE_UINT32_KHR,
         .uuid = {0xb}},
        {.scope = VK_PERFORMANCE_COUNTER_SCOPE_RENDER_PASS_KHR,
         .storage = VK_PERFORMANCE_COUNTER_STORAGE_FLOAT64_KHR,
         .uuid = {0xc}},
    };
    const VkPerformanceCounterDescriptionKHR named[] = {
        {.name = "alpha"}, {.name = "beta"}, {.name = "gamma"}};
    if (!mock.has_native_counters)
        abort();
    give(count, out, all, 3, sizeof(all[0]));
    return give(count, texts, named, 3, sizeof(named[0]));
}

static void passes(VkPhysicalDevice gpu, const VkQueryPoolPerformanceCreateInfoKHR *info, uint32_t *count)
{
    *count = 1;
    for (uint32_t i = 0; i < info->counterIndexCount; i++)
        *count += info->pCounterIndices[i] == 1;
}

static VkResult create_device(VkPhysicalDevice gpu, const VkDeviceCreateInfo *info,
                              const VkAllocationCallbacks *allocator, VkDevice *handle)
{
    mock.saw_unknown_structure = mock_find(info->pNext, MOCK_UNKNOWN_STRUCTURE);
    mock.saw_feature_structure =
        mock_find(info->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PERFORMANCE_QUERY_FEATURES_KHR);
    mock.saw_extension = info->enabledExtensionCount;
    *handle = (VkDevice)mock_object();
    mock_start_queues(OBJECT(*handle));
    return VK_SUCCESS;
}

static void destroy_device(VkDevice handle, const VkAllocationCallbacks *allocator)
{
    mock_stop_queues(OBJECT(handle));
    mock_free(OBJECT(handle));
}

static VkResult ignore(void)
{
    return VK_SUCCESS;
}

static PFN_vkVoidFunction device_function(VkDevice device, const char *name);

static const struct dm_hook instance_functions[] = {
    DM_HOOK(CreateInstance, create_instance),
    DM_HOOK(DestroyInstance, destroy_instance),
    DM_HOOK(EnumerateInstanceExtensionProperties, instance_extensions),
    DM_HOOK(EnumerateInstanceVersion, instance_version),
    DM_HOOK(EnumeratePhysicalDevices, physical_devices),
    DM_HOOK(EnumerateDeviceExtensionProperties, device_extensions),
    DM_HOOK(GetPhysicalDeviceProperties, properties),
    DM_HOOK(GetPhysicalDeviceProperties2, properties2),
    DM_HOOK(GetPhysicalDeviceProperties2KHR, properties2),
    DM_HOOK(GetPhysicalDeviceFeatures, features),
    DM_HOOK(GetPhysicalDeviceFeatures2, features2),
    DM_HOOK(GetPhysicalDeviceFeatures2KHR, features2),
    DM_HOOK(GetPhysicalDeviceQueueFamilyProperties, families),
    DM_HOOK(GetPhysicalDeviceMemoryProperties, memory_types),
    DM_HOOK(GetPhysicalDeviceFormatProperties, format),
    DM_HOOK(GetPhysicalDeviceImageFormatProperties, image_format),
    DM_HOOK(EnumeratePhysicalDeviceQueueFamilyPerformanceQueryCountersKHR, counters),
    DM_HOOK(GetPhysicalDeviceQueueFamilyPerformanceQueryPassesKHR, passes),
    DM_HOOK(GetPhysicalDeviceCalibrateableTimeDomainsEXT, time_domains),
    DM_HOOK(GetCalibratedTimestampsEXT, calibrate),
    DM_HOOK(CreateDevice, create_device),
    DM_HOOK(DestroyDevice, destroy_device),
    DM_HOOK(GetDeviceProcAddr, device_function),
    {0},
};

static PFN_vkVoidFunction device_function(VkDevice device, const char *name)
{
    const struct dm_hook *tables[] = {instance_functions, mock_object_functions, mock_gpu_functions};
    for (size_t i = 0; i < DM_COUNT_OF(tables); i++) {
        for (const struct dm_hook *entry = tables[i]; entry->name; entry++) {
            if (!strcmp(entry->name, name))
                return entry->function;
        }
    }
    static const char ignored[] =
        " vkGetPhysicalDeviceSparseImageFormatProperties vkBindImageMemory "
        "vkUpdateDescriptorSets vkUnmapMemory vkEnumeratePhysicalDeviceGroups"
        " vkCmdBindPipeline vkCmdBindDescriptorSets vkCmdPushConstants "
        "vkCmdBeginRenderPass vkCmdEndRenderPass"
        " vkCmdNextSubpass vkEndCommandBuffer vkResetCommandBuffer vkResetCommandPool"
        " vkWaitForPresentKHR ";
    char word[256];
    snprintf(word, sizeof(word), " %s ", name);
    bool is_future = mock.has_future_command && !strcmp(name, "vkCmdDrawFromTheFutureEXT");
    return is_future || strstr(ignored, word) ? (PFN_vkVoidFunction)ignore : NULL;
}

__attribute__((visibility("default"))) PFN_vkVoidFunction vk_icdGetInstanceProcAddr(VkInstance instance,
                                                                                    const char *pName)
{
    return device_function(NULL, pName);
}

__attribute__((visibility("default"))) VkResult vk_icdNegotiateLoaderICDInterfaceVersion(uint32_t *pVersion)
{
    *pVersion = DM_MIN(*pVersion, 5);
    return VK_SUCCESS;
}
