/* Performance queries beside everything else that a command buffer can hold. */
#include <pthread.h>

#include "tests/vulkan/scene.h"

#define SECONDARIES VK_RENDERING_CONTENTS_SECONDARY_COMMAND_BUFFERS_BIT

/* In a script, ( and ) are our query, [ and ] the application's, and a digit a quad that many columns wide.
 */
static void play(const struct scene *scene, const char *script, VkQueryPool ours, VkQueryPool theirs,
                 VkQueryControlFlags flags)
{
    VkCommandBuffer commands = commands_begin(scene->app);
    for (; *script; script++) {
        if (*script == '<')
            scene_begin(scene, commands, 0);
        else if (*script == '>')
            scene_end(scene, commands);
        else if (*script == '(' || *script == '[')
            vkCmdBeginQuery(commands, *script == '(' ? ours : theirs, 0, *script == '[' ? flags : 0);
        else if (*script == ')' || *script == ']')
            vkCmdEndQuery(commands, *script == ')' ? ours : theirs, 0);
        else
            scene_draw(scene, commands, (uint32_t)(*script - '0'));
    }
    commands_run(scene->app, commands);
}

static const struct overlap {
    const char *script;
    uint32_t their_columns, their_quads, our_columns, our_quads;
} overlaps[] = {
    {"<(1[2]4)>", 2, 1, 5, 2}, {"<[1(2)4]>", 7, 3, 0, 0}, {"<(1[2)4]>", 6, 2, 1, 1},
    {"<[1(2]4)>", 3, 2, 4, 1}, {"(<1[2]>)", 2, 1, 1, 1},  {"[<1(2)>]", 3, 2, 0, 0},
};

static void the_applications_occlusion_query_wins(void **state)
{
    struct app *app = *state;
    struct scene scene = {0};
    app_start(app, (struct options){.statistics = true});
    scene_init(&scene, app);
    for (size_t i = 0; i < DM_COUNT_OF(overlaps); i++) {
        struct pool pool = pool_create(app, "status samples.passed", 1),
                    unaffected = pool_create(app, "status gpu.time ia.* cmd.*", 1);
        VkQueryPool theirs = own_pool_create(app, VK_QUERY_TYPE_OCCLUSION, 0);
        play(&scene, overlaps[i].script, pool.handle, theirs, VK_QUERY_CONTROL_PRECISE_BIT);
        assert_int_equal(own_pool_read(app, theirs, 0), overlaps[i].their_columns * SCENE_SIZE);
        assert_int_equal(count_of(pool_read(&pool, 0), "samples.passed"),
                         overlaps[i].our_columns * SCENE_SIZE);
        assert_int_equal(count_of(pool_read(&pool, 0), "status"), 1);
        play(&scene, overlaps[i].script, unaffected.handle, own_pool_create(app, VK_QUERY_TYPE_OCCLUSION, 0),
             0);
        assert_int_equal(count_of(pool_read(&unaffected, 0), "status"), 0);
    }
}

static void the_applications_statistics_query_wins(void **state)
{
    struct app *app = *state;
    struct scene scene = {0};
    app_start(app, (struct options){.statistics = true});
    skip_unless(app->features.pipelineStatisticsQuery, "the driver has no pipeline statistics");
    scene_init(&scene, app);
    for (size_t i = 0; i < DM_COUNT_OF(overlaps); i++) {
        struct pool pool = pool_create(app, PORTABLE, 1);
        VkQueryPool theirs = own_pool_create(app, VK_QUERY_TYPE_PIPELINE_STATISTICS,
                                             VK_QUERY_PIPELINE_STATISTIC_INPUT_ASSEMBLY_VERTICES_BIT);
        play(&scene, overlaps[i].script, pool.handle, theirs, 0);
        struct result result = pool_read(&pool, 0);
        assert_int_equal(own_pool_read(app, theirs, 0), overlaps[i].their_quads * 6);
        assert_int_equal(count_of(result, "ia.vertices"), overlaps[i].our_quads * 6);
        assert_int_equal(count_of(result, "status"), 1);
        assert_true(isnan(ratio_of(result, "vs.reuse")));
    }
}

/* RenderDoc does this, though Vulkan forbids it. What goes down to the driver must be valid. */
static void queries_straddle_render_pass_boundaries(void **state)
{
    struct app *app = *state;
    struct scene scene = {0};
    app_start(app, (struct options){.no_validation = validation_is_above()});
    scene_init(&scene, app);
    const char *scripts[] = {"(<3)1>", "<1(3>)"};
    for (size_t i = 0; i < DM_COUNT_OF(scripts); i++) {
        struct pool pool = pool_create(app, PORTABLE, 1);
        play(&scene, scripts[i], pool.handle, VK_NULL_HANDLE, 0);
        assert_quads(pool_read(&pool, 0), 1, 3);
    }

    struct pool pool = pool_create(app, PORTABLE, 3);
    VkCommandBuffer commands = commands_begin(app), secondary = scene_secondary(&scene);
    scene_measure_draw(&scene, secondary, &pool, 1, 5);
    OK(vkEndCommandBuffer(secondary));
    vkCmdBeginQuery(commands, pool.handle, 0, 0);
    scene_begin(&scene, commands, SECONDARIES);
    vkCmdEndQuery(commands, pool.handle, 0);
    vkCmdExecuteCommands(commands, 1, &secondary);
    vkCmdBeginQuery(commands, pool.handle, 2, 0);
    scene_end(&scene, commands);
    vkCmdEndQuery(commands, pool.handle, 2);
    commands_run(app, commands);
    assert_quads(pool_read(&pool, 1), 1, 5);
    for (uint32_t query = 0; query < 3; query += 2) {
        assert_int_equal(count_of(pool_read(&pool, query), "status"), 1);
        assert_int_equal(count_of(pool_read(&pool, query), "samples.passed"), 0);
    }
}

static void two_pools_take_turns(void **state)
{
    struct app *app = *state;
    struct scene scene = {0};
    app_start_instance(app, (struct options){.extensions = {VK_EXT_TRANSFORM_FEEDBACK_EXTENSION_NAME}});
    skip_unless(app_has_extension(app, VK_EXT_TRANSFORM_FEEDBACK_EXTENSION_NAME),
                "the driver has no indexed queries");
    app_start_device(app);
    scene_init(&scene, app);
    struct pool first = pool_create(app, PORTABLE, 2), second = pool_create(app, "samples.passed", 1);
    VkCommandBuffer commands = commands_begin(app);
    scene_begin(&scene, commands, 0);
    scene_measure_draw(&scene, commands, &first, 0, 1);
    DEVICE_CALL(app, vkCmdBeginQueryIndexedEXT)(commands, second.handle, 0, 0, 0);
    scene_draw(&scene, commands, 2);
    DEVICE_CALL(app, vkCmdEndQueryIndexedEXT)(commands, second.handle, 0, 0);
    scene_measure_draw(&scene, commands, &first, 1, 4);
    scene_end(&scene, commands);
    commands_run(app, commands);
    assert_quads(pool_read(&first, 0), 1, 1);
    assert_quads(pool_read(&first, 1), 1, 4);
    assert_int_equal(count_of(pool_read(&second, 0), "samples.passed"), 2 * SCENE_SIZE);
}

static void a_query_in_a_secondary_matches_an_inline_one(void **state)
{
    struct app *app = *state;
    app_start(app, (struct options){0});
    for (int is_dynamic = 0; is_dynamic < 2; is_dynamic++) {
        struct scene scene = {.is_dynamic = is_dynamic};
        scene_init(&scene, app);
        struct pool pool = pool_create(app, PORTABLE, 2);
        play(&scene, "<(9)>", pool.handle, VK_NULL_HANDLE, 0);
        VkCommandBuffer commands = commands_begin(app), secondary = scene_secondary(&scene);
        scene_measure_draw(&scene, secondary, &pool, 1, 9);
        OK(vkEndCommandBuffer(secondary));
        scene_begin(&scene, commands, SECONDARIES);
        vkCmdExecuteCommands(commands, 1, &secondary);
        scene_end(&scene, commands);
        commands_run(app, commands);
        assert_quads(pool_read(&pool, 1), 1, 9);
        assert_memory_equal(pool_read(&pool, 0).values + 1, pool_read(&pool, 1).values + 1,
                            (pool.count - 1) * sizeof(uint64_t));
    }
}

static void a_secondary_inside_a_query_is_flagged(void **state)
{
    struct app *app = *state;
    struct scene scene = {0};
    app_start(app, (struct options){0});
    scene_init(&scene, app);
    if (validation_is_above()) {
        allow_message("00101");
        allow_message("07594");
    }
    struct pool pool = pool_create(app, PORTABLE, 1),
                timed = pool_create(app, "status gpu.time cmd.draws", 1);
    VkCommandBuffer commands = commands_begin(app), secondary = scene_secondary(&scene);
    scene_draw(&scene, secondary, 9);
    OK(vkEndCommandBuffer(secondary));
    for (int i = 0; i < 2; i++) {
        vkCmdBeginQuery(commands, i ? timed.handle : pool.handle, 0, 0);
        scene_dispatch(&scene, commands, 1);
        scene_begin(&scene, commands, SECONDARIES);
        vkCmdExecuteCommands(commands, 1, &secondary);
        scene_end(&scene, commands);
        vkCmdEndQuery(commands, i ? timed.handle : pool.handle, 0);
    }
    commands_run(app, commands);
    assert_int_equal(count_of(pool_read(&pool, 0), "status"), 1);
    assert_int_equal(count_of(pool_read(&timed, 0), "status"), 0);
    assert_int_equal(count_of(pool_read(&timed, 0), "cmd.draws"), 1);
    assert_true(count_of(pool_read(&timed, 0), "gpu.time") > 0);
}

static void a_suspended_render_pass_is_one_unit(void **state)
{
    struct app *app = *state;
    struct scene scene = {.is_dynamic = true};
    app_start(app, (struct options){0});
    scene_init(&scene, app);
    struct pool pool = pool_create(app, PORTABLE, 3);
    VkCommandBuffer chain[3];
    for (uint32_t i = 0; i < 3; i++) {
        chain[i] = commands_begin(app);
        scene_begin(&scene, chain[i],
                    (i ? VK_RENDERING_RESUMING_BIT : 0) | (i < 2 ? VK_RENDERING_SUSPENDING_BIT : 0));
        scene_measure_draw(&scene, chain[i], &pool, i, 1 + i);
        scene_end(&scene, chain[i]);
        OK(vkEndCommandBuffer(chain[i]));
    }
    OK(vkQueueSubmit(app->queue, 1,
                     &(VkSubmitInfo){.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                                     .commandBufferCount = 3,
                                     .pCommandBuffers = chain},
                     VK_NULL_HANDLE));
    for (uint32_t i = 0; i < 3; i++)
        assert_quads(pool_read(&pool, i), 1, 1 + i);
}

enum {
    THREADS = 4,
    DRAWS = 100
};

struct worker {
    const struct scene *scene;
    const struct pool *pool;
    VkCommandBuffer commands;
    uint32_t index;
    pthread_t thread;
};

static void *record_draws(void *argument)
{
    const struct worker *worker = argument;
    for (int round = 0; round < 5; round++) {
        commands_restart(worker->commands);
        scene_begin(worker->scene, worker->commands, 0);
        for (uint32_t draw = 0; draw < DRAWS; draw++)
            scene_measure_draw(worker->scene, worker->commands, worker->pool, worker->index * DRAWS + draw,
                               1 + worker->index);
        scene_end(worker->scene, worker->commands);
        OK(vkEndCommandBuffer(worker->commands));
    }
    return NULL;
}

static void threads_record_on_two_devices(void **state)
{
    struct app *apps[] = {*state, &(struct app){0}};
    struct scene scenes[2] = {{0}, {0}};
    struct pool pools[2];
    for (int i = 0; i < 2; i++) {
        app_start(apps[i], (struct options){0});
        scene_init(&scenes[i], apps[i]);
        pools[i] = pool_create(apps[i], PORTABLE, THREADS * DRAWS);
    }
    struct worker workers[THREADS];
    for (uint32_t i = 0; i < THREADS; i++) {
        struct app *app = apps[i % 2];
        VkCommandPoolCreateInfo info = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                        .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT};
        VkCommandPool pool;
        OK(vkCreateCommandPool(app->device, &info, NULL, &pool));
        OWN(app, CommandPool, pool);
        workers[i] =
            (struct worker){&scenes[i % 2], &pools[i % 2],
                            commands_allocate(app, pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY), .index = i};
        assert_int_equal(pthread_create(&workers[i].thread, NULL, record_draws, &workers[i]), 0);
    }
    for (uint32_t i = 0; i < THREADS; i++) {
        pthread_join(workers[i].thread, NULL);
        submit(apps[i % 2], workers[i].commands, (struct submit){0});
    }
    for (uint32_t query = 0; query < THREADS * DRAWS; query++)
        assert_quads(pool_read(&pools[query / DRAWS % 2], query), 1, 1 + query / DRAWS);
    app_stop(apps[1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        APP_TEST(the_applications_occlusion_query_wins),
        APP_TEST(the_applications_statistics_query_wins),
        APP_TEST(queries_straddle_render_pass_boundaries),
        APP_TEST(two_pools_take_turns),
        APP_TEST(a_query_in_a_secondary_matches_an_inline_one),
        APP_TEST(a_secondary_inside_a_query_is_flagged),
        APP_TEST(a_suspended_render_pass_is_one_unit),
        APP_TEST(threads_record_on_two_devices),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
