/* Shader counts with pipelines as engines make and use them. */
#include "tests/shaders/rig.h"

#include "layer/vulkan/core/newer.h"

static void check_pipeline(const struct rig *rig, VkPipeline pipeline, int query)
{
    VkCommandBuffer commands = rig_begin(rig);
    rig_begin_pass(rig, commands, pipeline);
    rig_push(rig, commands, 3);
    rig_draw(rig, commands, query);
    rig_finish_pass(rig, commands, 3, 0);
    expect_draw(rig, (uint32_t)query, 3);
}

static void test_caches_and_creation_feedback(void **state)
{
    struct rig rig = {0};
    rig_start(&rig, *state, DRAWN);
    VkPipelineCreationFeedback feedback = {0}, stages[2];
    VkPipelineCreationFeedbackCreateInfo chain = {VK_STRUCTURE_TYPE_PIPELINE_CREATION_FEEDBACK_CREATE_INFO,
                                                  NULL, &feedback, 2, stages};
    VkPipelineCacheCreateInfo info = {VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO};
    static char saved[1 << 20];
    for (int round = 0; round < 2; round++) {
        struct recipe recipe = {
            {WORK_VERT, WORK_FRAG}, .flags = VK_PIPELINE_CREATE_ALLOW_DERIVATIVES_BIT, .chain = &chain};
        OK(vkCreatePipelineCache(rig.app->device, &info, NULL, &recipe.cache));
        VkPipeline pipeline = rig_pipeline(&rig, recipe);
        info.pInitialData = saved;
        OK(vkGetPipelineCacheData(rig.app->device, recipe.cache, &info.initialDataSize, NULL));
        assert_true(info.initialDataSize <= sizeof(saved));
        OK(vkGetPipelineCacheData(rig.app->device, recipe.cache, &info.initialDataSize, saved));
        vkDestroyPipelineCache(rig.app->device, recipe.cache, NULL);
        check_pipeline(&rig, pipeline, round);
    }
    assert_true(feedback.flags & VK_PIPELINE_CREATION_FEEDBACK_VALID_BIT);
}

static void start_with_libraries(struct rig *rig, struct app *app)
{
    VkPhysicalDeviceGraphicsPipelineLibraryFeaturesEXT features = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_GRAPHICS_PIPELINE_LIBRARY_FEATURES_EXT, NULL, VK_TRUE};
    rig_start_with(rig, app,
                   (struct options){.extensions = {VK_EXT_GRAPHICS_PIPELINE_LIBRARY_EXTENSION_NAME,
                                                   VK_KHR_PIPELINE_LIBRARY_EXTENSION_NAME},
                                    .device_chain = &features});
}

static void test_libraries(void **state)
{
    struct rig rig = {0};
    start_with_libraries(&rig, *state);
    const enum shader shaders[] = {0, WORK_VERT, WORK_FRAG, 0};
    VkPipeline libraries[DM_COUNT_OF(shaders)];
    for (uint32_t i = 0; i < DM_COUNT_OF(shaders); i++) {
        VkGraphicsPipelineLibraryCreateInfoEXT part = {
            VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT, NULL, 1U << i};
        libraries[i] = rig_pipeline(
            &rig, (struct recipe){{shaders[i]},
                                  .chain = &part,
                                  .flags = VK_PIPELINE_CREATE_LIBRARY_BIT_KHR |
                                           VK_PIPELINE_CREATE_RETAIN_LINK_TIME_OPTIMIZATION_INFO_BIT_EXT});
    }
    VkPipelineLibraryCreateInfoKHR link = {VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR, NULL,
                                           DM_COUNT_OF(libraries), libraries};
    check_pipeline(&rig, rig_pipeline(&rig, (struct recipe){.chain = &link}), 0);
    check_pipeline(
        &rig,
        rig_pipeline(&rig, (struct recipe){.chain = &link,
                                           .flags = VK_PIPELINE_CREATE_LINK_TIME_OPTIMIZATION_BIT_EXT}),
        1);
}

static void test_inline_code(void **state)
{
    struct rig rig = {0};
    start_with_libraries(&rig, *state);
    check_pipeline(&rig, rig_pipeline(&rig, (struct recipe){{WORK_VERT, WORK_FRAG}, .is_inline = true}), 0);
}

static void test_dynamic_state_survives_the_swaps(void **state)
{
    struct rig rig = {0};
    rig_start(&rig, *state, DRAWN);
    VkCommandBuffer commands = rig_begin(&rig);
    rig_begin_pass(&rig, commands, rig_pipeline(&rig, (struct recipe){{WORK_VERT, WORK_FRAG}}));
    /* This is meant for the next pipeline, so binding the first again would lose it. */
    vkCmdSetScissor(commands, 0, 1, &(VkRect2D){{0, RIG_SIZE / 2}, {RIG_SIZE, RIG_SIZE / 2}});
    vkCmdBeginQuery(commands, rig.pool.handle, 0, 0);
    vkCmdBindPipeline(
        commands, VK_PIPELINE_BIND_POINT_GRAPHICS,
        rig_pipeline(&rig, (struct recipe){{WORK_VERT, WORK_FRAG}, .has_dynamic_scissor = true}));
    rig_push(&rig, commands, 2);
    rig_draw(&rig, commands, -1);
    vkCmdEndQuery(commands, rig.pool.handle, 0);
    rig_push(&rig, commands, 9);
    rig_draw(&rig, commands, -1);
    rig_finish_pass(&rig, commands, 9, RIG_SIZE / 2);
    expect_work(pool_read(&rig.pool, 0), "fs", (struct expected){RIG_PIXELS / 2, 2, 2});
}

static void test_secondaries(void **state)
{
    struct rig rig = {0};
    rig_start(&rig, *state, DRAWN);
    VkPipeline pipeline = rig_pipeline(&rig, (struct recipe){{WORK_VERT, WORK_FRAG}});
    VkCommandBuffer secondaries[2];
    for (int i = 0; i < 2; i++) {
        secondaries[i] = scene_secondary(&rig.scene);
        vkCmdBindPipeline(secondaries[i], VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline);
        rig_bind_set(&rig, secondaries[i], VK_PIPELINE_BIND_POINT_GRAPHICS, rig.graphics_layout);
        rig_push(&rig, secondaries[i], 4 + i);
        rig_draw(&rig, secondaries[i], i);
        OK(vkEndCommandBuffer(secondaries[i]));
    }
    VkCommandBuffer commands = commands_begin(rig.app);
    scene_begin(&rig.scene, commands, VK_RENDERING_CONTENTS_SECONDARY_COMMAND_BUFFERS_BIT);
    vkCmdExecuteCommands(commands, 2, secondaries);
    rig_finish_pass(&rig, commands, 5, 0);
    expect_draw(&rig, 0, 4);
    expect_draw(&rig, 1, 5);
}

static void test_bind_points_keep_their_own_push_constants(void **state)
{
    struct rig rig = {0};
    rig_start(&rig, *state, DRAWN);
    VkCommandBuffer commands = rig_begin(&rig);
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE,
                      rig_pipeline(&rig, (struct recipe){{WORK_COMP}}));
    vkCmdPushConstants(commands, rig.compute_layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, 4, &(int32_t){11});
    rig_push(&rig, commands, 3);
    /* Validation follows only the last layout that was pushed with. */
    if (validation_is_above()) {
        allow_message("-02698");
        allow_message("-06425");
    }
    rig_dispatch(&rig, commands, 1, 1);
    rig_begin_pass(&rig, commands, rig_pipeline(&rig, (struct recipe){{WORK_VERT, WORK_FRAG}}));
    rig_draw(&rig, commands, 0);
    rig_finish_pass(&rig, commands, 3, 0);
    expect_draw(&rig, 0, 3);
    expect_work(pool_read(&rig.pool, 1), "cs", (struct expected){RIG_GROUP, 11, 1});
}

static void set_all_state(struct app *app, VkCommandBuffer commands)
{
    vkCmdSetViewportWithCount(commands, 1, &(VkViewport){0, 0, RIG_SIZE, RIG_SIZE, 0, 1});
    vkCmdSetScissorWithCount(commands, 1, &(VkRect2D){.extent = {RIG_SIZE, RIG_SIZE}});
    vkCmdSetPrimitiveTopology(commands, VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST);
    vkCmdSetFrontFace(commands, VK_FRONT_FACE_CLOCKWISE);
    const PFN_vkCmdSetCullMode switches[] = {vkCmdSetCullMode,
                                             vkCmdSetRasterizerDiscardEnable,
                                             vkCmdSetPrimitiveRestartEnable,
                                             vkCmdSetDepthTestEnable,
                                             vkCmdSetDepthWriteEnable,
                                             vkCmdSetDepthBiasEnable,
                                             vkCmdSetStencilTestEnable,
                                             DEVICE_CALL(app, vkCmdSetAlphaToCoverageEnableEXT)};
    for (size_t i = 0; i < DM_COUNT_OF(switches); i++)
        switches[i](commands, VK_FALSE);
    DEVICE_CALL(app, vkCmdSetVertexInputEXT)(commands, 0, NULL, 0, NULL);
    DEVICE_CALL(app, vkCmdSetPolygonModeEXT)(commands, VK_POLYGON_MODE_FILL);
    DEVICE_CALL(app, vkCmdSetRasterizationSamplesEXT)(commands, VK_SAMPLE_COUNT_1_BIT);
    DEVICE_CALL(app, vkCmdSetSampleMaskEXT)(commands, VK_SAMPLE_COUNT_1_BIT, &(VkSampleMask){1});
    DEVICE_CALL(app, vkCmdSetColorBlendEnableEXT)(commands, 0, 1, &(VkBool32){VK_FALSE});
    DEVICE_CALL(app, vkCmdSetColorWriteMaskEXT)(commands, 0, 1, &(VkColorComponentFlags){0xf});
}

static void check_objects(struct rig *rig, VkFlags flags, int query)
{
    const VkShaderStageFlagBits stages[] = {
        VK_SHADER_STAGE_VERTEX_BIT, VK_SHADER_STAGE_FRAGMENT_BIT, VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT,
        VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT, VK_SHADER_STAGE_GEOMETRY_BIT};
    VkShaderCreateInfoEXT infos[2];
    VkShaderEXT objects[DM_COUNT_OF(stages)] = {0};
    for (int i = 0; i < 2; i++) {
        const struct code *code = &rig_codes[i ? WORK_FRAG : WORK_VERT];
        infos[i] = (VkShaderCreateInfoEXT){(VkStructureType)1000482002,
                                           NULL,
                                           flags,
                                           stages[i],
                                           i ? 0 : stages[1],
                                           DM_SHADER_CODE_TYPE_SPIRV,
                                           code->size,
                                           code->words,
                                           "main",
                                           1,
                                           &rig->set_layout,
                                           1,
                                           &rig->graphics_range};
    }
    OK(DEVICE_CALL(rig->app, vkCreateShadersEXT)(rig->app->device, 2, infos, NULL, objects));
    for (int i = 0; i < 2; i++)
        app_own(rig->app, vkGetDeviceProcAddr(rig->app->device, "vkDestroyShaderEXT"), (uint64_t)objects[i]);

    VkCommandBuffer commands = rig_begin(rig);
    rig_begin_pass(rig, commands, VK_NULL_HANDLE);
    DEVICE_CALL(rig->app, vkCmdBindShadersEXT)(commands, DM_COUNT_OF(stages), stages, objects);
    set_all_state(rig->app, commands);
    rig_push(rig, commands, 1);
    rig_draw(rig, commands, query);
    rig_draw(rig, commands, -1);
    struct dm_push_info push = {(VkStructureType)1000545004,
                                NULL,
                                rig->graphics_layout,
                                rig->graphics_range.stageFlags,
                                0,
                                4,
                                &(int32_t){8}};
    ((dm_push2_function)vkGetDeviceProcAddr(rig->app->device, "vkCmdPushConstants2KHR"))(commands, &push);
    rig_draw(rig, commands, query + 1);
    rig_finish_pass(rig, commands, 8, 0);
    expect_draw(rig, (uint32_t)query, 1);
    expect_draw(rig, (uint32_t)query + 1, 8);
}

static void test_shader_objects(void **state)
{
    struct rig rig = {.scene.is_dynamic = true};
    struct {
        VkStructureType sType;
        void *pNext;
        VkBool32 is_enabled;
    } pushes = {(VkStructureType)1000545000, NULL, VK_TRUE},
      objects = {(VkStructureType)1000482000, &pushes, VK_TRUE};
    rig_start_with(&rig, *state,
                   (struct options){.extensions = {"VK_EXT_shader_object", "VK_KHR_maintenance6"},
                                    .device_chain = &objects});
    check_objects(&rig, 0, 0);
    check_objects(&rig, DM_SHADER_CREATE_LINK_STAGE_BIT, 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        APP_TEST(test_caches_and_creation_feedback),
        APP_TEST(test_libraries),
        APP_TEST(test_inline_code),
        APP_TEST(test_dynamic_state_survives_the_swaps),
        APP_TEST(test_secondaries),
        APP_TEST(test_bind_points_keep_their_own_push_constants),
        APP_TEST(test_shader_objects),
    };
    setenv("DRAWMETER_SHADERS", "1", 1);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
