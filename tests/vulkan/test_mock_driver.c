/* What no driver at hand has: see tests/fakes/mock_driver.h. */
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include "tests/vulkan/scene.h"

/* After the prototypes, which this header would hide. */
#include "layer/vulkan/core/compat.h"

static VkCommandBuffer record_on_family(struct app *app, const struct scene *scene, const struct pool *pool,
                                        uint32_t family, uint32_t groups)
{
    VkCommandPool graphics = app->command_pool;
    OK(vkCreateCommandPool(
        app->device, &(VkCommandPoolCreateInfo){VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, NULL, 0, family},
        NULL, &app->command_pool));
    OWN(app, CommandPool, app->command_pool);
    VkCommandBuffer commands = scene_record_dispatch(scene, pool, 0, groups);
    app->command_pool = graphics;
    return commands;
}

static VkQueue queue_of(struct app *app, uint32_t family, uint32_t index)
{
    VkQueue queue;
    vkGetDeviceQueue(app->device, family, index, &queue);
    return queue;
}

static void each_queue_family_lists_what_it_can_count(void **state)
{
    struct app *app = *state;
    struct scene scene = {0};
    app_start(app, (struct options){0});
    scene_init(&scene, app);
    assert_int_equal(app_counters(app, 2).count, 0);
    struct pool pool = pool_create_unreset(app, "*", 1, 1, 0);
    const char *ids[] = {"gpu.time",       "status",       "cs.invocations",
                         "cmd.dispatches", "cmd.barriers", "cmd.pipeline_binds"};
    assert_int_equal(pool.count, DM_COUNT_OF(ids));
    for (size_t i = 0; i < DM_COUNT_OF(ids); i++)
        assert_string_equal(pool.ids[i], ids[i]);
    vkResetQueryPool(app->device, pool.handle, 0, 1);
    submit(app, record_on_family(app, &scene, &pool, 1, 5), (struct submit){.queue = queue_of(app, 1, 0)});
    assert_memory_equal(pool_read(&pool, 0).values,
                        ((uint64_t[]){(uint64_t)5 * MOCK_NANOSECONDS_PER_UNIT, 0, 5, 1, 1, 1}),
                        6 * sizeof(uint64_t));
    assert_false(mock.saw_extension || mock.saw_feature_structure || mock.saw_pass_structure);
}

static void time_is_exact_across_a_wrap_and_absent_stages_are_zero(void **state)
{
    struct app *app = *state;
    struct scene scene = {0};
    mock.first_tick = (UINT64_C(1) << 36) - 8000;
    app_start(app, (struct options){0});
    scene_init(&scene, app);
    struct pool pool = pool_create(app, "gpu.time status ia.vertices tcs.* tes.* gs.* cs.*", 3);
    VkCommandBuffer commands = commands_begin(app);
    scene_begin(&scene, commands, 0);
    for (uint32_t query = 0; query < 3; query++) {
        scene_measure_draw(&scene, commands, &pool, query, 1);
        if (query == 1)
            scene_draw(&scene, commands, 1);
    }
    scene_end(&scene, commands);
    commands_run(app, commands);
    for (uint32_t query = 0; query < 3; query++)
        assert_memory_equal(pool_read(&pool, query).values,
                            ((uint64_t[8]){(uint64_t)6 * MOCK_NANOSECONDS_PER_UNIT, 0, 6}),
                            8 * sizeof(uint64_t));
}

static void a_tiler_times_only_whole_passes(void **state)
{
    mock.is_tiler = true;
    app_start_instance(*state, (struct options){0});
    struct counters counters = app_counters(*state, 0);
    assert_string_equal(counters.texts[counters.count - 1].name, "gpu.time");
    assert_int_equal(counters.values[counters.count - 1].scope, VK_PERFORMANCE_COUNTER_SCOPE_RENDER_PASS_KHR);
    assert_int_equal(counters.values[counters.count - 2].scope, VK_PERFORMANCE_COUNTER_SCOPE_COMMAND_KHR);
}

static void a_read_only_chain_with_an_unknown_structure_gets_through(void **state)
{
    struct chain {
        VkBaseInStructure unknown;
        VkPhysicalDeviceFeatures2 features;
        VkPhysicalDevicePerformanceQueryFeaturesKHR ours;
    } *chain = mmap(NULL, sizeof(*chain), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    *chain = (struct chain){
        {MOCK_UNKNOWN_STRUCTURE, (void *)&chain->features},
        {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, .pNext = &chain->ours},
        {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PERFORMANCE_QUERY_FEATURES_KHR, NULL, VK_TRUE, VK_TRUE}};
    assert_int_equal(mprotect(chain, sizeof(*chain), PROT_READ), 0);

    struct app *app = *state;
    app_start_instance(app, (struct options){0});
    allow_message("VUID-VkDeviceCreateInfo-pNext-pNext");
    const char *extension = VK_KHR_PERFORMANCE_QUERY_EXTENSION_NAME;
    VkDeviceQueueCreateInfo queue = {VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, NULL, 0, 0, 1, &(float){1}};
    VkDeviceCreateInfo info = {
        VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, chain, 0, 1, &queue, .enabledExtensionCount = 1,
        .ppEnabledExtensionNames = &extension};
    OK(vkCreateDevice(app->gpu, &info, NULL, &app->device));
    munmap(chain, sizeof(*chain));
    assert_true(mock.saw_unknown_structure || getenv("DM_TEST_VALIDATION"));
    app->queue = queue_of(app, 0, 0);
    OK(vkCreateCommandPool(app->device,
                           &(VkCommandPoolCreateInfo){.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO},
                           NULL, &app->command_pool));
    OK(app_lock(app, 0));

    struct scene scene = {0};
    scene_init(&scene, app);
    struct pool pools[] = {pool_create(app, "status cs.invocations", 1),
                           pool_create(app, "status gpu.time", 1)};
    for (int i = 0; i < 2; i++)
        submit(app, scene_record_dispatch(&scene, &pools[i], 0, 1), (struct submit){0});
    /* Unless validation, above us, dropped the structure before we saw it. */
    assert_int_equal(count_of(pool_read(&pools[0], 0), "status"),
                     validation_is_above() && !mock.saw_unknown_structure ? 0 : 32);
    assert_int_equal(count_of(pool_read(&pools[1], 0), "status"), 0);
}

static void an_unknown_command_makes_counts_uncertain(void **state)
{
    struct app *app = *state;
    struct scene scene = {0};
    mock.has_future_command = true;
    app_start(app, (struct options){0});
    scene_init(&scene, app);
    assert_non_null(vkGetDeviceProcAddr(app->device, "vkCmdDrawFromTheFutureEXT"));
    struct pool pools[] = {pool_create(app, "status cs.invocations", 1),
                           pool_create(app, "status gpu.time", 1)};
    for (int i = 0; i < 2; i++)
        submit(app, scene_record_dispatch(&scene, &pools[i], 0, 4), (struct submit){0});
    assert_memory_equal(pool_read(&pools[0], 0).values, ((uint64_t[]){1, 4}), 2 * sizeof(uint64_t));
    assert_int_equal(count_of(pool_read(&pools[1], 0), "status"), 0);
}

static void native_counters_join_ours(void **state)
{
    struct app *app = *state;
    struct scene scene = {0};
    mock.has_native_counters = true;
    app_start(app, (struct options){.test_sources = true});
    scene_init(&scene, app);
    assert_true(app_has_extension(app, VK_KHR_PERFORMANCE_QUERY_EXTENSION_NAME));
    assert_false(app_lists(app, "trio.a"));
    struct counters counters = app_counters(app, 0);
    const char *last[] = {"driver.gamma", "driver.alpha", "driver.beta"};
    for (uint32_t i = 0; i < 3; i++)
        assert_string_equal(counters.texts[counters.count - 3 + i].name, last[i]);
    assert_int_equal(counters.values[counters.count - 1].uuid[0], 0xb);
    assert_int_equal(counters.values[counters.count - 1].storage, VK_PERFORMANCE_COUNTER_STORAGE_UINT32_KHR);
    assert_int_equal(pool_create(app, "gpu.time driver.alpha", 1).passes, 1);

    struct pool pool =
        pool_create(app, "driver.beta cs.invocations driver.gamma status driver.alpha driver.beta", 1);
    assert_int_equal(pool.passes, 2);
    /* Validation 1.3.239 reports this of the last command too. The mock driver checks it instead. */
    allow_message("03227");
    for (uint32_t groups = 5; groups < 7; groups++) {
        VkCommandBuffer commands = scene_record_dispatch(&scene, &pool, 0, groups);
        submit(app, commands, (struct submit){.pass = 1});
        submit(app, commands, (struct submit){.pass = 0});
        OK(vkDeviceWaitIdle(app->device));
        VkPerformanceCounterResultKHR expected[] = {{.uint64 = 200 + groups},  {.uint64 = groups},
                                                    {.float64 = 300 + groups}, {.uint64 = 0},
                                                    {.uint64 = 100 + groups},  {.uint64 = 200 + groups}};
        assert_memory_equal(pool_read(&pool, 0).values, expected, sizeof(expected));
        vkResetQueryPool(app->device, pool.handle, 0, 1);
    }
}

static void the_native_lock_is_taken_once(void **state)
{
    struct app *app = *state;
    mock.has_native_counters = true;
    app_start(app, (struct options){.no_validation = validation_is_above()});
    OK(app_lock(app, 0));
    app_unlock(app);
    assert_int_equal(mock.lock_holders, 1);
    app_unlock(app);
    assert_int_equal(mock.lock_holders, 0);
    mock.lock_is_busy = true;
    assert_int_equal(app_lock(app, 0), VK_TIMEOUT);
    mock.lock_is_busy = false;
    OK(app_lock(app, 0));
}

static void a_feature_that_the_driver_lacks_is_refused(void **state)
{
    struct app *app = *state;
    mock.has_native_counters = true;
    app_start_instance(app, (struct options){.no_validation = true});
    const char *extension = VK_KHR_PERFORMANCE_QUERY_EXTENSION_NAME;
    VkPhysicalDevicePerformanceQueryFeaturesKHR both = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PERFORMANCE_QUERY_FEATURES_KHR, NULL, VK_TRUE, VK_TRUE};
    VkDeviceCreateInfo info = {VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, &both, .enabledExtensionCount = 1,
                               .ppEnabledExtensionNames = &extension};
    VkDevice device;
    assert_int_equal(vkCreateDevice(app->gpu, &info, NULL, &device), VK_ERROR_FEATURE_NOT_PRESENT);
}

static void settings_come_from_the_application_too(void **state)
{
    const VkBool32 no = VK_FALSE;
    const char *yes = "true";
    const VkLayerSettingEXT settings[] = {
        {"VK_LAYER_DRAWMETER_perf", "driver_counters", VK_LAYER_SETTING_TYPE_BOOL32_EXT, 1, &no},
        {"VK_LAYER_DRAWMETER_perf", "serialize", VK_LAYER_SETTING_TYPE_STRING_EXT, 1, &yes},
    };
    VkLayerSettingsCreateInfoEXT chain = {DM_STRUCTURE_TYPE_LAYER_SETTINGS, NULL, 2, settings};
    struct app *app = *state;
    struct scene scene = {0};
    mock.has_native_counters = true;
    app_start(app, (struct options){.instance_chain = &chain, .test_sources = true, .no_validation = true});
    scene_init(&scene, app);
    assert_true(app_lists(app, "trio.a") && !app_lists(app, "driver.alpha"));
    assert_true(!mock.lock_holders && !mock.saw_extension);
    struct pool pool = pool_create(app, "gpu.time", 1);
    scene_record_dispatch(&scene, &pool, 0, 1);
    assert_int_equal(mock.barriers, 2);
}

static void no_timeline_is_created_unless_the_application_enabled_them(void **state)
{
    struct app *app = *state;
    struct scene scene = {0};
    app_start(app, (struct options){.api_version = VK_API_VERSION_1_0, .test_sources = true});
    scene_init(&scene, app);
    struct pool pool = pool_create(app, "trio.* cs.invocations", 1);
    VkCommandBuffer commands = scene_record_dispatch(&scene, &pool, 0, 9);
    for (uint32_t pass = 0; pass < 3; pass++)
        submit(app, commands, (struct submit){.pass = pass});
    assert_memory_equal(pool_read(&pool, 0).values, ((uint64_t[]){1000, 2000, 3000, 9}),
                        4 * sizeof(uint64_t));
    assert_int_equal(mock.timeline_semaphores, 0);
}

static void queues_order_resets_by_execution_not_by_submission(void **state)
{
    /* Validation follows queries in the order of submission. */
    struct app *app = *state;
    struct scene scene = {0};
    app_start(app, (struct options){.no_validation = validation_is_above()});
    scene_init(&scene, app);
    struct pool pool = pool_create(app, "cs.invocations", 1);
    VkSemaphore reset_done = semaphore_create(app, VK_SEMAPHORE_TYPE_TIMELINE);
    submit(app, scene_record_dispatch(&scene, &pool, 0, 3), (struct submit){.wait = reset_done});
    submit(app, pool_record_reset(&pool),
           (struct submit){.queue = queue_of(app, 0, 1), .signal = reset_done});
    OK(vkDeviceWaitIdle(app->device));
    struct result result;
    OK(pool_try_read(&pool, 0, 0, &result));
    assert_int_equal(count_of(result, "cs.invocations"), 3);
}

static void a_conflict_between_queues_is_flagged_not_awaited(void **state)
{
    struct app *app = *state;
    struct scene scenes[2] = {{0}, {0}};
    setenv("DRAWMETER_WAIT_LIMIT_MS", "600000", 1);
    app_start(app, (struct options){.test_sources = true});
    scene_init(&scenes[0], app);
    scene_init(&scenes[1], app);
    struct pool first = pool_create(app, "status trio.a", 1), second = pool_create(app, "status trio.b", 1);
    VkSemaphore second_done = semaphore_create(app, VK_SEMAPHORE_TYPE_TIMELINE);
    submit(app, scene_record_dispatch(&scenes[0], &first, 0, 1), (struct submit){.wait = second_done});
    submit(app, scene_record_dispatch(&scenes[1], &second, 0, 1),
           (struct submit){.queue = queue_of(app, 0, 1), .signal = second_done});
    assert_memory_equal(pool_read(&first, 0).values, ((uint64_t[]){0, 1000}), 2 * sizeof(uint64_t));
    assert_int_equal(count_of(pool_read(&second, 0), "status"), 32);
}

static void *set_later(void *flag)
{
    usleep(50000);
    *(_Atomic bool *)flag = !*(_Atomic bool *)flag;
    return NULL;
}

static void a_binary_wait_is_held_until_its_gate_opens(void **state)
{
    struct app *app = *state;
    struct scene scene = {0};
    setenv("DRAWMETER_WAIT_LIMIT_MS", "600000", 1);
    app_start(app, (struct options){.test_sources = true});
    scene_init(&scene, app);
    struct pool pool = pool_create(app, "status trio.a trio.b", 1);
    VkCommandBuffer commands = scene_record_dispatch(&scene, &pool, 0, 1);
    VkSemaphore binary = semaphore_create(app, VK_SEMAPHORE_TYPE_BINARY);
    mock.is_paused = true;
    submit(app, commands, (struct submit){.pass = 0});
    submit(app, commands, (struct submit){.pass = 1, .signal = binary});
    assert_int_equal(mock.timeline_semaphores, 1);
    pthread_t thread;
    pthread_create(&thread, NULL, set_later, &mock.is_paused);
    submit(app, NULL, (struct submit){.queue = queue_of(app, 0, 1), .wait = binary});
    bool was_held = !mock.is_paused;
    pthread_join(thread, NULL);
    assert_true(was_held);
    assert_memory_equal(pool_read(&pool, 0).values, ((uint64_t[]){0, 1000, 2000}), 3 * sizeof(uint64_t));
}

static void device_loss_ends_a_wait(void **state)
{
    /* Validation takes lost work to be pending for ever, and objects to every later destruction. */
    struct app *app = *state;
    struct scene scene = {0};
    app_start(app, (struct options){.test_sources = true, .no_validation = true});
    scene_init(&scene, app);
    struct pool pool = pool_create(app, "trio.a trio.b", 1);
    VkCommandBuffer commands = scene_record_dispatch(&scene, &pool, 0, 1);
    mock.is_paused = true;
    submit(app, commands, (struct submit){.pass = 0});
    submit(app, commands, (struct submit){.pass = 1});
    pthread_t thread;
    pthread_create(&thread, NULL, set_later, &mock.is_lost);
    struct result result;
    VkResult waited = pool_try_read(&pool, 0, VK_QUERY_RESULT_WAIT_BIT, &result);
    pthread_join(thread, NULL);
    assert_int_equal(waited, VK_ERROR_DEVICE_LOST);
}

static void a_steady_frame_allocates_nothing_while_recording(void **state)
{
    struct app *app = *state;
    struct scene scene = {0};
    app_start(app, (struct options){.test_sources = true});
    scene_init(&scene, app);
    struct pool pool = pool_create(app, PORTABLE, 1000);
    VkCommandBuffer commands = commands_allocate(app, app->command_pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
    long allocations = -1;
    for (int frame = 0; frame < 4; frame++) {
        vkResetQueryPool(app->device, pool.handle, 0, 1000);
        long before = faults.total;
        commands_restart(commands);
        scene_begin(&scene, commands, 0);
        for (uint32_t query = 0; query < 1000; query++)
            scene_measure_draw(&scene, commands, &pool, query, 1);
        scene_end(&scene, commands);
        allocations = faults.total - before;
        commands_run(app, commands);
    }
    assert_int_equal(allocations, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        APP_TEST(each_queue_family_lists_what_it_can_count),
        APP_TEST(time_is_exact_across_a_wrap_and_absent_stages_are_zero),
        APP_TEST(a_tiler_times_only_whole_passes),
        APP_TEST(a_read_only_chain_with_an_unknown_structure_gets_through),
        APP_TEST(an_unknown_command_makes_counts_uncertain),
        APP_TEST(native_counters_join_ours),
        APP_TEST(the_native_lock_is_taken_once),
        APP_TEST(a_feature_that_the_driver_lacks_is_refused),
        APP_TEST(settings_come_from_the_application_too),
        APP_TEST(no_timeline_is_created_unless_the_application_enabled_them),
        APP_TEST(queues_order_resets_by_execution_not_by_submission),
        APP_TEST(a_conflict_between_queues_is_flagged_not_awaited),
        APP_TEST(a_binary_wait_is_held_until_its_gate_opens),
        APP_TEST(device_loss_ends_a_wait),
        APP_TEST(a_steady_frame_allocates_nothing_while_recording),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
