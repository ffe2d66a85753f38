/* The header on RADV's own extension. tests/radv/fake.h says what the counters should read. */
#include "tests/scopes/rig.h"

enum {
    WAVES_PER_VERTEX = 4,
    CLEAR = 3, /* RADV clears the target with a triangle. */
    DEPTHS = 2,
    SETS = 2 /* Bytes read and bytes written exclude each other. */
};

static void record(const struct scene *scene, drawmeter_scopes *scopes, VkCommandBuffer commands)
{
    DRAWMETER_SCOPE(scopes, commands, "pass");
    scene_begin(scene, commands, 0);
    scene_push(scene, commands, 1, 0);
    vkCmdDraw(commands, 30, 1, 0, 0);
    drawmeter_begin(scopes, commands, "draw");
    vkCmdDraw(commands, 6, 1, 0, 0);
    drawmeter_end(scopes, commands);
    scene_end(scene, commands);
}

static void check_waves(struct app *app, enum activation activation, const char *counters, const char *waves)
{
    struct scene scene = {0};
    app_start(app, (struct options){.activation = activation});
    app_unlock(app);
    scene_init(&scene, app);
    drawmeter_options options = options_for(app, counters);
    drawmeter_scopes *scopes = drawmeter_create(&options);
    assert_non_null(scopes);
    uint32_t seen[DEPTHS] = {0};
    for (int number = 0; number < 2 * DEPTHS * SETS; number++) {
        VkCommandBuffer commands = commands_begin(app);
        record(&scene, scopes, commands);
        commands_run(app, commands);
        drawmeter_end_frame(scopes);
        OK(vkQueueWaitIdle(app->queue));
        const drawmeter_frame *frame = drawmeter_read(scopes);
        assert_int_equal(frame->scope_count, DEPTHS);
        for (int depth = 0; depth < DEPTHS; depth++) {
            double value = drawmeter_value(frame, &frame->scopes[depth], waves);
            assert_true(isnan(value) || value == WAVES_PER_VERTEX * (depth ? 6 : CLEAR + 30 + 6));
            seen[depth] += !isnan(value);
        }
    }
    assert_int_equal(drawmeter_period(scopes), DEPTHS * SETS);
    assert_true(seen[0] == 2 && seen[1] == 2);
    drawmeter_destroy(scopes);
}

static void the_driver_alone_is_enough(void **state)
{
    check_waves(*state, NO_LAYER, "Waves, VRAM * size", "Waves");
}

static void the_layer_passes_the_drivers_counters_on(void **state)
{
    check_waves(*state, EXPLICIT_LAYER, "driver.Waves, driver.VRAM * size", "driver.Waves");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        APP_TEST(the_driver_alone_is_enough),
        APP_TEST(the_layer_passes_the_drivers_counters_on),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
