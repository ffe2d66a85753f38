/* What a scope costs beside the bare begin and end, and whether the header allocates in a steady frame. */
#include <malloc.h>
#include <stdlib.h>
#include <time.h>

static unsigned allocations;

static void *counted_calloc(size_t count, size_t size)
{
    allocations++;
    return calloc(count, size);
}

/* The header has no other way to allocate. */
#define calloc counted_calloc
#include "tests/scopes/rig.h"

enum {
    DRAWS = 2000,
    ROUNDS = 200
};

static double thread_nanoseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

/* Without scopes it uses the pool. Gives the time of one measured draw. */
static double record(const struct scene *scene, VkCommandBuffer commands, drawmeter_scopes *scopes,
                     VkQueryPool pool)
{
    PFN_vkCmdDraw draw = DEVICE_CALL(scene->app, vkCmdDraw);
    PFN_vkCmdBeginQuery begin = DEVICE_CALL(scene->app, vkCmdBeginQuery);
    PFN_vkCmdEndQuery end = DEVICE_CALL(scene->app, vkCmdEndQuery);
    OK(vkBeginCommandBuffer(commands,
                            &(VkCommandBufferBeginInfo){VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO}));
    scene_begin(scene, commands, 0);
    double before = thread_nanoseconds();
    for (uint32_t i = 0; scopes && i < DRAWS; i++) {
        drawmeter_begin(scopes, commands, "draw");
        draw(commands, 6, 1, 0, 0);
        drawmeter_end(scopes, commands);
    }
    for (uint32_t i = 0; !scopes && i < DRAWS; i++) {
        begin(commands, pool, i, 0);
        draw(commands, 6, 1, 0, 0);
        end(commands, pool, i);
    }
    double taken = thread_nanoseconds() - before;
    scene_end(scene, commands);
    OK(vkEndCommandBuffer(commands));
    OK(vkResetCommandBuffer(commands, 0));
    return taken / DRAWS;
}

int main(void)
{
    static struct app app;
    struct scene scene = {0};
    mallopt(M_TRIM_THRESHOLD, INT32_MAX);
    app_start(&app, (struct options){.no_validation = true});
    scene_init(&scene, &app);
    struct pool pool = pool_create(&app, "gpu.time ia.* fs.invocations samples.passed status", DRAWS);
    drawmeter_options options = options_for(&app, "gpu.time,ia.*,fs.invocations,samples.passed");
    options.max_scopes = DRAWS;
    drawmeter_scopes *scopes = drawmeter_create(&options);
    assert_non_null(scopes);
    VkCommandBuffer commands = commands_allocate(&app, app.command_pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY);

    allocations = 0;
    double bare = INFINITY, scoped = INFINITY;
    for (int round = 0; round < ROUNDS; round++) {
        bare = fmin(bare, record(&scene, commands, NULL, pool.handle));
        scoped = fmin(scoped, record(&scene, commands, scopes, VK_NULL_HANDLE));
        drawmeter_end_frame(scopes);
        OK(vkQueueWaitIdle(app.queue));
        assert_int_equal(drawmeter_read(scopes)->scope_count, DRAWS);
    }
    printf("A draw in a scope on %s\n  %.1f ns, %.2f times the bare begin and end; %u allocations in %d "
           "frames\n",
           app.properties.deviceName, scoped, scoped / bare, allocations, ROUNDS);
    drawmeter_destroy(scopes);
    app_stop(&app);
    return 0;
}
