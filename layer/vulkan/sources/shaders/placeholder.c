#include "layer/vulkan/sources/shaders/placeholder.h"

#include <spirv/unified1/spirv.h>

#define OP(name, length) ((length) << SpvWordCountShift | SpvOp##name)

enum {
    MAIN = 1,
    VOID,
    SIGNATURE,
    BODY,
    COMPUTE_MAIN,
    COMPUTE_BODY,
    BOUND,
    MAIN_NAME = 'm' | 'a' << 8 | 'i' << 16 | 'n' << 24,
};

/* clang-format off */
static const uint32_t empty_shaders[] = {
    SpvMagicNumber, 0x10000, 0, BOUND, 0,
    OP(Capability, 2), SpvCapabilityShader,
    OP(MemoryModel, 3), SpvAddressingModelLogical, SpvMemoryModelGLSL450,
    OP(EntryPoint, 5), SpvExecutionModelVertex, MAIN, MAIN_NAME, 0,
    OP(EntryPoint, 5), SpvExecutionModelGLCompute, COMPUTE_MAIN, MAIN_NAME, 0,
    OP(ExecutionMode, 6), COMPUTE_MAIN, SpvExecutionModeLocalSize, 1, 1, 1,
    OP(TypeVoid, 2), VOID,
    OP(TypeFunction, 3), SIGNATURE, VOID,
    OP(Function, 5), VOID, MAIN, SpvFunctionControlMaskNone, SIGNATURE,
    OP(Label, 2), BODY,
    OP(Return, 1),
    OP(FunctionEnd, 1),
    OP(Function, 5), VOID, COMPUTE_MAIN, SpvFunctionControlMaskNone, SIGNATURE,
    OP(Label, 2), COMPUTE_BODY,
    OP(Return, 1),
    OP(FunctionEnd, 1),
};
/* clang-format on */

static VkResult create_pipelines(struct dm_counting *counting, VkShaderModule module, VkRenderPass pass)
{
    VkPipelineShaderStageCreateInfo stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                                             .stage = VK_SHADER_STAGE_VERTEX_BIT,
                                             .module = module,
                                             .pName = "main"};
    VkPipelineVertexInputStateCreateInfo input = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO};
    VkPipelineInputAssemblyStateCreateInfo assembly = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
        .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST};
    VkPipelineRasterizationStateCreateInfo raster = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO,
        .rasterizerDiscardEnable = VK_TRUE,
        .lineWidth = 1};
    VkPipelineMultisampleStateCreateInfo samples = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
        .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT};
    VkGraphicsPipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
        .stageCount = 1,
        .pStages = &stage,
        .pVertexInputState = &input,
        .pInputAssemblyState = &assembly,
        .pRasterizationState = &raster,
        .pMultisampleState = &samples,
        .layout = counting->layout,
        .renderPass = pass,
    };
    VkResult result = counting->device->next.CreateGraphicsPipelines(
        counting->device->handle, VK_NULL_HANDLE, 1, &info, NULL,
        &counting->placeholders[VK_PIPELINE_BIND_POINT_GRAPHICS]);
    if (result != VK_SUCCESS)
        return result;
    stage.stage = VK_SHADER_STAGE_COMPUTE_BIT;
    VkComputePipelineCreateInfo compute = {
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO, .stage = stage, .layout = counting->layout};
    return counting->device->next.CreateComputePipelines(
        counting->device->handle, VK_NULL_HANDLE, 1, &compute, NULL,
        &counting->placeholders[VK_PIPELINE_BIND_POINT_COMPUTE]);
}

VkResult dm_placeholders_create(struct dm_counting *counting)
{
    /* It has no version number to go by. Shader objects brought stages without a shader. */
    const struct dm_gpu *gpu = counting->device->gpu;
    if (gpu->driver_id != VK_DRIVER_ID_MESA_LLVMPIPE || dm_gpu_has_extension(gpu, "VK_EXT_shader_object"))
        return VK_SUCCESS;

    VkShaderModuleCreateInfo code = {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                     .codeSize = sizeof(empty_shaders),
                                     .pCode = empty_shaders};
    VkSubpassDescription subpass = {.pipelineBindPoint = VK_PIPELINE_BIND_POINT_GRAPHICS};
    VkRenderPassCreateInfo empty_pass = {
        .sType = VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO, .subpassCount = 1, .pSubpasses = &subpass};
    VkShaderModule module;
    VkRenderPass pass;
    VkResult result =
        counting->device->next.CreateShaderModule(counting->device->handle, &code, NULL, &module);
    if (result != VK_SUCCESS)
        return result;
    result = counting->device->next.CreateRenderPass(counting->device->handle, &empty_pass, NULL, &pass);
    if (result == VK_SUCCESS) {
        result = create_pipelines(counting, module, pass);
        counting->device->next.DestroyRenderPass(counting->device->handle, pass, NULL);
    }
    counting->device->next.DestroyShaderModule(counting->device->handle, module, NULL);
    return result;
}

void dm_placeholders_bind(const struct dm_counting *counting, VkCommandBuffer commands)
{
    for (size_t point = 0; counting->placeholders[0] && point < DM_COUNT_OF(counting->placeholders); point++)
        counting->device->next.CmdBindPipeline(commands, (VkPipelineBindPoint)point,
                                               counting->placeholders[point]);
}

void dm_placeholders_destroy(const struct dm_counting *counting)
{
    for (size_t point = 0; point < DM_COUNT_OF(counting->placeholders); point++)
        counting->device->next.DestroyPipeline(counting->device->handle, counting->placeholders[point], NULL);
}
