#include "layer/vulkan/device_request.h"

#include <string.h>

#include "base/log.h"
#include "layer/vulkan/capture/capture.h"
#include "layer/vulkan/chain.h"
#include "layer/vulkan/host_memory.h"
#include "layer/vulkan/snapshot.h"

static void change_extensions(struct dm_device_request *request, const char *name, bool is_wanted)
{
    VkDeviceCreateInfo *info = &request->info;
    const char **names = dm_arena_alloc(&request->arena, (info->enabledExtensionCount + 1) * sizeof(*names));
    if (!names)
        return;
    uint32_t count = 0;
    for (uint32_t i = 0; i < info->enabledExtensionCount; i++) {
        if (strcmp(info->ppEnabledExtensionNames[i], name) != 0)
            names[count++] = info->ppEnabledExtensionNames[i];
    }
    if (is_wanted)
        names[count++] = name;
    info->ppEnabledExtensionNames = names;
    info->enabledExtensionCount = count;
}

void dm_device_request_add_extension(struct dm_device_request *request, const char *name)
{
    change_extensions(request, name, true);
}

/* Features go in pEnabledFeatures or in the chain, never both (VUID-VkDeviceCreateInfo-pNext-00373). */
static void enable_query_features(struct dm_device_request *request, const struct dm_gpu *gpu)
{
    VkDeviceCreateInfo *info = &request->info;
    const VkPhysicalDeviceFeatures2 *chained =
        dm_chain_find(info->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2);
    VkPhysicalDeviceFeatures *features;
    if (chained) {
        VkPhysicalDeviceFeatures2 *copy = dm_chain_edit(&request->arena, &info->pNext, chained->sType);
        features = copy ? &copy->features : NULL;
    } else {
        features = dm_arena_alloc(&request->arena, sizeof(*features));
        if (features && info->pEnabledFeatures)
            *features = *info->pEnabledFeatures;
        info->pEnabledFeatures = features;
    }

    if (features) {
        features->pipelineStatisticsQuery |= gpu->features.pipelineStatisticsQuery;
        features->occlusionQueryPrecise |= gpu->features.occlusionQueryPrecise;
    } else if (chained) {
        request->disabled_inputs = (chained->features.pipelineStatisticsQuery ? 0 : DM_STATISTICS_INPUTS) |
                                   (chained->features.occlusionQueryPrecise ? 0 : DM_OCCLUSION_INPUTS);
    }
    if (request->disabled_inputs && !request->arena.failed)
        dm_warn("cannot turn on query features behind an unknown structure in VkDeviceCreateInfo; "
                "counters that need them are flagged invalid");
}

static void enable_mesh_queries(struct dm_device_request *request, const struct dm_gpu *gpu)
{
    const VkPhysicalDeviceMeshShaderFeaturesEXT *mesh =
        dm_chain_find(request->info.pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MESH_SHADER_FEATURES_EXT);
    if (!mesh || !mesh->meshShader || !gpu->has_mesh_queries)
        return;
    VkPhysicalDeviceMeshShaderFeaturesEXT *copy =
        dm_chain_edit(&request->arena, &request->info.pNext, mesh->sType);
    if (copy)
        copy->meshShaderQueries = VK_TRUE;
    request->has_mesh_queries = copy || mesh->meshShaderQueries;
}

/* A transfer-only queue can write timestamps but not reset them. */
static void enable_host_query_reset(struct dm_device_request *request, const struct dm_gpu *gpu)
{
    VkDeviceCreateInfo *info = &request->info;
    bool has_transfer_queue = false;
    for (uint32_t i = 0; i < info->queueCreateInfoCount; i++)
        has_transfer_queue |= !gpu->families[info->pQueueCreateInfos[i].queueFamilyIndex].counters.count;
    if (!has_transfer_queue || !gpu->get_features2)
        return;

    if (dm_chain_find(info->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES)) {
        VkPhysicalDeviceVulkan12Features *core = dm_chain_edit(
            &request->arena, &info->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES);
        request->has_host_query_reset = core && (core->hostQueryReset = VK_TRUE);
    } else if (gpu->properties.apiVersion >= VK_API_VERSION_1_1 &&
               dm_gpu_has_extension(gpu, VK_EXT_HOST_QUERY_RESET_EXTENSION_NAME)) {
        const VkStructureType type = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_HOST_QUERY_RESET_FEATURES;
        dm_chain_remove(&request->arena, &info->pNext, type);
        VkPhysicalDeviceHostQueryResetFeatures own = {type, (void *)info->pNext, VK_TRUE};
        const void *head =
            dm_chain_find(info->pNext, type) ? NULL : dm_arena_copy(&request->arena, &own, sizeof(own));
        request->has_host_query_reset = head;
        info->pNext = head ? head : info->pNext;
        dm_device_request_add_extension(request, VK_EXT_HOST_QUERY_RESET_EXTENSION_NAME);
    }
}

static void prepare_capture(struct dm_device_request *request, const struct dm_gpu *gpu)
{
    if (!dm_gpu_has_extension(gpu, DM_FRAME_BOUNDARY_EXTENSION_NAME)) {
        change_extensions(request, DM_FRAME_BOUNDARY_EXTENSION_NAME, false);
        dm_chain_remove(&request->arena, &request->info.pNext, DM_STRUCTURE_TYPE_FRAME_BOUNDARY_FEATURES);
    }
    if (gpu->can_calibrate)
        dm_device_request_add_extension(request, VK_EXT_CALIBRATED_TIMESTAMPS_EXTENSION_NAME);
    enable_host_query_reset(request, gpu);
}

static bool enables_timeline_semaphores(const VkDeviceCreateInfo *info)
{
    const VkPhysicalDeviceVulkan12Features *core =
        dm_chain_find(info->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES);
    const VkPhysicalDeviceTimelineSemaphoreFeatures *own =
        dm_chain_find(info->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_TIMELINE_SEMAPHORE_FEATURES);
    return (core && core->timelineSemaphore) || (own && own->timelineSemaphore);
}

bool dm_spans_several_gpus(const VkDeviceCreateInfo *info)
{
    const VkDeviceGroupDeviceCreateInfo *group =
        dm_chain_find(info->pNext, VK_STRUCTURE_TYPE_DEVICE_GROUP_DEVICE_CREATE_INFO);
    return group && group->physicalDeviceCount > 1;
}

VkResult dm_device_request_init(struct dm_device_request *request, const struct dm_gpu *gpu,
                                const VkDeviceCreateInfo *info)
{
    *request = (struct dm_device_request){
        .info = *info, .original = info, .has_timeline_semaphores = enables_timeline_semaphores(info)};
    const VkPhysicalDevicePerformanceQueryFeaturesKHR *ours =
        dm_chain_find(info->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PERFORMANCE_QUERY_FEATURES_KHR);
    if (ours && ours->performanceCounterMultipleQueryPools && !gpu->allows_multiple_pools)
        return VK_ERROR_FEATURE_NOT_PRESENT;

    if (!gpu->merges_driver) {
        change_extensions(request, VK_KHR_PERFORMANCE_QUERY_EXTENSION_NAME, false);
        dm_chain_remove(&request->arena, &request->info.pNext,
                        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PERFORMANCE_QUERY_FEATURES_KHR);
    }
    enable_query_features(request, gpu);
    enable_mesh_queries(request, gpu);
    /* A query must be written by one GPU alone, and another would wait for ever to copy it. */
    if (dm_spans_several_gpus(info)) {
        request->disabled_inputs = ~DM_COMMAND_INPUTS;
        dm_warn("only cmd.* is counted on a device group of several GPUs; the rest is flagged invalid");
    }
    dm_host_memory_request(request, gpu);
    if (dm_capture_is_requested(gpu->instance))
        prepare_capture(request, gpu);
    for (uint32_t i = 0; i < gpu->probe.source_count; i++) {
        struct dm_snapshot_source *snapshot = dm_as_snapshot_source(gpu->probe.sources[i]);
        if (!snapshot)
            dm_device_request_add_extension(request, VK_EXT_CALIBRATED_TIMESTAMPS_EXTENSION_NAME);
        else if (snapshot->request)
            snapshot->request(snapshot, request);
    }
    return request->arena.failed ? VK_ERROR_OUT_OF_HOST_MEMORY : VK_SUCCESS;
}

void dm_device_request_init_unused(struct dm_device_request *request, const VkDeviceCreateInfo *info)
{
    *request = (struct dm_device_request){.info = *info};
    dm_chain_remove(&request->arena, &request->info.pNext,
                    VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PERFORMANCE_QUERY_FEATURES_KHR);
}
