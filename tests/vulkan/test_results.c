/* The layout, lifetime and availability of results. */
#include "tests/vulkan/scene.h"

static void results_keep_the_requested_order_and_the_padding(void **state)
{
    struct app *app = *state;
    struct scene scene = {0};
    app_start(app, (struct options){0});
    scene_init(&scene, app);
    struct pool pool = pool_create(app, "samples.passed status cmd.draws samples.passed", 2);
    VkCommandBuffer commands = commands_begin(app);
    scene_begin(&scene, commands, 0);
    scene_measure_draw(&scene, commands, &pool, 1, 2);
    scene_measure_draw(&scene, commands, &pool, 0, 1);
    scene_end(&scene, commands);
    commands_run(app, commands);

    uint64_t data[] = {9, 9, 9, 9, 9, 9, 9, 9, 9, 9};
    OK(vkGetQueryPoolResults(app->device, pool.handle, 0, 2, sizeof(data), data, 5 * sizeof(data[0]), 0));
    assert_memory_equal(data, ((uint64_t[]){64, 0, 1, 64, 9, 128, 0, 1, 128, 9}), sizeof(data));
    /* Older validation applies this stride rule to a single query too. */
    if (validation_is_above())
        allow_message("04519");
    OK(vkGetQueryPoolResults(app->device, pool.handle, 1, 1, 4 * sizeof(data[0]), data, 0, 0));
    assert_memory_equal(data, ((uint64_t[]){128, 0, 1, 128, 9}), 5 * sizeof(data[0]));
}

/* What the CTS does: every second counter, every pass, and the lock and command buffer gone before reading.
 */
static void run_as_the_cts(struct app *app, bool draws, uint32_t pool_count)
{
    struct scene scene = {0};
    app_start(app, (struct options){0});
    scene_init(&scene, app);
    struct counters counters = app_counters(app, 0);
    struct pool pools[2];
    for (uint32_t p = 0; p < pool_count; p++) {
        const char *ids = "";
        for (uint32_t i = p; i < DM_MIN(counters.count, POOL_COUNTERS); i += 2)
            ids = dm_arena_printf(&app->arena, "%s %s", ids, counters.texts[i].name);
        pools[p] = pool_create(app, ids, 1);
    }
    VkCommandBuffer commands = commands_begin(app);
    for (uint32_t p = 0; p < pool_count; p++) {
        vkCmdBeginQuery(commands, pools[p].handle, 0, 0);
        if (draws) {
            scene_begin(&scene, commands, 0);
            scene_draw(&scene, commands, 64);
            scene_end(&scene, commands);
        } else {
            scene_dispatch(&scene, commands, 8);
        }
        vkCmdEndQuery(commands, pools[p].handle, 0);
    }
    OK(vkEndCommandBuffer(commands));
    for (uint32_t pass = 0; pass < pools[pool_count - 1].passes; pass++) {
        VkFence fence = fence_create(app);
        submit(app, commands, (struct submit){.pass = pass, .fence = fence});
        OK(vkWaitForFences(app->device, 1, &fence, VK_TRUE, UINT64_MAX));
    }
    app_unlock(app);
    OK(vkResetCommandBuffer(commands, 0));
    for (uint32_t p = 0; p < pool_count; p++) {
        struct result result = pool_read(&pools[p], 0);
        for (uint32_t i = 0; i < pools[p].count; i++)
            assert_int_not_equal(result.values[i].uint64, result.values[POOL_COUNTERS - 1].uint64);
    }
    app_stop(app);
}

static void the_cts_query_cases_pass(void **state)
{
    for (uint32_t variant = 0; variant < 4; variant++)
        run_as_the_cts(*state, variant % 2, 1 + variant / 2);
}

static void results_outlive_the_lock_and_the_command_buffer(void **state)
{
    struct app *app = *state;
    struct scene scene = {0};
    app_start(app, (struct options){0});
    scene_init(&scene, app);
    struct pool pool = pool_create(app, PORTABLE, 2);
    for (uint32_t query = 0; query < 2; query++) {
        VkCommandBuffer commands = commands_begin(app);
        scene_begin(&scene, commands, 0);
        scene_measure_draw(&scene, commands, &pool, query, 7 + query);
        scene_end(&scene, commands);
        commands_run(app, commands);
        vkFreeCommandBuffers(app->device, app->command_pool, 1, &commands);
    }
    app_unlock(app);
    assert_quads(pool_read(&pool, 0), 1, 7);
    assert_quads(pool_read(&pool, 1), 1, 8);
}

static void an_unavailable_query_leaves_its_memory_alone(void **state)
{
    struct app *app = *state;
    struct scene scene = {0};
    app_start(app, (struct options){0});
    scene_init(&scene, app);
    struct pool pool = pool_create(app, "cmd.dispatches", 2);
    submit(app, scene_record_dispatch(&scene, &pool, 1, 1), (struct submit){0});
    OK(vkDeviceWaitIdle(app->device));
    if (validation_is_above()) {
        allow_message("03231");
        allow_message("09441");
    }
    uint64_t data[] = {9, 9};
    assert_int_equal(vkGetQueryPoolResults(app->device, pool.handle, 0, 2, sizeof(data), data, 8, 0),
                     VK_NOT_READY);
    assert_memory_equal(data, ((uint64_t[]){9, 1}), sizeof(data));
}

static void a_queued_reset_takes_effect_when_it_runs(void **state)
{
    struct app *app = *state;
    struct scene scene = {0};
    app_start(app, (struct options){0});
    scene_init(&scene, app);
    struct pool pool = pool_create(app, "cmd.dispatches", 1);
    submit(app, scene_record_dispatch(&scene, &pool, 0, 1), (struct submit){0});
    OK(vkDeviceWaitIdle(app->device));
    VkSemaphore timeline = semaphore_create(app, VK_SEMAPHORE_TYPE_TIMELINE);
    submit(app, pool_record_reset(&pool), (struct submit){.wait = timeline});
    /* Validation applies a reset when it is submitted. */
    if (validation_is_above()) {
        allow_message("03231");
        allow_message("09441");
    }
    struct result result;
    VkResult before = pool_try_read(&pool, 0, VK_QUERY_RESULT_WAIT_BIT, &result);
    semaphore_signal(app, timeline);
    OK(before);
    assert_int_equal(count_of(result, "cmd.dispatches"), 1);
    OK(vkDeviceWaitIdle(app->device));
    assert_int_equal(pool_try_read(&pool, 0, 0, &result), VK_NOT_READY);
}

static void a_reset_and_a_query_share_a_batch_of_a_device_group(void **state)
{
    /* Validation mistakes one batch for one command buffer (VUID 02863). */
    struct app *app = *state;
    struct scene scene = {0};
    app_start(app, (struct options){.no_validation = validation_is_above()});
    scene_init(&scene, app);
    struct pool pool = pool_create(app, "cmd.dispatches", 1);
    VkCommandBuffer commands[] = {pool_record_reset(&pool), scene_record_dispatch(&scene, &pool, 0, 1)};
    VkDeviceGroupSubmitInfo group = {.sType = VK_STRUCTURE_TYPE_DEVICE_GROUP_SUBMIT_INFO,
                                     .commandBufferCount = 2,
                                     .pCommandBufferDeviceMasks = (uint32_t[]){1, 1}};
    VkSubmitInfo batches[] = {{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO},
                              {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                               .pNext = &group,
                               .commandBufferCount = 2,
                               .pCommandBuffers = commands}};
    OK(vkQueueSubmit(app->queue, 2, batches, VK_NULL_HANDLE));
    assert_int_equal(count_of(pool_read(&pool, 0), "cmd.dispatches"), 1);
    assert_int_equal(group.commandBufferCount, 2);
}

static void many_queries_cross_chunks(void **state)
{
    enum {
        QUERIES = 700
    };
    struct app *app = *state;
    struct scene scene = {0};
    app_start(app, (struct options){0});
    scene_init(&scene, app);
    struct pool pool = pool_create(app, PORTABLE, QUERIES);
    VkCommandBuffer commands = commands_begin(app);
    scene_begin(&scene, commands, 0);
    for (uint32_t query = 0; query < QUERIES; query++)
        scene_measure_draw(&scene, commands, &pool, query, 1 + query % 61);
    scene_end(&scene, commands);
    commands_run(app, commands);
    for (uint32_t query = 0; query < QUERIES; query++)
        assert_quads(pool_read(&pool, query), 1, 1 + query % 61);
}

static void misuse_is_refused_or_dropped(void **state)
{
    struct app *app = *state;
    struct scene scene = {0};
    app_start(app, (struct options){.no_validation = validation_is_above()});
    scene_init(&scene, app);
    uint32_t index = 100000;
    VkQueryPoolPerformanceCreateInfoKHR selection = {VK_STRUCTURE_TYPE_QUERY_POOL_PERFORMANCE_CREATE_INFO_KHR,
                                                     NULL, 0, 1, &index};
    VkQueryPoolCreateInfo info = {VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO, &selection, 0,
                                  VK_QUERY_TYPE_PERFORMANCE_QUERY_KHR,      1,          0};
    VkQueryPool refused;
    assert_int_equal(vkCreateQueryPool(app->device, &info, NULL, &refused), VK_ERROR_UNKNOWN);

    struct pool pool = pool_create(app, "cmd.dispatches", 1);
    VkCommandBuffer commands = commands_begin(app);
    vkCmdBeginQuery(commands, pool.handle, 5, 0);
    vkCmdEndQuery(commands, pool.handle, 5);
    vkCmdCopyQueryPoolResults(commands, pool.handle, 0, 1, scene.buffer, 16, 8, VK_QUERY_RESULT_WAIT_BIT);
    commands_run(app, commands);
    assert_int_equal(scene.words[5], 1);
    uint32_t too_small;
    assert_int_equal(
        vkGetQueryPoolResults(app->device, pool.handle, 0, 1, sizeof(too_small), &too_small, 8, 0),
        VK_ERROR_UNKNOWN);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        APP_TEST(results_keep_the_requested_order_and_the_padding),
        APP_TEST(the_cts_query_cases_pass),
        APP_TEST(results_outlive_the_lock_and_the_command_buffer),
        APP_TEST(an_unavailable_query_leaves_its_memory_alone),
        APP_TEST(a_queued_reset_takes_effect_when_it_runs),
        APP_TEST(a_reset_and_a_query_share_a_batch_of_a_device_group),
        APP_TEST(many_queries_cross_chunks),
        APP_TEST(misuse_is_refused_or_dropped),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
