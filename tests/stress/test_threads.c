/* Threads, forks, exits and many lifetimes, on the mock driver. scripts/test also runs it under
 * ThreadSanitizer. */
#include <glob.h>
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/stress/passes.h"
#include "tests/stress/stream.h"

enum {
    THREADS = 6,
    FRAMES = 20,
    LIFETIMES = 1000,
};

struct worker {
    pthread_t thread;
    struct app app; /* Shares the instance and the device, but has its own queue and objects. */
    struct stream stream;
    uint32_t frames;
    _Atomic uint32_t frames_done;
};

static struct worker workers[THREADS];

static void *run_frames(void *argument)
{
    struct worker *worker = argument;
    stream_start(&worker->stream, &worker->app);
    for (uint32_t frame = 0; frame < worker->frames; frame++) {
        stream_run_frame(&worker->stream);
        ADD_RELAXED(worker->frames_done, 1);
    }
    stream_stop(&worker->stream);
    return NULL;
}

static void *serve_queue(void *argument, void *(*run)(void *))
{
    struct app *app = &((struct worker *)argument)->app;
    vkGetDeviceQueue(app->device, 0, (uint32_t)((struct worker *)argument - workers), &app->queue);
    app->command_pool = app_create_command_pool(app);
    run(argument);
    app_destroy_objects(app);
    dm_arena_finish(&app->arena);
    return NULL;
}

static void *serve_stream(void *argument)
{
    return serve_queue(argument, run_frames);
}

static void start_workers(const struct app *app, struct stream stream, uint32_t frames, void *(*run)(void *))
{
    stream.model.shares_frames = true;
    for (struct worker *worker = workers; worker < workers + THREADS; worker++, stream.seed++) {
        *worker = (struct worker){.app = *app, .stream = stream, .frames = frames};
        worker->app.arena = (struct dm_arena){0};
        worker->app.owned = NULL;
        assert_int_equal(pthread_create(&worker->thread, NULL, run, worker), 0);
    }
}

static void start_streams(struct app *app, struct stream stream, bool has_extension, uint32_t frames)
{
    mock.extra_graphics_queues = THREADS - 2;
    stream.seed = number_in("DM_TEST_SEED", 0);
    stream.length = 20;
    stream_start_app(&stream, app, (struct options){.no_extension = !has_extension});
    start_workers(app, stream, frames, serve_stream);
}

static void join_workers(void)
{
    for (int i = 0; i < THREADS; i++)
        pthread_join(workers[i].thread, NULL);
}

static void finish_streams(struct app *app)
{
    join_workers();
    app_stop(app);
    if (workers->stream.is_captured)
        capture_read_file("c.dmc", 0);
    for (uint32_t i = 0; i < THREADS; i++) {
        if (workers->stream.is_captured)
            check_capture(&workers[i].stream.model, i, "a thread's queue");
        free(workers[i].stream.model.rows.items);
    }
}

static void threads_record_submit_read_and_destroy(void **state)
{
    start_streams(*state, (struct stream){0}, true, FRAMES);
    finish_streams(*state);
}

static void they_do_so_under_capture(void **state)
{
    for (enum dm_granularity per = DM_PER_DRAW; per <= DM_PER_FRAME; per++) {
        start_streams(*state, (struct stream){.is_captured = true, .model.per = per}, per % 2 == 0, FRAMES);
        finish_streams(*state);
    }
}

/* The hardware serves one configuration at a time, so a result may be flagged, but never wrong. */
static void *measure_passes(void *argument)
{
    struct worker *worker = argument;
    struct scene scene = {0};
    scene_init(&scene, &worker->app);
    for (uint32_t frame = 0; frame < worker->frames; frame++)
        measure_in_passes(&scene, false);
    return NULL;
}

static void *serve_passes(void *argument)
{
    return serve_queue(argument, measure_passes);
}

static void threads_contend_for_hardware_that_the_host_programs(void **state)
{
    unsetenv("DRAWMETER_CAPTURE");
    mock.extra_graphics_queues = THREADS - 2;
    app_start(*state, (struct options){.test_sources = true});
    start_workers(*state, (struct stream){0}, FRAMES, serve_passes);
    join_workers();
}

static void live_once(struct options options, uint32_t groups)
{
    struct app app = {0};
    struct scene scene = {0};
    app_start(&app, options);
    scene_init(&scene, &app);
    struct pool pool = pool_create(&app, "cs.invocations status", 1);
    submit(&app, scene_record_dispatch(&scene, &pool, 0, groups), (struct submit){0});
    assert_int_equal(count_of(pool_read(&pool, 0), "cs.invocations"), groups);
    app_stop(&app);
}

static void *live_often(void *argument)
{
    for (uint32_t life = 1; life <= ((struct worker *)argument)->frames; life++)
        live_once((struct options){0}, life);
    return NULL;
}

static size_t count_files(const char *pattern)
{
    glob_t files;
    size_t count = glob(pattern, GLOB_NOSORT, NULL, &files) ? 0 : files.gl_pathc;
    globfree(&files);
    return count;
}

static void threads_create_and_destroy_captured_devices(void **state)
{
    /* This also sets the environment, which the threads then only read. */
    live_once((struct options){0}, 1);
    start_workers(*state, (struct stream){0}, 5, live_often);
    join_workers();
    assert_int_equal(count_files(capture_path("*.dmc")), 1 + THREADS * 5);
}

static void many_lifetimes_leave_nothing_behind(void **state)
{
    const struct options counted = {.can_fail = true};
    live_once(counted, 1);
    long allocations = faults.allocations;
    size_t files = count_files("/proc/self/fd/*"), threads = count_files("/proc/self/task/*");
    for (uint32_t life = 0; life < number_in("DM_TEST_LIFETIMES", LIFETIMES); life++) {
        alarm(120);
        assert_int_equal(remove(capture_path("c.dmc")), 0);
        live_once(counted, 1 + life % 7);
        assert_int_equal(faults.allocations, allocations);
    }
    assert_int_equal(faults.objects, 0);
    assert_int_equal(count_files("/proc/self/fd/*"), files);
    /* A thread that has been joined may be listed a little longer. */
    while (count_files("/proc/self/task/*") > threads)
        usleep(1000);
}

static void await_success(pid_t child)
{
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
}

/* The child has none of the threads, so whatever lock one held stays held, and their memory looks leaked. */
static void children_of_a_busy_program_exit_and_leave_its_capture_alone(void **state)
{
#ifdef __SANITIZE_ADDRESS__
    skip_unless(false, "LeakSanitizer cannot check the child of a program with threads");
#endif
    start_streams(*state, (struct stream){.is_captured = true}, true, 3 * FRAMES);
    for (uint32_t frame = 1; frame <= FRAMES; frame++) {
        while (workers->frames_done < frame)
            usleep(100);
        fflush(NULL);
        pid_t child = fork();
        if (!child) {
            alarm(60);
            exit(0);
        }
        await_success(child);
    }
    finish_streams(*state);
    assert_true(dm_reader_is_finished(captured.reader));
}

static void a_program_exits_while_its_threads_are_at_work(void **state)
{
    for (int is_captured = 0; is_captured < 2; is_captured++) {
        fflush(NULL);
        pid_t child = fork();
        if (!child) {
            alarm(60);
            start_streams(*state, (struct stream){.is_captured = is_captured}, true, UINT32_MAX);
            for (int i = 0; i < THREADS; i++) {
                while (workers[i].frames_done < 3)
                    usleep(1000);
            }
            exit(0);
        }
        await_success(child);
    }
    capture_read_file("c.dmc", 0);
    assert_true(dm_reader_is_finished(captured.reader));
    assert_true(captured.frames.count >= 3 * THREADS && column_sum("cmd.draws"));
}

static struct scene scene_at_exit;
static VkCommandBuffer captured_work;

static void measure_at_exit(void)
{
    struct app *app = scene_at_exit.app;
    struct pool pool = pool_create(app, "cs.invocations", 1);
    submit(app, captured_work, (struct submit){0});
    submit(app, scene_record_dispatch(&scene_at_exit, &pool, 0, 5), (struct submit){0});
    _exit(count_of(pool_read(&pool, 0), "cs.invocations") != 5);
}

static void queries_work_in_an_exit_handler_that_runs_after_captures(void **state)
{
    fflush(NULL);
    pid_t child = fork();
    if (!child) {
        alarm(20);
        atexit(measure_at_exit);
        app_start(*state, (struct options){0});
        scene_init(&scene_at_exit, *state);
        captured_work = commands_begin(*state);
        scene_dispatch(&scene_at_exit, captured_work, 1);
        assert_true(commands_end(captured_work));
        exit(1);
    }
    await_success(child);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        CAPTURE_TEST(a_program_exits_while_its_threads_are_at_work),
        CAPTURE_TEST(queries_work_in_an_exit_handler_that_runs_after_captures),
        CAPTURE_TEST(threads_record_submit_read_and_destroy),
        CAPTURE_TEST(they_do_so_under_capture),
        CAPTURE_TEST(threads_contend_for_hardware_that_the_host_programs),
        CAPTURE_TEST(threads_create_and_destroy_captured_devices),
        CAPTURE_TEST(children_of_a_busy_program_exit_and_leave_its_capture_alone),
        CAPTURE_TEST(many_lifetimes_leave_nothing_behind),
    };
    /* cmocka cannot unwind from another thread. */
    setenv("CMOCKA_TEST_ABORT", "1", 1);
    cmocka_set_test_filter(argc > 1 ? argv[1] : "*");
    return cmocka_run_group_tests(tests, NULL, NULL);
}
