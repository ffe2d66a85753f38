/*
 * The time that capture adds to a frame on the GPU, between timestamps that the program writes in command
 * buffers of its own before and after it.
 */
#include "tests/bench/bench.h"
#include "tests/bench/side.h"

enum {
    SIZE = 512,
    PASSES = 8,
    LABELS_PER_PASS = 5,
    DRAWS_PER_LABEL = 25,
    DRAWS = PASSES * LABELS_PER_PASS * DRAWS_PER_LABEL,
    COLUMNS = 8,
    ITERATIONS = 8,
    ROUNDS = 15,
};

struct frame {
    VkQueryPool times;
    VkCommandBuffer commands[3];
};

static void record_frame(struct side *side, VkCommandBuffer commands)
{
    VkDebugUtilsLabelEXT label = {VK_STRUCTURE_TYPE_DEBUG_UTILS_LABEL_EXT, NULL, "group"};
    for (int pass = 0; pass < PASSES; pass++) {
        scene_begin(&side->scene, commands, 0);
        scene_push(&side->scene, commands, COLUMNS, ITERATIONS);
        for (int group = 0; group < LABELS_PER_PASS; group++) {
            INSTANCE_CALL(&side->app, vkCmdBeginDebugUtilsLabelEXT)(commands, &label);
            for (int draw = 0; draw < DRAWS_PER_LABEL; draw++)
                vkCmdDraw(commands, 6, 1, 0, 0);
            INSTANCE_CALL(&side->app, vkCmdEndDebugUtilsLabelEXT)(commands);
        }
        scene_end(&side->scene, commands);
    }
}

static struct frame create_frame(struct side *side)
{
    struct frame frame = {own_pool_create(&side->app, VK_QUERY_TYPE_TIMESTAMP, 0)};
    for (uint32_t i = 0; i < DM_COUNT_OF(frame.commands); i++) {
        VkCommandBuffer commands = frame.commands[i] = commands_begin(&side->app);
        if (i == 1)
            record_frame(side, commands);
        else
            vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, frame.times, i);
        OK(vkEndCommandBuffer(commands));
    }
    return frame;
}

static double run_frame(struct app *app, const struct frame *frame)
{
    VkSubmitInfo batch = {VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = DM_COUNT_OF(frame->commands),
                          .pCommandBuffers = frame->commands};
    vkResetQueryPool(app->device, frame->times, 0, DM_COUNT_OF(frame->commands));
    OK(vkQueueSubmit(app->queue, 1, &batch, VK_NULL_HANDLE));
    OK(vkQueueWaitIdle(app->queue));
    uint64_t ticks = own_pool_read(app, frame->times, 2) - own_pool_read(app, frame->times, 0);
    return (double)ticks * app->properties.limits.timestampPeriod;
}

void bench_gpu_time(void)
{
    static struct side sides[] = {
        {"no layer"},
        {"per frame", .captured_per = "frame"},
        {"per pass", .captured_per = "pass"},
        {"per label", .captured_per = "label"},
        {"per draw", .captured_per = "draw"},
        {"per draw, gpu.time alone", .captured_per = "draw", .counters = "gpu.time"},
    };
    enum {
        COUNT = DM_COUNT_OF(sides)
    };
    struct frame frames[COUNT];
    double least[COUNT];
    for (int i = 0; i < COUNT; i++) {
        sides[i].scene.size = SIZE;
        side_start(&sides[i]);
        frames[i] = create_frame(&sides[i]);
        least[i] = INFINITY;
    }
    for (int turn = 0; turn < ROUNDS * COUNT; turn++) {
        int i = turn % COUNT;
        least[i] = fmin(least[i], run_frame(&sides[i].app, &frames[i]));
    }
    printf("GPU time of a captured frame: %d passes, %d labels, %d draws\n", PASSES, PASSES * LABELS_PER_PASS,
           DRAWS);
    for (int i = 0; i < COUNT; i++) {
        printf("  %-34s %8.3f ms  %+8.3f ms  %5.2f times\n", sides[i].name, least[i] / 1e6,
               (least[i] - least[0]) / 1e6, least[i] / least[0]);
        side_stop(&sides[i]);
    }
}
