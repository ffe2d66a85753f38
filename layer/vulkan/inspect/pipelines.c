#include "layer/vulkan/inspect/pipelines.h"

#include "layer/vulkan/core/chain.h"
#include "layer/vulkan/inspect/notes.h"
#include "layer/vulkan/inspect/render_passes.h"

#define BLEND_FIELDS (DM_FIELD(blends) | DM_FIELD(equation) | DM_FIELD(write_mask))

/* Beside a pipeline or a shader object. */
struct program {
    struct dm_addon addon;
    struct dm_draw_state state; /* What is not dynamic. */
    struct dm_kept_shader *shaders[DM_STAGE_COUNT];
};

static const struct dm_addon_type program_type = {.size = sizeof(struct program)};

static uint32_t dynamic_fields(const VkPipelineDynamicStateCreateInfo *info)
{
    static const struct {
        VkDynamicState state;
        uint32_t field;
    } fields[] = {
        {VK_DYNAMIC_STATE_PRIMITIVE_TOPOLOGY, DM_FIELD(topology)},
        {VK_DYNAMIC_STATE_VIEWPORT, DM_FIELD(viewport)},
        {VK_DYNAMIC_STATE_VIEWPORT_WITH_COUNT, DM_FIELD(viewport)},
        {VK_DYNAMIC_STATE_SCISSOR, DM_FIELD(scissor)},
        {VK_DYNAMIC_STATE_SCISSOR_WITH_COUNT, DM_FIELD(scissor)},
        {VK_DYNAMIC_STATE_RASTERIZER_DISCARD_ENABLE, DM_FIELD(discards)},
        {VK_DYNAMIC_STATE_CULL_MODE, DM_FIELD(cull_mode)},
        {VK_DYNAMIC_STATE_FRONT_FACE, DM_FIELD(front_face)},
        {VK_DYNAMIC_STATE_DEPTH_TEST_ENABLE, DM_FIELD(tests_depth)},
        {VK_DYNAMIC_STATE_DEPTH_WRITE_ENABLE, DM_FIELD(writes_depth)},
        {VK_DYNAMIC_STATE_DEPTH_COMPARE_OP, DM_FIELD(depth_comparison)},
        {VK_DYNAMIC_STATE_STENCIL_TEST_ENABLE, DM_FIELD(tests_stencil)},
        {VK_DYNAMIC_STATE_RASTERIZATION_SAMPLES_EXT, DM_FIELD(samples)},
        {VK_DYNAMIC_STATE_COLOR_BLEND_ENABLE_EXT, DM_FIELD(blends)},
        {VK_DYNAMIC_STATE_COLOR_BLEND_EQUATION_EXT, DM_FIELD(equation)},
        {VK_DYNAMIC_STATE_COLOR_BLEND_ADVANCED_EXT, DM_FIELD(equation)},
        {VK_DYNAMIC_STATE_COLOR_WRITE_MASK_EXT, DM_FIELD(write_mask)},
    };
    uint32_t dynamic = 0;
    for (uint32_t i = 0; info && i < info->dynamicStateCount; i++) {
        for (size_t j = 0; j < DM_COUNT_OF(fields); j++)
            dynamic |= fields[j].state == info->pDynamicStates[i] ? fields[j].field : 0;
    }
    return dynamic;
}

static struct dm_target_formats formats_of(const struct dm_device *device,
                                           const VkGraphicsPipelineCreateInfo *info)
{
    const struct dm_pass_facts *pass = dm_pass_facts_of(device, info->renderPass);
    const VkPipelineRenderingCreateInfo *rendering =
        dm_chain_find(info->pNext, VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO);
    if (pass)
        return pass->subpasses.items[info->subpass];
    if (info->renderPass || !rendering)
        return (struct dm_target_formats){0};
    return dm_formats_from(rendering->colorAttachmentCount, rendering->pColorAttachmentFormats,
                           rendering->depthAttachmentFormat, rendering->stencilAttachmentFormat);
}

static void read_rasterization(struct dm_draw_state *state, const VkGraphicsPipelineCreateInfo *info,
                               uint32_t dynamic)
{
    const VkPipelineRasterizationStateCreateInfo *rasterization = info->pRasterizationState;
    if (rasterization) {
        DM_STATE_SET(state, discards,
                     rasterization->rasterizerDiscardEnable && !(dynamic & DM_FIELD(discards)));
        DM_STATE_SET(state, cull_mode, rasterization->cullMode);
        DM_STATE_SET(state, front_face, rasterization->frontFace);
    }
    if (state->discards || !info->pViewportState)
        return;
    if (!(dynamic & DM_FIELD(viewport)) && info->pViewportState->pViewports)
        DM_STATE_SET(state, viewport, info->pViewportState->pViewports[0]);
    if (!(dynamic & DM_FIELD(scissor)) && info->pViewportState->pScissors)
        DM_STATE_SET(state, scissor, info->pViewportState->pScissors[0]);
}

static void read_depth(struct dm_draw_state *state, const VkPipelineDepthStencilStateCreateInfo *info)
{
    DM_STATE_SET(state, tests_depth, info->depthTestEnable);
    DM_STATE_SET(state, writes_depth, info->depthWriteEnable);
    DM_STATE_SET(state, depth_comparison, info->depthCompareOp);
    DM_STATE_SET(state, tests_stencil, info->stencilTestEnable);
}

static void read_blending(struct dm_draw_state *state, const VkPipelineColorBlendAttachmentState *first)
{
    DM_STATE_SET(state, blends, first->blendEnable);
    DM_STATE_SET(state, write_mask, first->colorWriteMask);
    DM_STATE_SET(state, equation,
                 (VkColorBlendEquationEXT){first->srcColorBlendFactor, first->dstColorBlendFactor,
                                           first->colorBlendOp, first->srcAlphaBlendFactor,
                                           first->dstAlphaBlendFactor, first->alphaBlendOp});
}

/* A pointer to state that the pipeline does not need may dangle, so each is followed only when it must not.
 */
static void read_state(const struct dm_device *device, struct dm_draw_state *state,
                       const VkGraphicsPipelineCreateInfo *info, VkShaderStageFlags stages)
{
    VkGraphicsPipelineLibraryFlagsEXT parts = dm_pipeline_own_parts(info);
    bool is_whole =
        parts && !dm_chain_find(info->pNext, VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT);
    if (!parts)
        return;
    uint32_t dynamic = dynamic_fields(info->pDynamicState);
    struct dm_draw_state own = {.discards = state->discards};
    if ((is_whole || parts & VK_GRAPHICS_PIPELINE_LIBRARY_VERTEX_INPUT_INTERFACE_BIT_EXT) &&
        !(stages & VK_SHADER_STAGE_MESH_BIT_EXT) && info->pInputAssemblyState)
        DM_STATE_SET(&own, topology, info->pInputAssemblyState->topology);
    if (parts & VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT)
        read_rasterization(&own, info, dynamic);

    bool shades = parts & VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT && !own.discards;
    bool outputs = parts & VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_OUTPUT_INTERFACE_BIT_EXT && !own.discards;
    struct dm_target_formats formats =
        outputs || (shades && info->renderPass) ? formats_of(device, info) : (struct dm_target_formats){0};
    if (shades && (formats.depth || formats.stencil || (!outputs && !info->renderPass)) &&
        info->pDepthStencilState)
        read_depth(&own, info->pDepthStencilState);
    if (outputs && info->pMultisampleState)
        DM_STATE_SET(&own, samples, info->pMultisampleState->rasterizationSamples);
    if (outputs && dm_formats_have_color(&formats) && ~dynamic & BLEND_FIELDS && info->pColorBlendState &&
        info->pColorBlendState->attachmentCount && info->pColorBlendState->pAttachments)
        read_blending(&own, info->pColorBlendState->pAttachments);
    own.known &= ~dynamic;
    dm_state_merge(state, &own);
}

static void keep_stages(const struct dm_device *device, struct program *program,
                        const VkPipelineShaderStageCreateInfo *stages, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        program->shaders[dm_stage_index(stages[i].stage)] =
            dm_shader_keep(device, dm_stage_code(device, &stages[i]));
}

static void describe_graphics(const struct dm_device *device, struct program *program,
                              const VkGraphicsPipelineCreateInfo *info, VkShaderStageFlags stages)
{
    const VkPipelineLibraryCreateInfoKHR *libraries =
        dm_chain_find(info->pNext, VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR);
    for (uint32_t i = 0; libraries && i < libraries->libraryCount; i++) {
        const struct program *library =
            dm_inspect_find(device, VK_OBJECT_TYPE_PIPELINE, DM_KEY(libraries->pLibraries[i]), &program_type);
        if (!library)
            continue;
        dm_state_merge(&program->state, &library->state);
        for (unsigned stage = 0; stage < DM_STAGE_COUNT; stage++) {
            if (library->shaders[stage])
                program->shaders[stage] = library->shaders[stage];
        }
    }
    if (dm_pipeline_own_parts(info) & DM_SHADER_PARTS)
        keep_stages(device, program, info->pStages, info->stageCount);
    read_state(device, &program->state, info, stages);
}

void dm_inspect_object_made(struct dm_device *device, struct dm_object *object, const void *info)
{
    if (object->type != VK_OBJECT_TYPE_PIPELINE && object->type != DM_OBJECT_TYPE_SHADER)
        return;
    struct program *program = dm_addon_get(&object->addons, &program_type);
    VkStructureType type = ((const VkBaseInStructure *)info)->sType;
    if (!program)
        return;
    if (object->type == DM_OBJECT_TYPE_SHADER)
        program->shaders[dm_stage_index(((const VkShaderCreateInfoEXT *)info)->stage)] =
            dm_shader_keep(device, ((const struct dm_shader *)object)->code);
    else if (type == VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO)
        keep_stages(device, program, &((const VkComputePipelineCreateInfo *)info)->stage, 1);
    else if (type == VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO)
        describe_graphics(device, program, info, ((const struct dm_pipeline *)object)->stages);
}

void dm_inspect_pipeline_bound(struct dm_command_buffer *buffer, VkPipelineBindPoint point,
                               const struct dm_pipeline *pipeline)
{
    struct dm_recorder *recorder = dm_recorder_of(buffer);
    const struct program *program = pipeline ? dm_addon_find(&pipeline->object.addons, &program_type) : NULL;
    for (unsigned stage = 0; stage < DM_STAGE_COUNT; stage++) {
        if (point ==
            (stage == DM_COMPUTE_STAGE ? VK_PIPELINE_BIND_POINT_COMPUTE : VK_PIPELINE_BIND_POINT_GRAPHICS))
            recorder->shaders[stage] = program ? program->shaders[stage] : NULL;
    }
    if (program)
        dm_state_merge(&recorder->state, &program->state);
    else if (point == VK_PIPELINE_BIND_POINT_GRAPHICS)
        recorder->state.known = 0;
}

void dm_inspect_shader_bound(struct dm_command_buffer *buffer, uint32_t count,
                             const VkShaderStageFlagBits *stages, const VkShaderEXT *shaders)
{
    for (uint32_t i = 0; i < count; i++) {
        const struct program *program = shaders ? dm_inspect_find(buffer->device, DM_OBJECT_TYPE_SHADER,
                                                                  DM_KEY(shaders[i]), &program_type)
                                                : NULL;
        unsigned stage = dm_stage_index(stages[i]);
        dm_recorder_of(buffer)->shaders[stage] = program ? program->shaders[stage] : NULL;
    }
}

#define UNWRAP(...) __VA_ARGS__
/* Defines the hook of vkCmdSet<Name>, which sets `field` to `value` when `applies`. */
#define SETTER(Name, field, applies, value, parameters, arguments) \
    static void set_##Name(VkCommandBuffer handle, UNWRAP parameters) \
    { \
        const struct dm_command_buffer *buffer = dm_command_buffer_of(handle); \
        if (dm_recorder_of(buffer)->notes && (applies)) \
            DM_STATE_SET(&dm_recorder_of(buffer)->state, field, value); \
        dm_inspect_of(buffer->device)->below.CmdSet##Name(handle, UNWRAP arguments); \
    }
#define SET_ONE(Name, field, type) SETTER(Name, field, true, value, (type value), (value))
#define SET_ALL(Name, field, type) \
    SETTER(Name, field, count, values[0], (uint32_t count, const type *values), (count, values))
#define SET_SOME(Name, field, type) \
    SETTER(Name, field, !first && count, values[0], (uint32_t first, uint32_t count, const type *values), \
           (first, count, values))

/* clang-format off */
#define SETTERS(ONE, ALL, SOME) \
    ONE(PrimitiveTopology, topology, VkPrimitiveTopology) \
    SOME(Viewport, viewport, VkViewport) ALL(ViewportWithCount, viewport, VkViewport) \
    SOME(Scissor, scissor, VkRect2D) ALL(ScissorWithCount, scissor, VkRect2D) \
    ONE(RasterizerDiscardEnable, discards, VkBool32) \
    ONE(CullMode, cull_mode, VkCullModeFlags) ONE(FrontFace, front_face, VkFrontFace) \
    ONE(DepthTestEnable, tests_depth, VkBool32) ONE(DepthWriteEnable, writes_depth, VkBool32) \
    ONE(DepthCompareOp, depth_comparison, VkCompareOp) ONE(StencilTestEnable, tests_stencil, VkBool32) \
    ONE(RasterizationSamplesEXT, samples, VkSampleCountFlagBits) \
    SOME(ColorBlendEnableEXT, blends, VkBool32) SOME(ColorBlendEquationEXT, equation, VkColorBlendEquationEXT) \
    SOME(ColorWriteMaskEXT, write_mask, VkColorComponentFlags)
/* clang-format on */

SETTERS(SET_ONE, SET_ALL, SET_SOME)

#define HOOK(Name, ...) DM_HOOK(CmdSet##Name, set_##Name),
const struct dm_hook dm_dynamic_state_hooks[] = {SETTERS(HOOK, HOOK, HOOK){0}};
