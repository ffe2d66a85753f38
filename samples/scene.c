#include "scene.h"

#include <stddef.h>

#include "scene.frag.h"
#include "scene.vert.h"

VkPhysicalDevice choose_gpu(VkInstance instance, uint32_t *family)
{
    VkPhysicalDevice gpus[16], gpu = VK_NULL_HANDLE;
    uint32_t count = COUNT(gpus);
    CHECK(vkEnumeratePhysicalDevices(instance, &count, gpus));
    VkPhysicalDeviceProperties properties = {.deviceType = VK_PHYSICAL_DEVICE_TYPE_CPU};
    for (uint32_t i = 0; i < count && properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU; i++)
        vkGetPhysicalDeviceProperties(gpu = gpus[i], &properties);
    printf("%s\n\n", properties.deviceName);

    VkQueueFamilyProperties families[16];
    count = COUNT(families);
    vkGetPhysicalDeviceQueueFamilyProperties(gpu, &count, families);
    for (*family = 0; *family + 1 < count && !(families[*family].queueFlags & VK_QUEUE_GRAPHICS_BIT);)
        ++*family;
    return gpu;
}

static void create_image(const struct scene *scene, struct target *target)
{
    VkDevice device = scene->device;
    VkImageCreateInfo image = {.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                               .imageType = VK_IMAGE_TYPE_2D,
                               .format = scene->format,
                               .extent = {target->size.width, target->size.height, 1},
                               .mipLevels = 1,
                               .arrayLayers = 1,
                               .samples = VK_SAMPLE_COUNT_1_BIT,
                               .usage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT};
    CHECK(vkCreateImage(device, &image, NULL, &target->image));
    VkMemoryRequirements needs;
    vkGetImageMemoryRequirements(device, target->image, &needs);
    VkMemoryAllocateInfo memory = {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                   .allocationSize = needs.size,
                                   .memoryTypeIndex = (uint32_t)__builtin_ctz(needs.memoryTypeBits)};
    CHECK(vkAllocateMemory(device, &memory, NULL, &target->memory));
    CHECK(vkBindImageMemory(device, target->image, target->memory, 0));
}

struct target scene_create_target(const struct scene *scene, VkImage image, VkExtent2D size)
{
    struct target target = {.size = size, .image = image};
    if (!image)
        create_image(scene, &target);
    VkImageViewCreateInfo view = {.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                  .image = target.image,
                                  .viewType = VK_IMAGE_VIEW_TYPE_2D,
                                  .format = scene->format,
                                  .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}};
    CHECK(vkCreateImageView(scene->device, &view, NULL, &target.view));
    VkFramebufferCreateInfo framebuffer = {.sType = VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO,
                                           .renderPass = scene->render_pass,
                                           .attachmentCount = 1,
                                           .pAttachments = &target.view,
                                           .width = size.width,
                                           .height = size.height,
                                           .layers = 1};
    CHECK(vkCreateFramebuffer(scene->device, &framebuffer, NULL, &target.framebuffer));
    return target;
}

void scene_destroy_target(const struct scene *scene, const struct target *target)
{
    vkDestroyFramebuffer(scene->device, target->framebuffer, NULL);
    vkDestroyImageView(scene->device, target->view, NULL);
    if (target->memory) {
        vkDestroyImage(scene->device, target->image, NULL);
        vkFreeMemory(scene->device, target->memory, NULL);
    }
}

static void create_render_pass(struct scene *scene, VkDevice device, VkImageLayout final_layout)
{
    VkAttachmentDescription attachment = {.format = scene->format,
                                          .samples = VK_SAMPLE_COUNT_1_BIT,
                                          .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR,
                                          .finalLayout = final_layout};
    VkAttachmentReference color = {0, VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL};
    VkSubpassDescription subpass = {.colorAttachmentCount = 1, .pColorAttachments = &color};
    VkSubpassDependency after_earlier_use = {.srcSubpass = VK_SUBPASS_EXTERNAL,
                                             .srcStageMask = VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT,
                                             .dstStageMask = VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT,
                                             .srcAccessMask = VK_ACCESS_COLOR_ATTACHMENT_WRITE_BIT,
                                             .dstAccessMask = VK_ACCESS_COLOR_ATTACHMENT_WRITE_BIT};
    VkRenderPassCreateInfo pass = {.sType = VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO,
                                   .attachmentCount = 1,
                                   .pAttachments = &attachment,
                                   .subpassCount = 1,
                                   .pSubpasses = &subpass,
                                   .dependencyCount = 1,
                                   .pDependencies = &after_earlier_use};
    CHECK(vkCreateRenderPass(device, &pass, NULL, &scene->render_pass));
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
                                                  .scissorCount = 1};
    VkPipelineDynamicStateCreateInfo dynamic = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO,
        .dynamicStateCount = 2,
        .pDynamicStates = (VkDynamicState[]){VK_DYNAMIC_STATE_VIEWPORT, VK_DYNAMIC_STATE_SCISSOR}};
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
                                             .pDynamicState = &dynamic,
                                             .layout = scene->layout,
                                             .renderPass = scene->render_pass};
    CHECK(vkCreateGraphicsPipelines(device, VK_NULL_HANDLE, 1, &pipeline, NULL, &scene->pipeline));
    vkDestroyShaderModule(device, stages[0].module, NULL);
    vkDestroyShaderModule(device, stages[1].module, NULL);
}

void scene_init(struct scene *scene, VkDevice device, VkFormat format, VkImageLayout final_layout)
{
    *scene = (struct scene){.device = device, .format = format};
    create_render_pass(scene, device, final_layout);
    create_pipeline(scene, device);
}

void scene_finish(struct scene *scene)
{
    vkDestroyPipeline(scene->device, scene->pipeline, NULL);
    vkDestroyPipelineLayout(scene->device, scene->layout, NULL);
    vkDestroyRenderPass(scene->device, scene->render_pass, NULL);
}

void scene_begin(const struct scene *scene, const struct target *target, VkCommandBuffer commands)
{
    VkRenderPassBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
                                   .renderPass = scene->render_pass,
                                   .framebuffer = target->framebuffer,
                                   .renderArea.extent = target->size,
                                   .clearValueCount = 1,
                                   .pClearValues = &(VkClearValue){.color.float32 = {0, 0, 0, 1}}};
    vkCmdBeginRenderPass(commands, &begin, VK_SUBPASS_CONTENTS_INLINE);
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, scene->pipeline);
    vkCmdSetViewport(commands, 0, 1,
                     &(VkViewport){0, 0, (float)target->size.width, (float)target->size.height, 0, 1});
    vkCmdSetScissor(commands, 0, 1, &begin.renderArea);
}

void scene_draw(const struct scene *scene, VkCommandBuffer commands, const struct draw *draw)
{
    vkCmdPushConstants(commands, scene->layout, VK_SHADER_STAGE_VERTEX_BIT, 0, offsetof(struct draw, name),
                       draw);
    vkCmdDraw(commands, (uint32_t)(6 * draw->cells * draw->cells), 1, 0, 0);
}
