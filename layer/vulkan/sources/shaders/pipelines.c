/*
 * Twins are built inside the application's call, while its inputs are alive. They stay out of its cache,
 * and leave its creation feedback alone.
 */
#include "base/thread.h"
#include "layer/vulkan/core/chain.h"
#include "layer/vulkan/sources/shaders/twin.h"

#define DROPPED_FLAGS \
    (VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT | VK_PIPELINE_CREATE_DERIVATIVE_BIT | \
     VK_PIPELINE_CREATE_ALLOW_DERIVATIVES_BIT)

struct build {
    struct dm_counting *counting;
    struct dm_object *original;
    struct dm_twin twin;
    const char *obstacle; /* As in dm_stage_source. */
    struct dm_arena arena;
    VkShaderModule modules[DM_SPIRV_STAGE_COUNT];
    VkResult result;
    uint64_t began;
};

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

/* Gives the twin's layout. Stages without a layout take their resources from heaps. */
static VkPipelineLayout choose_layout(struct build *build, VkPipelineLayout original)
{
    struct dm_layout *layout = dm_layout_of(build->counting, original);
    build->obstacle = layout ? layout->obstacle : DM_HEAP_OBSTACLE;
    if (!layout || !layout->spare)
        return original;
    layout->references++;
    build->twin.spare = layout;
    return layout->spare;
}

static void instrument_stage(struct build *build, VkPipelineShaderStageCreateInfo *stage, const void *chain,
                             bool early_tests)
{
    struct dm_counting *counting = build->counting;
    struct dm_stage_source code = {.entry_point = stage->pName, .stage = stage->stage};
    if (!has_binaries(chain))
        code.spirv = dm_stage_code(counting->device, stage);
    code.obstacle = build->obstacle;
    code.early_tests = early_tests && stage->stage == VK_SHADER_STAGE_FRAGMENT_BIT;
    VkShaderModuleCreateInfo info = {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO};
    uint32_t *words = dm_twin_add_stage(counting, &build->twin, &code, &info.codeSize);
    if (!words)
        return;
    info.pCode = words;
    VkResult result =
        counting->device->next.CreateShaderModule(counting->device->handle, &info, NULL, &stage->module);
    free(words);
    if (result == VK_SUCCESS)
        build->modules[dm_spirv_stage_of(stage->stage)] = stage->module;
    else
        build->result = result;
    remove_node(build, &stage->pNext, VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO);
}

static bool is_buildable(struct build *build, bool is_needed_anyway)
{
    if (build->arena.failed)
        build->result = VK_ERROR_OUT_OF_HOST_MEMORY;
    return build->result == VK_SUCCESS && (build->twin.counted_stages || is_needed_anyway);
}

static void finish(struct build *build, VkPipeline instrumented)
{
    struct dm_counting *counting = build->counting;
    build->twin.instrumented = DM_KEY(instrumented);
    if (build->result != VK_SUCCESS && build->twin.counted_stages)
        dm_twin_give_up(counting, &build->twin, build->result);
    dm_twin_note_time(counting, &build->twin, build->began);
    dm_twin_keep(counting, build->original, &build->twin);
    for (int stage = 0; stage < DM_SPIRV_STAGE_COUNT; stage++) {
        if (build->modules[stage])
            counting->device->next.DestroyShaderModule(counting->device->handle, build->modules[stage], NULL);
    }
    dm_arena_finish(&build->arena);
}

static bool is_dynamic(const VkGraphicsPipelineCreateInfo *info, VkDynamicState state)
{
    for (uint32_t i = 0; info->pDynamicState && i < info->pDynamicState->dynamicStateCount; i++) {
        if (info->pDynamicState->pDynamicStates[i] == state)
            return true;
    }
    return false;
}

/* That test drops fragments, and runs only for shaders with early tests. */
static bool may_test_representatives(const VkGraphicsPipelineCreateInfo *info)
{
    const VkPipelineRepresentativeFragmentTestStateCreateInfoNV *test = dm_chain_find(
        info->pNext, VK_STRUCTURE_TYPE_PIPELINE_REPRESENTATIVE_FRAGMENT_TEST_STATE_CREATE_INFO_NV);
    return (test && test->representativeFragmentTestEnable) ||
           is_dynamic(info, VK_DYNAMIC_STATE_REPRESENTATIVE_FRAGMENT_TEST_ENABLE_NV);
}

/* Under early tests a driver may apply the mask only after samples have written depth and been counted. */
static bool may_mask_samples(const VkGraphicsPipelineCreateInfo *info)
{
    const VkSampleMask *mask = info->pMultisampleState->pSampleMask;
    if (is_dynamic(info, VK_DYNAMIC_STATE_SAMPLE_MASK_EXT) ||
        (mask && is_dynamic(info, VK_DYNAMIC_STATE_RASTERIZATION_SAMPLES_EXT)))
        return true;
    for (uint32_t sample = 0; mask && sample < info->pMultisampleState->rasterizationSamples; sample++) {
        if (!(mask[sample / 32] >> sample % 32 & 1))
            return true;
    }
    return false;
}

static bool allows_early_tests(const VkGraphicsPipelineCreateInfo *info,
                               VkGraphicsPipelineLibraryFlagsEXT parts)
{
    if ((parts & DM_DRAWING_PARTS) != DM_DRAWING_PARTS || may_test_representatives(info) ||
        dm_pipeline_flags(info->pNext, info->flags) &
            VK_PIPELINE_CREATE_DEPTH_STENCIL_ATTACHMENT_FEEDBACK_LOOP_BIT_EXT ||
        is_dynamic(info, DM_DYNAMIC_STATE_ATTACHMENT_FEEDBACK_LOOP) ||
        is_dynamic(info, VK_DYNAMIC_STATE_ALPHA_TO_COVERAGE_ENABLE_EXT))
        return false;
    bool rasterizes = is_dynamic(info, VK_DYNAMIC_STATE_RASTERIZER_DISCARD_ENABLE) ||
                      !info->pRasterizationState->rasterizerDiscardEnable;
    return rasterizes && info->pMultisampleState && !info->pMultisampleState->alphaToCoverageEnable &&
           !may_mask_samples(info);
}

static void link_twins(struct build *build, const void **chain,
                       const VkPipelineLibraryCreateInfoKHR *libraries)
{
    VkPipelineLibraryCreateInfoKHR *linked = dm_chain_edit(&build->arena, chain, libraries->sType);
    VkPipeline *handles = dm_arena_alloc(&build->arena, libraries->libraryCount * sizeof(VkPipeline));
    for (uint32_t i = 0; i < libraries->libraryCount; i++) {
        const struct dm_twin *library = dm_twin_of(dm_object_find(
            build->counting->device, VK_OBJECT_TYPE_PIPELINE, DM_KEY(libraries->pLibraries[i])));
        dm_twin_add_library(&build->twin, library);
        if (library->spare && !build->twin.spare)
            (build->twin.spare = library->spare)->references++;
        if (library->spare && !library->instrumented)
            build->result = VK_ERROR_UNKNOWN;
        if (handles)
            handles[i] = library->instrumented ? (VkPipeline)library->instrumented : libraries->pLibraries[i];
    }
    if (linked)
        linked->pLibraries = handles;
    else
        build->result = VK_ERROR_UNKNOWN;
}

static void twin_graphics(struct dm_counting *counting, VkGraphicsPipelineCreateInfo info,
                          struct dm_object *original)
{
    struct build build = {
        .counting = counting, .original = original, .twin.original = original->handle, .began = dm_now()};
    const VkPipelineLibraryCreateInfoKHR *libraries =
        dm_chain_find(info.pNext, VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR);
    VkGraphicsPipelineLibraryFlagsEXT parts = dm_pipeline_own_parts(&info);
    if (parts & DM_SHADER_PARTS || libraries)
        info.layout = choose_layout(&build, info.layout);
    if (parts & DM_SHADER_PARTS && info.stageCount) {
        VkPipelineShaderStageCreateInfo *stages =
            dm_arena_copy(&build.arena, info.pStages, info.stageCount * sizeof(*stages));
        for (uint32_t i = 0; stages && i < info.stageCount; i++)
            instrument_stage(&build, &stages[i], info.pNext, allows_early_tests(&info, parts));
        build.twin.stages |= stages ? 0 : DM_ALL_SHADER_STAGES;
        info.pStages = stages;
    }
    if (libraries && libraries->libraryCount)
        link_twins(&build, &info.pNext, libraries);
    detach(&build, &info.pNext, &info.flags);

    VkPipeline instrumented = VK_NULL_HANDLE;
    /* Libraries must agree on their layout, so with the spare set even one that counts nothing needs a twin.
     */
    bool is_library = dm_pipeline_flags(info.pNext, info.flags) & VK_PIPELINE_CREATE_LIBRARY_BIT_KHR;
    if (is_buildable(&build, is_library && build.twin.spare))
        build.result = counting->device->next.CreateGraphicsPipelines(
            counting->device->handle, VK_NULL_HANDLE, 1, &info, NULL, &instrumented);
    finish(&build, instrumented);
}

static void twin_compute(struct dm_counting *counting, VkComputePipelineCreateInfo info,
                         struct dm_object *original)
{
    struct build build = {
        .counting = counting, .original = original, .twin.original = original->handle, .began = dm_now()};
    info.layout = choose_layout(&build, info.layout);
    instrument_stage(&build, &info.stage, info.pNext, false);
    detach(&build, &info.pNext, &info.flags);

    VkPipeline instrumented = VK_NULL_HANDLE;
    if (is_buildable(&build, false))
        build.result = counting->device->next.CreateComputePipelines(counting->device->handle, VK_NULL_HANDLE,
                                                                     1, &info, NULL, &instrumented);
    finish(&build, instrumented);
}

void dm_twin_object_made(struct dm_device *device, struct dm_object *object, const void *info)
{
    VkStructureType type =
        object->type == VK_OBJECT_TYPE_PIPELINE ? ((const VkBaseInStructure *)info)->sType : 0;
    if (type == VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO)
        twin_graphics(dm_counting_of(device), *(const VkGraphicsPipelineCreateInfo *)info, object);
    else if (type == VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO &&
             dm_counting_of(device)->purpose != DM_SPIRV_FOOTPRINTS)
        twin_compute(dm_counting_of(device), *(const VkComputePipelineCreateInfo *)info, object);
}
