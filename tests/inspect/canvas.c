#include "tests/inspect/canvas.h"

#include "idle.comp.h"
#include "paint.frag.h"
#include "paint.vert.h"
#include "textured.frag.h"

#define ALL VK_PIPELINE_STAGE_ALL_COMMANDS_BIT
#define ANY_ACCESS (VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT)
#define PAINTING_STAGES (VK_SHADER_STAGE_VERTEX_BIT | VK_SHADER_STAGE_FRAGMENT_BIT)

VkPipelineLayout paint_layout;

VkPipelineLayout layout_create(struct app *app, VkDescriptorSetLayout set)
{
    VkPushConstantRange range = {PAINTING_STAGES, 0, sizeof(struct paint)};
    VkPipelineLayoutCreateInfo info = {
        VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, NULL, 0, set != VK_NULL_HANDLE, &set, 1, &range};
    VkPipelineLayout layout;
    OK(vkCreatePipelineLayout(app->device, &info, NULL, &layout));
    OWN(app, PipelineLayout, layout);
    return layout;
}

static VkDeviceMemory allocate(struct app *app, VkMemoryRequirements needs)
{
    VkMemoryAllocateInfo info = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, NULL, needs.size,
                                 (uint32_t)__builtin_ctz(needs.memoryTypeBits)};
    VkDeviceMemory memory;
    OK(vkAllocateMemory(app->device, &info, NULL, &memory));
    app_own(app, (PFN_vkVoidFunction)vkFreeMemory, (uint64_t)memory);
    return memory;
}

static VkImageAspectFlags aspects_of(VkFormat format)
{
    if (format < VK_FORMAT_D16_UNORM || format > VK_FORMAT_D32_SFLOAT_S8_UINT)
        return VK_IMAGE_ASPECT_COLOR_BIT;
    return VK_IMAGE_ASPECT_DEPTH_BIT | (format > VK_FORMAT_S8_UINT ? VK_IMAGE_ASPECT_STENCIL_BIT : 0);
}

VkImageView image_view(struct app *app, const struct image *image, VkImageSubresourceRange range)
{
    VkImageViewCreateInfo info = {.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                  .image = image->handle,
                                  .viewType = range.layerCount > 1 ? VK_IMAGE_VIEW_TYPE_2D_ARRAY
                                                                   : VK_IMAGE_VIEW_TYPE_2D,
                                  .format = image->format,
                                  .subresourceRange = range};
    VkImageView view;
    OK(vkCreateImageView(app->device, &info, NULL, &view));
    OWN(app, ImageView, view);
    return view;
}

struct image image_create(struct app *app, struct image image)
{
    image.format = image.format ? image.format : RGBA8;
    image.size = image.size.width ? image.size : CANVAS;
    image.samples = DM_MAX(image.samples, VK_SAMPLE_COUNT_1_BIT);
    image.mips = DM_MAX(image.mips, 1);
    image.layers = DM_MAX(image.layers, 1);
    image.aspects = aspects_of(image.format);
    image.usage |= image.aspects == VK_IMAGE_ASPECT_COLOR_BIT ? VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT
                                                              : VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT;
    VkImageCreateInfo info = {.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                              .flags = image.flags,
                              .imageType = VK_IMAGE_TYPE_2D,
                              .format = image.format,
                              .extent = {image.size.width, image.size.height, 1},
                              .mipLevels = image.mips,
                              .arrayLayers = image.layers,
                              .samples = image.samples,
                              .usage = image.usage};
    VkMemoryRequirements needs;
    OK(vkCreateImage(app->device, &info, NULL, &image.handle));
    vkGetImageMemoryRequirements(app->device, image.handle, &needs);
    image.memory = image.memory ? image.memory : allocate(app, needs);
    OK(vkBindImageMemory(app->device, image.handle, image.memory, 0));
    OWN(app, Image, image.handle);
    image.view = image_view(app, &image, (VkImageSubresourceRange){image.aspects, 0, image.mips, 0, 1});
    return image;
}

bool can_draw_to(const struct app *app, VkFormat format)
{
    VkFormatProperties properties;
    vkGetPhysicalDeviceFormatProperties(app->gpu, format, &properties);
    return properties.optimalTilingFeatures &
           (VK_FORMAT_FEATURE_COLOR_ATTACHMENT_BIT | VK_FORMAT_FEATURE_DEPTH_STENCIL_ATTACHMENT_BIT);
}

VkBuffer buffer_create(struct app *app, VkDeviceSize size)
{
    VkBufferCreateInfo info = {VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = size,
                               .usage = VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT |
                                        VK_BUFFER_USAGE_INDEX_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT};
    VkBuffer buffer;
    VkMemoryRequirements needs;
    OK(vkCreateBuffer(app->device, &info, NULL, &buffer));
    vkGetBufferMemoryRequirements(app->device, buffer, &needs);
    OK(vkBindBufferMemory(app->device, buffer, allocate(app, needs), 0));
    OWN(app, Buffer, buffer);
    return buffer;
}

struct code code_of(enum shader shader)
{
    const struct code codes[] = {{paint_vert, sizeof(paint_vert)},
                                 {paint_frag, sizeof(paint_frag)},
                                 {textured_frag, sizeof(textured_frag)},
                                 {idle_comp, sizeof(idle_comp)}};
    return codes[shader];
}

VkPipelineShaderStageCreateInfo stage_create(struct app *app, enum shader shader)
{
    VkShaderModuleCreateInfo module = {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, NULL, 0,
                                       code_of(shader).size, code_of(shader).words};
    VkPipelineShaderStageCreateInfo info = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                                            .stage = shader == PAINT_VERTEX   ? VK_SHADER_STAGE_VERTEX_BIT
                                                     : shader == IDLE_COMPUTE ? VK_SHADER_STAGE_COMPUTE_BIT
                                                                              : VK_SHADER_STAGE_FRAGMENT_BIT,
                                            .pName = "main"};
    OK(vkCreateShaderModule(app->device, &module, NULL, &info.module));
    OWN(app, ShaderModule, info.module);
    return info;
}

void recipe_init(struct recipe *recipe, struct app *app, const struct image *color, const struct image *depth)
{
    *recipe = (struct recipe){
        .info = {VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO, &recipe->rendering, 0, color ? 2 : 1,
                 recipe->stages, &recipe->input, &recipe->assembly, NULL, &recipe->viewports,
                 &recipe->rasterization, &recipe->multisampling, &recipe->depth, &recipe->blending,
                 &recipe->dynamic, paint_layout},
        .rendering = {VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO, NULL, 0, color != NULL,
                      &recipe->color, depth ? depth->format : VK_FORMAT_UNDEFINED},
        .color = color ? color->format : VK_FORMAT_UNDEFINED,
        .stages = {stage_create(app, PAINT_VERTEX), stage_create(app, PAINT_FRAGMENT)},
        .input = {VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO},
        .assembly = {VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
                     .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST},
        .viewports = {VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO, .viewportCount = 1,
                      .scissorCount = 1},
        .rasterization = {VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO, .lineWidth = 1},
        .multisampling = {VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
                          .rasterizationSamples = color   ? color->samples
                                                  : depth ? depth->samples
                                                          : VK_SAMPLE_COUNT_1_BIT},
        .depth = {VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO, NULL, 0, VK_TRUE, VK_TRUE,
                  VK_COMPARE_OP_LESS},
        .blend = {.colorWriteMask = 0xf},
        .blending = {VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
                     .attachmentCount = color != NULL, .pAttachments = &recipe->blend},
        .dynamic_states = {VK_DYNAMIC_STATE_VIEWPORT, VK_DYNAMIC_STATE_SCISSOR},
        .dynamic = {VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO, NULL, 0, 2, recipe->dynamic_states},
    };
}

VkPipeline recipe_make(const struct recipe *recipe, struct app *app)
{
    VkPipeline pipeline;
    OK(vkCreateGraphicsPipelines(app->device, VK_NULL_HANDLE, 1, &recipe->info, NULL, &pipeline));
    OWN(app, Pipeline, pipeline);
    return pipeline;
}

VkPipeline pipeline_for(struct app *app, const struct image *color, const struct image *depth)
{
    struct recipe recipe;
    recipe_init(&recipe, app, color, depth);
    return recipe_make(&recipe, app);
}

VkPipeline pipeline_in(struct app *app, VkRenderPass pass, uint32_t subpass, const struct image *color)
{
    struct recipe recipe;
    recipe_init(&recipe, app, color, NULL);
    recipe.info.pNext = NULL;
    recipe.info.renderPass = pass;
    recipe.info.subpass = subpass;
    return recipe_make(&recipe, app);
}

VkRenderPass pass_create(struct app *app, uint32_t count, const struct image *images,
                         VkAttachmentStoreOp store)
{
    VkAttachmentDescription attachments[2];
    VkAttachmentReference references[2];
    VkSubpassDescription subpasses[2];
    VkSubpassDependency dependencies[2];
    bool resolves = images[0].samples > images[count - 1].samples;
    for (uint32_t i = 0; i < count; i++) {
        bool is_sampled = images[i].usage & VK_IMAGE_USAGE_SAMPLED_BIT;
        attachments[i] = (VkAttachmentDescription){
            0,
            images[i].format,
            images[i].samples,
            VK_ATTACHMENT_LOAD_OP_CLEAR,
            store,
            .finalLayout = is_sampled ? VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL : COLOR_LAYOUT};
        references[i] = (VkAttachmentReference){i, COLOR_LAYOUT};
        subpasses[i] = (VkSubpassDescription){.colorAttachmentCount = 1,
                                              .pColorAttachments = &references[i],
                                              .pResolveAttachments = resolves ? &references[1] : NULL};
        dependencies[i] = (VkSubpassDependency){VK_SUBPASS_EXTERNAL,
                                                i,
                                                ALL,
                                                VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT,
                                                VK_ACCESS_MEMORY_WRITE_BIT,
                                                VK_ACCESS_COLOR_ATTACHMENT_WRITE_BIT};
    }
    uint32_t subpass_count = resolves ? 1 : count;
    VkRenderPassCreateInfo info = {VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO,
                                   NULL,
                                   0,
                                   count,
                                   attachments,
                                   subpass_count,
                                   subpasses,
                                   subpass_count,
                                   dependencies};
    VkRenderPass pass;
    OK(vkCreateRenderPass(app->device, &info, NULL, &pass));
    OWN(app, RenderPass, pass);
    return pass;
}

void pass_begin(struct app *app, VkCommandBuffer commands, VkRenderPass pass, uint32_t count,
                const struct image *images, VkSubpassContents contents)
{
    VkImageView views[] = {images[0].view, images[count - 1].view};
    VkClearValue clears[] = {{color_of(GROUND)}, {color_of(GROUND)}};
    VkFramebufferCreateInfo framebuffer = {VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO,
                                           NULL,
                                           0,
                                           pass,
                                           count,
                                           views,
                                           images->size.width,
                                           images->size.height,
                                           1};
    VkRenderPassBeginInfo info = {VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
                                  NULL,
                                  pass,
                                  VK_NULL_HANDLE,
                                  {{0, 0}, images->size},
                                  count,
                                  clears};
    OK(vkCreateFramebuffer(app->device, &framebuffer, NULL, &info.framebuffer));
    OWN(app, Framebuffer, info.framebuffer);
    vkCmdBeginRenderPass(commands, &info, contents);
}

VkCommandBuffer record(struct app *app, VkCommandBufferUsageFlags usage)
{
    VkCommandBuffer commands = commands_allocate(app, app->command_pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
    OK(vkBeginCommandBuffer(
        commands, &(VkCommandBufferBeginInfo){VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, NULL, usage}));
    return commands;
}

VkCommandBuffer record_once(struct app *app)
{
    return record(app, VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT);
}

VkCommandBuffer record_secondary(struct app *app, VkCommandBufferInheritanceInfo inherited)
{
    VkCommandBuffer commands = commands_allocate(app, app->command_pool, VK_COMMAND_BUFFER_LEVEL_SECONDARY);
    inherited.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_INFO;
    VkCommandBufferBeginInfo info = {
        VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, NULL,
        inherited.renderPass || inherited.pNext ? VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT : 0,
        &inherited};
    OK(vkBeginCommandBuffer(commands, &info));
    return commands;
}

void finish_frame(struct app *app, VkCommandBuffer commands)
{
    OK(vkEndCommandBuffer(commands));
    end_frame(app, 1, &commands);
    OK(vkQueueWaitIdle(app->queue));
}

void wait_for_all(VkCommandBuffer commands)
{
    VkMemoryBarrier memory = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL, VK_ACCESS_MEMORY_WRITE_BIT, ANY_ACCESS};
    vkCmdPipelineBarrier(commands, ALL, ALL, 0, 1, &memory, 0, NULL, 0, NULL);
}

void change_layout(VkCommandBuffer commands, const struct image *image, VkImageLayout from, VkImageLayout to)
{
    VkImageMemoryBarrier barrier = {
        VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
        NULL,
        VK_ACCESS_MEMORY_WRITE_BIT,
        ANY_ACCESS,
        from,
        to,
        .image = image->handle,
        {image->aspects, 0, VK_REMAINING_MIP_LEVELS, 0, VK_REMAINING_ARRAY_LAYERS}};
    vkCmdPipelineBarrier(commands, ALL, ALL, 0, 0, NULL, 0, NULL, 1, &barrier);
}

static VkImageLayout attached_layout(const struct image *image)
{
    return image->aspects == VK_IMAGE_ASPECT_COLOR_BIT ? COLOR_LAYOUT : DEPTH_LAYOUT;
}

void prepare(VkCommandBuffer commands, const struct image *image)
{
    change_layout(commands, image, VK_IMAGE_LAYOUT_UNDEFINED, attached_layout(image));
}

VkClearColorValue color_of(uint32_t color)
{
    return (VkClearColorValue){
        {(float)(color >> 16) / 255, (float)(color >> 8 & 255) / 255, (float)(color & 255) / 255, 0.25F}};
}

VkRenderingAttachmentInfo attachment_of(const struct image *image)
{
    VkRenderingAttachmentInfo info = {VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
                                      NULL,
                                      image->view,
                                      attached_layout(image),
                                      .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR,
                                      .clearValue = {color_of(GROUND)}};
    if (info.imageLayout == DEPTH_LAYOUT)
        info.clearValue.depthStencil = (VkClearDepthStencilValue){1, 0};
    return info;
}

void begin_rendering(VkCommandBuffer commands, VkExtent2D size, const VkRenderingAttachmentInfo *color,
                     const VkRenderingAttachmentInfo *depth, VkRenderingFlags flags)
{
    vkCmdBeginRendering(commands, &(VkRenderingInfo){VK_STRUCTURE_TYPE_RENDERING_INFO,
                                                     NULL,
                                                     flags,
                                                     {{0, 0}, size},
                                                     1,
                                                     0,
                                                     color != NULL,
                                                     color,
                                                     depth});
}

void aim(VkCommandBuffer commands, VkPipeline pipeline, VkRect2D rectangle, uint32_t color, float depth)
{
    struct paint constants = {.depth = depth};
    VkClearColorValue value = color_of(color);
    memcpy(constants.color, value.float32, sizeof(constants.color));
    VkViewport viewport = {(float)rectangle.offset.x,
                           (float)rectangle.offset.y,
                           (float)rectangle.extent.width,
                           (float)rectangle.extent.height,
                           0,
                           1};
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline);
    vkCmdSetViewport(commands, 0, 1, &viewport);
    vkCmdSetScissor(commands, 0, 1, &rectangle);
    vkCmdPushConstants(commands, paint_layout, PAINTING_STAGES, 0, sizeof(constants), &constants);
}

void paint(VkCommandBuffer commands, VkPipeline pipeline, uint32_t color)
{
    aim(commands, pipeline, PATCH, color, 0);
    vkCmdDraw(commands, 3, 1, 0, 0);
}

void paint_pass(VkCommandBuffer commands, VkPipeline pipeline, VkRenderingAttachmentInfo target,
                uint32_t color)
{
    wait_for_all(commands);
    begin_rendering(commands, CANVAS, &target, NULL, 0);
    paint(commands, pipeline, color);
    vkCmdEndRendering(commands);
}
