/*
 * The CPU cost of recording a draw. All sides run in one process and take turns, and each reports the least
 * thread CPU time of its rounds.
 */
#include <time.h>

#include "tests/vulkan/scene.h"

enum {
    DRAWS = 10000,
    ROUNDS = 60
};

enum style {
    BARE,
    PERFORMANCE_QUERY,
    BY_HAND
};

struct side {
    const char *name;
    const char *peer_layer;
    enum style style;
    int baseline;
    bool uses_drawmeter, uses_extension;

    struct app app;
    struct scene scene;
    VkCommandBuffer commands;
    VkQueryPool pools[3];
    double least;
};

static struct side sides[] = {
    {"no layer", .baseline = 0},
    {"Mesa overlay", "VK_LAYER_MESA_overlay", .baseline = 0},
    {"Drawmeter, extension unused", .uses_drawmeter = true},
    {"Drawmeter, no query open", .baseline = 1, .uses_drawmeter = true, .uses_extension = true},
    {"queries by hand", .style = BY_HAND},
    {"Drawmeter, a query per draw", .style = PERFORMANCE_QUERY, .baseline = 4, .uses_drawmeter = true,
     .uses_extension = true},
};

static VkQueryPool create_pool(struct app *app, VkQueryType type, uint32_t count, VkFlags statistics)
{
    VkQueryPool pool;
    OK(vkCreateQueryPool(
        app->device,
        &(VkQueryPoolCreateInfo){VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO, NULL, 0, type, count, statistics},
        NULL, &pool));
    OWN(app, QueryPool, pool);
    return pool;
}

static void start(struct side *side)
{
    struct app *app = &side->app;
    setenv("VK_INSTANCE_LAYERS", side->peer_layer ? side->peer_layer : "", 1);
    app_start(app, (struct options){.activation = side->uses_drawmeter ? EXPLICIT_LAYER : NO_LAYER,
                                    .no_extension = !side->uses_extension,
                                    .no_validation = true,
                                    .statistics = true});
    scene_init(&side->scene, app);
    side->commands = commands_allocate(app, app->command_pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
    side->least = INFINITY;
    if (side->style == PERFORMANCE_QUERY)
        side->pools[0] = pool_create(app, PORTABLE, DRAWS).handle;
    if (side->style == BY_HAND) {
        side->pools[0] = create_pool(app, VK_QUERY_TYPE_TIMESTAMP, 2 * DRAWS, 0);
        side->pools[1] = create_pool(app, VK_QUERY_TYPE_PIPELINE_STATISTICS, DRAWS, 0x3ff);
        side->pools[2] = create_pool(app, VK_QUERY_TYPE_OCCLUSION, DRAWS, 0);
    }
}

static double thread_time(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static void record(struct side *side)
{
    PFN_vkCmdDraw draw = DEVICE_CALL(&side->app, vkCmdDraw);
    PFN_vkCmdBeginQuery begin = DEVICE_CALL(&side->app, vkCmdBeginQuery);
    PFN_vkCmdEndQuery end = DEVICE_CALL(&side->app, vkCmdEndQuery);
    PFN_vkCmdWriteTimestamp stamp = DEVICE_CALL(&side->app, vkCmdWriteTimestamp);
    VkCommandBuffer commands = side->commands;
    commands_restart(commands);
    scene_begin(&side->scene, commands, 0);

    double before = thread_time();
    for (uint32_t i = 0; side->style == BARE && i < DRAWS; i++)
        draw(commands, 6, 1, 0, 0);
    for (uint32_t i = 0; side->style == PERFORMANCE_QUERY && i < DRAWS; i++) {
        begin(commands, side->pools[0], i, 0);
        draw(commands, 6, 1, 0, 0);
        end(commands, side->pools[0], i);
    }
    for (uint32_t i = 0; side->style == BY_HAND && i < DRAWS; i++) {
        stamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, side->pools[0], 2 * i);
        begin(commands, side->pools[1], i, 0);
        begin(commands, side->pools[2], i, VK_QUERY_CONTROL_PRECISE_BIT);
        draw(commands, 6, 1, 0, 0);
        end(commands, side->pools[2], i);
        end(commands, side->pools[1], i);
        stamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, side->pools[0], 2 * i + 1);
    }
    side->least = fmin(side->least, (thread_time() - before) / DRAWS);

    scene_end(&side->scene, commands);
    OK(vkEndCommandBuffer(commands));
    OK(vkResetCommandBuffer(commands, 0));
}

int main(void)
{
    for (size_t i = 0; i < DM_COUNT_OF(sides); i++)
        start(&sides[i]);
    for (size_t turn = 0; turn < ROUNDS * DM_COUNT_OF(sides); turn++)
        record(&sides[turn % DM_COUNT_OF(sides)]);

    printf("Recording a draw on %s\n", sides[0].app.properties.deviceName);
    for (struct side *side = sides; side < sides + DM_COUNT_OF(sides); side++) {
        printf("  %-30s %7.1f ns  %5.2f times %s\n", side->name, side->least,
               side->least / sides[side->baseline].least, sides[side->baseline].name);
        app_stop(&side->app);
    }
    return 0;
}
