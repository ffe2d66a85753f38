#include "scene.h"

#include <stddef.h>

#include "scene.frag.h"
#include "scene.vert.h"

#define SIZE 512
#define FORMAT VK_FORMAT_R8G8B8A8_UNORM

static void create_image(struct scene *scene, VkDevice device)
{
    VkImageCreateInfo image = {.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                               .imageType = VK_IMAGE_TYPE_2D,
                               .format = FORMAT,
                               .extent = {SIZE, SIZE, 1},
                               .mipLevels = 1,
                               .arrayLayers = 1,
                               .samples = VK_SAMPLE_COUNT_1_BIT,
                               .usage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT};
    CHECK(vkCreateImage(device, &image, NULL, &scene->image));
    VkMemoryRequirements needs;
    vkGetImageMemoryRequirements(device, scene->image, &needs);
    VkMemoryAllocateInfo memory = {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                   .allocationSize = needs.size,
                                   .memoryTypeIndex = (uint32_t)__builtin_ctz(needs.memoryTypeBits)};
    CHECK(vkAllocateMemory(device, &memory, NULL, &scene->memory));
    CHECK(vkBindImageMemory(device, scene->image, scene->memory, 0));
    VkImageViewCreateInfo view = {.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                  .image = scene->image,
                                  .viewType = VK_IMAGE_VIEW_TYPE_2D,
                                  .format = FORMAT,
                                  .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}};
    CHECK(vkCreateImageView(device, &view, NULL, &scene->view));
}

static void create_render_pass(struct scene *scene, VkDevice device)
{
    VkAttachmentDescription attachment = {.format = FORMAT,
                                          .samples = VK_SAMPLE_COUNT_1_BIT,
                                          .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR,
                                          .finalLayout = VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL};
    VkAttachmentReference color = {0, VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL};
    VkSubpassDescription subpass = {.colorAttachmentCount = 1, .pColorAttachments = &color};
    VkRenderPassCreateInfo pass = {.sType = VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO,
                                   .attachmentCount = 1,
                                   .pAttachments = &attachment,
                                   .subpassCount = 1,
                                   .pSubpasses = &subpass};
    CHECK(vkCreateRenderPass(device, &pass, NULL, &scene->render_pass));
    VkFramebufferCreateInfo framebuffer = {.sType = VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO,
                                           .renderPass = scene->render_pass,
                                           .attachmentCount = 1,
                                           .pAttachments = &scene->view,
                                           .width = SIZE,
                                           .height = SIZE,
                                           .layers = 1};
    CHECK(vkCreateFramebuffer(device, &framebuffer, NULL, &scene->framebuffer));
}

static VkPipelineShaderStageCreateInfo create_stage(VkDevice device, VkShaderStageFlagBits stage,
                                                    const uint32_t *code, size_t size)
{
    VkShaderModuleCreateInfo module = {
        .sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, .codeSize = size, .pCode = code};
    VkPipelineShaderStageCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, .stage = stage, .pName = "main"};
    CHECK(vkCreateShaderModule(device, &module, NULL, &info.module));
    return info;
}

static void create_pipeline(struct scene *scene, VkDevice device)
{
    VkPushConstantRange range = {VK_SHADER_STAGE_VERTEX_BIT, 0, offsetof(struct draw, name)};
    VkPipelineLayoutCreateInfo layout = {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                         .pushConstantRangeCount = 1,
                                         .pPushConstantRanges = &range};
    CHECK(vkCreatePipelineLayout(device, &layout, NULL, &scene->layout));

    VkPipelineShaderStageCreateInfo stages[] = {
        create_stage(device, VK_SHADER_STAGE_VERTEX_BIT, scene_vert, sizeof(scene_vert)),
        create_stage(device, VK_SHADER_STAGE_FRAGMENT_BIT, scene_frag, sizeof(scene_frag)),
    };
    VkPipelineVertexInputStateCreateInfo input = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO};
    VkPipelineInputAssemblyStateCreateInfo assembly = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
        .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST};
    VkPipelineViewportStateCreateInfo viewport = {.sType =
                                                      VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO,
                                                  .viewportCount = 1,
                                                  .pViewports = &(VkViewport){0, 0, SIZE, SIZE, 0, 1},
                                                  .scissorCount = 1,
                                                  .pScissors = &(VkRect2D){.extent = {SIZE, SIZE}}};
    VkPipelineRasterizationStateCreateInfo raster = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO, .lineWidth = 1};
    VkPipelineMultisampleStateCreateInfo samples = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
        .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT};
    VkPipelineColorBlendStateCreateInfo blend = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
        .attachmentCount = 1,
        .pAttachments = &(VkPipelineColorBlendAttachmentState){.colorWriteMask = 0xf}};
    VkGraphicsPipelineCreateInfo pipeline = {.sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
                                             .stageCount = 2,
                                             .pStages = stages,
                                             .pVertexInputState = &input,
                                             .pInputAssemblyState = &assembly,
                                             .pViewportState = &viewport,
                                             .pRasterizationState = &raster,
                                             .pMultisampleState = &samples,
                                             .pColorBlendState = &blend,
                                             .layout = scene->layout,
                                             .renderPass = scene->render_pass};
    CHECK(vkCreateGraphicsPipelines(device, VK_NULL_HANDLE, 1, &pipeline, NULL, &scene->pipeline));
    vkDestroyShaderModule(device, stages[0].module, NULL);
    vkDestroyShaderModule(device, stages[1].module, NULL);
}

void scene_init(struct scene *scene, VkDevice device)
{
    create_image(scene, device);
    create_render_pass(scene, device);
    create_pipeline(scene, device);
}

void scene_finish(struct scene *scene, VkDevice device)
{
    vkDestroyPipeline(device, scene->pipeline, NULL);
    vkDestroyPipelineLayout(device, scene->layout, NULL);
    vkDestroyFramebuffer(device, scene->framebuffer, NULL);
    vkDestroyRenderPass(device, scene->render_pass, NULL);
    vkDestroyImageView(device, scene->view, NULL);
    vkDestroyImage(device, scene->image, NULL);
    vkFreeMemory(device, scene->memory, NULL);
}

void scene_begin(const struct scene *scene, VkCommandBuffer commands)
{
    VkRenderPassBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
                                   .renderPass = scene->render_pass,
                                   .framebuffer = scene->framebuffer,
                                   .renderArea.extent = {SIZE, SIZE},
                                   .clearValueCount = 1,
                                   .pClearValues = &(VkClearValue){.color.float32 = {0, 0, 0, 1}}};
    vkCmdBeginRenderPass(commands, &begin, VK_SUBPASS_CONTENTS_INLINE);
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, scene->pipeline);
}

void scene_draw(const struct scene *scene, VkCommandBuffer commands, const struct draw *draw)
{
    vkCmdPushConstants(commands, scene->layout, VK_SHADER_STAGE_VERTEX_BIT, 0, offsetof(struct draw, name),
                       draw);
    vkCmdDraw(commands, (uint32_t)(6 * draw->cells * draw->cells), 1, 0, 0);
}
