/*
 * A whole frame's CPU time on the program's own thread: recording, submitting, waiting and reading. Each side
 * has a process of its own, since one's use of the heap would slow the next.
 */
#include "tests/bench/bench.h"
#include "tests/bench/side.h"

enum {
    DRAWS = 2000,
    PROCESSES = 3,
    FRAMES = 15,
};

enum part {
    RECORDING,
    SUBMITTING,
    WAITING,
    READING,
    WHOLE,
    PARTS
};

static struct side sides[] = {
    {"queries written and read by hand", .style = BY_HAND, .scene.size = 4},
    {"no layer", .scene.size = 4},
    {"capture per draw", .captured_per = "draw", .scene.size = 4},
    {"the same, inspecting a later frame", .captured_per = "draw", .inspected_frames = "1000",
     .scene.size = 4},
    {"a query per draw, and read", .style = PERFORMANCE_QUERY, .scene.size = 4},
};

static void time_frame(const struct recorder *recorder, VkFence fence, void *results, double taken[PARTS])
{
    struct app *app = &recorder->side->app;
    double clock = 0;
    lap(&clock);
    OK(vkResetFences(app->device, 1, &fence));
    reset_queries(recorder);
    record(recorder);
    taken[RECORDING] = lap(&clock);
    submit(app, recorder->commands, (struct submit){.fence = fence});
    taken[SUBMITTING] = lap(&clock);
    OK(vkWaitForFences(app->device, 1, &fence, VK_TRUE, UINT64_MAX));
    taken[WAITING] = lap(&clock);
    read_queries(recorder, results);
    taken[READING] = lap(&clock);
    taken[WHOLE] = taken[RECORDING] + taken[SUBMITTING] + taken[WAITING] + taken[READING];
}

static void keep_least(double least[PARTS], const double taken[PARTS], bool is_first)
{
    for (int part = 0; part < PARTS; part++)
        least[part] = is_first ? taken[part] : fmin(least[part], taken[part]);
}

static void measure(size_t side, void *least)
{
    side_start(&sides[side]);
    struct recorder recorder = recorder_create(&sides[side], DRAWS);
    VkFence fence = fence_create(&sides[side].app);
    void *results = calloc(DRAWS, RESULT_SIZE);
    assert_non_null(results);
    for (int frame = 0; frame < FRAMES; frame++) {
        double taken[PARTS];
        time_frame(&recorder, fence, results, taken);
        keep_least(least, taken, !frame);
    }
    free(results);
    side_stop(&sides[side]);
}

void bench_frame(void)
{
    double least[DM_COUNT_OF(sides)][PARTS], taken[PARTS];
    for (size_t turn = 0; turn < PROCESSES * DM_COUNT_OF(sides); turn++) {
        measure_in_child(measure, turn % DM_COUNT_OF(sides), taken, sizeof(taken));
        keep_least(least[turn % DM_COUNT_OF(sides)], taken, turn < DM_COUNT_OF(sides));
    }
    printf("A frame of %d draws, in microseconds of the program's thread\n", DRAWS);
    printf("  %-34s %7s %7s %7s %7s %7s\n", "", "record", "submit", "wait", "read", "whole");
    for (size_t side = 0; side < DM_COUNT_OF(sides); side++) {
        printf("  %-34s", sides[side].name);
        for (int part = 0; part < PARTS; part++)
            printf(" %7.0f", least[side][part] / 1000);
        printf("  %5.2f times by hand\n", least[side][WHOLE] / least[0][WHOLE]);
    }
}
