/* The arguments, state, images and shaders of each inspected draw and dispatch. */
#include "capture_file/blobs.h"
#include "tests/inspect/inspected.h"

#define GRAPHICS VK_PIPELINE_BIND_POINT_GRAPHICS
#define DRAW_ARGUMENTS "vertex_count=3|instance_count=1|first_vertex=0|first_instance=0|"
#define SAMPLER VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER
#define READ_LAYOUT VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL

static void assert_begins(const char *whole, const char *start)
{
    if (strncmp(whole, start, strlen(start)) != 0)
        fail_msg("\"%s\" does not begin with \"%s\"", whole, start);
}

static void begin_painting(VkCommandBuffer commands, const struct image *color, const struct image *depth)
{
    VkRenderingAttachmentInfo targets[] = {attachment_of(color), attachment_of(depth ? depth : color)};
    prepare(commands, color);
    if (depth)
        prepare(commands, depth);
    begin_rendering(commands, CANVAS, &targets[0], depth ? &targets[1] : NULL, 0);
}

static void make_unusual(struct recipe *recipe)
{
    static const VkViewport flipped = {0.5F, 27, 40.25F, -27, 0, 1};
    static const VkRect2D scissor = {{1, 2}, {30, 20}};
    recipe->dynamic.dynamicStateCount = 0;
    recipe->viewports.pViewports = &flipped;
    recipe->viewports.pScissors = &scissor;
    recipe->assembly.topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP;
    recipe->rasterization.cullMode = VK_CULL_MODE_BACK_BIT;
    recipe->rasterization.frontFace = VK_FRONT_FACE_CLOCKWISE;
    recipe->depth.depthCompareOp = VK_COMPARE_OP_GREATER_OR_EQUAL;
    recipe->depth.depthWriteEnable = VK_FALSE;
    recipe->blend =
        (VkPipelineColorBlendAttachmentState){VK_TRUE,
                                              VK_BLEND_FACTOR_SRC_ALPHA,
                                              VK_BLEND_FACTOR_ONE_MINUS_SRC_ALPHA,
                                              VK_BLEND_OP_ADD,
                                              .alphaBlendOp = VK_BLEND_OP_MAX,
                                              VK_COLOR_COMPONENT_R_BIT | VK_COLOR_COMPONENT_A_BIT};
}

#define UNUSUAL \
    "topology=triangle_strip|viewport=0.5 27 40.25 -27|scissor=1 2 30 " \
    "20|cull_mode=back|front_face=clockwise|" \
    "samples=1|depth_test=greater_or_equal|depth_write=off|" \
    "blend=src * src_alpha + dst * one_minus_src_alpha; alpha: max(src, dst)|color_write_mask=ra|" \
    "color_formats=B8G8R8A8_SRGB|depth_format=D16_UNORM|"

static void static_and_dynamic_state(void **state)
{
    struct app *app = *state;
    inspect_start(app, "0");
    struct image color = image_create(app, (struct image){VK_FORMAT_B8G8R8A8_SRGB});
    struct image depth = image_create(app, (struct image){VK_FORMAT_D16_UNORM});
    struct recipe fixed, loose, blind;
    recipe_init(&fixed, app, &color, &depth);
    make_unusual(&fixed);
    recipe_init(&loose, app, &color, &depth);
    const VkDynamicState more[] = {VK_DYNAMIC_STATE_PRIMITIVE_TOPOLOGY, VK_DYNAMIC_STATE_CULL_MODE,
                                   VK_DYNAMIC_STATE_FRONT_FACE,         VK_DYNAMIC_STATE_DEPTH_TEST_ENABLE,
                                   VK_DYNAMIC_STATE_DEPTH_WRITE_ENABLE, VK_DYNAMIC_STATE_DEPTH_COMPARE_OP};
    for (size_t i = 0; i < DM_COUNT_OF(more); i++)
        loose.dynamic_states[loose.dynamic.dynamicStateCount++] = more[i];
    recipe_init(&blind, app, &color, &depth);
    blind.dynamic_states[blind.dynamic.dynamicStateCount++] = VK_DYNAMIC_STATE_RASTERIZER_DISCARD_ENABLE;

    VkCommandBuffer commands = record_once(app);
    begin_painting(commands, &color, &depth);
    aim(commands, recipe_make(&blind, app), PATCH, BLUE, 0);
    vkCmdSetRasterizerDiscardEnable(commands, VK_TRUE);
    vkCmdDraw(commands, 3, 1, 0, 0);
    vkCmdBindPipeline(commands, GRAPHICS, recipe_make(&fixed, app));
    vkCmdDraw(commands, 9, 2, 3, 7);
    /* Dynamic state may be set before its pipeline is bound. */
    vkCmdSetPrimitiveTopology(commands, VK_PRIMITIVE_TOPOLOGY_TRIANGLE_FAN);
    vkCmdSetCullMode(commands, VK_CULL_MODE_FRONT_BIT);
    vkCmdSetFrontFace(commands, VK_FRONT_FACE_COUNTER_CLOCKWISE);
    aim(commands, recipe_make(&loose, app), PATCH, BLUE, 0);
    vkCmdSetDepthTestEnable(commands, VK_TRUE);
    vkCmdSetDepthWriteEnable(commands, VK_TRUE);
    vkCmdSetDepthCompareOp(commands, VK_COMPARE_OP_EQUAL);
    vkCmdDraw(commands, 3, 1, 0, 0);
    vkCmdSetDepthTestEnable(commands, VK_FALSE);
    vkCmdDraw(commands, 3, 1, 0, 0);
    vkCmdEndRendering(commands);
    finish_frame(app, commands);
    inspect_read(app);

    assert_string_equal(properties_of(0, 0),
                        DRAW_ARGUMENTS "topology=triangle_list|rasterizer_discard=on|"
                                       "color_formats=B8G8R8A8_SRGB|depth_format=D16_UNORM|");
    assert_string_equal(properties_of(0, 1),
                        "vertex_count=9|instance_count=2|first_vertex=3|first_instance=7|" UNUSUAL);
    assert_string_equal(properties_of(0, 2), DRAW_ARGUMENTS
                        "topology=triangle_fan|viewport=8 4 16 8|scissor=8 4 16 8|cull_mode=front|"
                        "front_face=counter_clockwise|samples=1|depth_test=equal|depth_write=on|blend=off|"
                        "color_formats=B8G8R8A8_SRGB|depth_format=D16_UNORM|");
    assert_contains(properties_of(0, 3), "|depth_test=off|depth_write=off|");
}

static void state_from_libraries(void **state)
{
    struct app *app = *state;
    VkPhysicalDeviceGraphicsPipelineLibraryFeaturesEXT feature = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_GRAPHICS_PIPELINE_LIBRARY_FEATURES_EXT, NULL, VK_TRUE};
    inspect_start_instance(app, "0",
                           (struct options){.extensions = {VK_KHR_PIPELINE_LIBRARY_EXTENSION_NAME,
                                                           VK_EXT_GRAPHICS_PIPELINE_LIBRARY_EXTENSION_NAME},
                                            .device_chain = &feature});
    inspect_start_device(app);
    struct image color = image_create(app, (struct image){VK_FORMAT_B8G8R8A8_SRGB});
    struct image depth = image_create(app, (struct image){VK_FORMAT_D16_UNORM});
    if (!getenv("DM_TEST_VALIDATION_IS_CURRENT")) {
        /* Validation 1.3.239 looks for the libraries' state in the pipeline that links them. */
        allow_message("VUID-VkGraphicsPipelineCreateInfo-renderPass-06053");
        allow_message("VUID-VkGraphicsPipelineCreateInfo-renderPass-06054");
    }
    VkPipeline libraries[4];
    struct recipe recipe;
    for (uint32_t i = 0; i < 4; i++) {
        VkGraphicsPipelineLibraryCreateInfoEXT part = {
            VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT, &recipe.rendering, 1U << i};
        recipe_init(&recipe, app, &color, &depth);
        make_unusual(&recipe);
        recipe.info.pNext = &part;
        recipe.info.flags = VK_PIPELINE_CREATE_LIBRARY_BIT_KHR;
        recipe.info.stageCount = i == 1 || i == 2;
        recipe.info.pStages = recipe.info.stageCount ? &recipe.stages[i - 1] : NULL;
        libraries[i] = recipe_make(&recipe, app);
    }
    VkPipelineLibraryCreateInfoKHR linked = {VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR, NULL, 4,
                                             libraries};
    recipe.info = (VkGraphicsPipelineCreateInfo){recipe.info.sType, &linked, .layout = paint_layout};
    VkCommandBuffer commands = record_once(app);
    begin_painting(commands, &color, &depth);
    aim(commands, pipeline_for(app, &color, &depth), PATCH, BLUE, 0);
    vkCmdBindPipeline(commands, GRAPHICS, recipe_make(&recipe, app));
    vkCmdDraw(commands, 3, 1, 0, 0);
    vkCmdEndRendering(commands);
    finish_frame(app, commands);
    inspect_read(app);
    assert_string_equal(properties_of(0, 0), DRAW_ARGUMENTS UNUSUAL);
    assert_int_equal(count_blobs(DM_BLOB_SPIRV), 2);
}

static VkPipeline compute_create(struct app *app)
{
    VkComputePipelineCreateInfo info = {VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                        .stage = stage_create(app, IDLE_COMPUTE), paint_layout};
    VkPipeline pipeline;
    OK(vkCreateComputePipelines(app->device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline));
    OWN(app, Pipeline, pipeline);
    return pipeline;
}

static void overwrite(VkCommandBuffer commands, VkBuffer buffer, const void *words, size_t size)
{
    wait_for_all(commands);
    vkCmdUpdateBuffer(commands, buffer, 0, size, words);
    wait_for_all(commands);
}

static void indirect_arguments_are_those_that_the_gpu_read(void **state)
{
    struct app *app = *state;
    VkPhysicalDeviceFeatures2 features = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, NULL, {.multiDrawIndirect = VK_TRUE}};
    inspect_start_instance(app, "1", (struct options){VK_API_VERSION_1_1, .device_chain = &features});
    bool can_count = app_has_extension(app, VK_KHR_DRAW_INDIRECT_COUNT_EXTENSION_NAME);
    app->options.extensions[0] = can_count ? VK_KHR_DRAW_INDIRECT_COUNT_EXTENSION_NAME : NULL;
    inspect_start_device(app);
    struct image image = image_create(app, (struct image){0});
    VkRenderPass pass = pass_create(app, 1, &image, VK_ATTACHMENT_STORE_OP_STORE);
    VkPipeline pipeline = pipeline_in(app, pass, 0, &image);
    /* Three draws 20 bytes apart, an indexed draw, a count, and indices. */
    const int32_t words[] = {3, 2, 6, 0, 0, 6, 4, 0, 0, 0, 9, 0, 0, 0, 0, 3, 5, 1, -2, 0, 2, 2, 2, 3, 4};
    VkBuffer buffer = buffer_create(app, sizeof(words));

    VkCommandBuffer inner = record_secondary(app, (VkCommandBufferInheritanceInfo){.renderPass = pass});
    aim(inner, pipeline, PATCH, BLUE, 0);
    vkCmdBindIndexBuffer(inner, buffer, 84, VK_INDEX_TYPE_UINT32);
    vkCmdDrawIndexedIndirect(inner, buffer, 60, 1, 0);
    vkCmdDrawIndexed(inner, 3, 1, 1, -1, 0);
    OK(vkEndCommandBuffer(inner));
    VkCommandBuffer commands = record(app, 0);
    overwrite(commands, buffer, words, sizeof(words));
    pass_begin(app, commands, pass, 1, &image, VK_SUBPASS_CONTENTS_SECONDARY_COMMAND_BUFFERS);
    vkCmdExecuteCommands(commands, 1, &inner);
    vkCmdEndRenderPass(commands);
    pass_begin(app, commands, pass, 1, &image, VK_SUBPASS_CONTENTS_INLINE);
    aim(commands, pipeline, PATCH, BLUE, 0);
    vkCmdDrawIndirect(commands, buffer, 0, 1, 0);
    vkCmdDrawIndirect(commands, buffer, 0, 3, 20);
    if (can_count)
        DEVICE_CALL(app, vkCmdDrawIndirectCountKHR)(commands, buffer, 0, buffer, 80, 3, 20);
    else
        vkCmdDrawIndirect(commands, buffer, 0, 2, 20);
    vkCmdEndRenderPass(commands);
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, compute_create(app));
    for (uint32_t x = 1; x <= 2; x++) {
        overwrite(commands, buffer, (uint32_t[]){x, 7, 8}, 12);
        vkCmdDispatchIndirect(commands, buffer, 0);
    }
    vkCmdDispatch(commands, 4, 5, 6);
    finish_frame(app, commands);
    end_frame(app, 1, &commands);
    inspect_read(app);

    assert_begins(properties_of(1, 1), "draw_count=1|index_count=3|instance_count=5|first_index=1|"
                                       "vertex_offset=-2|first_instance=0|topology=");
    assert_begins(properties_of(1, 2), "index_count=3|instance_count=1|first_index=1|vertex_offset=-1|");
    assert_begins(properties_of(1, 3), "draw_count=1|vertex_count=3|instance_count=2|first_vertex=6|");
    assert_begins(properties_of(1, 4), "draw_count=3|vertex_count=9|instance_count=6|topology=");
    assert_begins(properties_of(1, 5), "draw_count=2|vertex_count=9|instance_count=6|topology=");
    assert_string_equal(properties_of(1, 7), "group_count_x=1|group_count_y=7|group_count_z=8|");
    assert_string_equal(properties_of(1, 9), "group_count_x=2|group_count_y=7|group_count_z=8|");
    assert_string_equal(properties_of(1, 10), "group_count_x=4|group_count_y=5|group_count_z=6|");
}

struct textures {
    VkDescriptorSetLayout set_layout;
    VkPipelineLayout layout;
    VkPipeline pipeline;
    VkDescriptorImageInfo infos[4];
};

/* Binding 3 is in the layout, but not in the shader. */
static struct textures textures_create(struct app *app, VkCommandBuffer commands, const struct image *target,
                                       VkDescriptorSetLayoutCreateFlags flags)
{
    struct textures textures;
    VkSampler sampler;
    OK(vkCreateSampler(app->device, &(VkSamplerCreateInfo){VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO}, NULL,
                       &sampler));
    OWN(app, Sampler, sampler);
    const struct image wanted[] = {{VK_FORMAT_R8G8B8A8_SRGB, {64, 32}, .mips = 7},
                                   {VK_FORMAT_R16G16_SFLOAT, {5, 3}},
                                   {VK_FORMAT_R8_UNORM, {16, 16}, .mips = 4},
                                   {RGBA8}};
    for (size_t i = 0; i < DM_COUNT_OF(wanted); i++) {
        struct image image = wanted[i];
        image.usage = VK_IMAGE_USAGE_SAMPLED_BIT;
        image = image_create(app, image);
        if (i == 2)
            image.view = image_view(app, &image, (VkImageSubresourceRange){image.aspects, 1, ~0U, 0, 1});
        change_layout(commands, &image, VK_IMAGE_LAYOUT_UNDEFINED, READ_LAYOUT);
        textures.infos[i] = (VkDescriptorImageInfo){sampler, image.view, READ_LAYOUT};
    }
    const VkDescriptorSetLayoutBinding bindings[] = {{3, SAMPLER, 1, VK_SHADER_STAGE_FRAGMENT_BIT},
                                                     {1, SAMPLER, 1, VK_SHADER_STAGE_FRAGMENT_BIT},
                                                     {2, SAMPLER, 2, VK_SHADER_STAGE_FRAGMENT_BIT}};
    VkDescriptorSetLayoutCreateInfo info = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, NULL, flags,
                                            3, bindings};
    OK(vkCreateDescriptorSetLayout(app->device, &info, NULL, &textures.set_layout));
    OWN(app, DescriptorSetLayout, textures.set_layout);
    struct recipe recipe;
    recipe_init(&recipe, app, target, NULL);
    recipe.stages[1] = stage_create(app, TEXTURED_FRAGMENT);
    recipe.info.layout = textures.layout = layout_create(app, textures.set_layout);
    textures.pipeline = recipe_make(&recipe, app);
    return textures;
}

static void assert_textures(uint32_t position)
{
    const char *images = strstr(properties_of(0, position), "image.");
    assert_non_null(images);
    assert_string_equal(images, "image.0.1=64x32 R8G8B8A8_SRGB, 7 mips|image.0.2.0=5x3 R16G16_SFLOAT, 1 mip|"
                                "image.0.2.1=8x8 R8_UNORM, 3 mips|");
}

static void update_with_template(struct app *app, const struct textures *textures, VkDescriptorSet set)
{
    const size_t stride = sizeof(VkDescriptorImageInfo);
    const VkDescriptorUpdateTemplateEntry entries[] = {{1, 0, 1, SAMPLER, 0, stride},
                                                       {2, 0, 3, SAMPLER, stride, stride}};
    VkDescriptorUpdateTemplateCreateInfo info = {VK_STRUCTURE_TYPE_DESCRIPTOR_UPDATE_TEMPLATE_CREATE_INFO,
                                                 NULL,
                                                 0,
                                                 2,
                                                 entries,
                                                 .descriptorSetLayout = textures->set_layout};
    VkDescriptorUpdateTemplate template;
    OK(vkCreateDescriptorUpdateTemplate(app->device, &info, NULL, &template));
    vkUpdateDescriptorSetWithTemplate(app->device, set, template, textures->infos);
    vkDestroyDescriptorUpdateTemplate(app->device, template, NULL);
}

static void images_of_descriptor_sets(void **state)
{
    struct app *app = *state;
    inspect_start_instance(app, "0", (struct options){0});
    bool can_push = app_has_extension(app, VK_KHR_PUSH_DESCRIPTOR_EXTENSION_NAME);
    app->options.extensions[0] = can_push ? VK_KHR_PUSH_DESCRIPTOR_EXTENSION_NAME : NULL;
    inspect_start_device(app);
    struct image target = image_create(app, (struct image){0});
    VkCommandBuffer commands = record_once(app);
    struct textures textures = textures_create(app, commands, &target, 0);
    struct textures pushed = textures_create(
        app, commands, &target, can_push ? VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT_KHR : 0);
    VkDescriptorPoolCreateInfo pool = {VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                       NULL,
                                       VK_DESCRIPTOR_POOL_CREATE_FREE_DESCRIPTOR_SET_BIT,
                                       4,
                                       1,
                                       &(VkDescriptorPoolSize){SAMPLER, 16}};
    VkDescriptorSetLayout layout = textures.set_layout;
    VkDescriptorSetAllocateInfo allocation = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, NULL,
                                              VK_NULL_HANDLE, 4,
                                              (VkDescriptorSetLayout[]){layout, layout, layout, layout}};
    VkDescriptorSet sets[4];
    OK(vkCreateDescriptorPool(app->device, &pool, NULL, &allocation.descriptorPool));
    OWN(app, DescriptorPool, allocation.descriptorPool);
    OK(vkAllocateDescriptorSets(app->device, &allocation, sets));
    OK(vkResetDescriptorPool(app->device, allocation.descriptorPool, 0));
    OK(vkAllocateDescriptorSets(app->device, &allocation, sets));
    OK(vkFreeDescriptorSets(app->device, allocation.descriptorPool, 1, &sets[3]));
    /* One write and one copy run on through the following bindings. */
    VkWriteDescriptorSet write = {
        VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, NULL, sets[0], 1, 0, 4, SAMPLER, textures.infos};
    VkCopyDescriptorSet copy = {VK_STRUCTURE_TYPE_COPY_DESCRIPTOR_SET, NULL, sets[0], 1, 0, sets[1], 1, 0, 4};
    vkUpdateDescriptorSets(app->device, 1, &write, 1, &copy);
    update_with_template(app, &textures, sets[2]);

    begin_painting(commands, &target, NULL);
    for (size_t i = 0; i < 3; i++) {
        vkCmdBindDescriptorSets(commands, GRAPHICS, textures.layout, 0, 1, &sets[i], 0, NULL);
        paint(commands, textures.pipeline, 0);
    }
    paint(commands, pipeline_for(app, &target, NULL), BLUE);
    if (can_push) {
        VkWriteDescriptorSet writes[] = {
            {write.sType, NULL, VK_NULL_HANDLE, 1, 0, 1, SAMPLER, pushed.infos + 3},
            {write.sType, NULL, VK_NULL_HANDLE, 1, 0, 1, SAMPLER, pushed.infos},
            {write.sType, NULL, VK_NULL_HANDLE, 2, 0, 2, SAMPLER, pushed.infos + 1}};
        DEVICE_CALL(app, vkCmdPushDescriptorSetKHR)(commands, GRAPHICS, pushed.layout, 0, 3, writes);
        paint(commands, pushed.pipeline, 0);
    }
    vkCmdEndRendering(commands);
    finish_frame(app, commands);
    inspect_read(app);
    for (uint32_t position = 0; position < 3; position++)
        assert_textures(position);
    assert_null(strstr(properties_of(0, 3), "image."));
    if (can_push)
        assert_textures(4);
}

static void assert_code(const char *shaders, const char *prefix, enum shader shader)
{
    uint32_t found = 0;
    DM_EACH (blob, &inspected.blobs) {
        if (blob->kind != DM_BLOB_SPIRV || strncmp(text(blob->name), prefix, strlen(prefix)) != 0)
            continue;
        struct dm_error error;
        void *bytes = dm_blob_load(captured.reader, blob, &error);
        assert_non_null(bytes);
        assert_int_equal(blob->size, code_of(shader).size);
        assert_memory_equal(bytes, code_of(shader).words, blob->size);
        assert_contains(shaders, text(blob->name));
        free(bytes);
        found++;
    }
    assert_int_equal(found, 1);
}

static void used_shaders_are_stored_once(void **state)
{
    struct app *app = *state;
    inspect_start(app, "0-1");
    struct image image = image_create(app, (struct image){0});
    stage_create(app, TEXTURED_FRAGMENT);
    for (int frame = 0; frame < 2; frame++) {
        struct recipe recipe;
        recipe_init(&recipe, app, &image, NULL);
        VkShaderModuleCreateInfo module = {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, NULL, 0,
                                           code_of(PAINT_FRAGMENT).size, code_of(PAINT_FRAGMENT).words};
        OK(vkCreateShaderModule(app->device, &module, NULL, &recipe.stages[1].module));
        VkPipeline pipeline = recipe_make(&recipe, app);
        vkDestroyShaderModule(app->device, recipe.stages[1].module, NULL);
        VkCommandBuffer commands = record_once(app);
        prepare(commands, &image);
        paint_pass(commands, pipeline, attachment_of(&image), BLUE);
        vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, compute_create(app));
        vkCmdDispatch(commands, 1, 1, 1);
        finish_frame(app, commands);
    }
    inspect_read(app);
    assert_int_equal(count_blobs(DM_BLOB_SPIRV), 3);
    assert_code(text(captured.rows.items[0].record.shaders), "vs=", PAINT_VERTEX);
    assert_code(text(captured.rows.items[0].record.shaders), "fs=", PAINT_FRAGMENT);
    assert_code(text(captured.rows.items[1].record.shaders), "cs=", IDLE_COMPUTE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        INSPECT_TEST(static_and_dynamic_state),
        INSPECT_TEST(state_from_libraries),
        INSPECT_TEST(indirect_arguments_are_those_that_the_gpu_read),
        INSPECT_TEST(images_of_descriptor_sets),
        INSPECT_TEST(used_shaders_are_stored_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
