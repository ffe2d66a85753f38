/* Capture of a driver whose counters span whole passes or command buffers, and which allows one pool. */
#include "tests/vulkan/captured.h"

static void capture_dispatches(struct app *app, const char *per)
{
    struct scene scene = {0};
    mock.has_native_counters = true;
    setenv("DRAWMETER_COUNTERS", "cmd.dispatches,driver.alpha", 1);
    capture_start(app, &scene, per, (struct options){.no_extension = true, .no_validation = true});
    VkCommandBuffer commands = commands_allocate(app, app->command_pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
    OK(vkBeginCommandBuffer(commands,
                            &(VkCommandBufferBeginInfo){VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO}));
    scene_dispatch(&scene, commands, 3);
    scene_dispatch(&scene, commands, 4);
    OK(vkEndCommandBuffer(commands));
    end_frame(app, 1, &commands);
}

/* The mock aborts unless such a query is the first and the last command. */
static void command_buffer_scope_is_served_per_frame(void **state)
{
    capture_dispatches(*state, "frame");
    assert_int_equal(mock.lock_holders, 1);
    capture_read(*state);
    assert_int_equal(mock.lock_holders, 0);
    assert_int_equal(captured.rows.count, 1);
    assert_int_equal(cell(0, "driver.alpha"), 100 + 3 + 4);
    assert_int_equal(cell(0, "status"), 0);
}

static void a_finer_capture_goes_on_without_them(void **state)
{
    capture_dispatches(*state, "pass");
    assert_int_equal(mock.lock_holders, 0);
    capture_read(*state);
    assert_int_equal(dm_reader_find_column(captured.reader, "driver.alpha"), -1);
    assert_int_equal(column_sum("cmd.dispatches"), 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CAPTURE_TEST(command_buffer_scope_is_served_per_frame),
        CAPTURE_TEST(a_finer_capture_goes_on_without_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
