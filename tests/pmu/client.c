/* Measures a dispatch through the extension, and prints "value ID NUMBER" for the globs that it is given. */
#include <inttypes.h>

#include "tests/vulkan/scene.h"

static const char *globs;
static uint32_t dispatches = 1;

static void measure(void **state)
{
    struct app *app = *state;
    struct scene scene = {0};
    app_start(app, (struct options){.no_validation = true});
    scene_init(&scene, app);
    struct pool pool = pool_create(app, globs, 1);
    VkCommandBuffer commands = commands_begin(app);
    vkCmdBeginQuery(commands, pool.handle, 0, 0);
    for (uint32_t i = 0; i < dispatches; i++)
        scene_dispatch(&scene, commands, 4000);
    vkCmdEndQuery(commands, pool.handle, 0);
    OK(vkEndCommandBuffer(commands));
    for (uint32_t pass = 0; pass < pool.passes; pass++)
        submit(app, commands, (struct submit){.pass = pass});
    OK(vkDeviceWaitIdle(app->device));

    struct result result = pool_read(&pool, 0);
    struct counters counters = app_counters(app, 0);
    printf("value passes %u\n", pool.passes);
    for (uint32_t i = 0; i < pool.count; i++) {
        if (counters.values[counter_index(counters, pool.ids[i])].storage ==
            VK_PERFORMANCE_COUNTER_STORAGE_FLOAT64_KHR)
            printf("value %s %.17g\n", pool.ids[i], result.values[i].float64);
        else
            printf("value %s %" PRIu64 "\n", pool.ids[i], result.values[i].uint64);
    }
}

int main(int argc, char **argv)
{
    globs = argc > 1 ? argv[1] : "";
    if (argc > 2)
        dispatches = (uint32_t)strtoul(argv[2], NULL, 10);
    const struct CMUnitTest tests[] = {APP_TEST(measure)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
