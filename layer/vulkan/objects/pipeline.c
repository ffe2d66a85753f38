#include "layer/vulkan/objects/pipeline.h"

#include "base/hash.h"
#include "layer/vulkan/core/chain.h"

uint64_t dm_pipeline_flags(const void *chain, VkPipelineCreateFlags flags)
{
    const struct dm_pipeline_flags2 *wide = dm_chain_find(chain, DM_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2);
    return wide ? wide->flags : flags;
}

static const VkPipelineLibraryCreateInfoKHR *libraries_of(const VkGraphicsPipelineCreateInfo *info)
{
    return dm_chain_find(info->pNext, VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR);
}

VkGraphicsPipelineLibraryFlagsEXT dm_pipeline_own_parts(const VkGraphicsPipelineCreateInfo *info)
{
    const VkGraphicsPipelineLibraryCreateInfoEXT *parts =
        dm_chain_find(info->pNext, VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT);
    if (parts)
        return parts->flags;
    bool is_library = dm_pipeline_flags(info->pNext, info->flags) & VK_PIPELINE_CREATE_LIBRARY_BIT_KHR;
    return is_library || (libraries_of(info) && libraries_of(info)->libraryCount) ? 0 : DM_DRAWING_PARTS;
}

static void add_hash(uint64_t *total, uint64_t hash)
{
    if (hash)
        *total = *total ? dm_hash(&hash, sizeof(hash), *total) : hash;
}

static struct dm_pipeline *describe(const struct dm_device *device,
                                    const VkPipelineShaderStageCreateInfo *stages, uint32_t count,
                                    const VkPipelineLibraryCreateInfoKHR *libraries)
{
    struct dm_pipeline *pipeline = dm_object_create(VK_OBJECT_TYPE_PIPELINE, sizeof(*pipeline));
    for (uint32_t i = 0; pipeline && libraries && i < libraries->libraryCount; i++) {
        const struct dm_pipeline *library =
            dm_object_find(device, VK_OBJECT_TYPE_PIPELINE, DM_KEY(libraries->pLibraries[i]));
        pipeline->stages |= library ? library->stages : 0;
        pipeline->discard = library && library->discard ? library->discard : pipeline->discard;
        for (unsigned stage = 0; library && stage < DM_STAGE_COUNT; stage++)
            add_hash(&pipeline->hashes[stage], library->hashes[stage]);
    }
    for (uint32_t i = 0; pipeline && i < count; i++) {
        pipeline->stages |= stages[i].stage;
        add_hash(&pipeline->hashes[dm_stage_index(stages[i].stage)], dm_stage_code(device, &stages[i]).hash);
    }
    return pipeline;
}

static enum dm_discard discard_of(const VkGraphicsPipelineCreateInfo *info)
{
    for (uint32_t i = 0; info->pDynamicState && i < info->pDynamicState->dynamicStateCount; i++) {
        if (info->pDynamicState->pDynamicStates[i] == VK_DYNAMIC_STATE_RASTERIZER_DISCARD_ENABLE)
            return DM_DISCARD_DYNAMIC;
    }
    return info->pRasterizationState && info->pRasterizationState->rasterizerDiscardEnable ? DM_DISCARD_ON
                                                                                           : DM_DISCARD_OFF;
}

static struct dm_pipeline *describe_any(const struct dm_device *device, const VkBaseInStructure *info)
{
    const VkGraphicsPipelineCreateInfo *graphics = (const void *)info;
    const VkRayTracingPipelineCreateInfoKHR *rays = (const void *)info;
    if (info->sType == VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO)
        return describe(device, &((const VkComputePipelineCreateInfo *)info)->stage, 1, NULL);
    if (info->sType == VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_CREATE_INFO_KHR)
        return describe(device, rays->pStages, rays->stageCount, rays->pLibraryInfo);
    VkGraphicsPipelineLibraryFlagsEXT parts = dm_pipeline_own_parts(graphics);
    struct dm_pipeline *pipeline =
        describe(device, graphics->pStages, parts & DM_SHADER_PARTS ? graphics->stageCount : 0,
                 libraries_of(graphics));
    if (pipeline && parts & VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT)
        pipeline->discard = discard_of(graphics);
    return pipeline;
}

static VkResult keep(struct dm_device *device, VkResult result, uint32_t count, const void *infos,
                     size_t stride, const VkAllocationCallbacks *allocator, VkPipeline *handles)
{
    for (uint32_t i = 0; result != VK_OPERATION_DEFERRED_KHR && i < count; i++) {
        const void *info = (const char *)infos + i * stride;
        if (handles[i] && !dm_object_add(device, describe_any(device, info), DM_KEY(handles[i]), info)) {
            device->next.DestroyPipeline(device->handle, handles[i], allocator);
            handles[i] = VK_NULL_HANDLE;
            result = VK_ERROR_OUT_OF_HOST_MEMORY;
        }
    }
    return result;
}

static VkResult create_graphics(VkDevice owner, VkPipelineCache cache, uint32_t count,
                                const VkGraphicsPipelineCreateInfo *infos,
                                const VkAllocationCallbacks *allocator, VkPipeline *handles)
{
    struct dm_device *device = dm_device_of(owner);
    VkResult result = device->next.CreateGraphicsPipelines(owner, cache, count, infos, allocator, handles);
    return keep(device, result, count, infos, sizeof(*infos), allocator, handles);
}

static VkResult create_compute(VkDevice owner, VkPipelineCache cache, uint32_t count,
                               const VkComputePipelineCreateInfo *infos,
                               const VkAllocationCallbacks *allocator, VkPipeline *handles)
{
    struct dm_device *device = dm_device_of(owner);
    VkResult result = device->next.CreateComputePipelines(owner, cache, count, infos, allocator, handles);
    return keep(device, result, count, infos, sizeof(*infos), allocator, handles);
}

static VkResult create_ray_tracing(VkDevice owner, VkDeferredOperationKHR deferred, VkPipelineCache cache,
                                   uint32_t count, const VkRayTracingPipelineCreateInfoKHR *infos,
                                   const VkAllocationCallbacks *allocator, VkPipeline *handles)
{
    struct dm_device *device = dm_device_of(owner);
    VkResult result =
        device->next.CreateRayTracingPipelinesKHR(owner, deferred, cache, count, infos, allocator, handles);
    return keep(device, result, count, infos, sizeof(*infos), allocator, handles);
}

DM_DESTROY_HOOK(Pipeline, VK_OBJECT_TYPE_PIPELINE)

static VkShaderStageFlags bound_stages(struct dm_command_buffer *buffer)
{
    if (buffer->unresolved_pipeline) {
        const struct dm_pipeline *pipeline =
            dm_object_find(buffer->device, VK_OBJECT_TYPE_PIPELINE, DM_KEY(buffer->unresolved_pipeline));
        buffer->stages = pipeline ? pipeline->stages : 0;
        buffer->discard = pipeline ? pipeline->discard : DM_DISCARD_OFF;
        buffer->unresolved_pipeline = VK_NULL_HANDLE;
    }
    return buffer->stages;
}

uint32_t dm_inputs_of_stages(VkShaderStageFlags stages)
{
    return DM_INPUT(DM_IN_TARGET_PIXELS) | DM_INPUTS(DM_IN_IA_VERTICES, DM_IN_VS_INVOCATIONS) |
           DM_INPUTS(DM_IN_CLIP_IN, DM_IN_CLIP_OUT) | DM_INPUT(DM_IN_MESH_INVOCATIONS) |
           (stages & VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT
                ? DM_INPUTS(DM_IN_TCS_PATCHES, DM_IN_TES_INVOCATIONS)
                : 0) |
           (stages & VK_SHADER_STAGE_GEOMETRY_BIT ? DM_INPUTS(DM_IN_GS_INVOCATIONS, DM_IN_GS_PRIMITIVES)
                                                  : 0) |
           (stages & VK_SHADER_STAGE_TASK_BIT_EXT ? DM_INPUT(DM_IN_TASK_INVOCATIONS) : 0) |
           (stages & VK_SHADER_STAGE_FRAGMENT_BIT ? DM_INPUT(DM_IN_FS_INVOCATIONS) : 0);
}

uint32_t dm_resolve_stage_inputs(struct dm_command_buffer *buffer)
{
    uint32_t inputs = dm_inputs_of_stages(bound_stages(buffer));
    bool discards =
        buffer->discard == DM_DISCARD_DYNAMIC ? buffer->dynamic_discard : buffer->discard == DM_DISCARD_ON;
    return buffer->stage_inputs = inputs | (discards ? 0 : DM_INPUT(DM_IN_SAMPLES_PASSED));
}

static void bind_pipeline(VkCommandBuffer handle, VkPipelineBindPoint point, VkPipeline pipeline)
{
    struct dm_command_buffer *buffer = dm_command_buffer_of(handle);
    buffer->counts[DM_COUNT_PIPELINE_BINDS]++;
    if (point == VK_PIPELINE_BIND_POINT_GRAPHICS) {
        buffer->unresolved_pipeline = pipeline;
        buffer->stage_inputs = 0;
    }
    if (buffer->bind_watchers) {
        const struct dm_pipeline *bound =
            dm_object_find(buffer->device, VK_OBJECT_TYPE_PIPELINE, DM_KEY(pipeline));
        DM_TELL_WATCHERS(buffer->bind_watchers, pipeline_bound, buffer, point, bound);
    }
    buffer->device->next.CmdBindPipeline(handle, point, pipeline);
}

static void bind_shaders(VkCommandBuffer handle, uint32_t count, const VkShaderStageFlagBits *stages,
                         const VkShaderEXT *shaders)
{
    struct dm_command_buffer *buffer = dm_command_buffer_of(handle);
    buffer->counts[DM_COUNT_PIPELINE_BINDS]++;
    buffer->stage_inputs = 0;
    for (uint32_t i = 0; i < count; i++) {
        buffer->stages = (bound_stages(buffer) & ~stages[i]) | (shaders && shaders[i] ? stages[i] : 0);
        buffer->discard = stages[i] == VK_SHADER_STAGE_COMPUTE_BIT ? buffer->discard : DM_DISCARD_DYNAMIC;
    }
    DM_TELL_WATCHERS(buffer->bind_watchers, shader_bound, buffer, count, stages, shaders);
    buffer->device->next.CmdBindShadersEXT(handle, count, stages, shaders);
}

static void set_discard(VkCommandBuffer handle, VkBool32 discards)
{
    struct dm_command_buffer *buffer = dm_command_buffer_of(handle);
    buffer->dynamic_discard = discards;
    buffer->stage_inputs = 0;
    buffer->device->next.CmdSetRasterizerDiscardEnable(handle, discards);
}

const struct dm_hook dm_pipeline_hooks[] = {
    DM_HOOK(CmdSetRasterizerDiscardEnable, set_discard),
    DM_HOOK(CreateGraphicsPipelines, create_graphics),
    DM_HOOK(CreateComputePipelines, create_compute),
    DM_HOOK(CreateRayTracingPipelinesKHR, create_ray_tracing),
    DM_HOOK(DestroyPipeline, destroy_Pipeline),
    DM_HOOK(CmdBindPipeline, bind_pipeline),
    DM_HOOK(CmdBindShadersEXT, bind_shaders),
    {0},
};
