/*
 * The layer on the real ANV, over the fake i915. The argument is the route that this Mesa must get by
 * default. Expected values are the vendor's equations, worked by hand on what tests/oa/fake.h counts.
 */
#include <fcntl.h>

#include "tests/oa/known.h"
#include "tests/vulkan/captured.h"

static bool has_snapshots;
static uint32_t configs_of_driver;

static int tear_down(void **state)
{
    app_stop(*state);
    unsetenv("DRAWMETER_OA_ROUTE");
    return app_teardown(state) || fake_gpu.open_streams || fake_gpu.configs != configs_of_driver ? -1 : 0;
}

static void plug_in(uint32_t pci_id)
{
    configs_of_driver = fake_gpu.configs = 0;
    if (pci_id == FAKE_TIGER_LAKE)
        need_imports();
    fake_start("i915", pci_id);
}

static void start(struct app *app)
{
    /* The fake's waits never block, which a timeline semaphore would need. */
    app_start_instance(app, (struct options){.no_timelines = true});
    configs_of_driver = fake_gpu.configs;
    app_start_device(app);
}

static VkBuffer create_buffer(struct app *app)
{
    VkBuffer buffer;
    VkDeviceMemory memory;
    VkBufferCreateInfo info = {VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = 4,
                               .usage = VK_BUFFER_USAGE_TRANSFER_DST_BIT};
    OK(vkCreateBuffer(app->device, &info, NULL, &buffer));
    OK(vkAllocateMemory(app->device,
                        &(VkMemoryAllocateInfo){VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, NULL, 4096}, NULL,
                        &memory));
    OK(vkBindBufferMemory(app->device, buffer, memory, 0));
    app_own(app, (PFN_vkVoidFunction)vkFreeMemory, (uint64_t)memory);
    OWN(app, Buffer, buffer);
    return buffer;
}

static struct pool create_pool(struct app *app, const char *globs)
{
    struct pool pool = pool_create_unreset(app, globs, 2, 0, 0);
    vkResetQueryPool(app->device, pool.handle, 0, pool.queries);
    return pool;
}

/* Query 0 holds 3 units of work. The 7 between the queries belong to neither. */
static VkCommandBuffer record(struct app *app, const struct pool *pool, uint32_t last_units)
{
    VkBuffer buffer = create_buffer(app);
    VkCommandBuffer commands = commands_allocate(app, app->command_pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
    VkCommandBufferBeginInfo info = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, NULL,
                                     VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT};
    OK(vkBeginCommandBuffer(commands, &info));
    for (uint32_t query = 0; query < 2; query++) {
        vkCmdBeginQuery(commands, pool->handle, query, 0);
        vkCmdFillBuffer(commands, buffer, 0, 4, FAKE_WORK + (query ? last_units : 3));
        vkCmdEndQuery(commands, pool->handle, query);
        if (!query)
            vkCmdFillBuffer(commands, buffer, 0, 4, FAKE_WORK + 7);
    }
    OK(vkEndCommandBuffer(commands));
    return commands;
}

static void run_passes(struct app *app, const struct pool *pool)
{
    VkCommandBuffer commands = record(app, pool, 5);
    for (uint32_t pass = 0; pass < pool->passes; pass++)
        submit(app, commands, (struct submit){.pass = pass});
}

static void assert_render_basic(struct app *app, uint32_t pci_id, bool by_snapshots)
{
    struct pool pool = create_pool(
        app, "status gpu.cycles gpu.busy oa.GpuTime oa.VsThreads oa.SamplerTexels oa.GtiWriteThroughput "
             "oa.XveActive");
    assert_int_equal(pool.passes, 1);
    run_passes(app, &pool);
    for (uint32_t query = 0; query < 2; query++) {
        uint64_t units = 3 + 2 * query;
        struct result result = pool_read(&pool, query);
        assert_int_equal(count_of(result, "status"), by_snapshots ? 0 : 16);
        assert_int_equal(count_of(result, "gpu.cycles"), units * FAKE_CLOCKS);
        assert_near(ratio_of(result, "gpu.busy"), 100.0 * FAKE_A(0) / FAKE_CLOCKS, 1e-9);
        assert_int_equal(count_of(result, "oa.VsThreads"), units * FAKE_A(1));
        assert_int_equal(count_of(result, "oa.SamplerTexels"), units * FAKE_A(28) * 4);
        assert_int_equal(count_of(result, "oa.GtiWriteThroughput"), units * written_bytes(pci_id));
        if (pci_id == FAKE_METEOR_LAKE) {
            uint64_t per_eu = units * FAKE_A(7) / 128;
            assert_near(ratio_of(result, "oa.XveActive"),
                        100.0 * (double)per_eu / (double)(units * FAKE_CLOCKS), 1e-9);
        }
        /* The first query spans a wrap of the report's timestamp. */
        if (by_snapshots)
            assert_int_equal(count_of(result, "oa.GpuTime"), units * 1000000);
    }
    assert_int_equal(fake_gpu.snapshots, by_snapshots ? 4 : 0);
    assert_int_equal(fake_gpu.early_snapshots, 0);
}

static void tiger_lake_gives_known_values(void **state)
{
    plug_in(FAKE_TIGER_LAKE);
    start(*state);
    assert_render_basic(*state, FAKE_TIGER_LAKE, has_snapshots);
    assert_false(app_lists(*state, "driver.GPU Time Elapsed"));
}

static void meteor_lake_gives_known_values(void **state)
{
    plug_in(FAKE_METEOR_LAKE);
    start(*state);
    assert_render_basic(*state, FAKE_METEOR_LAKE, true);
    /* It reads C7, which older releases drop. */
    const struct app *app = *state;
    assert_int_equal(app_lists(*state, "oa.SamplersBusy"),
                     VK_API_VERSION_MAJOR(app->properties.driverVersion) >= 26);
}

static void meteor_lake_can_be_forced_to_stream(void **state)
{
    plug_in(FAKE_METEOR_LAKE);
    setenv("DRAWMETER_OA_ROUTE", "stream", 1);
    start(*state);
    assert_render_basic(*state, FAKE_METEOR_LAKE, false);
    assert_true(app_lists(*state, "oa.SamplersBusy"));
}

static void meteor_lake_flags_a_range_that_outlasts_the_clock_counter(void **state)
{
    struct app *app = *state;
    plug_in(FAKE_METEOR_LAKE);
    start(app);
    struct pool pool = create_pool(app, "status gpu.cycles");
    /* At 2 GHz, 32 bits last 2,147 ms. */
    submit(app, record(app, &pool, 2150), (struct submit){0});
    assert_int_equal(count_of(pool_read(&pool, 0), "status"), 0);
    assert_int_equal(count_of(pool_read(&pool, 1), "status"), 1);
}

static void assert_two_sets(struct app *app, uint32_t pci_id)
{
    /* B and C count register writes, so their values tell which set's registers were loaded. */
    struct pool pool = create_pool(app, "status oa.Counter1 oa.Counter9 oa.GtiWriteThroughput");
    assert_int_equal(pool.passes, 2);
    run_passes(app, &pool);
    struct result result = pool_read(&pool, 1);
    assert_int_equal(count_of(result, "status"), has_snapshots ? 0 : 16);
    assert_int_equal(count_of(result, "oa.Counter1"), 5 * FAKE_B(1, test_set_writes(pci_id)));
    assert_int_equal(count_of(result, "oa.Counter9"), 5 * FAKE_C(1, test_set_writes(pci_id)));
    assert_int_equal(count_of(result, "oa.GtiWriteThroughput"), 5 * written_bytes(pci_id));
}

static void tiger_lake_takes_a_pass_per_set(void **state)
{
    plug_in(FAKE_TIGER_LAKE);
    start(*state);
    assert_two_sets(*state, FAKE_TIGER_LAKE);
}

static void meteor_lake_takes_a_pass_per_set_despite_a_stale_handover(void **state)
{
    plug_in(FAKE_METEOR_LAKE);
    start(*state);
    fake_upload("2f01b241-7014-42a7-9eb6-a925cad3daba");
    assert_two_sets(*state, FAKE_METEOR_LAKE);
    assert_int_equal(fake_gpu.duplicates, 1);
}

static void the_driver_can_keep_the_unit(void **state)
{
    plug_in(FAKE_TIGER_LAKE);
    setenv("DRAWMETER_OA_ROUTE", "driver", 1);
    app_start_instance(*state, (struct options){0});
    configs_of_driver = fake_gpu.configs;
    assert_true(app_lists(*state, "driver.GPU Time Elapsed"));
    assert_false(app_lists(*state, "oa.GpuTime"));
}

static void forced_snapshots_never_fall_back(void **state)
{
    plug_in(FAKE_TIGER_LAKE);
    setenv("DRAWMETER_OA_ROUTE", "snapshot", 1);
    app_start_instance(*state, (struct options){0});
    configs_of_driver = fake_gpu.configs;
    assert_int_equal(app_lists(*state, "oa.GpuTime"), has_snapshots);
}

static void a_busy_unit_withholds_the_lock_or_flags_results(void **state)
{
    struct app *app = *state;
    plug_in(FAKE_TIGER_LAKE);
    start(app);
    app_unlock(app);
    fake_gpu.is_busy = true;
    assert_int_equal(app_lock(app, 0), VK_TIMEOUT);
    fake_gpu.is_busy = false;
    OK(app_lock(app, 0));

    fake_gpu.is_busy = true;
    struct pool pool = create_pool(app, "status oa.VsThreads");
    run_passes(app, &pool);
    assert_true(count_of(pool_read(&pool, 0), "status") & 32);
    app_unlock(app);
    assert_true(fcntl(STDIN_FILENO, F_GETFD) >= 0);
}

static void portable_counters_need_no_privilege(void **state)
{
    struct app *app = *state;
    plug_in(FAKE_TIGER_LAKE);
    fake_gpu.is_paranoid = true;
    start(app);
    assert_false(app_lists(app, "oa.GpuTime"));
    struct pool pool = create_pool(app, "status gpu.time");
    run_passes(app, &pool);
    assert_int_equal(count_of(pool_read(&pool, 0), "status"), 0);
    /* The fake rests for 60 ms around its work. */
    assert_true(count_of(pool_read(&pool, 0), "gpu.time") >= 59000000);
}

static void capture_gives_each_command_its_counts(void **state)
{
    struct app *app = *state;
    plug_in(FAKE_TIGER_LAKE);
    setenv("DRAWMETER_COUNTERS", "gpu.cycles,oa.VsThreads", 1);
    app_start(app, (struct options){.no_timelines = true, .no_extension = true});
    VkBuffer buffer = create_buffer(app);
    VkCommandBuffer commands = commands_allocate(app, app->command_pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
    OK(vkBeginCommandBuffer(commands,
                            &(VkCommandBufferBeginInfo){VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO}));
    vkCmdFillBuffer(commands, buffer, 0, 4, FAKE_WORK + 3);
    vkCmdFillBuffer(commands, buffer, 0, 4, FAKE_WORK + 5);
    OK(vkEndCommandBuffer(commands));
    OK(vkQueueSubmit(
        app->queue, 1,
        &(VkSubmitInfo){VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands},
        VK_NULL_HANDLE));
    OK(vkQueueWaitIdle(app->queue));
    app_stop(app);
    capture_read_file("c.dmc", 0);
    assert_int_equal(captured.rows.count, 2);
    for (uint32_t row = 0; row < 2; row++) {
        assert_int_equal(cell(row, "gpu.cycles"), (3 + 2 * row) * FAKE_CLOCKS);
        assert_int_equal(cell(row, "oa.VsThreads"), (3 + 2 * row) * FAKE_A(1));
    }
    assert_int_equal(fake_gpu.open_streams, 0);
}

#define ANV_TEST(test) cmocka_unit_test_setup_teardown(test, app_setup, tear_down)

int main(int argc, char **argv)
{
    has_snapshots = argc > 1 && !strcmp(argv[1], "snapshot");
    /* Mesa 22.3 does not know the chip. */
    if (!has_snapshots)
        cmocka_set_skip_filter("meteor_lake_*");
    const struct CMUnitTest tests[] = {
        ANV_TEST(tiger_lake_gives_known_values),
        ANV_TEST(meteor_lake_gives_known_values),
        ANV_TEST(meteor_lake_can_be_forced_to_stream),
        ANV_TEST(meteor_lake_flags_a_range_that_outlasts_the_clock_counter),
        ANV_TEST(tiger_lake_takes_a_pass_per_set),
        ANV_TEST(meteor_lake_takes_a_pass_per_set_despite_a_stale_handover),
        ANV_TEST(the_driver_can_keep_the_unit),
        ANV_TEST(forced_snapshots_never_fall_back),
        ANV_TEST(a_busy_unit_withholds_the_lock_or_flags_results),
        ANV_TEST(portable_counters_need_no_privilege),
        CAPTURE_TEST(capture_gives_each_command_its_counts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
