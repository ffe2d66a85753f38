/* Known answers through <drawmeter/scopes.h>. */
#include <pthread.h>

#include "base/value.h"
#include "tests/scopes/rig.h"

#define SAME_BIT(bit) _Static_assert((int)DRAWMETER_STATUS_##bit == (int)DM_STATUS_##bit, #bit)
SAME_BIT(PARTIAL);
SAME_BIT(INTERPOLATED);
SAME_BIT(SAMPLES_LOST);
SAME_BIT(PERTURBED);
SAME_BIT(SHARED);
SAME_BIT(INVALID);

#define SAMPLES "samples.passed"

struct rig {
    struct app *app;
    struct scene scene;
    drawmeter_options options;
    drawmeter_scopes *scopes;
};

static char warnings[4096];

static void note_warning(const char *message)
{
    snprintf(warnings + strlen(warnings), sizeof(warnings) - strlen(warnings), "%s\n", message);
}

static void prepare(struct rig *rig, void **state, struct options options, const char *counters)
{
    rig->app = *state;
    app_start(rig->app, options);
    if (!options.no_extension)
        app_unlock(rig->app);
    scene_init(&rig->scene, rig->app);
    rig->options = options_for(rig->app, counters);
    rig->options.never_nest_queries = validation_is_above();
    rig->options.warn = note_warning;
    *warnings = '\0';
}

static void start(struct rig *rig)
{
    rig->scopes = drawmeter_create(&rig->options);
    assert_non_null(rig->scopes);
}

static void draw_in_scope(struct rig *rig, VkCommandBuffer commands, const char *name, uint32_t columns)
{
    DRAWMETER_SCOPE(rig->scopes, commands, name);
    scene_draw(&rig->scene, commands, columns);
}

static VkCommandBuffer begin_pass(struct rig *rig)
{
    VkCommandBuffer commands = commands_begin(rig->app);
    scene_begin(&rig->scene, commands, 0);
    return commands;
}

static void submit_pass(struct rig *rig, VkCommandBuffer commands, struct submit how)
{
    scene_end(&rig->scene, commands);
    commands_end(commands);
    submit(rig->app, commands, how);
}

static const drawmeter_frame *finish_frame(struct rig *rig)
{
    drawmeter_end_frame(rig->scopes);
    OK(vkQueueWaitIdle(rig->app->queue));
    const drawmeter_frame *frame = drawmeter_read(rig->scopes);
    assert_non_null(frame);
    return frame;
}

static void assert_columns(const drawmeter_frame *frame, const char *name, uint32_t columns)
{
    assert_true(drawmeter_total(frame, name, SAMPLES) == columns * SCENE_SIZE);
}

static void scopes_nest_across_the_edge_of_a_pass(void **state)
{
    struct rig rig = {0};
    prepare(&rig, state, (struct options){0}, " cmd.d* , " SAMPLES ",status,cmd.draws");
    start(&rig);
    const struct {
        const char *name;
        uint32_t depth, draws, columns;
    } expected[] = {{"frame", 0, 3, 56}, {"world", 1, 2, 24}, {"tree", 2, 1, 16}, {"menu", 1, 1, 32}};
    uint32_t seen[DM_COUNT_OF(expected)] = {0}, period = validation_is_above() ? 3 : 1;
    for (uint32_t number = 0; number < 3 * period; number++) {
        VkCommandBuffer commands = commands_begin(rig.app);
        drawmeter_begin(rig.scopes, commands, "frame");
        scene_begin(&rig.scene, commands, 0);
        drawmeter_begin(rig.scopes, commands, "world");
        scene_draw(&rig.scene, commands, 8);
        draw_in_scope(&rig, commands, "tree", 16);
        drawmeter_end(rig.scopes, commands);
        draw_in_scope(&rig, commands, "menu", 32);
        scene_end(&rig.scene, commands);
        drawmeter_end(rig.scopes, commands);
        commands_run(rig.app, commands);

        const drawmeter_frame *frame = finish_frame(&rig);
        assert_int_equal(frame->number, number);
        assert_int_equal(frame->counter_count, 3);
        assert_int_equal(frame->scope_count, DM_COUNT_OF(expected));
        for (size_t i = 0; i < DM_COUNT_OF(expected); i++) {
            const drawmeter_result *scope = &frame->scopes[i];
            assert_string_equal(scope->name, expected[i].name);
            assert_int_equal(scope->depth, expected[i].depth);
            assert_int_equal(scope->status, 0);
            if (isnan(scope->values[0]))
                continue;
            seen[i]++;
            assert_true(drawmeter_value(frame, scope, "cmd.draws") == expected[i].draws);
            assert_columns(frame, scope->name, expected[i].columns);
        }
    }
    assert_memory_equal(seen, ((uint32_t[]){3, 3, 3, 3}), sizeof(seen));
    assert_int_equal(drawmeter_period(rig.scopes), period);
    assert_string_equal(warnings, "");
    drawmeter_destroy(rig.scopes);
}

static void frames_in_flight_are_never_awaited(void **state)
{
    enum {
        FRAMES = 6,
        SLOTS = 2 + 2
    };
    struct rig rig = {0};
    prepare(&rig, state, (struct options){0}, SAMPLES);
    rig.options.frames_in_flight = 2;
    start(&rig);
    VkSemaphore gate = semaphore_create(rig.app, VK_SEMAPHORE_TYPE_TIMELINE);
    for (uint32_t number = 0; number < FRAMES; number++) {
        VkCommandBuffer commands = begin_pass(&rig);
        draw_in_scope(&rig, commands, "draw", number + 1);
        submit_pass(&rig, commands, (struct submit){.wait = gate});
        drawmeter_end_frame(rig.scopes);
        assert_null(drawmeter_read(rig.scopes));
    }
    semaphore_signal(rig.app, gate);
    OK(vkQueueWaitIdle(rig.app->queue));
    for (uint32_t number = 0; number < SLOTS; number++)
        assert_columns(drawmeter_read(rig.scopes), "draw", number + 1);
    assert_null(drawmeter_read(rig.scopes));

    /* The frame that is open began without a slot too. */
    drawmeter_end_frame(rig.scopes);
    const drawmeter_frame *frame = finish_frame(&rig);
    assert_int_equal(frame->number, FRAMES + 1);
    assert_int_equal(frame->lost_frames, FRAMES + 1 - SLOTS);
    drawmeter_destroy(rig.scopes);
}

enum {
    THREADS = 4,
    SCOPES_PER_THREAD = 50
};

struct recorder {
    struct rig *rig;
    VkCommandBuffer commands;
    uint32_t columns;
};

static void *record_scopes(void *argument)
{
    const struct recorder *recorder = argument;
    for (int i = 0; i < SCOPES_PER_THREAD; i++) {
        char name[32];
        snprintf(name, sizeof(name), "thread %u", recorder->columns);
        drawmeter_begin_copy(recorder->rig->scopes, recorder->commands, name);
        scene_draw(&recorder->rig->scene, recorder->commands, recorder->columns);
        drawmeter_end(recorder->rig->scopes, recorder->commands);
    }
    return NULL;
}

static void threads_record_at_once(void **state)
{
    struct rig rig = {0};
    prepare(&rig, state, (struct options){0}, SAMPLES);
    start(&rig);
    struct recorder recorders[THREADS];
    pthread_t threads[THREADS];
    for (uint32_t i = 0; i < THREADS; i++) {
        VkCommandPool pool = app_create_command_pool(rig.app);
        OWN(rig.app, CommandPool, pool);
        recorders[i] =
            (struct recorder){&rig, commands_allocate(rig.app, pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY), i + 1};
        commands_restart(recorders[i].commands);
        scene_begin(&rig.scene, recorders[i].commands, 0);
    }
    for (uint32_t i = 0; i < THREADS; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, record_scopes, &recorders[i]), 0);
    for (uint32_t i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
        submit_pass(&rig, recorders[i].commands, (struct submit){0});
    }
    const drawmeter_frame *frame = finish_frame(&rig);
    assert_int_equal(frame->scope_count, THREADS * SCOPES_PER_THREAD);
    for (uint32_t i = 0; i < frame->scope_count; i++)
        assert_string_equal(frame->scopes[i].name, frame->scopes[i - i % SCOPES_PER_THREAD].name);
    for (uint32_t columns = 1; columns <= THREADS; columns++) {
        char name[32];
        snprintf(name, sizeof(name), "thread %u", columns);
        assert_columns(frame, name, columns * SCOPES_PER_THREAD);
    }
    drawmeter_destroy(rig.scopes);
}

static void counters_of_several_passes_take_turns(void **state)
{
    struct rig rig = {0};
    prepare(&rig, state, (struct options){.test_sources = true}, "trio.a,trio.b,trio.c");
    start(&rig);
    assert_int_equal(drawmeter_period(rig.scopes), 3);
    for (uint32_t number = 0; number < 6; number++) {
        VkCommandBuffer commands = commands_begin(rig.app);
        drawmeter_begin(rig.scopes, commands, "work");
        scene_dispatch(&rig.scene, commands, 1);
        drawmeter_end(rig.scopes, commands);
        commands_run(rig.app, commands);
        const drawmeter_frame *frame = finish_frame(&rig);
        for (uint32_t i = 0; i < 3; i++)
            assert_true(i == number % 3 ? frame->scopes[0].values[i] == 1000 * (i + 1)
                                        : isnan(frame->scopes[0].values[i]));
    }
    drawmeter_destroy(rig.scopes);
}

static void a_multiview_pass_counts_every_view(void **state)
{
    struct rig rig = {.scene.view_mask = 3};
    prepare(&rig, state, (struct options){0}, SAMPLES);
    rig.options.max_views = 2;
    start(&rig);
    VkCommandBuffer commands = begin_pass(&rig);
    draw_in_scope(&rig, commands, "first", 8);
    draw_in_scope(&rig, commands, "second", 16);
    submit_pass(&rig, commands, (struct submit){0});
    const drawmeter_frame *frame = finish_frame(&rig);
    assert_columns(frame, "first", 2 * 8);
    assert_columns(frame, "second", 2 * 16);
    drawmeter_destroy(rig.scopes);
}

static void mistakes_are_reported_and_spoil_no_other_scope(void **state)
{
    struct rig rig = {0};
    prepare(&rig, state, (struct options){0}, SAMPLES);
    rig.options.max_scopes = 2;
    start(&rig);

    VkCommandBuffer commands = begin_pass(&rig);
    drawmeter_end(rig.scopes, commands);
    draw_in_scope(&rig, commands, "whole", 8);
    drawmeter_begin(rig.scopes, commands, "open");
    scene_draw(&rig.scene, commands, 4);
    drawmeter_end_all(rig.scopes, commands);
    submit_pass(&rig, commands, (struct submit){0});
    const drawmeter_frame *frame = finish_frame(&rig);
    assert_int_equal(frame->unbalanced_scopes, 2);
    assert_columns(frame, "whole", 8);
    assert_true(isnan(drawmeter_total(frame, "absent", SAMPLES)));

    /* Past the limit, even in more command buffers than the header keeps track of. */
    for (int i = 0; i < 40; i++) {
        commands = begin_pass(&rig);
        draw_in_scope(&rig, commands, "many", 8);
        submit_pass(&rig, commands, (struct submit){0});
    }
    frame = finish_frame(&rig);
    assert_true(frame->scope_count == 2 && frame->excess_scopes == 38 && !frame->unbalanced_scopes);
    assert_true(isnan(drawmeter_total(frame, "many", SAMPLES)));

    commands = begin_pass(&rig);
    draw_in_scope(&rig, commands, "whole", 16);
    submit_pass(&rig, commands, (struct submit){0});
    drawmeter_begin(rig.scopes, commands_begin(rig.app), "abandoned");
    frame = finish_frame(&rig);
    assert_int_equal(frame->unbalanced_scopes, 1);
    assert_int_equal(frame->scopes[1].status, DRAWMETER_STATUS_INVALID);
    assert_columns(frame, "whole", 16);
    drawmeter_destroy(rig.scopes);
}

static void an_unknown_counter_is_named_with_the_nearest(void **state)
{
    struct rig rig = {0};
    prepare(&rig, state, (struct options){0}, "sampels.passed, gpu.time, barriers");
    start(&rig);
    assert_string_equal(warnings,
                        "this queue has no counter \"sampels.passed\"; the nearest is \"samples.passed\"\n"
                        "this queue has no counter \"barriers\"; the nearest is \"cmd.barriers\"\n");
    assert_int_equal(finish_frame(&rig)->counter_count, 1);
    drawmeter_destroy(rig.scopes);
    rig.options.counters = "nothing.*";
    assert_null(drawmeter_create(&rig.options));
    assert_contains(warnings, "no counter was chosen");
}

static void without_the_layer_nothing_happens(void **state)
{
    struct rig rig = {0};
    prepare(&rig, state, (struct options){.activation = NO_LAYER, .no_extension = true}, SAMPLES);
    VkDeviceCreateInfo info = {0};
    assert_false(drawmeter_enable(&rig.options, &info, &(drawmeter_device_additions){0}));
    assert_true(!info.pNext && !info.enabledExtensionCount);
    rig.scopes = drawmeter_create(&rig.options);
    assert_null(rig.scopes);
    VkCommandBuffer commands = begin_pass(&rig);
    draw_in_scope(&rig, commands, "draw", 8);
    submit_pass(&rig, commands, (struct submit){0});
    drawmeter_end_frame(rig.scopes);
    assert_true(isnan(drawmeter_total(drawmeter_read(rig.scopes), "draw", SAMPLES)));
    drawmeter_destroy(rig.scopes);
    assert_string_equal(warnings, "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        APP_TEST(scopes_nest_across_the_edge_of_a_pass),
        APP_TEST(frames_in_flight_are_never_awaited),
        APP_TEST(threads_record_at_once),
        APP_TEST(counters_of_several_passes_take_turns),
        APP_TEST(a_multiview_pass_counts_every_view),
        APP_TEST(mistakes_are_reported_and_spoil_no_other_scope),
        APP_TEST(an_unknown_counter_is_named_with_the_nearest),
        APP_TEST(without_the_layer_nothing_happens),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
