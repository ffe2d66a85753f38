#include "tests/bench/side.h"

#include <sys/wait.h>
#include <unistd.h>

void side_start(struct side *side)
{
    setenv("VK_INSTANCE_LAYERS", side->peer_layer ? side->peer_layer : "", 1);
    if (side->captured_per) {
        snprintf(side->capture, sizeof(side->capture), "/tmp/drawmeter-bench-%d-%p.dmc", getpid(),
                 (void *)side);
        setenv("DRAWMETER_CAPTURE", side->capture, 1);
        setenv("DRAWMETER_PER", side->captured_per, 1);
        setenv("DRAWMETER_INSPECT", side->inspected_frames ? side->inspected_frames : "", 1);
        if (side->counters)
            setenv("DRAWMETER_COUNTERS", side->counters, 1);
    }
    side->uses_extension |= side->style == PERFORMANCE_QUERY;
    side->uses_drawmeter |= side->uses_extension || side->captured_per;
    app_start(&side->app, (struct options){.activation = side->uses_drawmeter ? EXPLICIT_LAYER : NO_LAYER,
                                           .no_extension = !side->uses_extension,
                                           .no_validation = true,
                                           .statistics = true});
    unsetenv("DRAWMETER_CAPTURE");
    unsetenv("DRAWMETER_COUNTERS");
    scene_init(&side->scene, &side->app);
}

void side_stop(struct side *side)
{
    app_stop(&side->app);
    if (side->captured_per)
        remove(side->capture);
}

static VkQueryPool create_pool(struct app *app, VkQueryType type, uint32_t count, VkFlags statistics)
{
    VkQueryPoolCreateInfo info = {VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO, NULL, 0, type, count, statistics};
    VkQueryPool pool;
    OK(vkCreateQueryPool(app->device, &info, NULL, &pool));
    OWN(app, QueryPool, pool);
    return pool;
}

struct recorder recorder_create(struct side *side, uint32_t draws)
{
    struct app *app = &side->app;
    VkCommandPool pool = app_create_command_pool(app);
    OWN(app, CommandPool, pool);
    struct recorder recorder = {side, commands_allocate(app, pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY), draws};
    if (side->style == PERFORMANCE_QUERY) {
        recorder.pools[0] = pool_create(app, side->counters ? side->counters : PORTABLE, draws).handle;
    } else if (side->style != BARE) {
        recorder.pools[0] = create_pool(app, VK_QUERY_TYPE_TIMESTAMP, 4 * draws, 0);
        recorder.pools[1] = create_pool(app, VK_QUERY_TYPE_OCCLUSION, draws, 0);
        if (app->features.pipelineStatisticsQuery)
            recorder.pools[2] = create_pool(app, VK_QUERY_TYPE_PIPELINE_STATISTICS, draws, 0x3ff);
    }
    return recorder;
}

static void draw_all(const struct recorder *recorder)
{
    const struct app *app = &recorder->side->app;
    PFN_vkCmdDraw draw = DEVICE_CALL(app, vkCmdDraw);
    PFN_vkCmdBeginQuery begin = DEVICE_CALL(app, vkCmdBeginQuery);
    PFN_vkCmdEndQuery end = DEVICE_CALL(app, vkCmdEndQuery);
    PFN_vkCmdWriteTimestamp stamp = DEVICE_CALL(app, vkCmdWriteTimestamp);
    const VkPipelineStageFlagBits bottom = VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT;
    VkCommandBuffer commands = recorder->commands;
    VkQueryPool first = recorder->pools[0], occlusion = recorder->pools[1], statistics = recorder->pools[2];
    enum style style = recorder->side->style;
    uint32_t count = recorder->draws;

    for (uint32_t i = 0; style == BARE && i < count; i++)
        draw(commands, 6, 1, 0, 0);
    for (uint32_t i = 0; style == PERFORMANCE_QUERY && i < count; i++) {
        begin(commands, first, i, 0);
        draw(commands, 6, 1, 0, 0);
        end(commands, first, i);
    }
    for (uint32_t i = 0, times = 0; style >= BY_HAND && i < count; i++) {
        stamp(commands, bottom, first, times++);
        if (style == BY_HAND_WITH_SPARES)
            stamp(commands, bottom, first, times++);
        if (statistics)
            begin(commands, statistics, i, 0);
        begin(commands, occlusion, i, VK_QUERY_CONTROL_PRECISE_BIT);
        draw(commands, 6, 1, 0, 0);
        end(commands, occlusion, i);
        if (statistics)
            end(commands, statistics, i);
        stamp(commands, bottom, first, times++);
        if (style == BY_HAND_WITH_SPARES)
            stamp(commands, bottom, first, times++);
    }
}

double record(const struct recorder *recorder)
{
    const struct scene *scene = &recorder->side->scene;
    VkCommandBufferBeginInfo once = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                     .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
    OK(vkBeginCommandBuffer(recorder->commands, &once));
    scene_begin(scene, recorder->commands, 0);
    scene_push(scene, recorder->commands, 1, 0);
    double before = nanoseconds(CLOCK_THREAD_CPUTIME_ID);
    draw_all(recorder);
    double taken = nanoseconds(CLOCK_THREAD_CPUTIME_ID) - before;
    scene_end(scene, recorder->commands);
    OK(vkEndCommandBuffer(recorder->commands));
    return taken / recorder->draws;
}

static uint32_t queries_in(const struct recorder *recorder, size_t pool)
{
    return recorder->side->style == BY_HAND && !pool ? 2 * recorder->draws : recorder->draws;
}

void reset_queries(const struct recorder *recorder)
{
    for (size_t i = 0; i < DM_COUNT_OF(recorder->pools) && recorder->pools[i]; i++)
        vkResetQueryPool(recorder->side->app.device, recorder->pools[i], 0, queries_in(recorder, i));
}

void read_queries(const struct recorder *recorder, void *results)
{
    VkFlags width = recorder->side->style == BY_HAND ? VK_QUERY_RESULT_64_BIT : 0;
    size_t size = (size_t)recorder->draws * RESULT_SIZE;
    for (size_t i = 0; i < DM_COUNT_OF(recorder->pools) && recorder->pools[i]; i++)
        OK(vkGetQueryPoolResults(recorder->side->app.device, recorder->pools[i], 0, queries_in(recorder, i),
                                 size, results, size / queries_in(recorder, i),
                                 width | VK_QUERY_RESULT_WAIT_BIT));
}

double lap(double *last)
{
    double before = *last;
    return (*last = nanoseconds(CLOCK_THREAD_CPUTIME_ID)) - before;
}

double nanoseconds(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

void measure_in_child(void (*measure)(size_t side, void *result), size_t side, void *result, size_t size)
{
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    pid_t child = fork();
    if (!child) {
        measure(side, result);
        _exit(write(ends[1], result, size) != (ssize_t)size);
    }
    close(ends[1]);
    assert_int_equal(read(ends[0], result, size), size);
    close(ends[0]);
    waitpid(child, NULL, 0);
}
