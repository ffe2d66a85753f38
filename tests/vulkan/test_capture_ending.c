/* Ways for a captured process to end. Each runs in a child, with a scene of its own. */
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/vulkan/captured.h"

enum {
    FRAMES = 5
};

static struct scene scene;

static void start(struct app *app)
{
    capture_start(app, &scene, "draw", (struct options){.no_extension = true, .no_validation = true});
}

static void draw_frames(uint32_t count)
{
    while (count--)
        end_frame(scene.app, 1,
                  (VkCommandBuffer[]){record_quad(&scene, 5, VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT)});
}

static void run_child(struct app *app, void (*program)(struct app *app))
{
    fflush(NULL);
    pid_t child = fork();
    if (!child) {
        /* With a warm cache, a driver that runs on the CPU would not need its compiler at exit. */
        setenv("MESA_SHADER_CACHE_DISABLE", "true", 1);
        program(app);
        exit(0);
    }
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
    capture_read_file("c.dmc", 1);
}

static void assert_whole(void)
{
    assert_int_equal(captured.rows.count, FRAMES);
    assert_int_equal(column_sum("cmd.draws"), FRAMES);
    assert_int_equal(column_sum("status"), 0);
    assert_int_equal(captured.frames.count, FRAMES);
    assert_int_equal(captured.gaps.count, 0);
}

static void leave_work_in_flight(struct app *app)
{
    setenv("DRAWMETER_WAIT_LIMIT_MS", "100000", 1);
    start(app);
    draw_frames(FRAMES);
}

static void frames_in_flight_at_exit_are_awaited(void **state)
{
    run_child(*state, leave_work_in_flight);
    assert_whole();
    assert_true(dm_reader_is_finished(captured.reader));
}

static void leave_work_blocked(struct app *app)
{
    setenv("DRAWMETER_WAIT_LIMIT_MS", "20", 1);
    start(app);
    draw_frames(1);
    OK(vkDeviceWaitIdle(app->device));
    submit(app, record_quad(&scene, 5, 0),
           (struct submit){.wait = semaphore_create(app, VK_SEMAPHORE_TYPE_TIMELINE)});
}

static void work_that_never_runs_is_a_gap(void **state)
{
    run_child(*state, leave_work_blocked);
    assert_int_equal(captured.rows.count, 1);
    assert_gap(2, "had not finished", "");
}

static void exit_without_handlers(struct app *app)
{
    start(app);
    VkFence fence = fence_create(app);
    draw_frames(FRAMES);
    submit(app, VK_NULL_HANDLE, (struct submit){.fence = fence});
    OK(vkWaitForFences(app->device, 1, &fence, VK_TRUE, UINT64_MAX));
    _exit(0);
}

static void work_that_was_waited_for_survives_an_exit_without_handlers(void **state)
{
    run_child(*state, exit_without_handlers);
    assert_whole();
}

static void poll_and_exit(struct app *app)
{
    start(app);
    VkSemaphore semaphore = semaphore_create(app, VK_SEMAPHORE_TYPE_TIMELINE);
    draw_frames(FRAMES);
    submit(app, VK_NULL_HANDLE, (struct submit){.signal = semaphore});
    for (uint64_t value = 0; !value;)
        OK(vkGetSemaphoreCounterValue(app->device, semaphore, &value));
    _exit(0);
}

static void polling_a_semaphore_counts_as_waiting(void **state)
{
    run_child(*state, poll_and_exit);
    assert_whole();
}

static void *exit_here(void *unused)
{
    exit(0);
}

static void exit_from_another_thread(struct app *app)
{
    setenv("DRAWMETER_WAIT_LIMIT_MS", "100000", 1);
    start(app);
    draw_frames(1);
    OK(vkDeviceWaitIdle(app->device));
    /* Its shader is compiled as it runs. */
    VkCommandBuffer commands = begin_with(app, 0);
    scene_dispatch(&scene, commands, 1);
    OK(vkEndCommandBuffer(commands));
    end_frame(app, 1, &commands);
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, exit_here, NULL), 0);
    pthread_join(thread, NULL);
}

static void any_threads_exit_awaits_frames_in_flight(void **state)
{
    run_child(*state, exit_from_another_thread);
    assert_int_equal(captured.rows.count, 2);
    assert_int_equal(column_sum("cmd.dispatches"), 1);
    assert_int_equal(column_sum("status") + captured.gaps.count, 0);
}

static void exit_quickly(struct app *app)
{
    leave_work_in_flight(app);
    quick_exit(0);
}

static void a_quick_exit_finishes_the_file(void **state)
{
    run_child(*state, exit_quickly);
    assert_whole();
    assert_true(dm_reader_is_finished(captured.reader));
}

static void forget_the_device(struct app *app)
{
    start(app);
    draw_frames(FRAMES);
    OK(vkDeviceWaitIdle(app->device));
    INSTANCE_CALL(app, vkDestroyDebugUtilsMessengerEXT)(app->instance, app->messenger, NULL);
    vkDestroyInstance(app->instance, NULL);
    /* The leak is the program's, so its check must not run. */
    _exit(0);
}

static void a_forgotten_device_ends_with_its_instance(void **state)
{
    run_child(*state, forget_the_device);
    assert_whole();
    assert_true(dm_reader_is_finished(captured.reader));
}

static void draw_and_stop(void)
{
    draw_frames(1);
    app_stop(scene.app);
}

static void draw_in_an_exit_handler(struct app *app)
{
    atexit(draw_and_stop);
    start(app);
    draw_frames(FRAMES);
    OK(vkDeviceWaitIdle(app->device));
}

static void a_frame_from_an_exit_handler_runs_and_is_a_gap(void **state)
{
    run_child(*state, draw_in_an_exit_handler);
    assert_int_equal(captured.rows.count, FRAMES);
    assert_gap(FRAMES + 1, "exiting", "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CAPTURE_TEST(frames_in_flight_at_exit_are_awaited),
        CAPTURE_TEST(work_that_never_runs_is_a_gap),
        CAPTURE_TEST(work_that_was_waited_for_survives_an_exit_without_handlers),
        CAPTURE_TEST(polling_a_semaphore_counts_as_waiting),
        CAPTURE_TEST(any_threads_exit_awaits_frames_in_flight),
        CAPTURE_TEST(a_quick_exit_finishes_the_file),
        CAPTURE_TEST(a_forgotten_device_ends_with_its_instance),
        CAPTURE_TEST(a_frame_from_an_exit_handler_runs_and_is_a_gap),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
