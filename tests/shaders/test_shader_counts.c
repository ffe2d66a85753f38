/* Each stage's counts, against arithmetic. */
#include "tests/shaders/rig.h"

static void test_the_family_is_listed_only_on_request(void **state)
{
    unsetenv("DRAWMETER_SHADERS");
    app_start_instance(*state, (struct options){0});
    setenv("DRAWMETER_SHADERS", "1", 1);
    assert_true(app_lists(*state, "gpu.time"));
    assert_false(app_lists(*state, "fs.alu_ops"));
}

static void test_draws_of_one_pipeline_count_apart(void **state)
{
    struct rig rig = {0};
    rig_start(&rig, *state, DRAWN " gpu.time samples.passed");
    assert_int_equal(rig.pool.passes, 1);
    VkCommandBuffer commands = rig_begin(&rig);
    rig_begin_pass(&rig, commands, rig_pipeline(&rig, (struct recipe){{WORK_VERT, WORK_FRAG}}));
    rig_push(&rig, commands, 10);
    rig_draw(&rig, commands, 0);
    rig_draw(&rig, commands, -1);
    rig_push(&rig, commands, 20);
    rig_draw(&rig, commands, 1);
    rig_finish_pass(&rig, commands, 20, 0);
    expect_draw(&rig, 0, 10);
    expect_draw(&rig, 1, 20);

    struct result first = pool_read(&rig.pool, 0);
    assert_int_equal(2 * count_of(first, "fs.buffer_bytes_read"),
                     count_of(pool_read(&rig.pool, 1), "fs.buffer_bytes_read"));
    assert_int_equal(count_of(first, "samples.passed"), RIG_PIXELS);
    assert_int_equal(count_of(first, "fs.late_test_draws") + count_of(first, "fs.discards"), 0);
    /* Three vertices do 130 ALU operations and one fetch, and three fragments 136 and one. */
    assert_near(ratio_of(first, "fs.alu_per_invocation"), 136.0 / 3, 1e-9);
    assert_near(ratio_of(first, "fs.texture_per_invocation"), 1.0 / 3, 1e-9);
    assert_near(ratio_of(first, "fs.alu_texture_ratio"), 136, 1e-9);
    if (!rig_pads_vertices(&rig))
        assert_near(ratio_of(first, "vs.ops_share"), 100 * 131 / (131 + 137.0 * RIG_PIXELS / 3), 1e-9);

    /* The same command buffer starts from zero again. */
    submit(rig.app, pool_record_reset(&rig.pool), (struct submit){0});
    OK(vkDeviceWaitIdle(rig.app->device));
    submit(rig.app, commands, (struct submit){0});
    expect_draw(&rig, 1, 20);
}

static void test_many_draws_and_empty_ranges(void **state)
{
    struct rig rig = {0};
    rig_start(&rig, *state, DRAWN);
    VkCommandBuffer commands = rig_begin(&rig);
    rig_begin_pass(&rig, commands, rig_pipeline(&rig, (struct recipe){{WORK_VERT, WORK_FRAG}}));
    for (int query = 1; query < 300; query++) {
        rig_push(&rig, commands, query % 7);
        rig_draw(&rig, commands, query);
    }
    vkCmdBeginQuery(commands, rig.pool.handle, 0, 0);
    vkCmdEndQuery(commands, rig.pool.handle, 0);
    rig_finish_pass(&rig, commands, 299 % 7, 0);
    expect_work(pool_read(&rig.pool, 0), "fs", (struct expected){0});
    for (uint32_t query = 1; query < 300; query++)
        expect_draw(&rig, query, query % 7);
}

static void test_multiview_counts_every_view(void **state)
{
    struct rig rig = {.scene.view_mask = 3};
    rig_start(&rig, *state, DRAWN);
    VkCommandBuffer commands = commands_begin(rig.app);
    rig_begin_pass(&rig, commands, rig_pipeline(&rig, (struct recipe){{WORK_VERT, WORK_FRAG}}));
    rig_bind_set(&rig, commands, VK_PIPELINE_BIND_POINT_GRAPHICS, rig.graphics_layout);
    rig_push(&rig, commands, 4);
    rig_draw(&rig, commands, 0);
    rig_finish_pass(&rig, commands, 4, 0);
    expect_work(pool_read(&rig.pool, 0), "fs", (struct expected){UINT64_C(2) * RIG_PIXELS, 4, 2});
}

static void test_discarded_fragments_keep_their_counts(void **state)
{
    struct rig rig = {0};
    rig_start(&rig, *state, DRAWN);
    VkCommandBuffer commands = rig_begin(&rig);
    rig_begin_pass(&rig, commands,
                   rig_pipeline(&rig, (struct recipe){{WORK_VERT, DISCARD_FRAG}, .constant = &(float){11}}));
    rig_push(&rig, commands, 5);
    rig_draw(&rig, commands, 0);
    rig_finish_pass(&rig, commands, 5, 11);
    struct result result = pool_read(&rig.pool, 0);
    expect_work(result, "fs", (struct expected){RIG_PIXELS, 5, 3, 1});
    assert_int_equal(count_of(result, "fs.discards"), 11 * RIG_SIZE);
    assert_int_equal(count_of(result, "fs.late_test_draws"), 1);
    assert_int_equal(count_of(result, "status"), COUNTED);
}

static void test_a_sample_mask_keeps_the_tests_late(void **state)
{
    struct rig rig = {0};
    rig_start(&rig, *state, DRAWN);
    /* Only the first bit stands for a sample. */
    const VkSampleMask masks[] = {1, ~1U};
    VkCommandBuffer commands = rig_begin(&rig);
    rig_begin_pass(&rig, commands, VK_NULL_HANDLE);
    for (int i = 0; i < 2; i++) {
        vkCmdBindPipeline(
            commands, VK_PIPELINE_BIND_POINT_GRAPHICS,
            rig_pipeline(&rig, (struct recipe){{WORK_VERT, WORK_FRAG}, .sample_mask = &masks[i]}));
        rig_push(&rig, commands, 5);
        rig_draw(&rig, commands, i);
    }
    rig_finish_pass(&rig, commands, 5, 0);
    for (uint32_t i = 0; i < 2; i++)
        assert_int_equal(count_of(pool_read(&rig.pool, i), "fs.late_test_draws"), i);
}

static void test_tessellation_and_geometry(void **state)
{
    struct rig rig = {0};
    rig_start(&rig, *state, "status tcs.* tes.* gs.* fs.*");
    skip_unless(rig.app->features.tessellationShader, "this driver has no tessellation");
    VkCommandBuffer commands = rig_begin(&rig);
    rig_begin_pass(
        &rig, commands,
        rig_pipeline(&rig, (struct recipe){{WORK_VERT, WORK_TESC, WORK_TESE, WORK_GEOM, WORK_FRAG}}));
    rig_push(&rig, commands, 6);
    rig_draw(&rig, commands, 0);
    rig_finish_pass(&rig, commands, 6, 0);
    struct result result = pool_read(&rig.pool, 0);
    assert_int_equal(count_of(result, "status"), COUNTED);
    expect_work(result, "tcs", (struct expected){3, 6});
    expect_work(result, "tes", (struct expected){3, 6, 4});
    expect_work(result, "gs", (struct expected){3, 6});
    expect_work(result, "fs", (struct expected){UINT64_C(3) * RIG_PIXELS, 6, 2});
}

static void test_task_and_mesh(void **state)
{
    struct rig rig = {0};
    VkPhysicalDeviceMeshShaderFeaturesEXT features = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MESH_SHADER_FEATURES_EXT, .taskShader = VK_TRUE,
        .meshShader = VK_TRUE};
    app_start_instance(*state, (struct options){.extensions = {VK_EXT_MESH_SHADER_EXTENSION_NAME},
                                                .device_chain = &features});
    skip_unless(app_has_extension(*state, VK_EXT_MESH_SHADER_EXTENSION_NAME),
                "this driver has no mesh shaders");
    rig_init(&rig, *state, "status task.* mesh.*");
    VkCommandBuffer commands = rig_begin(&rig);
    rig_begin_pass(&rig, commands, rig_pipeline(&rig, (struct recipe){{WORK_TASK, WORK_MESH, WORK_FRAG}}));
    rig_push(&rig, commands, 7);
    vkCmdBeginQuery(commands, rig.pool.handle, 0, 0);
    DEVICE_CALL(rig.app, vkCmdDrawMeshTasksEXT)(commands, 2, 1, 1);
    vkCmdEndQuery(commands, rig.pool.handle, 0);
    rig_finish_pass(&rig, commands, 7, 0);
    expect_work(pool_read(&rig.pool, 0), "task", (struct expected){6, 7});
    expect_work(pool_read(&rig.pool, 0), "mesh", (struct expected){12, 7});
}

static struct result run_compute(struct rig *rig, enum shader shader, int32_t loops, uint32_t groups)
{
    VkCommandBuffer commands = rig_begin(rig);
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, rig_pipeline(rig, (struct recipe){{shader}}));
    vkCmdPushConstants(commands, rig->compute_layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof(loops), &loops);
    rig_dispatch(rig, commands, 0, groups);
    commands_run(rig->app, commands);
    return pool_read(&rig->pool, 0);
}

static void check_compute(struct app *app, uint32_t api_version)
{
    const uint32_t groups = 9, runs = groups * RIG_GROUP;
    struct rig rig = {0};
    app_start_instance(app, (struct options){.api_version = api_version});
    rig_init(&rig, app, "status cs.*");
    struct result result = run_compute(&rig, WORK_COMP, 8, groups);
    expect_work(result, "cs", (struct expected){runs, 8, 1});
    assert_int_equal(count_of(result, "cs.atomics"), runs);
    assert_int_equal(count_of(result, "cs.buffer_bytes_written"), 4 * runs);
    assert_near(ratio_of(result, "cs.ops_share"), 100, 1e-9);
    assert_int_equal(rig.computed->runs, runs);
    for (uint32_t i = 0; i < runs; i++)
        assert_near(rig.computed->values[i] * 255, value_of_work(i % 3, 8), 1e-3);
}

static void test_compute(void **state)
{
    check_compute(*state, VK_API_VERSION_1_3);
}

static void test_compute_in_vulkan_1_0(void **state)
{
    check_compute(*state, VK_API_VERSION_1_0);
}

static void test_counts_pass_32_bits_even_in_one_invocation(void **state)
{
    const uint64_t loops = 60000, each = (256 * 5 * 64 + 2) * loops + 1;
    struct rig rig = {0};
    rig_start(&rig, *state, "cs.alu_ops");
    assert_true(each > UINT32_MAX);
    assert_int_equal(count_of(run_compute(&rig, HUGE_COMP, (int32_t)loops, 5), "cs.alu_ops"), each * 4 * 5);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        APP_TEST(test_the_family_is_listed_only_on_request),
        APP_TEST(test_draws_of_one_pipeline_count_apart),
        APP_TEST(test_many_draws_and_empty_ranges),
        APP_TEST(test_multiview_counts_every_view),
        APP_TEST(test_discarded_fragments_keep_their_counts),
        APP_TEST(test_a_sample_mask_keeps_the_tests_late),
        APP_TEST(test_tessellation_and_geometry),
        APP_TEST(test_task_and_mesh),
        APP_TEST(test_compute),
        APP_TEST(test_compute_in_vulkan_1_0),
        APP_TEST(test_counts_pass_32_bits_even_in_one_invocation),
    };
    setenv("DRAWMETER_SHADERS", "1", 1);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
