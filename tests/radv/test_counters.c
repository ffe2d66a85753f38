/* RADV's own counters, through capture and through the extension. fake.h says what they should read. */
#include <amdgpu_drm.h>
#include <dlfcn.h>
#include <math.h>

#include "tests/radv/fake.h"
#include "tests/vulkan/captured.h"

/* Event numbers of RDNA2, and what a Steam Deck has of each block. */
enum {
    CYCLES = 2,
    WAVES = 4,
    L2_SLICES = 4,
    BYTES_READ = (0x63 * 32 + 0x64 * 64 + 0x65 * 96 + 0x66 * 128) * L2_SLICES,
    BYTES_WRITTEN = (0x53 * 32 + 0x55 * 64) * L2_SLICES,
    SIMDS = 16,
};

#define VALU_BUSY (100.0 * 0x75 / 0x18 / SIMDS)
#define L2_HITS (100.0 * (3 - 0x2b) / 3)

static uint32_t pstate(void)
{
    return ((__typeof__(&fake_amd_pstate))dlsym(RTLD_DEFAULT, "fake_amd_pstate"))();
}

static bool counts_bytes(const struct app *app)
{
    return VK_API_VERSION_MAJOR(app->properties.driverVersion) >= 25;
}

static void start(struct app *app, struct scene *scene, const char *per, const char *counters)
{
    setenv("DRAWMETER_COUNTERS", counters, 1);
    capture_start(app, scene, per, (struct options){.no_extension = true});
}

static VkCommandBuffer secondary_with(const struct scene *scene, uint32_t vertices, uint32_t instances)
{
    VkCommandBuffer commands = scene_secondary(scene);
    scene_push(scene, commands, 1, 0);
    vkCmdDraw(commands, vertices, instances, 0, 0);
    OK(vkEndCommandBuffer(commands));
    return commands;
}

static VkCommandBuffer primary_with(const struct scene *scene, uint32_t draws)
{
    VkCommandBuffer commands = commands_begin(scene->app);
    scene_begin(scene, commands, 0);
    scene_push(scene, commands, 1, 0);
    for (uint32_t draw = 1; draw <= draws; draw++)
        vkCmdDraw(commands, 3 * draw, 2, 0, 0);
    scene_end(scene, commands);
    OK(vkEndCommandBuffer(commands));
    return commands;
}

static VkCommandBuffer execute(const struct scene *scene, uint32_t count, const VkCommandBuffer *secondaries)
{
    VkCommandBuffer commands = commands_allocate(scene->app, scene->app->command_pool, 0);
    OK(vkBeginCommandBuffer(commands,
                            &(VkCommandBufferBeginInfo){VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO}));
    scene_begin(scene, commands, VK_RENDERING_CONTENTS_SECONDARY_COMMAND_BUFFERS_BIT);
    vkCmdExecuteCommands(commands, count, secondaries);
    scene_end(scene, commands);
    OK(vkEndCommandBuffer(commands));
    return commands;
}

static void run_frame(struct app *app, VkCommandBuffer commands)
{
    end_frame(app, 1, &commands);
    OK(vkQueueWaitIdle(app->queue));
}

static void each_draw_of_a_resubmitted_buffer_is_counted(void **state)
{
    enum {
        DRAWS = 300 /* More than one pool's. */
    };
    struct app *app = *state;
    struct scene scene = {0};
    start(app, &scene, "draw", "gpu.cycles,driver.Waves,driver.VALU Busy,driver.L2*");
    assert_int_equal(pstate(), AMDGPU_CTX_STABLE_PSTATE_PEAK);
    VkCommandBuffer commands = primary_with(&scene, DRAWS);
    run_frame(app, commands);
    run_frame(app, commands);
    capture_read(app);
    assert_int_equal(pstate(), AMDGPU_CTX_STABLE_PSTATE_NONE);
    assert_string_equal(dm_reader_fact(captured.reader, "clocks"), "pinned");
    assert_string_equal(dm_reader_fact(captured.reader, "serialised"), "1");
    assert_int_equal(captured.rows.count, 2 * DRAWS);
    for (uint32_t row = 0; row < captured.rows.count; row++) {
        uint32_t vertices = 3 * (row % DRAWS + 1);
        assert_int_equal(cell(row, "status"), 0);
        assert_int_equal(cell(row, "gpu.cycles"), CYCLES * vertices);
        assert_true(real_cell(row, "driver.Waves") == WAVES * vertices * 2);
        assert_true(fabs(real_cell(row, "driver.VALU Busy") - 2 * VALU_BUSY) < 1e-9);
        assert_true(fabs(real_cell(row, "driver.L2 cache hit ratio") - L2_HITS) < 1e-9);
    }
}

static void secondaries_count_from_the_first_frame(void **state)
{
    struct app *app = *state;
    struct scene scene = {.has_single_use_secondaries = true};
    setenv("DRAWMETER_FRAMES", "1", 1);
    start(app, &scene, "draw", "gpu.cycles");
    run_frame(app, execute(&scene, 2,
                           (VkCommandBuffer[]){secondary_with(&scene, 6, 1), secondary_with(&scene, 9, 1)}));
    capture_read(app);
    assert_int_equal(captured.rows.count, 2);
    assert_int_equal(cell(0, "gpu.cycles"), CYCLES * 6);
    assert_int_equal(cell(1, "gpu.cycles"), CYCLES * 9);
    assert_int_equal(column_sum("status"), 0);
}

static void wider_records_add_counts_and_weigh_shares(void **state)
{
    struct app *app = *state;
    const char *granularities[] = {"pass", "label", "frame"};
    for (size_t i = 0; i < DM_COUNT_OF(granularities); i++) {
        struct scene scene = {.has_single_use_secondaries = true};
        start(app, &scene, granularities[i], "driver.Waves,driver.VALU Busy");
        run_frame(app,
                  execute(&scene, 2,
                          (VkCommandBuffer[]){secondary_with(&scene, 3, 1), secondary_with(&scene, 9, 3)}));
        capture_read(app);
        assert_int_equal(captured.rows.count, 1);
        assert_int_equal(cell(0, "status"), 0);
        assert_true(real_cell(0, "driver.Waves") == WAVES * (3 + 27));
        assert_true(fabs(real_cell(0, "driver.VALU Busy") - VALU_BUSY * (3 + 27) / (3 + 9)) < 1e-9);
    }
}

static void passes_rotate_without_spoiling_each_other(void **state)
{
    struct app *app = *state;
    struct scene scene = {0};
    start(app, &scene, "draw", "driver.Waves,memory.*");
    bool has_bytes = counts_bytes(app);
    for (int frame = 1; frame <= 4; frame++)
        run_frame(app, primary_with(&scene, 1));
    capture_read(app);
    assert_int_equal(captured.rows.count, 4);
    assert_int_equal(column_sum("status"), 0);
    assert_true(real_cell(1, "driver.Waves") == WAVES * 6);
    if (!has_bytes) {
        assert_int_equal(dm_reader_find_column(captured.reader, "memory.bytes_read"), -1);
        return;
    }
    for (uint32_t row = 0; row < 4; row++) {
        uint32_t pass = captured.rows.items[row].record.counter_pass;
        assert_int_equal(pass, (row + 1) % 2);
        assert_int_equal(cell(row, pass ? "memory.bytes_written" : "memory.bytes_read"),
                         3 * (pass ? BYTES_WRITTEN : BYTES_READ));
    }
}

static void other_counters_leave_the_clocks_alone(void **state)
{
    struct app *app = *state;
    struct scene scene = {0};
    start(app, &scene, "draw", "cmd.draws");
    assert_int_equal(pstate(), AMDGPU_CTX_STABLE_PSTATE_NONE);
    run_frame(app, primary_with(&scene, 2));
    capture_read(app);
    assert_int_equal(column_sum("cmd.draws"), 2);
    assert_string_equal(dm_reader_fact(captured.reader, "clocks"), "");
}

static void a_refused_lock_costs_only_the_drivers_counters(void **state)
{
    struct app *app = *state;
    struct scene scene = {0};
    setenv("DM_TEST_AMD_BUSY", "1", 1);
    start(app, &scene, "draw", "cmd.draws,gpu.cycles");
    run_frame(app, primary_with(&scene, 2));
    capture_read(app);
    assert_int_equal(column_sum("cmd.draws"), 2);
    assert_int_equal(column_sum("status"), 0);
    assert_int_equal(dm_reader_find_column(captured.reader, "gpu.cycles"), -1);

    unsetenv("DRAWMETER_CAPTURE");
    app_start(app, (struct options){0});
    unsetenv("DM_TEST_AMD_BUSY");
    scene_init(&scene, app);
    struct pool pool = pool_create(app, "status cmd.dispatches driver.Waves", 1);
    submit(app, scene_record_dispatch(&scene, &pool, 0, 5), (struct submit){0});
    struct result result = pool_read(&pool, 0);
    assert_int_equal(count_of(result, "cmd.dispatches"), 1);
    assert_int_equal(count_of(result, "status"), DM_STATUS_INVALID);
    assert_true(isnan(ratio_of(result, "driver.Waves")));
}

static void start_extension(struct app *app, struct scene *scene)
{
    unsetenv("DRAWMETER_CAPTURE");
    app_start(app, (struct options){0});
    scene_init(scene, app);
}

static void the_extension_mends_units_and_hides_wrong_bytes(void **state)
{
    struct app *app = *state;
    start_extension(app, &(struct scene){0});
    struct counters counters = app_counters(app, 0);
    assert_int_equal(counters.values[counter_index(counters, "driver.L1 cache hit ratio")].unit,
                     VK_PERFORMANCE_COUNTER_UNIT_PERCENTAGE_KHR);
    assert_int_equal(counters.values[counter_index(counters, "gpu.cycles")].storage,
                     VK_PERFORMANCE_COUNTER_STORAGE_UINT64_KHR);
    assert_int_equal(app_lists(app, "driver.VRAM read size"), counts_bytes(app));
    assert_int_equal(app_lists(app, "memory.bytes_written"), counts_bytes(app));
}

static void the_extension_lets_no_pass_spoil_another(void **state)
{
    struct app *app = *state;
    struct scene scene = {0};
    start_extension(app, &scene);
    struct pool pool = pool_create(app, "status gpu.cycles driver.GPU* driver.Waves memory.*", 1);
    assert_int_equal(pool.passes, 1 + counts_bytes(app));
    struct result result;
    VkCommandBuffer commands = scene_record_dispatch(&scene, &pool, 0, 5);
    assert_int_equal(pool_try_read(&pool, 0, 0, &result), VK_NOT_READY);
    /* The driver's pool has no second pass. */
    allow_message("03221");
    for (uint32_t pass = 0; pass < pool.passes; pass++)
        submit(app, commands, (struct submit){.pass = pass});
    result = pool_read(&pool, 0);
    assert_int_equal(count_of(result, "gpu.cycles"), CYCLES * 5);
    assert_true(ratio_of(result, "driver.GPU active cycles") == CYCLES * 5);
    assert_true(ratio_of(result, "driver.Waves") == WAVES * 5);
    assert_int_equal(count_of(result, "status"), counts_bytes(app) ? DM_STATUS_INVALID : 0);
    if (counts_bytes(app))
        assert_int_equal(count_of(result, "memory.bytes_read"), BYTES_READ * 5);
}

static void the_extension_counts_in_a_first_secondary(void **state)
{
    struct app *app = *state;
    struct scene scene = {0};
    start_extension(app, &scene);
    struct pool pool = pool_create(app, "gpu.cycles", 1);
    VkCommandBuffer secondary = scene_secondary(&scene);
    scene_measure_draw(&scene, secondary, &pool, 0, 1);
    OK(vkEndCommandBuffer(secondary));
    submit(app, execute(&scene, 1, &secondary), (struct submit){0});
    assert_int_equal(count_of(pool_read(&pool, 0), "gpu.cycles"), CYCLES * 6);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CAPTURE_TEST(each_draw_of_a_resubmitted_buffer_is_counted),
        CAPTURE_TEST(secondaries_count_from_the_first_frame),
        CAPTURE_TEST(wider_records_add_counts_and_weigh_shares),
        CAPTURE_TEST(passes_rotate_without_spoiling_each_other),
        CAPTURE_TEST(other_counters_leave_the_clocks_alone),
        CAPTURE_TEST(a_refused_lock_costs_only_the_drivers_counters),
        CAPTURE_TEST(the_extension_mends_units_and_hides_wrong_bytes),
        CAPTURE_TEST(the_extension_lets_no_pass_spoil_another),
        CAPTURE_TEST(the_extension_counts_in_a_first_secondary),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
