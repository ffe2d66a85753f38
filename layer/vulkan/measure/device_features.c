#include "layer/vulkan/measure/device_features.h"

#include "base/log.h"
#include "layer/vulkan/core/chain.h"

static void enable_query_features(struct dm_device_request *request, const struct dm_gpu *gpu)
{
    VkPhysicalDeviceFeatures *features = dm_device_request_features(request);

    if (features) {
        features->pipelineStatisticsQuery |= gpu->features.pipelineStatisticsQuery;
        features->occlusionQueryPrecise |= gpu->features.occlusionQueryPrecise;
    }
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
}

void dm_host_query_reset_request(struct dm_device_request *request)
{
    const struct dm_gpu *gpu = request->gpu;
    VkDeviceCreateInfo *info = &request->info;
    bool has_transfer_queue = false;
    for (uint32_t i = 0; i < info->queueCreateInfoCount; i++)
        has_transfer_queue |= !gpu->families[info->pQueueCreateInfos[i].queueFamilyIndex].counters.count;
    bool is_core = dm_chain_find(info->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES);
    if (!has_transfer_queue || !gpu->get_features2 ||
        !(is_core || (gpu->properties.apiVersion >= VK_API_VERSION_1_1 &&
                      dm_gpu_has_extension(gpu, VK_EXT_HOST_QUERY_RESET_EXTENSION_NAME))))
        return;
    DM_REQUEST_1_2_FEATURE(request, HOST_QUERY_RESET, HostQueryReset, hostQueryReset);
    if (!is_core)
        dm_device_request_add_extension(request, VK_EXT_HOST_QUERY_RESET_EXTENSION_NAME);
}

VkResult dm_query_features_request(struct dm_device_request *request)
{
    enable_query_features(request, request->gpu);
    enable_mesh_queries(request, request->gpu);
    for (uint32_t i = 0; i < request->gpu->probe.source_count; i++) {
        const struct dm_snapshot_source *snapshot = dm_as_snapshot_source(request->gpu->probe.sources[i]);
        if (snapshot && snapshot->request)
            snapshot->request(request);
    }
    return VK_SUCCESS;
}

void dm_query_features_read(struct dm_measure *measure, const struct dm_device_request *request)
{
    const void *chain = request->info.pNext;
    const VkPhysicalDeviceFeatures *offered = &request->gpu->features;
    const VkPhysicalDeviceFeatures2 *chained =
        dm_chain_find(chain, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2);
    const VkPhysicalDeviceMeshShaderFeaturesEXT *mesh =
        dm_chain_find(chain, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MESH_SHADER_FEATURES_EXT);

    measure->has_mesh_queries = mesh && mesh->meshShader && mesh->meshShaderQueries;
    measure->resets_on_host = DM_HAS_1_2_FEATURE(chain, HOST_QUERY_RESET, HostQueryReset, hostQueryReset);
    if (chained)
        measure->disabled_inputs =
            (offered->pipelineStatisticsQuery > chained->features.pipelineStatisticsQuery
                 ? DM_STATISTICS_INPUTS
                 : 0) |
            (offered->occlusionQueryPrecise > chained->features.occlusionQueryPrecise ? DM_OCCLUSION_INPUTS
                                                                                      : 0);
    if (measure->disabled_inputs)
        dm_warn("cannot turn on query features behind an unknown structure in VkDeviceCreateInfo; "
                "counters that need them are flagged invalid");
    /* A query must be written by one GPU alone, and another would wait for ever to copy it. */
    if (dm_spans_several_gpus(&request->info)) {
        measure->disabled_inputs = ~DM_COMMAND_INPUTS;
        dm_warn("only cmd.* is counted on a device group of several GPUs; the rest is flagged invalid");
    }
}
