#include "tests/spirv/runner.h"

#define INFO(type, ...) \
    { \
        .sType = VK_STRUCTURE_TYPE_##type, __VA_ARGS__ \
    }

static const char cover[] = "#version 450\n"
                            "void main() {\n"
                            "    int corner = gl_VertexIndex;\n"
                            "    gl_Position = vec4((corner & 1) * 2 - 1, (corner & 2) - 1, 0, 1);\n"
                            "}\n";

static void create_device(struct runner *runner)
{
    struct app *app = runner->app;
    VkPhysicalDeviceVulkan13Features v13 =
        INFO(PHYSICAL_DEVICE_VULKAN_1_3_FEATURES, .shaderDemoteToHelperInvocation = VK_TRUE,
             .shaderTerminateInvocation = VK_TRUE);
    VkPhysicalDeviceVulkan12Features v12 =
        INFO(PHYSICAL_DEVICE_VULKAN_1_2_FEATURES, .pNext = &v13, .bufferDeviceAddress = VK_TRUE);
    VkPhysicalDeviceFeatures features = {.fragmentStoresAndAtomics = VK_TRUE};
    VkDeviceQueueCreateInfo queue =
        INFO(DEVICE_QUEUE_CREATE_INFO, .queueCount = 1, .pQueuePriorities = &(float){1});
    VkDeviceCreateInfo device = INFO(DEVICE_CREATE_INFO, .pNext = &v12, .queueCreateInfoCount = 1,
                                     .pQueueCreateInfos = &queue, .pEnabledFeatures = &features);
    OK(vkCreateDevice(app->gpu, &device, NULL, &app->device));
    vkGetDeviceQueue(app->device, 0, 0, &app->queue);
    VkCommandPoolCreateInfo pool = INFO(COMMAND_POOL_CREATE_INFO);
    OK(vkCreateCommandPool(app->device, &pool, NULL, &app->command_pool));

    VkPhysicalDeviceSubgroupProperties subgroup = INFO(PHYSICAL_DEVICE_SUBGROUP_PROPERTIES);
    VkPhysicalDeviceProperties2 properties = INFO(PHYSICAL_DEVICE_PROPERTIES_2, .pNext = &subgroup);
    vkGetPhysicalDeviceProperties2(app->gpu, &properties);
    if (subgroup.supportedOperations & VK_SUBGROUP_FEATURE_ARITHMETIC_BIT)
        runner->subgroup_stages = subgroup.supportedStages;
}

static VkDeviceMemory allocate(struct app *app, VkMemoryRequirements needs, VkMemoryPropertyFlags wanted)
{
    VkPhysicalDeviceMemoryProperties memories;
    vkGetPhysicalDeviceMemoryProperties(app->gpu, &memories);
    uint32_t type = 0;
    while (!(needs.memoryTypeBits >> type & 1) ||
           (memories.memoryTypes[type].propertyFlags & wanted) != wanted)
        assert_true(++type < memories.memoryTypeCount);
    VkMemoryAllocateFlagsInfo flags =
        INFO(MEMORY_ALLOCATE_FLAGS_INFO, .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT);
    VkMemoryAllocateInfo info =
        INFO(MEMORY_ALLOCATE_INFO, .pNext = &flags, .allocationSize = needs.size, .memoryTypeIndex = type);
    VkDeviceMemory memory;
    OK(vkAllocateMemory(app->device, &info, NULL, &memory));
    app_own(app, (PFN_vkVoidFunction)vkFreeMemory, (uint64_t)memory);
    return memory;
}

static VkBuffer create_buffer(struct runner *runner)
{
    struct app *app = runner->app;
    VkBufferCreateInfo info =
        INFO(BUFFER_CREATE_INFO, .size = sizeof(*runner->memory),
             .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT);
    VkBuffer buffer;
    OK(vkCreateBuffer(app->device, &info, NULL, &buffer));
    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(app->device, buffer, &needs);
    VkDeviceMemory memory =
        allocate(app, needs, VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT);
    OWN(app, Buffer, buffer);
    OK(vkBindBufferMemory(app->device, buffer, memory, 0));
    OK(vkMapMemory(app->device, memory, 0, VK_WHOLE_SIZE, 0, (void **)&runner->memory));
    memset(runner->memory, 0, sizeof(*runner->memory));
    VkBufferDeviceAddressInfo address = INFO(BUFFER_DEVICE_ADDRESS_INFO, .buffer = buffer);
    runner->address = vkGetBufferDeviceAddress(app->device, &address);
    return buffer;
}

static VkCommandBuffer begin(struct app *app)
{
    VkCommandBufferAllocateInfo info =
        INFO(COMMAND_BUFFER_ALLOCATE_INFO, .commandPool = app->command_pool, .commandBufferCount = 1);
    VkCommandBuffer commands;
    OK(vkAllocateCommandBuffers(app->device, &info, &commands));
    OK(vkBeginCommandBuffer(commands, &(VkCommandBufferBeginInfo)INFO(COMMAND_BUFFER_BEGIN_INFO)));
    return commands;
}

/* Grey, in the general layout. */
static VkImageView create_image(struct runner *runner, VkExtent2D size, VkImageUsageFlags usage)
{
    struct app *app = runner->app;
    VkImageCreateInfo info =
        INFO(IMAGE_CREATE_INFO, .imageType = VK_IMAGE_TYPE_2D, .format = VK_FORMAT_R8G8B8A8_UNORM,
             .extent = {size.width, size.height, 1}, .mipLevels = 1, .arrayLayers = 1, .samples = 1,
             .usage = usage | VK_IMAGE_USAGE_TRANSFER_DST_BIT);
    VkImage image;
    OK(vkCreateImage(app->device, &info, NULL, &image));
    VkMemoryRequirements needs;
    vkGetImageMemoryRequirements(app->device, image, &needs);
    OK(vkBindImageMemory(app->device, image, allocate(app, needs, 0), 0));
    OWN(app, Image, image);

    VkImageSubresourceRange all = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1};
    VkImageMemoryBarrier barrier =
        INFO(IMAGE_MEMORY_BARRIER, .dstAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
             .newLayout = VK_IMAGE_LAYOUT_GENERAL, .image = image, .subresourceRange = all);
    VkCommandBuffer commands = begin(app);
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT, VK_PIPELINE_STAGE_TRANSFER_BIT, 0, 0,
                         NULL, 0, NULL, 1, &barrier);
    vkCmdClearColorImage(commands, image, VK_IMAGE_LAYOUT_GENERAL,
                         &(VkClearColorValue){{0.5F, 0.5F, 0.5F, 1}}, 1, &all);
    OK(vkEndCommandBuffer(commands));
    runner_run(runner, commands);

    VkImageViewCreateInfo view_info =
        INFO(IMAGE_VIEW_CREATE_INFO, .image = image, .viewType = VK_IMAGE_VIEW_TYPE_2D, .format = info.format,
             .subresourceRange = all);
    VkImageView view;
    OK(vkCreateImageView(app->device, &view_info, NULL, &view));
    OWN(app, ImageView, view);
    return view;
}

static void create_bindings(struct runner *runner)
{
    struct app *app = runner->app;
    VkDescriptorSetLayoutBinding bindings[] = {
        {0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, VK_SHADER_STAGE_ALL},
        {1, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, 1, VK_SHADER_STAGE_ALL}};
    VkDescriptorSetLayoutCreateInfo set_info =
        INFO(DESCRIPTOR_SET_LAYOUT_CREATE_INFO, .bindingCount = 2, .pBindings = bindings);
    VkDescriptorSetLayout set_layout;
    OK(vkCreateDescriptorSetLayout(app->device, &set_info, NULL, &set_layout));
    OWN(app, DescriptorSetLayout, set_layout);
    VkPushConstantRange range = {VK_SHADER_STAGE_ALL, 0, RUNNER_PUSH_OFFSET + sizeof(VkDeviceAddress)};
    VkPipelineLayoutCreateInfo layout =
        INFO(PIPELINE_LAYOUT_CREATE_INFO, .setLayoutCount = 1, .pSetLayouts = &set_layout,
             .pushConstantRangeCount = 1, .pPushConstantRanges = &range);
    OK(vkCreatePipelineLayout(app->device, &layout, NULL, &runner->layout));
    OWN(app, PipelineLayout, runner->layout);

    VkDescriptorPoolSize sizes[] = {{bindings[0].descriptorType, 1}, {bindings[1].descriptorType, 1}};
    VkDescriptorPoolCreateInfo pool_info =
        INFO(DESCRIPTOR_POOL_CREATE_INFO, .maxSets = 1, .poolSizeCount = 2, .pPoolSizes = sizes);
    VkDescriptorSetAllocateInfo set =
        INFO(DESCRIPTOR_SET_ALLOCATE_INFO, .descriptorSetCount = 1, .pSetLayouts = &set_layout);
    OK(vkCreateDescriptorPool(app->device, &pool_info, NULL, &set.descriptorPool));
    OWN(app, DescriptorPool, set.descriptorPool);
    OK(vkAllocateDescriptorSets(app->device, &set, &runner->set));

    VkDescriptorBufferInfo buffer = {create_buffer(runner), 0, sizeof(runner->memory->data)};
    VkDescriptorImageInfo image = {.imageLayout = VK_IMAGE_LAYOUT_GENERAL};
    image.imageView = create_image(runner, (VkExtent2D){RUNNER_TEXTURE_SIZE, RUNNER_TEXTURE_SIZE},
                                   VK_IMAGE_USAGE_SAMPLED_BIT);
    VkSamplerCreateInfo sampler =
        INFO(SAMPLER_CREATE_INFO, .magFilter = VK_FILTER_LINEAR, .minFilter = VK_FILTER_LINEAR);
    OK(vkCreateSampler(app->device, &sampler, NULL, &image.sampler));
    OWN(app, Sampler, image.sampler);
    for (uint32_t i = 0; i < DM_COUNT_OF(bindings); i++) {
        VkWriteDescriptorSet write =
            INFO(WRITE_DESCRIPTOR_SET, .dstSet = runner->set, .dstBinding = i, .descriptorCount = 1,
                 .descriptorType = bindings[i].descriptorType, .pImageInfo = &image, .pBufferInfo = &buffer);
        vkUpdateDescriptorSets(app->device, 1, &write, 0, NULL);
    }
}

static void create_target(struct runner *runner)
{
    struct app *app = runner->app;
    VkImageView view = create_image(runner, runner->size, VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT);
    VkAttachmentDescription attachment = {.format = VK_FORMAT_R8G8B8A8_UNORM,
                                          .samples = 1,
                                          .initialLayout = VK_IMAGE_LAYOUT_GENERAL,
                                          .finalLayout = VK_IMAGE_LAYOUT_GENERAL};
    VkSubpassDescription subpass = {
        .colorAttachmentCount = 1, .pColorAttachments = &(VkAttachmentReference){0, VK_IMAGE_LAYOUT_GENERAL}};
    VkRenderPassCreateInfo pass =
        INFO(RENDER_PASS_CREATE_INFO, .attachmentCount = 1, .pAttachments = &attachment, .subpassCount = 1,
             .pSubpasses = &subpass);
    OK(vkCreateRenderPass(app->device, &pass, NULL, &runner->render_pass));
    OWN(app, RenderPass, runner->render_pass);
    VkFramebufferCreateInfo framebuffer =
        INFO(FRAMEBUFFER_CREATE_INFO, .renderPass = runner->render_pass, .attachmentCount = 1,
             .pAttachments = &view, .width = runner->size.width, .height = runner->size.height, .layers = 1);
    OK(vkCreateFramebuffer(app->device, &framebuffer, NULL, &runner->framebuffer));
    OWN(app, Framebuffer, runner->framebuffer);
}

static VkShaderModule create_module(struct app *app, struct words words)
{
    VkShaderModuleCreateInfo info =
        INFO(SHADER_MODULE_CREATE_INFO, .codeSize = words.count * sizeof(uint32_t), .pCode = words.items);
    VkShaderModule module;
    OK(vkCreateShaderModule(app->device, &info, NULL, &module));
    OWN(app, ShaderModule, module);
    return module;
}

void runner_init(struct runner *runner, struct app *app, VkExtent2D size, bool validation)
{
    *runner = (struct runner){.app = app, .size = size};
    app_start_instance(
        app, (struct options){.activation = NO_LAYER, .no_extension = true, .no_validation = !validation});
    create_device(runner);
    create_bindings(runner);
    create_target(runner);
    struct words vertex = compile(cover, "vert", "");
    runner->vertex_shader = create_module(app, vertex);
    free(vertex.items);
}

static uint64_t place_tallies(void *context, uint32_t count)
{
    assert_in_range(count, 1, RUNNER_TALLIES);
    return ((struct runner *)context)->address + offsetof(struct runner_memory, tallies);
}

static VkShaderStageFlagBits flag_of(enum dm_spirv_stage stage)
{
    return stage == DM_SPIRV_FRAGMENT ? VK_SHADER_STAGE_FRAGMENT_BIT : VK_SHADER_STAGE_COMPUTE_BIT;
}

struct dm_spirv_options runner_options(struct runner *runner, enum dm_spirv_stage stage, bool subgroups,
                                       bool tallies)
{
    return (struct dm_spirv_options){
        .entry_point = "main",
        .stage = stage,
        .push_offset = RUNNER_PUSH_OFFSET,
        .subgroups = subgroups && runner->subgroup_stages & flag_of(stage),
        .early_tests = true,
        .place_tallies = tallies ? place_tallies : NULL,
        .context = runner,
    };
}

static VkPipeline create_graphics(const struct runner *runner, VkPipelineShaderStageCreateInfo fragment)
{
    VkPipelineShaderStageCreateInfo stages[] = {fragment, fragment};
    stages[0].stage = VK_SHADER_STAGE_VERTEX_BIT;
    stages[0].module = runner->vertex_shader;
    VkViewport viewport = {0, 0, (float)runner->size.width, (float)runner->size.height, 0, 1};
    VkPipelineVertexInputStateCreateInfo input = INFO(PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO);
    VkPipelineInputAssemblyStateCreateInfo assembly =
        INFO(PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO, .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP);
    VkPipelineViewportStateCreateInfo view =
        INFO(PIPELINE_VIEWPORT_STATE_CREATE_INFO, .viewportCount = 1, .pViewports = &viewport,
             .scissorCount = 1, .pScissors = &(VkRect2D){.extent = runner->size});
    VkPipelineRasterizationStateCreateInfo raster =
        INFO(PIPELINE_RASTERIZATION_STATE_CREATE_INFO, .lineWidth = 1);
    VkPipelineMultisampleStateCreateInfo samples =
        INFO(PIPELINE_MULTISAMPLE_STATE_CREATE_INFO, .rasterizationSamples = 1);
    VkPipelineColorBlendStateCreateInfo blend =
        INFO(PIPELINE_COLOR_BLEND_STATE_CREATE_INFO, .attachmentCount = 1,
             .pAttachments = &(VkPipelineColorBlendAttachmentState){.colorWriteMask = 0xf});
    VkGraphicsPipelineCreateInfo info =
        INFO(GRAPHICS_PIPELINE_CREATE_INFO, .stageCount = 2, .pStages = stages, .pVertexInputState = &input,
             .pInputAssemblyState = &assembly, .pViewportState = &view, .pRasterizationState = &raster,
             .pMultisampleState = &samples, .pColorBlendState = &blend, .layout = runner->layout,
             .renderPass = runner->render_pass);
    VkPipeline pipeline;
    OK(vkCreateGraphicsPipelines(runner->app->device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline));
    return pipeline;
}

VkCommandBuffer runner_record(struct runner *runner, struct words shader, enum dm_spirv_stage stage)
{
    struct app *app = runner->app;
    bool draws = stage == DM_SPIRV_FRAGMENT;
    VkComputePipelineCreateInfo info =
        INFO(COMPUTE_PIPELINE_CREATE_INFO, .layout = runner->layout,
             .stage = INFO(PIPELINE_SHADER_STAGE_CREATE_INFO, .stage = flag_of(stage),
                           .module = create_module(app, shader), .pName = "main"));
    VkPipeline pipeline;
    if (draws)
        pipeline = create_graphics(runner, info.stage);
    else
        OK(vkCreateComputePipelines(app->device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline));
    OWN(app, Pipeline, pipeline);

    VkPipelineBindPoint point = draws ? VK_PIPELINE_BIND_POINT_GRAPHICS : VK_PIPELINE_BIND_POINT_COMPUTE;
    VkDeviceAddress slot = runner->address + offsetof(struct runner_memory, slot);
    const uint32_t pushed[] = {1, 2, 3, 4, (uint32_t)slot, slot >> 32};
    VkCommandBuffer commands = begin(app);
    vkCmdBindPipeline(commands, point, pipeline);
    vkCmdBindDescriptorSets(commands, point, runner->layout, 0, 1, &runner->set, 0, NULL);
    vkCmdPushConstants(commands, runner->layout, VK_SHADER_STAGE_ALL, 0, sizeof(pushed), pushed);
    if (draws) {
        VkRenderPassBeginInfo pass =
            INFO(RENDER_PASS_BEGIN_INFO, .renderPass = runner->render_pass,
                 .framebuffer = runner->framebuffer, .renderArea.extent = runner->size);
        vkCmdBeginRenderPass(commands, &pass, VK_SUBPASS_CONTENTS_INLINE);
        vkCmdDraw(commands, 4, 1, 0, 0);
        vkCmdEndRenderPass(commands);
    } else {
        vkCmdDispatch(commands, runner->size.width, runner->size.height, 1);
    }
    VkMemoryBarrier barrier = INFO(MEMORY_BARRIER, .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                                   .dstAccessMask = VK_ACCESS_HOST_READ_BIT);
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_HOST_BIT, 0, 1,
                         &barrier, 0, NULL, 0, NULL);
    OK(vkEndCommandBuffer(commands));
    return commands;
}

void runner_run(struct runner *runner, VkCommandBuffer commands)
{
    VkSubmitInfo submit = INFO(SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands);
    OK(vkQueueSubmit(runner->app->queue, 1, &submit, VK_NULL_HANDLE));
    OK(vkQueueWaitIdle(runner->app->queue));
}
