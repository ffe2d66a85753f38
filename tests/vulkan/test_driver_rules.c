/* Rules of the specification and habits of hardware drivers that lavapipe never shows, on the mock. */
#include "tests/vulkan/captured.h"

enum {
    TRANSFER_FAMILY = 2,
    INVALID = 32,
};

static void a_wait_ends_when_a_reset_drops_the_work_silently(void **state)
{
    struct app *app = *state;
    struct scene scene = {0};
    setenv("DRAWMETER_WAIT_LIMIT_MS", "20", 1);
    app_start(app, (struct options){0});
    scene_init(&scene, app);
    struct pool pool = pool_create(app, "cs.invocations", 1);
    mock.drops_work = true;
    submit(app, scene_record_dispatch(&scene, &pool, 0, 1), (struct submit){0});
    struct result result;
    assert_int_equal(pool_try_read(&pool, 0, VK_QUERY_RESULT_WAIT_BIT, &result), VK_ERROR_DEVICE_LOST);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        APP_TEST(a_wait_ends_when_a_reset_drops_the_work_silently),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
