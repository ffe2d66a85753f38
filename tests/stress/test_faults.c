/* Fails each of the Vulkan layer's allocations and driver calls in turn. An argument chooses the tests. */
#include "tests/stress/passes.h"
#include "tests/stress/stream.h"
#include "tests/stress/sweep.h"

/* The scenarios check that it gives them each kind of work. */
#define SEED number_in("DM_TEST_SEED", 3)

struct scenario {
    struct app *app;
    struct options options;
    struct stream stream;
    uint32_t frames;
};

static bool run_passes(void *argument)
{
    struct app *app = argument;
    struct scene scene = {0};
    app_start(app, (struct options){.test_sources = true, .can_fail = true});
    scene_init(&scene, app);
    uint64_t status = measure_in_passes(&scene, true);
    app_stop(app);
    assert_int_equal(mock.objects + mock.lock_holders, 0);
    return status;
}

static void mock_passes_of_hardware_that_the_host_programs(void **state)
{
    setenv("DRAWMETER_WAIT_LIMIT_MS", "20", 1);
    sweep(__func__, run_passes, *state);
}

static void mock_the_drivers_own_extension(void **state)
{
    mock.has_native_counters = true;
    sweep(__func__, run_passes, *state);
}

static bool run_stream(void *argument)
{
    struct scenario *scenario = argument;
    struct stream *stream = &scenario->stream;
    scenario->options.can_fail = faults.spares_probe = true;
    stream_start_app(stream, scenario->app, scenario->options);
    stream_start(stream, scenario->app);
    for (uint32_t frame = 0; frame < scenario->frames && stream_run_frame(stream); frame++)
        continue;
    stream_stop(stream);
    app_stop(scenario->app);
    assert_int_equal(mock.objects, 0);
    for (int i = 0; !faults.is_planned && i < DID_SUSPEND; i++)
        assert_true(stream->did[i] || (i == DID_QUERY && scenario->options.no_extension));

    if (stream->is_captured && capture_read_remains(1) && !stream->is_lost)
        check_capture(&stream->model, 0, "the capture");
    free(stream->model.rows.items);
    return faults_seen();
}

static void mock_queries_in_passes_and_secondaries(void **state)
{
    sweep(__func__, run_stream, &(struct scenario){*state, .stream = {SEED, 20}, .frames = 3});
}

static void capture_at_each_granularity_on_the_mock(void **state)
{
    for (enum dm_granularity per = DM_PER_DRAW; per <= DM_PER_FRAME; per++) {
        struct scenario scenario = {*state, {.no_extension = true}, {SEED, 20, true, {per}}, 3};
        sweep(__func__, run_stream, &scenario);
    }
}

static void lavapipe_shader_counters_in_queries_and_capture(void **state)
{
    setenv("DRAWMETER_SHADERS", "1", 1);
    sweep(__func__, run_stream, &(struct scenario){*state, .stream = {SEED, 10, true}, .frames = 2});
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        APP_TEST(mock_passes_of_hardware_that_the_host_programs),
        APP_TEST(mock_the_drivers_own_extension),
        CAPTURE_TEST(mock_queries_in_passes_and_secondaries),
        CAPTURE_TEST(capture_at_each_granularity_on_the_mock),
        CAPTURE_TEST(lavapipe_shader_counters_in_queries_and_capture),
    };
    cmocka_set_test_filter(argc > 1 ? argv[1] : "mock_*");
    return cmocka_run_group_tests(tests, NULL, NULL);
}
