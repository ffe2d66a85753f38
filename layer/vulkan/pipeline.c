#include "layer/vulkan/pipeline.h"

#include "layer/vulkan/capture/identity.h"
#include "layer/vulkan/chain.h"

/* A library that holds no shader state may leave pStages dangling. */
static bool has_own_stages(const VkGraphicsPipelineCreateInfo *info,
                           const VkPipelineLibraryCreateInfoKHR *libraries)
{
    const VkGraphicsPipelineLibraryCreateInfoEXT *parts =
        dm_chain_find(info->pNext, VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT);
    if (parts)
        return parts->flags & (VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT |
                               VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT);
    return !(libraries && libraries->libraryCount) && !(info->flags & VK_PIPELINE_CREATE_LIBRARY_BIT_KHR);
}

static bool remember(struct dm_device *device, const VkGraphicsPipelineCreateInfo *info, VkPipeline handle)
{
    const VkPipelineLibraryCreateInfoKHR *libraries =
        dm_chain_find(info->pNext, VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR);
    uint32_t own_count = has_own_stages(info, libraries) ? info->stageCount : 0;
    VkShaderStageFlags stages = 0;
    for (uint32_t i = 0; libraries && i < libraries->libraryCount; i++)
        stages |= (VkShaderStageFlags)dm_map_get(&device->pipelines, DM_KEY(libraries->pLibraries[i]));
    for (uint32_t i = 0; i < own_count; i++)
        stages |= info->pStages[i].stage;
    if (stages && !dm_map_insert(&device->pipelines, DM_KEY(handle), stages))
        return false;
    dm_identity_add_pipeline(device, handle, info->pStages, own_count, libraries);
    return true;
}

static VKAPI_ATTR VkResult VKAPI_CALL create_pipelines(VkDevice owner, VkPipelineCache cache, uint32_t count,
                                                       const VkGraphicsPipelineCreateInfo *infos,
                                                       const VkAllocationCallbacks *allocator,
                                                       VkPipeline *handles)
{
    struct dm_device *device = dm_device_of(owner);
    VkResult result = device->next.CreateGraphicsPipelines(owner, cache, count, infos, allocator, handles);
    for (uint32_t i = 0; i < count; i++) {
        if (handles[i] && !remember(device, &infos[i], handles[i])) {
            device->next.DestroyPipeline(owner, handles[i], allocator);
            handles[i] = VK_NULL_HANDLE;
            result = VK_ERROR_OUT_OF_HOST_MEMORY;
        }
    }
    return result;
}

static VKAPI_ATTR void VKAPI_CALL destroy_pipeline(VkDevice owner, VkPipeline handle,
                                                   const VkAllocationCallbacks *allocator)
{
    struct dm_device *device = dm_device_of(owner);
    dm_map_remove(&device->pipelines, DM_KEY(handle));
    dm_identity_forget(device, VK_OBJECT_TYPE_PIPELINE, DM_KEY(handle));
    device->next.DestroyPipeline(owner, handle, allocator);
}

static VkShaderStageFlags bound_stages(struct dm_command_buffer *buffer)
{
    if (buffer->unresolved_pipeline) {
        buffer->stages =
            (VkShaderStageFlags)dm_map_get(&buffer->device->pipelines, DM_KEY(buffer->unresolved_pipeline));
        buffer->unresolved_pipeline = VK_NULL_HANDLE;
    }
    return buffer->stages;
}

uint32_t dm_resolve_stage_inputs(struct dm_command_buffer *buffer)
{
    VkShaderStageFlags stages = bound_stages(buffer);
    buffer->stage_inputs =
        DM_INPUT(DM_IN_TARGET_PIXELS) | DM_INPUTS(DM_IN_IA_VERTICES, DM_IN_VS_INVOCATIONS) |
        DM_INPUTS(DM_IN_CLIP_IN, DM_IN_CLIP_OUT) | DM_INPUT(DM_IN_MESH_INVOCATIONS) |
        (stages & VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT
             ? DM_INPUTS(DM_IN_TCS_PATCHES, DM_IN_TES_INVOCATIONS)
             : 0) |
        (stages & VK_SHADER_STAGE_GEOMETRY_BIT ? DM_INPUTS(DM_IN_GS_INVOCATIONS, DM_IN_GS_PRIMITIVES) : 0) |
        (stages & VK_SHADER_STAGE_TASK_BIT_EXT ? DM_INPUT(DM_IN_TASK_INVOCATIONS) : 0) |
        (stages & VK_SHADER_STAGE_FRAGMENT_BIT ? DM_INPUT(DM_IN_FS_INVOCATIONS) : 0);
    return buffer->stage_inputs;
}

static VKAPI_ATTR void VKAPI_CALL bind_pipeline(VkCommandBuffer handle, VkPipelineBindPoint point,
                                                VkPipeline pipeline)
{
    struct dm_command_buffer *buffer = dm_command_buffer_of(handle);
    buffer->tally[DM_TALLY_PIPELINE_BINDS]++;
    if (point == VK_PIPELINE_BIND_POINT_GRAPHICS) {
        buffer->unresolved_pipeline = pipeline;
        buffer->stage_inputs = 0;
    }
    if (buffer->is_captured)
        dm_identity_bind_pipeline(buffer, point, pipeline);
    buffer->device->next.CmdBindPipeline(handle, point, pipeline);
}

static VKAPI_ATTR void VKAPI_CALL bind_shaders(VkCommandBuffer handle, uint32_t count,
                                               const VkShaderStageFlagBits *stages,
                                               const VkShaderEXT *shaders)
{
    struct dm_command_buffer *buffer = dm_command_buffer_of(handle);
    buffer->tally[DM_TALLY_PIPELINE_BINDS]++;
    buffer->stage_inputs = 0;
    for (uint32_t i = 0; i < count; i++)
        buffer->stages = (bound_stages(buffer) & ~stages[i]) | (shaders && shaders[i] ? stages[i] : 0);
    if (buffer->is_captured)
        dm_identity_bind_shaders(buffer, count, stages, shaders);
    buffer->device->next.CmdBindShadersEXT(handle, count, stages, shaders);
}

const struct dm_hook dm_pipeline_hooks[] = {
    DM_HOOK(CreateGraphicsPipelines, create_pipelines),
    DM_HOOK(DestroyPipeline, destroy_pipeline),
    DM_HOOK(CmdBindPipeline, bind_pipeline),
    DM_HOOK(CmdBindShadersEXT, bind_shaders),
    {0},
};
