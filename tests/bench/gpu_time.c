/* The time that capture adds to a frame on the GPU. */
#include "tests/bench/bench.h"
#include "tests/bench/side.h"
#include "tests/vulkan/stopwatch.h"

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

static VkCommandBuffer record_frame(struct side *side)
{
    VkCommandBuffer commands = commands_begin(&side->app);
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
    OK(vkEndCommandBuffer(commands));
    return commands;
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
    VkCommandBuffer frames[COUNT];
    struct stopwatch stopwatches[COUNT];
    double least[COUNT];
    for (int i = 0; i < COUNT; i++) {
        sides[i].scene.size = SIZE;
        side_start(&sides[i]);
        frames[i] = record_frame(&sides[i]);
        stopwatches[i] = stopwatch_create(&sides[i].app);
        least[i] = INFINITY;
    }
    for (int turn = 0; turn < ROUNDS * COUNT; turn++) {
        int i = turn % COUNT;
        least[i] = fmin(least[i], stopwatch_nanoseconds(&stopwatches[i], frames[i]));
    }
    printf("GPU time of a captured frame: %d passes, %d labels, %d draws\n", PASSES, PASSES * LABELS_PER_PASS,
           DRAWS);
    for (int i = 0; i < COUNT; i++) {
        printf("  %-34s %8.3f ms  %+8.3f ms  %5.2f times\n", sides[i].name, least[i] / 1e6,
               (least[i] - least[0]) / 1e6, least[i] / least[0]);
        side_stop(&sides[i]);
    }
}
