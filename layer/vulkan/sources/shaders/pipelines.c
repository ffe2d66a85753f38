/*
 * Twins are built inside the application's call, while its inputs are alive. They stay out of its cache,
 * and leave its creation feedback alone.
 */
#include "layer/vulkan/chain.h"
#include "layer/vulkan/sources/shaders/twin.h"

enum {
    SHADER_PARTS = VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT |
                   VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT,
    DRAWING_PARTS = SHADER_PARTS | VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_OUTPUT_INTERFACE_BIT_EXT,
};

#define DROPPED_FLAGS \
    (VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT | VK_PIPELINE_CREATE_DERIVATIVE_BIT | \
     VK_PIPELINE_CREATE_ALLOW_DERIVATIVES_BIT)

struct build {
    struct dm_interposer *interposer;
    struct dm_twin twin;
    struct dm_arena arena;
    VkShaderModule modules[DM_SPIRV_STAGE_COUNT];
    VkResult result;
};

static uint64_t flags_of(const void *chain, VkPipelineCreateFlags flags)
{
    const struct dm_pipeline_flags2 *wide = dm_chain_find(chain, DM_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2);
    return wide ? wide->flags : flags;
}

/* A chain that cannot be edited would have the driver reuse the original's code, or report on ours. */
static void remove_node(struct build *build, const void **chain, VkStructureType type)
{
    dm_chain_remove(&build->arena, chain, type);
    if (dm_chain_find(*chain, type))
        build->result = VK_ERROR_UNKNOWN;
}

static void detach(struct build *build, const void **chain, VkPipelineCreateFlags *flags)
{
    remove_node(build, chain, VK_STRUCTURE_TYPE_PIPELINE_CREATION_FEEDBACK_CREATE_INFO);
    *flags &= ~(VkPipelineCreateFlags)DROPPED_FLAGS;
    struct dm_pipeline_flags2 *wide =
        dm_chain_edit(&build->arena, chain, DM_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2);
    if (wide)
        wide->flags &= ~(DROPPED_FLAGS | DM_PIPELINE_CREATE_CAPTURE_DATA_BIT);
}

/* With binaries, the stages' modules are ignored and may dangle. */
static bool has_binaries(const void *chain)
{
    const struct dm_pipeline_binaries *binaries =
        dm_chain_find(chain, DM_STRUCTURE_TYPE_PIPELINE_BINARY_INFO);
    return binaries && binaries->binaryCount;
}

static void instrument_stage(struct build *build, VkPipelineShaderStageCreateInfo *stage, const void *chain,
                             VkPipelineLayout layout, bool early_tests)
{
    struct dm_interposer *interposer = build->interposer;
    struct dm_shader_code code = has_binaries(chain) ? (struct dm_shader_code){.stage = stage->stage}
                                                     : dm_stage_code(interposer, stage);
    code.has_room = dm_map_get(&interposer->roomy_layouts, DM_KEY(layout));
    code.early_tests = early_tests && stage->stage == VK_SHADER_STAGE_FRAGMENT_BIT;
    VkShaderModuleCreateInfo info = {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO};
    uint32_t *words = dm_twin_add_stage(interposer, &build->twin, &code, &info.codeSize);
    if (!words)
        return;
    info.pCode = words;
    VkResult result = interposer->next.CreateShaderModule(interposer->handle, &info, NULL, &stage->module);
    free(words);
    if (result == VK_SUCCESS)
        build->modules[dm_spirv_stage_of(stage->stage)] = stage->module;
    else
        build->result = result;
    remove_node(build, &stage->pNext, VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO);
}

static bool is_buildable(struct build *build)
{
    if (build->arena.failed)
        build->result = VK_ERROR_OUT_OF_HOST_MEMORY;
    return build->result == VK_SUCCESS && build->twin.counted_stages;
}

static void finish(struct build *build, VkPipeline instrumented)
{
    struct dm_interposer *interposer = build->interposer;
    build->twin.instrumented = DM_KEY(instrumented);
    if (build->result != VK_SUCCESS && build->twin.counted_stages)
        dm_twin_give_up(&build->twin, build->result);
    if (!dm_twin_keep(&interposer->pipelines, &build->twin))
        interposer->next.DestroyPipeline(interposer->handle, instrumented, NULL);
    for (int stage = 0; stage < DM_SPIRV_STAGE_COUNT; stage++) {
        if (build->modules[stage])
            interposer->next.DestroyShaderModule(interposer->handle, build->modules[stage], NULL);
    }
    dm_arena_finish(&build->arena);
}

/* The state that the structure itself defines. Pointers to other state may dangle. */
static VkGraphicsPipelineLibraryFlagsEXT own_parts(const VkGraphicsPipelineCreateInfo *info,
                                                   const VkPipelineLibraryCreateInfoKHR *libraries)
{
    const VkGraphicsPipelineLibraryCreateInfoEXT *parts =
        dm_chain_find(info->pNext, VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT);
    if (parts)
        return parts->flags;
    bool is_library = flags_of(info->pNext, info->flags) & VK_PIPELINE_CREATE_LIBRARY_BIT_KHR;
    return is_library || (libraries && libraries->libraryCount) ? 0 : DRAWING_PARTS;
}

static bool is_dynamic(const VkGraphicsPipelineCreateInfo *info, VkDynamicState state)
{
    for (uint32_t i = 0; info->pDynamicState && i < info->pDynamicState->dynamicStateCount; i++) {
        if (info->pDynamicState->pDynamicStates[i] == state)
            return true;
    }
    return false;
}

static bool allows_early_tests(const VkGraphicsPipelineCreateInfo *info,
                               VkGraphicsPipelineLibraryFlagsEXT parts)
{
    if ((parts & DRAWING_PARTS) != DRAWING_PARTS ||
        flags_of(info->pNext, info->flags) &
            VK_PIPELINE_CREATE_DEPTH_STENCIL_ATTACHMENT_FEEDBACK_LOOP_BIT_EXT ||
        is_dynamic(info, DM_DYNAMIC_STATE_ATTACHMENT_FEEDBACK_LOOP) ||
        is_dynamic(info, VK_DYNAMIC_STATE_ALPHA_TO_COVERAGE_ENABLE_EXT))
        return false;
    bool rasterizes = is_dynamic(info, VK_DYNAMIC_STATE_RASTERIZER_DISCARD_ENABLE) ||
                      !info->pRasterizationState->rasterizerDiscardEnable;
    return rasterizes && info->pMultisampleState && !info->pMultisampleState->alphaToCoverageEnable;
}

static void link_twins(struct build *build, const void **chain,
                       const VkPipelineLibraryCreateInfoKHR *libraries)
{
    static const struct dm_twin unknown = {.stages = DM_ALL_SHADER_STAGES};
    VkPipelineLibraryCreateInfoKHR *linked = dm_chain_edit(&build->arena, chain, libraries->sType);
    VkPipeline *handles = dm_arena_alloc(&build->arena, libraries->libraryCount * sizeof(VkPipeline));
    for (uint32_t i = 0; i < libraries->libraryCount; i++) {
        const struct dm_twin *library =
            dm_map_pointer(&build->interposer->pipelines, DM_KEY(libraries->pLibraries[i]));
        dm_twin_add_library(&build->twin, library ? library : &unknown);
        if (handles)
            handles[i] = library && library->instrumented ? (VkPipeline)library->instrumented
                                                          : libraries->pLibraries[i];
    }
    if (linked)
        linked->pLibraries = handles;
    else
        build->result = VK_ERROR_UNKNOWN;
}

static void twin_graphics(struct dm_interposer *interposer, VkGraphicsPipelineCreateInfo info,
                          VkPipeline original)
{
    struct build build = {.interposer = interposer, .twin.original = DM_KEY(original)};
    const VkPipelineLibraryCreateInfoKHR *libraries =
        dm_chain_find(info.pNext, VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR);
    VkGraphicsPipelineLibraryFlagsEXT parts = own_parts(&info, libraries);
    if (parts & SHADER_PARTS && info.stageCount) {
        VkPipelineShaderStageCreateInfo *stages =
            dm_arena_copy(&build.arena, info.pStages, info.stageCount * sizeof(*stages));
        for (uint32_t i = 0; stages && i < info.stageCount; i++)
            instrument_stage(&build, &stages[i], info.pNext, info.layout, allows_early_tests(&info, parts));
        build.twin.stages |= stages ? 0 : DM_ALL_SHADER_STAGES;
        info.pStages = stages;
    }
    if (libraries && libraries->libraryCount)
        link_twins(&build, &info.pNext, libraries);
    detach(&build, &info.pNext, &info.flags);

    VkPipeline instrumented = VK_NULL_HANDLE;
    if (is_buildable(&build))
        build.result = interposer->next.CreateGraphicsPipelines(interposer->handle, VK_NULL_HANDLE, 1, &info,
                                                                NULL, &instrumented);
    finish(&build, instrumented);
}

static void twin_compute(struct dm_interposer *interposer, VkComputePipelineCreateInfo info,
                         VkPipeline original)
{
    struct build build = {.interposer = interposer, .twin.original = DM_KEY(original)};
    instrument_stage(&build, &info.stage, info.pNext, info.layout, false);
    detach(&build, &info.pNext, &info.flags);

    VkPipeline instrumented = VK_NULL_HANDLE;
    if (is_buildable(&build))
        build.result = interposer->next.CreateComputePipelines(interposer->handle, VK_NULL_HANDLE, 1, &info,
                                                               NULL, &instrumented);
    finish(&build, instrumented);
}

static VKAPI_ATTR VkResult VKAPI_CALL create_graphics(VkDevice owner, VkPipelineCache cache, uint32_t count,
                                                      const VkGraphicsPipelineCreateInfo *infos,
                                                      const VkAllocationCallbacks *allocator,
                                                      VkPipeline *handles)
{
    struct dm_interposer *interposer = dm_interposer_of(owner);
    VkResult result =
        interposer->next.CreateGraphicsPipelines(owner, cache, count, infos, allocator, handles);
    for (uint32_t i = 0; i < count; i++) {
        if (handles[i])
            twin_graphics(interposer, infos[i], handles[i]);
    }
    return result;
}

static VKAPI_ATTR VkResult VKAPI_CALL create_compute(VkDevice owner, VkPipelineCache cache, uint32_t count,
                                                     const VkComputePipelineCreateInfo *infos,
                                                     const VkAllocationCallbacks *allocator,
                                                     VkPipeline *handles)
{
    struct dm_interposer *interposer = dm_interposer_of(owner);
    VkResult result = interposer->next.CreateComputePipelines(owner, cache, count, infos, allocator, handles);
    for (uint32_t i = 0; i < count; i++) {
        if (handles[i])
            twin_compute(interposer, infos[i], handles[i]);
    }
    return result;
}

static VKAPI_ATTR void VKAPI_CALL destroy_pipeline(VkDevice owner, VkPipeline handle,
                                                   const VkAllocationCallbacks *allocator)
{
    struct dm_interposer *interposer = dm_interposer_of(owner);
    uint64_t instrumented = dm_twin_forget(interposer, &interposer->pipelines, DM_KEY(handle));
    if (instrumented)
        interposer->next.DestroyPipeline(owner, (VkPipeline)instrumented, NULL);
    interposer->next.DestroyPipeline(owner, handle, allocator);
}

const struct dm_hook dm_twin_pipeline_hooks[] = {
    DM_HOOK(CreateGraphicsPipelines, create_graphics),
    DM_HOOK(CreateComputePipelines, create_compute),
    DM_HOOK(DestroyPipeline, destroy_pipeline),
    {0},
};
