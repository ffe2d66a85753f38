/*
 * What counting adds to a frame on a software driver. Both sides run in one process and take turns, and each
 * reports the least process CPU time of its rounds, from submitting to having the results.
 */
#include <time.h>

#include "tests/shaders/rig.h"

enum {
    SIZE = 512,
    ROUNDS = 9,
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

static double run(const struct rig *rig, VkCommandBuffer commands)
{
    if (rig->pool.handle)
        submit(rig->app, pool_record_reset(&rig->pool), (struct submit){0});
    OK(vkDeviceWaitIdle(rig->app->device));
    double start = cpu_milliseconds();
    submit(rig->app, commands, (struct submit){0});
    OK(vkDeviceWaitIdle(rig->app->device));
    if (rig->pool.handle)
        assert_int_equal(count_of(pool_read(&rig->pool, 0), "status"), COUNTED);
    return cpu_milliseconds() - start;
}

int main(void)
{
    static struct app apps[2];
    struct rig rigs[2] = {{.scene.size = SIZE}, {.scene.size = SIZE}};
    setenv("DRAWMETER_SHADERS", "1", 1);
    app_start_instance(&apps[0], (struct options){.activation = NO_LAYER, .no_extension = true});
    rig_init(&rigs[0], &apps[0], NULL);
    rig_start(&rigs[1], &apps[1], "status *.alu_ops");

    printf("%s\n%-28s %12s %12s %7s\n", apps[0].properties.deviceName, "frame", "no layer, ms", "counted, ms",
           "ratio");
    for (const struct frame *frame = frames; frame != frames + DM_COUNT_OF(frames); frame++) {
        VkCommandBuffer commands[2] = {record(&rigs[0], frame), record(&rigs[1], frame)};
        double least[2] = {INFINITY, INFINITY};
        for (int turn = 0; turn < 2 * ROUNDS; turn++)
            least[turn % 2] = fmin(least[turn % 2], run(&rigs[turn % 2], commands[turn % 2]));
        printf("%-28s %12.1f %12.1f %7.2f\n", frame->name, least[0], least[1], least[1] / least[0]);
    }
    app_stop(&apps[0]);
    app_stop(&apps[1]);
    return 0;
}
