#include "layer/vulkan/sources/shaders/features.h"

#include "layer/vulkan/core/chain.h"

/* The first two set push constants where the layer cannot follow. The last excludes ours (VUID 03328). */
static const char *find_conflict(const VkDeviceCreateInfo *info)
{
    static const char *const names[] = {"VK_NV_device_generated_commands", "VK_NV_per_stage_descriptor_set",
                                        "VK_EXT_buffer_device_address"};
    for (size_t i = 0; i < DM_COUNT_OF(names); i++) {
        if (dm_enables_extension(info, names[i]))
            return names[i];
    }
    return dm_spans_several_gpus(info) ? "a device group of several GPUs" : NULL;
}

static void add_stores(VkPhysicalDeviceFeatures *features, const struct dm_gpu *gpu)
{
    if (features) {
        features->vertexPipelineStoresAndAtomics |= gpu->features.vertexPipelineStoresAndAtomics;
        features->fragmentStoresAndAtomics |= gpu->features.fragmentStoresAndAtomics;
    }
}

/* Only one place may be used, but MangoHud adds pEnabledFeatures beside a chained structure. */
static void enable_stores(struct dm_device_request *request, const struct dm_gpu *gpu)
{
    VkDeviceCreateInfo *info = &request->info;
    VkPhysicalDeviceFeatures2 *chained =
        dm_chain_edit(&request->arena, &info->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2);
    add_stores(chained ? &chained->features : NULL, gpu);
    if (info->pEnabledFeatures) {
        VkPhysicalDeviceFeatures *plain =
            dm_arena_copy(&request->arena, info->pEnabledFeatures, sizeof(*plain));
        add_stores(plain, gpu);
        info->pEnabledFeatures = plain;
    }
}

static bool lacks_device_scope(const void *chain)
{
    return DM_HAS_1_2_FEATURE(chain, VULKAN_MEMORY_MODEL, VulkanMemoryModel, vulkanMemoryModel) &&
           !DM_HAS_1_2_FEATURE(chain, VULKAN_MEMORY_MODEL, VulkanMemoryModel, vulkanMemoryModelDeviceScope);
}

/* With the memory model on, atomics of device scope need a feature
 * (VUID-RuntimeSpirv-vulkanMemoryModel-06265). */
static void enable_device_scope(struct dm_device_request *request, const struct dm_gpu *gpu)
{
    const void **chain = &request->info.pNext;
    VkPhysicalDeviceVulkanMemoryModelFeatures offered = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_MEMORY_MODEL_FEATURES};
    VkPhysicalDeviceFeatures2 features = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2,
                                          .pNext = &offered};
    if (!lacks_device_scope(*chain))
        return;
    gpu->get_features2(gpu->handle, &features);
    if (offered.vulkanMemoryModelDeviceScope)
        DM_REQUEST_1_2_FEATURE(request, VULKAN_MEMORY_MODEL, VulkanMemoryModel, vulkanMemoryModelDeviceScope);
}

static bool has_features(const VkDeviceCreateInfo *info, const struct dm_gpu *gpu)
{

    const VkPhysicalDeviceFeatures2 *chained =
        dm_chain_find(info->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2);
    const VkPhysicalDeviceFeatures *features = chained ? &chained->features : info->pEnabledFeatures;
    return DM_HAS_1_2_FEATURE(info->pNext, BUFFER_DEVICE_ADDRESS, BufferDeviceAddress, bufferDeviceAddress) &&
           !lacks_device_scope(info->pNext) && features &&
           features->vertexPipelineStoresAndAtomics == gpu->features.vertexPipelineStoresAndAtomics &&
           features->fragmentStoresAndAtomics == gpu->features.fragmentStoresAndAtomics;
}

void dm_shader_features_request(struct dm_device_request *request)
{
    const struct dm_gpu *gpu = request->gpu;
    if (find_conflict(&request->info))
        return;
    DM_REQUEST_1_2_FEATURE(request, BUFFER_DEVICE_ADDRESS, BufferDeviceAddress, bufferDeviceAddress);
    enable_stores(request, gpu);
    enable_device_scope(request, gpu);
    if (!has_features(&request->info, gpu))
        return;
    if (dm_gpu_has_extension(gpu, VK_KHR_BUFFER_DEVICE_ADDRESS_EXTENSION_NAME))
        dm_device_request_add_extension(request, VK_KHR_BUFFER_DEVICE_ADDRESS_EXTENSION_NAME);
    if (DM_MIN(gpu->instance->api_version, gpu->properties.apiVersion) < VK_API_VERSION_1_1)
        dm_device_request_add_extension(request, VK_KHR_DEVICE_GROUP_EXTENSION_NAME);
}

bool dm_shader_features_check(const VkDeviceCreateInfo *info, const struct dm_gpu *gpu,
                              struct dm_error *error)
{
    const char *conflict = find_conflict(info);
    if (conflict)
        return DM_FAIL(error, "the application enabled %s", conflict);
    return has_features(info, gpu) ||
           DM_FAIL(error, "the device features that they need could not be turned on");
}

/* RenderDoc withdraws addresses that it cannot replay only from the core structure and the extensions. */
bool dm_gpu_has_addresses(const struct dm_gpu *gpu)
{
    VkPhysicalDeviceVulkan12Features core = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES};
    VkPhysicalDeviceBufferDeviceAddressFeatures own = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_BUFFER_DEVICE_ADDRESS_FEATURES};
    bool is_core = DM_MIN(gpu->instance->api_version, gpu->properties.apiVersion) >= VK_API_VERSION_1_2;
    VkPhysicalDeviceFeatures2 features = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2,
                                          .pNext = is_core ? (void *)&core : &own};
    if (gpu->get_features2 &&
        (is_core || dm_gpu_has_extension(gpu, VK_KHR_BUFFER_DEVICE_ADDRESS_EXTENSION_NAME)))
        gpu->get_features2(gpu->handle, &features);
    return core.bufferDeviceAddress || own.bufferDeviceAddress;
}
