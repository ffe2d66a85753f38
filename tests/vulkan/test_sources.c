/* Sources that the host programs, through the test layer: see tests/fakes/test_sources.c. */
#include "tests/vulkan/scene.h"

#define TRIO "trio.c status trio.a cmd.dispatches trio.b"

static void assert_trio(struct result result)
{
    assert_memory_equal(result.values, ((uint64_t[]){3000, 0, 1000, 1, 2000}), 5 * sizeof(uint64_t));
}

static void start(struct app *app, struct scene *scene, struct options options)
{
    options.test_sources = true;
    app_start(app, options);
    scene_init(scene, app);
}

static void three_passes_run_back_to_back_in_any_order(void **state)
{
    struct app *app = *state;
    for (int variant = 0; variant < 4; variant++) {
        struct scene scene = {0};
        start(app, &scene, (struct options){.no_timelines = variant & 1});
        struct pool pool = pool_create(app, TRIO, 1);
        assert_int_equal(pool.passes, 3);
        VkCommandBuffer commands = scene_record_dispatch(&scene, &pool, 0, 2000);
        for (uint32_t i = 0; i < 3; i++)
            submit(app, commands, (struct submit){.pass = (i + 2) % 3, .version2 = variant & 2});
        assert_trio(pool_read(&pool, 0));
        app_stop(app);
    }
}

static void three_passes_share_one_submit(void **state)
{
    struct app *app = *state;
    struct scene scene = {0};
    start(app, &scene, (struct options){0});
    struct pool pool = pool_create(app, TRIO, 1);
    VkCommandBuffer commands = scene_record_dispatch(&scene, &pool, 0, 2000);
    VkPerformanceQuerySubmitInfoKHR passes[3];
    VkSubmitInfo batches[3];
    for (uint32_t i = 0; i < 3; i++) {
        passes[i] = (VkPerformanceQuerySubmitInfoKHR){VK_STRUCTURE_TYPE_PERFORMANCE_QUERY_SUBMIT_INFO_KHR,
                                                      NULL, (i + 2) % 3};
        batches[i] = (VkSubmitInfo){VK_STRUCTURE_TYPE_SUBMIT_INFO, &passes[i], .commandBufferCount = 1,
                                    .pCommandBuffers = &commands};
    }
    /* Validation does not tell the passes of one submit apart. */
    if (validation_is_above())
        allow_message("00807");
    VkFence fence = fence_create(app);
    OK(vkQueueSubmit(app->queue, 3, batches, fence));
    OK(vkWaitForFences(app->device, 1, &fence, VK_TRUE, UINT64_MAX));
    struct result result;
    OK(pool_try_read(&pool, 0, 0, &result));
    assert_trio(result);
}

static void each_pass_may_be_recorded_anew(void **state)
{
    struct app *app = *state;
    struct scene scene = {0};
    start(app, &scene, (struct options){0});
    struct pool pool = pool_create(app, PORTABLE " trio.*", 1);
    VkCommandBuffer commands = commands_allocate(app, app->command_pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
    for (uint32_t pass = 0; pass < 3; pass++) {
        commands_restart(commands);
        scene_begin(&scene, commands, 0);
        scene_measure_draw(&scene, commands, &pool, 0, 12);
        scene_end(&scene, commands);
        OK(vkEndCommandBuffer(commands));
        submit(app, commands, (struct submit){.pass = pass});
        OK(vkDeviceWaitIdle(app->device));
    }
    struct result result = pool_read(&pool, 0);
    assert_quads(result, 1, 12);
    assert_memory_equal(result.values + pool.count - 3, ((uint64_t[]){1000, 2000, 3000}),
                        3 * sizeof(uint64_t));
}

static void every_kind_of_reset_clears_every_pass(void **state)
{
    /* Validation knows neither the creation flag nor that one reset serves all passes; reading early is our
     * misuse. */
    struct app *app = *state;
    struct scene scene = {0};
    start(app, &scene, (struct options){.no_validation = validation_is_above()});
    const VkFlags reset_at_creation = 1;
    struct pool pool = pool_create_unreset(app, "trio.* samples.passed", 1, 0, reset_at_creation);
    struct result result;
    for (uint32_t round = 0; round < 3; round++) {
        if (round == 1)
            submit(app, pool_record_reset(&pool), (struct submit){0});
        else if (round == 2)
            vkResetQueryPool(app->device, pool.handle, 0, 1);
        VkCommandBuffer commands = commands_begin(app);
        scene_begin(&scene, commands, 0);
        scene_measure_draw(&scene, commands, &pool, 0, 1 + round);
        scene_end(&scene, commands);
        OK(vkEndCommandBuffer(commands));
        for (uint32_t pass = 0; pass < 3; pass++) {
            OK(vkDeviceWaitIdle(app->device));
            assert_int_equal(pool_try_read(&pool, 0, 0, &result), VK_NOT_READY);
            submit(app, commands, (struct submit){.pass = (pass + round) % 3});
        }
        assert_memory_equal(pool_read(&pool, 0).values,
                            ((uint64_t[]){1000, 2000, 3000, (uint64_t)(1 + round) * SCENE_SIZE}),
                            4 * sizeof(uint64_t));
        OK(vkDeviceWaitIdle(app->device));
    }
}

static void a_surplus_pass_is_ignored_and_a_repeat_wins(void **state)
{
    struct app *app = *state;
    struct scene scene = {0};
    start(app, &scene, (struct options){.no_validation = validation_is_above()});
    struct pool pool = pool_create(app, "trio.b status cmd.dispatches", 1);
    VkCommandBuffer twice = commands_begin(app);
    vkCmdBeginQuery(twice, pool.handle, 0, 0);
    scene_dispatch(&scene, twice, 1);
    scene_dispatch(&scene, twice, 1);
    vkCmdEndQuery(twice, pool.handle, 0);
    OK(vkEndCommandBuffer(twice));
    VkCommandBuffer once = scene_record_dispatch(&scene, &pool, 0, 1);
    submit(app, once, (struct submit){0});
    submit(app, twice, (struct submit){0});
    submit(app, once, (struct submit){.pass = 2});
    OK(vkDeviceWaitIdle(app->device));
    assert_memory_equal(pool_read(&pool, 0).values, ((uint64_t[]){2000, 0, 2}), 3 * sizeof(uint64_t));
}

/* Were a submit to wait, it would reach the limit only long after this test's alarm. */
static void passes_wait_behind_a_late_timeline_on_the_gpu(void **state)
{
    struct app *app = *state;
    struct scene scene = {0};
    setenv("DRAWMETER_WAIT_LIMIT_MS", "600000", 1);
    start(app, &scene, (struct options){0});
    struct pool pool = pool_create(app, TRIO, 1);
    VkCommandBuffer commands = scene_record_dispatch(&scene, &pool, 0, 1);
    VkSemaphore late = semaphore_create(app, VK_SEMAPHORE_TYPE_TIMELINE);
    VkSemaphore between = semaphore_create(app, VK_SEMAPHORE_TYPE_TIMELINE);
    submit(app, commands, (struct submit){.pass = 0, .wait = late});
    submit(app, commands, (struct submit){.pass = 1, .signal = between});
    submit(app, commands, (struct submit){.pass = 2, .wait = between, .version2 = true});
    semaphore_signal(app, late);
    assert_trio(pool_read(&pool, 0));
}

static void a_late_host_event_costs_a_bounded_wait(void **state)
{
    struct app *app = *state;
    struct scene scene = {0};
    setenv("DRAWMETER_WAIT_LIMIT_MS", "30", 1);
    start(app, &scene, (struct options){.no_timelines = true});
    struct pool pool = pool_create(app, "status trio.a trio.b", 1);
    VkEvent event;
    OK(vkCreateEvent(app->device, &(VkEventCreateInfo){.sType = VK_STRUCTURE_TYPE_EVENT_CREATE_INFO}, NULL,
                     &event));
    OWN(app, Event, event);
    VkCommandBuffer blocker = commands_begin(app), commands = scene_record_dispatch(&scene, &pool, 0, 1);
    vkCmdWaitEvents(blocker, 1, &event, VK_PIPELINE_STAGE_HOST_BIT, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0,
                    NULL, 0, NULL, 0, NULL);
    OK(vkEndCommandBuffer(blocker));
    allow_message("vkSetEvent");
    submit(app, blocker, (struct submit){0});
    submit(app, commands, (struct submit){.pass = 0});
    submit(app, commands, (struct submit){.pass = 1});
    OK(vkSetEvent(app->device, event));
    assert_int_equal(count_of(pool_read(&pool, 0), "status"), 32);
}

static void pools_that_disagree_in_one_batch_are_flagged(void **state)
{
    struct app *app = *state;
    struct scene scene = {0};
    start(app, &scene, (struct options){0});
    struct pool pools[] = {pool_create(app, "status trio.a", 1), pool_create(app, "status trio.b", 1)};
    VkCommandBuffer commands = commands_begin(app);
    for (int i = 0; i < 2; i++) {
        vkCmdBeginQuery(commands, pools[i].handle, 0, 0);
        vkCmdEndQuery(commands, pools[i].handle, 0);
    }
    commands_run(app, commands);
    assert_memory_equal(pool_read(&pools[0], 0).values, ((uint64_t[]){0, 1000}), 2 * sizeof(uint64_t));
    assert_memory_equal(pool_read(&pools[1], 0).values, ((uint64_t[]){32, 0}), 2 * sizeof(uint64_t));
}

static void a_busy_lock_times_out_and_then_succeeds(void **state)
{
    struct app *app = *state;
    app_start(app, (struct options){.test_sources = true});
    app_unlock(app);
    setenv("DM_TEST_BUSY", "1", 1);
    assert_int_equal(app_lock(app, 0), VK_TIMEOUT);
    assert_int_equal(app_lock(app, 2000000), VK_TIMEOUT);
    unsetenv("DM_TEST_BUSY");
    OK(app_lock(app, 0));
}

static struct result measure_stream(struct app *app, struct pool *pool)
{
    struct scene scene = {0};
    start(app, &scene, (struct options){0});
    skip_unless(app_has_extension(app, VK_EXT_CALIBRATED_TIMESTAMPS_EXTENSION_NAME),
                "the driver has no calibrated timestamps");
    *pool = pool_create(app, "status gpu.time ticker.ticks", 1);
    VkFence fence = fence_create(app);
    submit(app, scene_record_dispatch(&scene, pool, 0, 4000), (struct submit){.fence = fence});
    OK(vkWaitForFences(app->device, 1, &fence, VK_TRUE, UINT64_MAX));
    struct result result;
    OK(pool_try_read(pool, 0, 0, &result));
    return result;
}

static void a_stream_is_ready_when_the_fence_is(void **state)
{
    struct pool pool;
    struct result result = measure_stream(*state, &pool);
    uint64_t time = count_of(result, "gpu.time");
    assert_near(count_of(result, "ticker.ticks"), 3 * time, 6);
    assert_int_equal(count_of(result, "status") & ~2U, 16);
    /* Ten samples take 100 microseconds, give or take one. */
    if (time < 90000 || time > 110000)
        assert_int_equal(count_of(result, "status") & 2, time < 100000 ? 2 : 0);
}

static void a_stream_that_overflows_is_flagged(void **state)
{
    struct pool pool;
    setenv("DM_TEST_STREAM", "overflow", 1);
    assert_true(count_of(measure_stream(*state, &pool), "status") & 4);
}

static void a_stream_that_stalls_is_given_up_on(void **state)
{
    struct pool pool;
    setenv("DM_TEST_STREAM", "stall", 1);
    setenv("DRAWMETER_WAIT_LIMIT_MS", "30", 1);
    assert_true(count_of(measure_stream(*state, &pool), "status") & 4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        APP_TEST(three_passes_run_back_to_back_in_any_order),
        APP_TEST(three_passes_share_one_submit),
        APP_TEST(each_pass_may_be_recorded_anew),
        APP_TEST(every_kind_of_reset_clears_every_pass),
        APP_TEST(a_surplus_pass_is_ignored_and_a_repeat_wins),
        APP_TEST(passes_wait_behind_a_late_timeline_on_the_gpu),
        APP_TEST(a_late_host_event_costs_a_bounded_wait),
        APP_TEST(pools_that_disagree_in_one_batch_are_flagged),
        APP_TEST(a_busy_lock_times_out_and_then_succeeds),
        APP_TEST(a_stream_is_ready_when_the_fence_is),
        APP_TEST(a_stream_that_overflows_is_flagged),
        APP_TEST(a_stream_that_stalls_is_given_up_on),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
