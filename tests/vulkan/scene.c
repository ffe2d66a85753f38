#include "tests/vulkan/scene.h"

#include "count.comp.h"
#include "pair.mesh.h"
#include "plain.tesc.h"
#include "plain.tese.h"
#include "quad.frag.h"
#include "quad.vert.h"
#include "twice.geom.h"

struct quad {
    float rectangle[4], depth;
    int32_t iterations;
};

static VkDeviceMemory allocate(struct app *app, VkMemoryRequirements needs, VkMemoryPropertyFlags flags)
{
    VkPhysicalDeviceMemoryProperties types;
    vkGetPhysicalDeviceMemoryProperties(app->gpu, &types);
    VkMemoryAllocateInfo info = {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                 .allocationSize = needs.size};
    while (!(needs.memoryTypeBits >> info.memoryTypeIndex & 1) ||
           (types.memoryTypes[info.memoryTypeIndex].propertyFlags & flags) != flags)
        info.memoryTypeIndex++;
    VkDeviceMemory memory;
    OK(vkAllocateMemory(app->device, &info, NULL, &memory));
    app_own(app, (PFN_vkVoidFunction)vkFreeMemory, (uint64_t)memory);
    return memory;
}

static void create_image(struct scene *scene)
{
    struct app *app = scene->app;
    uint32_t layers = scene->view_mask ? 32 - (uint32_t)__builtin_clz(scene->view_mask) : 1;
    VkImageCreateInfo image = {.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                               .imageType = VK_IMAGE_TYPE_2D,
                               .format = scene->format,
                               .extent = {scene->size, scene->size, 1},
                               .mipLevels = 1,
                               .arrayLayers = layers,
                               .samples = scene->samples,
                               .usage =
                                   VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT};
    VkMemoryRequirements needs;
    OK(vkCreateImage(app->device, &image, NULL, &scene->image));
    vkGetImageMemoryRequirements(app->device, scene->image, &needs);
    OK(vkBindImageMemory(app->device, scene->image, allocate(app, needs, 0), 0));
    OWN(app, Image, scene->image);
    VkImageViewCreateInfo view = {.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                  .image = scene->image,
                                  .viewType = VK_IMAGE_VIEW_TYPE_2D_ARRAY,
                                  .format = scene->format,
                                  .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, layers}};
    OK(vkCreateImageView(app->device, &view, NULL, &scene->view));
    OWN(app, ImageView, scene->view);

    VkImageMemoryBarrier barrier = {.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                    .newLayout = VK_IMAGE_LAYOUT_GENERAL,
                                    .image = scene->image,
                                    .subresourceRange = view.subresourceRange};
    VkCommandBuffer commands;
    do {
        commands = commands_begin(app);
        vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT,
                             VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, 0, 0, NULL, 0, NULL, 1, &barrier);
    } while (!commands_end(commands));
    submit(app, commands, (struct submit){0});
    OK(vkQueueWaitIdle(app->queue));
}

static void create_render_pass(struct scene *scene)
{
    const VkPipelineStageFlags output = VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT;
    const VkAccessFlags write = VK_ACCESS_COLOR_ATTACHMENT_WRITE_BIT;
    VkAttachmentDescription attachment = {.format = scene->format,
                                          .samples = scene->samples,
                                          .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR,
                                          .initialLayout = VK_IMAGE_LAYOUT_GENERAL,
                                          .finalLayout = VK_IMAGE_LAYOUT_GENERAL};
    VkAttachmentReference color = {0, VK_IMAGE_LAYOUT_GENERAL};
    VkSubpassDescription subpass = {.colorAttachmentCount = 1, .pColorAttachments = &color};
    VkSubpassDependency dependencies[] = {{VK_SUBPASS_EXTERNAL, 0, output, output, write, write, 0},
                                          {0, 1, output, output, write, write, 0}};
    VkRenderPassMultiviewCreateInfo multiview = {.sType = VK_STRUCTURE_TYPE_RENDER_PASS_MULTIVIEW_CREATE_INFO,
                                                 .subpassCount = 1,
                                                 .pViewMasks = &scene->view_mask};
    VkRenderPassCreateInfo pass = {VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO,
                                   scene->view_mask ? &multiview : NULL,
                                   0,
                                   1,
                                   &attachment,
                                   scene->subpasses,
                                   (VkSubpassDescription[]){subpass, subpass},
                                   scene->subpasses,
                                   dependencies};
    OK(vkCreateRenderPass(scene->app->device, &pass, NULL, &scene->render_pass));
    OWN(scene->app, RenderPass, scene->render_pass);
    VkFramebufferCreateInfo framebuffer = {VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO,
                                           NULL,
                                           0,
                                           scene->render_pass,
                                           1,
                                           &scene->view,
                                           scene->size,
                                           scene->size,
                                           1};
    OK(vkCreateFramebuffer(scene->app->device, &framebuffer, NULL, &scene->framebuffer));
    OWN(scene->app, Framebuffer, scene->framebuffer);
}

#define STAGE(bit, code) create_stage(scene->app, VK_SHADER_STAGE_##bit, code, sizeof(code))

static VkPipelineShaderStageCreateInfo create_stage(struct app *app, VkShaderStageFlagBits stage,
                                                    const uint32_t *code, size_t size)
{
    VkShaderModuleCreateInfo module = {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, NULL, 0, size, code};
    VkPipelineShaderStageCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, .stage = stage, .pName = "main"};
    OK(vkCreateShaderModule(app->device, &module, NULL, &info.module));
    OWN(app, ShaderModule, info.module);
    return info;
}

VkPipeline scene_pipeline(const struct scene *scene, enum geometry geometry, uint32_t subpass)
{
    bool tessellates = geometry == TESSELLATED_AND_DOUBLED, discards = geometry == DISCARDED;
    VkPipelineShaderStageCreateInfo stages[5] = {STAGE(FRAGMENT_BIT, quad_frag),
                                                 geometry == MESH_SHADER ? STAGE(MESH_BIT_EXT, pair_mesh)
                                                                         : STAGE(VERTEX_BIT, quad_vert)};
    if (tessellates) {
        stages[2] = STAGE(TESSELLATION_CONTROL_BIT, plain_tesc);
        stages[3] = STAGE(TESSELLATION_EVALUATION_BIT, plain_tese);
        stages[4] = STAGE(GEOMETRY_BIT, twice_geom);
    }
    VkPipelineVertexInputStateCreateInfo input = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO};
    VkPipelineInputAssemblyStateCreateInfo assembly = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
        .topology = tessellates ? VK_PRIMITIVE_TOPOLOGY_PATCH_LIST : VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST};
    VkPipelineTessellationStateCreateInfo patches = {
        VK_STRUCTURE_TYPE_PIPELINE_TESSELLATION_STATE_CREATE_INFO, NULL, 0, 3};
    VkPipelineViewportStateCreateInfo viewport = {
        VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO,
        NULL,
        0,
        1,
        &(VkViewport){0, 0, (float)scene->size, (float)scene->size, 0, 1},
        1,
        &(VkRect2D){.extent = {scene->size, scene->size}}};
    VkPipelineRasterizationStateCreateInfo raster = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO,
        .rasterizerDiscardEnable = discards,
        .lineWidth = 1};
    VkPipelineMultisampleStateCreateInfo samples = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
        .rasterizationSamples = scene->samples};
    VkPipelineColorBlendStateCreateInfo blend = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
        .attachmentCount = 1,
        .pAttachments = &(VkPipelineColorBlendAttachmentState){.colorWriteMask = 0xf}};
    VkPipelineRenderingCreateInfo rendering = {.sType = VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO,
                                               .viewMask = scene->view_mask,
                                               .colorAttachmentCount = 1,
                                               .pColorAttachmentFormats = &scene->format};
    VkGraphicsPipelineCreateInfo info = {.sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
                                         .pNext = scene->is_dynamic ? &rendering : NULL,
                                         .stageCount = tessellates ? 5 : 2 - discards,
                                         .pStages = stages + discards,
                                         .pVertexInputState = &input,
                                         .pInputAssemblyState = &assembly,
                                         .pTessellationState = &patches,
                                         .pViewportState = &viewport,
                                         .pRasterizationState = &raster,
                                         .pMultisampleState = &samples,
                                         .pColorBlendState = &blend,
                                         .layout = scene->layout,
                                         .renderPass = scene->render_pass,
                                         .subpass = subpass};
    VkPipeline pipeline;
    OK(vkCreateGraphicsPipelines(scene->app->device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline));
    OWN(scene->app, Pipeline, pipeline);
    return pipeline;
}

static void create_buffer(struct scene *scene)
{
    struct app *app = scene->app;
    VkBufferCreateInfo info = {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                               .size = 1 << 16,
                               .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
                                        VK_BUFFER_USAGE_INDEX_BUFFER_BIT | VK_BUFFER_USAGE_VERTEX_BUFFER_BIT |
                                        VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT |
                                        VK_BUFFER_USAGE_TRANSFER_DST_BIT};
    VkMemoryRequirements needs;
    OK(vkCreateBuffer(app->device, &info, NULL, &scene->buffer));
    vkGetBufferMemoryRequirements(app->device, scene->buffer, &needs);
    VkDeviceMemory memory =
        allocate(app, needs, VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT);
    OWN(app, Buffer, scene->buffer);
    OK(vkBindBufferMemory(app->device, scene->buffer, memory, 0));
    OK(vkMapMemory(app->device, memory, 0, VK_WHOLE_SIZE, 0, (void **)&scene->words));
    memcpy(scene->words, (uint32_t[]){0, 0, 0, 0, 0, 1, 2, 2, 1, 5}, 10 * sizeof(uint32_t));
}

static void create_layout(struct scene *scene)
{
    struct app *app = scene->app;
    VkDescriptorSetLayoutBinding binding = {0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1,
                                            VK_SHADER_STAGE_COMPUTE_BIT, NULL};
    VkDescriptorSetLayoutCreateInfo set_info = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, NULL, 0,
                                                1, &binding};
    VkDescriptorPoolCreateInfo pool_info = {VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,     NULL, 0, 1, 1,
                                            &(VkDescriptorPoolSize){binding.descriptorType, 1}};
    VkDescriptorSetLayout set_layout;
    VkDescriptorPool pool;
    OK(vkCreateDescriptorSetLayout(app->device, &set_info, NULL, &set_layout));
    OWN(app, DescriptorSetLayout, scene->set_layout = set_layout);
    OK(vkCreateDescriptorPool(app->device, &pool_info, NULL, &pool));
    OWN(app, DescriptorPool, pool);
    VkDescriptorSetAllocateInfo allocation = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, NULL, pool, 1,
                                              &set_layout};
    OK(vkAllocateDescriptorSets(app->device, &allocation, &scene->set));
    VkWriteDescriptorSet write = {.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                  .dstSet = scene->set,
                                  .descriptorCount = 1,
                                  .descriptorType = binding.descriptorType,
                                  .pBufferInfo = &(VkDescriptorBufferInfo){scene->buffer, 0, 16}};
    vkUpdateDescriptorSets(app->device, 1, &write, 0, NULL);

    VkPushConstantRange range = {VK_SHADER_STAGE_VERTEX_BIT, 0, SCENE_PUSH_SIZE};
    VkPipelineLayoutCreateInfo layout = {
        VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, NULL, 0, 1, &set_layout, 1, &range};
    OK(vkCreatePipelineLayout(app->device, &layout, NULL, &scene->layout));
    OWN(app, PipelineLayout, scene->layout);
}

void scene_init(struct scene *scene, struct app *app)
{
    scene->app = app;
    scene->compute_code = count_comp;
    scene->compute_size = sizeof(count_comp);
    scene->size = scene->size ? scene->size : SCENE_SIZE;
    scene->subpasses = scene->subpasses ? scene->subpasses : 1;
    scene->samples = scene->samples ? scene->samples : VK_SAMPLE_COUNT_1_BIT;
    scene->format = scene->format ? scene->format : VK_FORMAT_R8G8B8A8_UNORM;
    create_image(scene);
    create_buffer(scene);
    create_layout(scene);
    if (!scene->is_dynamic)
        create_render_pass(scene);
    scene->pipeline = scene_pipeline(scene, PLAIN_VERTICES, 0);
    VkComputePipelineCreateInfo compute = {.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                           .stage = STAGE(COMPUTE_BIT, count_comp),
                                           .layout = scene->layout};
    OK(vkCreateComputePipelines(app->device, VK_NULL_HANDLE, 1, &compute, NULL, &scene->compute));
    OWN(app, Pipeline, scene->compute);
}

void scene_begin(const struct scene *scene, VkCommandBuffer commands, VkRenderingFlags flags)
{
    bool takes_secondaries = flags & VK_RENDERING_CONTENTS_SECONDARY_COMMAND_BUFFERS_BIT;
    VkRect2D area = {.extent = {scene->size, scene->size}};
    VkRenderingAttachmentInfo color = {.sType = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
                                       .imageView = scene->view,
                                       .imageLayout = VK_IMAGE_LAYOUT_GENERAL,
                                       .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR};
    VkRenderingInfo rendering = {
        VK_STRUCTURE_TYPE_RENDERING_INFO, NULL, flags, area, 1, scene->view_mask, 1, &color, NULL, NULL};
    VkRenderPassBeginInfo pass = {VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
                                  NULL,
                                  scene->render_pass,
                                  scene->framebuffer,
                                  area,
                                  1,
                                  &color.clearValue};
    if (scene->is_dynamic)
        vkCmdBeginRendering(commands, &rendering);
    else
        vkCmdBeginRenderPass(commands, &pass,
                             takes_secondaries ? VK_SUBPASS_CONTENTS_SECONDARY_COMMAND_BUFFERS
                                               : VK_SUBPASS_CONTENTS_INLINE);
    if (!takes_secondaries)
        vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, scene->pipeline);
}

void scene_end(const struct scene *scene, VkCommandBuffer commands)
{
    (scene->is_dynamic ? vkCmdEndRendering : vkCmdEndRenderPass)(commands);
}

VkCommandBuffer scene_secondary(const struct scene *scene)
{
    VkCommandBuffer commands =
        commands_allocate(scene->app, scene->app->command_pool, VK_COMMAND_BUFFER_LEVEL_SECONDARY);
    VkCommandBufferInheritanceRenderingInfo rendering = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_RENDERING_INFO,
        .viewMask = scene->view_mask,
        .colorAttachmentCount = 1,
        .pColorAttachmentFormats = &scene->format,
        .rasterizationSamples = scene->samples};
    VkCommandBufferInheritanceInfo inherited = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_INFO,
                                                .pNext = scene->is_dynamic ? &rendering : NULL,
                                                .renderPass = scene->render_pass};
    VkCommandBufferBeginInfo info = {
        VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, NULL,
        VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT |
            (scene->has_single_use_secondaries ? 0 : VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT),
        &inherited};
    OK(vkBeginCommandBuffer(commands, &info));
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, scene->pipeline);
    return commands;
}

void scene_push(const struct scene *scene, VkCommandBuffer commands, uint32_t columns, int32_t iterations)
{
    struct quad quad = {{-1, -1, 2 * (float)columns / (float)scene->size - 1, 1}, 0.5F, iterations};
    vkCmdPushConstants(commands, scene->layout, VK_SHADER_STAGE_VERTEX_BIT, 0, sizeof(quad), &quad);
}

void scene_draw(const struct scene *scene, VkCommandBuffer commands, uint32_t columns)
{
    scene_push(scene, commands, columns, 0);
    vkCmdDraw(commands, 6, 1, 0, 0);
}

void scene_measure_draw(const struct scene *scene, VkCommandBuffer commands, const struct pool *pool,
                        uint32_t query, uint32_t columns)
{
    vkCmdBeginQuery(commands, pool->handle, query, 0);
    scene_draw(scene, commands, columns);
    vkCmdEndQuery(commands, pool->handle, query);
}

void scene_dispatch(const struct scene *scene, VkCommandBuffer commands, uint32_t groups)
{
    const VkPipelineStageFlags stage = VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT;
    VkMemoryBarrier barrier = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL, VK_ACCESS_SHADER_WRITE_BIT,
                               VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT};
    vkCmdPipelineBarrier(commands, stage, stage, 0, 1, &barrier, 0, NULL, 0, NULL);
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, scene->compute);
    vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, scene->layout, 0, 1, &scene->set, 0,
                            NULL);
    if (groups == 8)
        vkCmdDispatch(commands, 2, 2, 2);
    else
        vkCmdDispatch(commands, groups, 1, 1);
}

VkCommandBuffer scene_record_dispatch(const struct scene *scene, const struct pool *pool, uint32_t query,
                                      uint32_t groups)
{
    VkCommandBuffer commands;
    do {
        commands = commands_begin(scene->app);
        vkCmdBeginQuery(commands, pool->handle, query, 0);
        scene_dispatch(scene, commands, groups);
        vkCmdEndQuery(commands, pool->handle, query);
    } while (!commands_end(commands));
    return commands;
}

void assert_quads(struct result result, uint32_t quads, uint32_t columns)
{
    assert_int_equal(count_of(result, "status"), 0);
    assert_int_equal(count_of(result, "cmd.draws"), quads);
    assert_int_equal(count_of(result, "samples.passed"), columns * SCENE_SIZE);
    if (result.pool->app->features.pipelineStatisticsQuery) {
        assert_int_equal(count_of(result, "ia.vertices"), 6 * quads);
        assert_int_equal(count_of(result, "ia.primitives"), 2 * quads);
    }
}
