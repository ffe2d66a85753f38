/*
 * What counting adds to a frame. All sides run in one process and take turns, and each reports the least of
 * its rounds: GPU time, or on a software driver the process's CPU time from submitting to having the results.
 */
#include <time.h>
#include <unistd.h>

#include "tests/shaders/rig.h"
#include "tests/vulkan/stopwatch.h"

enum {
    SOFTWARE_SIZE = 512,
    GPU_SIZE = 2048,
    SIDES = 3,
    ROUNDS = 25,
    GRID_VERTICES = 64 * 64 * 6
};

static const struct frame {
    const char *name;
    struct recipe recipe;
    uint32_t actions, size; /* Vertices or groups, of each. */
    int32_t loops;
} frames[] = {
    {"lit mesh, 4 lights", {{LIT_VERT, LIT_FRAG}}, 2, GRID_VERTICES, 4},
    {"lit mesh, 500 small draws", {{LIT_VERT, LIT_FRAG}}, 500, 96, 4},
    {"flat full-screen fill", {{WORK_VERT, FLAT_FRAG}}, 8, 3, 0},
    {"compute, short loops", {{WORK_COMP}}, 2, 2000, 8},
};

static bool is_software(const struct app *app)
{
    return app->properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU;
}

static VkCommandBuffer record(const struct rig *rig, const struct frame *frame)
{
    bool is_compute = frame->recipe.shaders[0] == WORK_COMP;
    VkPipeline pipeline = rig_pipeline(rig, frame->recipe);
    VkCommandBuffer commands = rig_begin(rig);
    if (is_compute) {
        vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
        vkCmdPushConstants(commands, rig->compute_layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, 4, &frame->loops);
    } else {
        rig_begin_pass(rig, commands, pipeline);
        rig_push(rig, commands, frame->loops);
    }
    for (uint32_t i = 0; i < frame->actions; i++) {
        if (rig->pool.handle)
            vkCmdBeginQuery(commands, rig->pool.handle, i, 0);
        if (is_compute)
            rig_dispatch(rig, commands, -1, frame->size);
        else
            vkCmdDraw(commands, frame->size, 1, i * frame->size % GRID_VERTICES * (frame->size > 3), 0);
        if (rig->pool.handle)
            vkCmdEndQuery(commands, rig->pool.handle, i);
    }
    if (!is_compute)
        scene_end(&rig->scene, commands);
    OK(vkEndCommandBuffer(commands));
    return commands;
}

static double cpu_milliseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static double run(const struct rig *rig, const struct stopwatch *stopwatch, VkCommandBuffer commands)
{
    if (rig->pool.handle)
        submit(rig->app, pool_record_reset(&rig->pool), (struct submit){0});
    OK(vkDeviceWaitIdle(rig->app->device));
    double start = cpu_milliseconds();
    double gpu_milliseconds = stopwatch_nanoseconds(stopwatch, commands) / 1e6;
    if (rig->pool.handle)
        assert_int_equal(count_of(pool_read(&rig->pool, 0), "status"), COUNTED);
    return is_software(rig->app) ? cpu_milliseconds() - start : gpu_milliseconds;
}

int main(void)
{
    static struct app apps[SIDES];
    char capture[] = "/tmp/bench_shader_frame.XXXXXX";
    close(mkstemp(capture));
    setenv("DRAWMETER_SHADERS", "1", 1);
    app_start_instance(&apps[0], (struct options){.activation = NO_LAYER, .no_extension = true});
    uint32_t size = is_software(&apps[0]) ? SOFTWARE_SIZE : GPU_SIZE;
    struct rig rigs[SIDES] = {{.scene.size = size}, {.scene.size = size}, {.scene.size = size}};
    rig_init(&rigs[0], &apps[0], NULL);
    rig_start(&rigs[1], &apps[1], "status *.alu_ops");
    setenv("DRAWMETER_CAPTURE", capture, 1);
    setenv("DRAWMETER_COUNTERS", "status,*.alu_ops", 1);
    app_start_instance(&apps[2], (struct options){.no_extension = true});
    rig_init(&rigs[2], &apps[2], NULL);
    struct stopwatch stopwatches[SIDES];
    for (int side = 0; side < SIDES; side++)
        stopwatches[side] = stopwatch_create(&apps[side]);

    printf("%s\n%-28s %12s %9s %24s\n", apps[0].properties.deviceName, "frame", "no layer, ms", "queries",
           "capture with hot spots");
    for (const struct frame *frame = frames; frame != frames + DM_COUNT_OF(frames); frame++) {
        VkCommandBuffer commands[SIDES];
        double least[SIDES];
        for (int side = 0; side < SIDES; side++) {
            commands[side] = record(&rigs[side], frame);
            least[side] = INFINITY;
        }
        for (int turn = 0; turn < SIDES * ROUNDS; turn++) {
            int side = turn % SIDES;
            least[side] = fmin(least[side], run(&rigs[side], &stopwatches[side], commands[side]));
        }
        printf("%-28s %12.3f %8.2fx %23.2fx\n", frame->name, least[0], least[1] / least[0],
               least[2] / least[0]);
    }
    for (int side = 0; side < SIDES; side++)
        app_stop(&apps[side]);
    return unlink(capture);
}
