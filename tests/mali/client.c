/*
 * Runs work during which the fake GPU counts exactly one burst. Each argument is a list of globs, measured
 * through the extension and printed as "id value" lines. With none it is a plain program, for capture.
 * DM_TEST_NO_DUMPS says that the counters will not start, and DM_TEST_LAST_DUMP that the burst ends them.
 */
#include <dlfcn.h>
#include <inttypes.h>
#include <unistd.h>

#include "base/thread.h"
#include "tests/mali/fake.h"
#include "tests/vulkan/scene.h"

#define FAKE(name) ((__typeof__(&(name)))dlsym(RTLD_DEFAULT, #name))

/* Dumps on each side of the burst: enough for a range to count as measured. */
enum {
    MARGIN = 8
};

static void await_dumps(unsigned total)
{
    for (unsigned rounds = 0; FAKE(fake_mali_dumps)() < total;)
        dm_back_off(&rounds);
}

/* The GPU stands inside the range while the burst is counted, so no interpolation touches it. */
static void run_burst(struct app *app, const struct pool *pool)
{
    VkEvent entered, released;
    VkEventCreateInfo info = {VK_STRUCTURE_TYPE_EVENT_CREATE_INFO};
    OK(vkCreateEvent(app->device, &info, NULL, &entered));
    OK(vkCreateEvent(app->device, &info, NULL, &released));
    OWN(app, Event, entered);
    OWN(app, Event, released);

    VkCommandBuffer commands = commands_begin(app);
    VkDebugUtilsLabelEXT label = {VK_STRUCTURE_TYPE_DEBUG_UTILS_LABEL_EXT, .pLabelName = "burst"};
    INSTANCE_CALL(app, vkCmdBeginDebugUtilsLabelEXT)(commands, &label);
    if (pool)
        vkCmdBeginQuery(commands, pool->handle, 0, 0);
    vkCmdSetEvent(commands, entered, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT);
    vkCmdWaitEvents(commands, 1, &released, VK_PIPELINE_STAGE_HOST_BIT, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0,
                    NULL, 0, NULL, 0, NULL);
    if (pool)
        vkCmdEndQuery(commands, pool->handle, 0);
    INSTANCE_CALL(app, vkCmdEndDebugUtilsLabelEXT)(commands);
    OK(vkEndCommandBuffer(commands));

    submit(app, commands, (struct submit){0});
    for (unsigned rounds = 0; vkGetEventStatus(app->device, entered) != VK_EVENT_SET;)
        dm_back_off(&rounds);
    if (!getenv("DM_TEST_NO_DUMPS")) {
        await_dumps(FAKE(fake_mali_dumps)() + MARGIN);
        unsigned earlier = FAKE(fake_mali_burst)();
        await_dumps(earlier + (getenv("DM_TEST_LAST_DUMP") ? 1 : MARGIN));
    }
    OK(vkSetEvent(app->device, released));
    OK(vkQueueWaitIdle(app->queue));
}

static void measure(struct app *app, const char *globs)
{
    struct counters counters = app_counters(app, 0);
    struct pool pool = pool_create(app, globs, 1);
    assert_int_equal(pool.passes, 1);
    run_burst(app, &pool);
    struct result result = pool_read(&pool, 0);
    for (uint32_t i = 0; i < pool.count; i++) {
        if (counters.values[counter_index(counters, pool.ids[i])].storage ==
            VK_PERFORMANCE_COUNTER_STORAGE_FLOAT64_KHR)
            printf("%s %.17g\n", pool.ids[i], result.values[i].float64);
        else
            printf("%s %" PRIu64 "\n", pool.ids[i], result.values[i].uint64);
    }
}

int main(int argc, char **argv)
{
    alarm(120);
    struct app app = {0};
    if (argc > 1) {
        app_start(&app, (struct options){.no_validation = true});
    } else {
        app_start(&app, (struct options){.activation = IMPLICIT_LAYER, .no_extension = true});
        run_burst(&app, NULL);
    }
    for (int i = 1; i < argc; i++)
        measure(&app, argv[i]);
    app_stop(&app);
    printf("starts %u\nopen_files %u\n", FAKE(fake_mali_starts)(), FAKE(fake_mali_open_files)());
    return 0;
}
