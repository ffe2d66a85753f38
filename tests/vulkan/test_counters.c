/* The values of the portable counters. */
#include "tests/vulkan/scene.h"

static void a_dispatch_counts_its_invocations(void **state)
{
    struct app *app = *state;
    struct scene scene = {0};
    app_start(app, (struct options){0});
    scene_init(&scene, app);
    struct pool pool = pool_create(app, PORTABLE, 1);
    assert_int_equal(pool.passes, 1);
    submit(app, scene_record_dispatch(&scene, &pool, 0, 8), (struct submit){0});
    struct result result = pool_read(&pool, 0);
    assert_quads(result, 0, 0);
    assert_int_equal(count_of(result, "cmd.dispatches"), 1);
    assert_int_equal(count_of(result, "cmd.barriers"), 1);
    assert_int_equal(count_of(result, "cmd.pipeline_binds"), 1);
    OK(vkDeviceWaitIdle(app->device));
    assert_int_equal(scene.words[0], 512);
    if (app->features.pipelineStatisticsQuery)
        assert_int_equal(count_of(result, "cs.invocations"), 512);
}

static void draw_indexed_with_discard(const struct scene *scene, VkCommandBuffer commands)
{
    scene_push(scene, commands, 64, -1);
    vkCmdBindIndexBuffer(commands, scene->buffer, 16, VK_INDEX_TYPE_UINT32);
    vkCmdDrawIndexed(commands, 6, 3, 0, 0, 0);
}

static void derived_counters_follow_from_the_drivers_own(void **state)
{
    struct app *app = *state;
    struct scene scene = {.format = VK_FORMAT_R16G16B16A16_SFLOAT};
    app_start(app, (struct options){.statistics = true});
    skip_unless(app->features.pipelineStatisticsQuery, "the driver has no pipeline statistics");
    scene_init(&scene, app);
    struct pool pool = pool_create(app, PORTABLE, 2);
    VkQueryPool vertices = own_pool_create(app, VK_QUERY_TYPE_PIPELINE_STATISTICS,
                                           VK_QUERY_PIPELINE_STATISTIC_VERTEX_SHADER_INVOCATIONS_BIT);
    VkQueryPool fragments = own_pool_create(app, VK_QUERY_TYPE_PIPELINE_STATISTICS,
                                            VK_QUERY_PIPELINE_STATISTIC_FRAGMENT_SHADER_INVOCATIONS_BIT);
    VkQueryPool pools[] = {vertices, fragments, pool.handle};
    VkCommandBuffer commands = commands_begin(app);
    scene_begin(&scene, commands, 0);
    for (size_t i = 0; i < DM_COUNT_OF(pools); i++) {
        vkCmdBeginQuery(commands, pools[i], 0, 0);
        draw_indexed_with_discard(&scene, commands);
        vkCmdEndQuery(commands, pools[i], 0);
    }
    vkCmdBeginQuery(commands, pool.handle, 1, 0);
    vkCmdPushConstants(commands, scene.layout, VK_SHADER_STAGE_VERTEX_BIT, 0, 16, (float[]){2, 2, 3, 3});
    vkCmdDraw(commands, 6, 5, 0, 0);
    vkCmdEndQuery(commands, pool.handle, 1);
    scene_end(&scene, commands);
    commands_run(app, commands);

    struct result result = pool_read(&pool, 0);
    uint64_t shaded = own_pool_read(app, fragments, 0), passed = 3 * SCENE_PIXELS / 2;
    assert_int_equal(count_of(result, "ia.vertices"), 18);
    assert_int_equal(count_of(result, "vs.invocations"), own_pool_read(app, vertices, 0));
    assert_int_equal(count_of(result, "clip.primitives_out"), 6);
    assert_int_equal(count_of(result, "fs.invocations"), shaded);
    assert_int_equal(count_of(result, "samples.passed"), passed);
    assert_near(ratio_of(result, "vs.reuse"), 18.0 / (double)own_pool_read(app, vertices, 0), 0);
    assert_near(ratio_of(result, "fs.overdraw"), 1.5, 0);
    assert_near(ratio_of(result, "fs.per_primitive"), (double)shaded / 6, 0);
    /* The target has no depth attachment. */
    assert_int_equal(count_of(result, "depth.rejected_estimate"), 0);
    assert_int_equal(count_of(result, "color.bytes_written_estimate"), passed * 8);
    assert_int_equal(count_of(result, "clip.culled_estimate"), 0);
    assert_int_equal(count_of(pool_read(&pool, 1), "clip.culled_estimate"), 10);
}

static void tessellation_and_geometry_stages_are_counted(void **state)
{
    struct app *app = *state;
    struct scene scene = {0};
    app_start(app, (struct options){0});
    skip_unless(app->features.pipelineStatisticsQuery && app->features.tessellationShader &&
                    app->features.geometryShader,
                "the driver lacks these stages");
    scene_init(&scene, app);
    scene.pipeline = scene_pipeline(&scene, TESSELLATED_AND_DOUBLED, 0);
    struct pool pool = pool_create(app, PORTABLE, 1);
    VkCommandBuffer commands = commands_begin(app);
    scene_begin(&scene, commands, 0);
    scene_measure_draw(&scene, commands, &pool, 0, 64);
    scene_end(&scene, commands);
    commands_run(app, commands);
    struct result result = pool_read(&pool, 0);
    assert_int_equal(count_of(result, "tcs.patches"), 2);
    assert_int_equal(count_of(result, "tes.invocations"), 6);
    assert_int_equal(count_of(result, "gs.invocations"), 2);
    assert_int_equal(count_of(result, "gs.primitives"), 4);
    assert_int_equal(count_of(result, "samples.passed"), 2 * SCENE_PIXELS);
}

static void multisampling_counts_samples(void **state)
{
    struct app *app = *state;
    app_start(app, (struct options){0});
    for (int is_dynamic = 0; is_dynamic < 2; is_dynamic++) {
        struct scene scene = {.samples = VK_SAMPLE_COUNT_4_BIT, .is_dynamic = is_dynamic};
        scene_init(&scene, app);
        struct pool pool = pool_create(app, PORTABLE, 1);
        VkCommandBuffer commands = commands_begin(app);
        scene_begin(&scene, commands, 0);
        scene_measure_draw(&scene, commands, &pool, 0, 64);
        scene_end(&scene, commands);
        commands_run(app, commands);
        struct result result = pool_read(&pool, 0);
        assert_int_equal(count_of(result, "color.bytes_written_estimate"), SCENE_PIXELS * 4 * 4);
        if (app->features.pipelineStatisticsQuery)
            assert_int_equal(count_of(result, "depth.rejected_estimate"), 0);
    }
}

static void a_range_spans_passes_subpasses_and_dispatches(void **state)
{
    struct app *app = *state;
    struct scene scene = {.subpasses = 2};
    app_start(app, (struct options){0});
    scene_init(&scene, app);
    VkPipeline second = scene_pipeline(&scene, PLAIN_VERTICES, 1);
    struct pool pool = pool_create(app, PORTABLE, 1);
    VkCommandBuffer commands = commands_begin(app);
    vkCmdBeginQuery(commands, pool.handle, 0, 0);
    for (int pass = 0; pass < 2; pass++) {
        scene_begin(&scene, commands, 0);
        scene_draw(&scene, commands, 3);
        vkCmdNextSubpass(commands, VK_SUBPASS_CONTENTS_INLINE);
        vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, second);
        scene_draw(&scene, commands, 5);
        scene_end(&scene, commands);
        scene_dispatch(&scene, commands, 3);
    }
    vkCmdEndQuery(commands, pool.handle, 0);
    commands_run(app, commands);
    struct result result = pool_read(&pool, 0);
    assert_quads(result, 4, 16);
    assert_int_equal(count_of(result, "cmd.render_passes"), 2);
    assert_int_equal(count_of(result, "cmd.pipeline_binds"), 6);
    if (app->features.pipelineStatisticsQuery) {
        assert_int_equal(count_of(result, "cs.invocations"), 6 * 64);
        assert_near(ratio_of(result, "fs.overdraw"), 16.0 / (2 * SCENE_SIZE), 0);
    }
}

/* This asserts whom time is charged to, not how fast anything is: the heavy draws do 2000 times the work. */
static void each_draw_is_charged_its_own_time(void **state)
{
    struct app *app = *state;
    struct scene scene = {.size = 256};
    app_start(app, (struct options){0});
    scene_init(&scene, app);
    struct pool pool = pool_create(app, "gpu.time", 5);
    VkCommandBuffer commands = commands_begin(app), reset = pool_record_reset(&pool);
    scene_begin(&scene, commands, 0);
    for (uint32_t draw = 0; draw < 5; draw++) {
        vkCmdBeginQuery(commands, pool.handle, draw, 0);
        scene_push(&scene, commands, 256, draw % 2 ? 2000 : 1);
        vkCmdDraw(commands, 6, 1, 0, 0);
        vkCmdEndQuery(commands, pool.handle, draw);
    }
    scene_end(&scene, commands);
    OK(vkEndCommandBuffer(commands));

    uint64_t least[5] = {UINT64_MAX, UINT64_MAX, UINT64_MAX, UINT64_MAX, UINT64_MAX};
    for (int round = 0; round < 3; round++) {
        submit(app, reset, (struct submit){0});
        submit(app, commands, (struct submit){0});
        OK(vkDeviceWaitIdle(app->device));
        for (uint32_t draw = 0; draw < 5; draw++)
            least[draw] = DM_MIN(least[draw], count_of(pool_read(&pool, draw), "gpu.time"));
    }
    assert_true(DM_MIN(least[1], least[3]) > 2 * DM_MAX(least[0], DM_MAX(least[2], least[4])));
}

static void multiview_puts_the_total_in_the_first_query(void **state)
{
    struct app *app = *state;
    app_start(app, (struct options){0});
    for (int variant = 0; variant < 3; variant++) {
        struct scene scene = {.view_mask = 5, .is_dynamic = variant == 1};
        scene_init(&scene, app);
        struct pool pool = pool_create(app, PORTABLE, 2);
        VkCommandBuffer commands = commands_begin(app),
                        inner = variant == 2 ? scene_secondary(&scene) : commands;
        scene_begin(&scene, commands,
                    inner == commands ? 0 : VK_RENDERING_CONTENTS_SECONDARY_COMMAND_BUFFERS_BIT);
        scene_measure_draw(&scene, inner, &pool, 0, 10);
        if (inner != commands) {
            OK(vkEndCommandBuffer(inner));
            vkCmdExecuteCommands(commands, 1, &inner);
        }
        scene_end(&scene, commands);
        commands_run(app, commands);
        assert_int_equal(count_of(pool_read(&pool, 0), "samples.passed"), 2 * 10 * SCENE_SIZE);
        assert_int_equal(count_of(pool_read(&pool, 0), "status"), 0);
        assert_memory_equal(pool_read(&pool, 1).values, (uint64_t[POOL_COUNTERS]){0},
                            pool.count * sizeof(uint64_t));
    }
}

static void vertex_and_mesh_draws_share_a_query(void **state)
{
    struct app *app = *state;
    struct scene scene = {0};
    app_start_instance(app, (struct options){.mesh = true});
    VkPhysicalDeviceMeshShaderFeaturesEXT offered = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MESH_SHADER_FEATURES_EXT};
    if (app_has_extension(app, VK_EXT_MESH_SHADER_EXTENSION_NAME))
        vkGetPhysicalDeviceFeatures2(
            app->gpu, &(VkPhysicalDeviceFeatures2){VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, &offered});
    skip_unless(offered.meshShaderQueries, "the driver has no mesh shader queries");
    app_start_device(app);
    scene_init(&scene, app);
    VkPipeline mesh = scene_pipeline(&scene, MESH_SHADER, 0);
    struct pool pools[] = {pool_create(app, "status ia.vertices task.* mesh.* samples.passed cmd.draws", 1),
                           pool_create(app, "status clip.*", 1)};
    VkCommandBuffer commands = commands_begin(app);
    scene_begin(&scene, commands, 0);
    for (int i = 0; i < 2; i++) {
        vkCmdBeginQuery(commands, pools[i].handle, 0, 0);
        vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, mesh);
        DEVICE_CALL(app, vkCmdDrawMeshTasksEXT)(commands, 3, 1, 1);
        vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, scene.pipeline);
        scene_draw(&scene, commands, 64);
        vkCmdEndQuery(commands, pools[i].handle, 0);
    }
    scene_end(&scene, commands);
    commands_run(app, commands);
    const uint64_t expected[] = {0, 6, 0, 3, (uint64_t)4 * SCENE_PIXELS, 2};
    assert_memory_equal(pool_read(&pools[0], 0).values, expected, sizeof(expected));
    assert_int_equal(count_of(pool_read(&pools[1], 0), "status"), 1);
}

/* The structure and the commands are newer than the oldest headers that we build with. */
static void a_vulkan_1_4_application_is_measured_whole(void **state)
{
    struct {
        VkBaseOutStructure header;
        VkBool32 before[13], maintenance5, after[7];
    } version14 = {.header.sType = (VkStructureType)55, .maintenance5 = VK_TRUE};
    struct app *app = *state;
    struct scene scene = {.is_dynamic = true};
    app_start_instance(app, (struct options){.api_version = VK_MAKE_API_VERSION(0, 1, 4, 0),
                                             .device_chain = &version14,
                                             .no_validation = !getenv("DM_TEST_VALIDATION_IS_CURRENT")});
    skip_unless(app->properties.apiVersion >= VK_MAKE_API_VERSION(0, 1, 4, 0),
                "the driver is older than Vulkan 1.4");
    app_start_device(app);
    scene_init(&scene, app);
    void (*bind_indices)(VkCommandBuffer, VkBuffer, VkDeviceSize, VkDeviceSize, VkIndexType) =
        (void (*)(VkCommandBuffer, VkBuffer, VkDeviceSize, VkDeviceSize, VkIndexType))vkGetDeviceProcAddr(
            app->device, "vkCmdBindIndexBuffer2");
    assert_non_null(bind_indices);
    assert_non_null(vkGetDeviceProcAddr(app->device, "vkCmdPushConstants2"));

    struct pool pool = pool_create(app, PORTABLE, 1);
    VkCommandBuffer commands = commands_begin(app);
    scene_begin(&scene, commands, 0);
    vkCmdBeginQuery(commands, pool.handle, 0, 0);
    scene_push(&scene, commands, 20, 0);
    bind_indices(commands, scene.buffer, 16, 24, VK_INDEX_TYPE_UINT32);
    vkCmdDrawIndexed(commands, 6, 1, 0, 0, 0);
    vkCmdEndQuery(commands, pool.handle, 0);
    scene_end(&scene, commands);
    commands_run(app, commands);
    assert_quads(pool_read(&pool, 0), 1, 20);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        APP_TEST(a_dispatch_counts_its_invocations),
        APP_TEST(derived_counters_follow_from_the_drivers_own),
        APP_TEST(tessellation_and_geometry_stages_are_counted),
        APP_TEST(multisampling_counts_samples),
        APP_TEST(a_range_spans_passes_subpasses_and_dispatches),
        APP_TEST(each_draw_is_charged_its_own_time),
        APP_TEST(multiview_puts_the_total_in_the_first_query),
        APP_TEST(vertex_and_mesh_draws_share_a_query),
        APP_TEST(a_vulkan_1_4_application_is_measured_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
