/* Inspection of what only a current driver offers. */
#include "tests/inspect/inspected.h"

/* After the prototypes, which this header would hide. */
#include "layer/vulkan/core/newer.h"
#include "paint.mesh.h"

#define SHADER_OBJECT_FEATURES ((VkStructureType)1000482000)
#define SHADER_CREATE_INFO ((VkStructureType)1000482002)

static void start_with(struct app *app, const char *extension, void *features)
{
    inspect_start_instance(app, "0", (struct options){.extensions = {extension}, .device_chain = features});
    skip_unless(app_has_extension(app, extension), "the driver lacks this extension");
    inspect_start_device(app);
}

static VkCommandBuffer begin_painting(struct app *app, const struct image *image, VkPipeline pipeline)
{
    VkCommandBuffer commands = record_once(app);
    VkRenderingAttachmentInfo target = attachment_of(image);
    prepare(commands, image);
    begin_rendering(commands, CANVAS, &target, NULL, 0);
    aim(commands, pipeline, PATCH, ORANGE, 0);
    return commands;
}

static void finish_painting(struct app *app, VkCommandBuffer commands)
{
    vkCmdEndRendering(commands);
    finish_frame(app, commands);
    inspect_read(app);
}

static void mesh_draws(void **state)
{
    struct app *app = *state;
    inspect_start_instance(app, "0", (struct options){.mesh = true});
    skip_unless(app_has_extension(app, VK_EXT_MESH_SHADER_EXTENSION_NAME), "the driver has no mesh shaders");
    inspect_start_device(app);
    struct image image = image_create(app, (struct image){0});
    struct recipe recipe;
    recipe_init(&recipe, app, &image, NULL);
    VkShaderModuleCreateInfo module = {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, NULL, 0,
                                       sizeof(paint_mesh), paint_mesh};
    OK(vkCreateShaderModule(app->device, &module, NULL, &recipe.stages[0].module));
    OWN(app, ShaderModule, recipe.stages[0].module);
    recipe.stages[0].stage = VK_SHADER_STAGE_MESH_BIT_EXT;
    VkCommandBuffer commands = begin_painting(app, &image, recipe_make(&recipe, app));
    DEVICE_CALL(app, vkCmdDrawMeshTasksEXT)(commands, 2, 3, 1);
    finish_painting(app, commands);
    assert_patch(0, 1, ORANGE, GROUND);
    assert_contains(properties_of(0, 0),
                    "group_count_x=2|group_count_y=3|group_count_z=1|viewport=8 4 16 8|");
    assert_int_equal(count_blobs(DM_BLOB_SPIRV), 2);
}

static void multiple_draws(void **state)
{
    struct app *app = *state;
    start_with(app, VK_EXT_MULTI_DRAW_EXTENSION_NAME,
               &(VkPhysicalDeviceMultiDrawFeaturesEXT){
                   VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MULTI_DRAW_FEATURES_EXT, NULL, VK_TRUE});
    struct image image = image_create(app, (struct image){0});
    VkCommandBuffer commands = begin_painting(app, &image, pipeline_for(app, &image, NULL));
    const VkMultiDrawInfoEXT draws[] = {{0, 3}, {30, 6}, {60, 12}};
    DEVICE_CALL(app, vkCmdDrawMultiEXT)(commands, 3, draws, 2, 0, sizeof(*draws));
    finish_painting(app, commands);
    assert_contains(properties_of(0, 0), "draw_count=3|vertex_count=21|instance_count=2|topology=");
}

static void dynamic_blending(void **state)
{
    struct app *app = *state;
    start_with(app, VK_EXT_EXTENDED_DYNAMIC_STATE_3_EXTENSION_NAME,
               &(VkPhysicalDeviceExtendedDynamicState3FeaturesEXT){
                   VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_EXTENDED_DYNAMIC_STATE_3_FEATURES_EXT,
                   .extendedDynamicState3RasterizationSamples = VK_TRUE,
                   .extendedDynamicState3ColorBlendEnable = VK_TRUE,
                   .extendedDynamicState3ColorBlendEquation = VK_TRUE,
                   .extendedDynamicState3ColorWriteMask = VK_TRUE});
    struct image image = image_create(app, (struct image){.samples = 4});
    struct recipe recipe;
    recipe_init(&recipe, app, &image, NULL);
    recipe.multisampling.rasterizationSamples = VK_SAMPLE_COUNT_1_BIT;
    recipe.blending.pAttachments = NULL;
    const VkDynamicState more[] = {
        VK_DYNAMIC_STATE_RASTERIZATION_SAMPLES_EXT, VK_DYNAMIC_STATE_COLOR_BLEND_ENABLE_EXT,
        VK_DYNAMIC_STATE_COLOR_BLEND_EQUATION_EXT, VK_DYNAMIC_STATE_COLOR_WRITE_MASK_EXT};
    for (size_t i = 0; i < DM_COUNT_OF(more); i++)
        recipe.dynamic_states[recipe.dynamic.dynamicStateCount++] = more[i];
    VkCommandBuffer commands = begin_painting(app, &image, recipe_make(&recipe, app));
    const VkBlendFactor one = VK_BLEND_FACTOR_ONE;
    VkColorBlendEquationEXT equation = {one, one, VK_BLEND_OP_SUBTRACT, one, one, VK_BLEND_OP_SUBTRACT};
    DEVICE_CALL(app, vkCmdSetRasterizationSamplesEXT)(commands, VK_SAMPLE_COUNT_4_BIT);
    DEVICE_CALL(app, vkCmdSetColorBlendEnableEXT)(commands, 0, 1, &(VkBool32){VK_TRUE});
    DEVICE_CALL(app, vkCmdSetColorBlendEquationEXT)(commands, 0, 1, &equation);
    DEVICE_CALL(app, vkCmdSetColorWriteMaskEXT)(commands, 0, 1, &(VkColorComponentFlags){7});
    vkCmdDraw(commands, 3, 1, 0, 0);
    finish_painting(app, commands);
    assert_patch(0, 1, ORANGE - GROUND, GROUND);
    assert_contains(
        properties_of(0, 0),
        "samples=4|depth_test=off|depth_write=off|blend=src * one - dst * one|color_write_mask=rgb|");
}

static void shader_objects(void **state)
{
    struct app *app = *state;
    start_with(app, "VK_EXT_shader_object",
               &(struct dm_frame_boundary){SHADER_OBJECT_FEATURES, NULL, VK_TRUE});
    struct code code = code_of(IDLE_COMPUTE);
    VkShaderCreateInfoEXT info = {SHADER_CREATE_INFO,
                                  .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                                  .codeType = DM_SHADER_CODE_TYPE_SPIRV,
                                  code.size,
                                  code.words,
                                  "main"};
    VkShaderEXT shader;
    OK(DEVICE_CALL(app, vkCreateShadersEXT)(app->device, 1, &info, NULL, &shader));
    app_own(app, vkGetDeviceProcAddr(app->device, "vkDestroyShaderEXT"), (uint64_t)shader);
    VkCommandBuffer commands = record_once(app);
    DEVICE_CALL(app, vkCmdBindShadersEXT)(commands, 1, &info.stage, &shader);
    vkCmdDispatch(commands, 1, 2, 3);
    finish_frame(app, commands);
    inspect_read(app);
    assert_int_equal(inspected.blobs.count, 1);
    assert_int_equal(inspected.blobs.items[0].size, code.size);
    assert_string_equal(text(inspected.blobs.items[0].name), text(captured.rows.items[0].record.shaders));
}

static void first_view_of_several(void **state)
{
    struct app *app = *state;
    inspect_start(app, "0");
    struct image image = image_create(app, (struct image){.layers = 3});
    image.view = image_view(app, &image, (VkImageSubresourceRange){image.aspects, 0, 1, 0, 3});
    struct recipe recipe;
    recipe_init(&recipe, app, &image, NULL);
    recipe.rendering.viewMask = 6;
    VkRenderingAttachmentInfo target = attachment_of(&image);
    VkCommandBuffer commands = record_once(app);
    prepare(commands, &image);
    vkCmdBeginRendering(
        commands,
        &(VkRenderingInfo){VK_STRUCTURE_TYPE_RENDERING_INFO, NULL, 0, {{0, 0}, CANVAS}, 1, 6, 1, &target});
    paint(commands, recipe_make(&recipe, app), ORANGE);
    finish_painting(app, commands);
    assert_patch(0, 1, ORANGE, GROUND);
    assert_string_equal(text(picture_of(0, 1)->note), "the first of its layers");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        INSPECT_TEST(mesh_draws),     INSPECT_TEST(multiple_draws),        INSPECT_TEST(dynamic_blending),
        INSPECT_TEST(shader_objects), INSPECT_TEST(first_view_of_several),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
