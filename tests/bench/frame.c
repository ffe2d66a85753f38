/* A whole frame's CPU time on the program's own thread: recording, submitting, waiting and reading. */
#include "tests/bench/bench.h"
#include "tests/bench/side.h"

enum {
    DRAWS = 2000,
    ROUNDS = 40,
};

enum part {
    RECORDING,
    SUBMITTING,
    WAITING,
    READING,
    WHOLE,
    PARTS
};

struct contender {
    struct side side;
    struct recorder recorder;
    VkFence fence;
    double least[PARTS];
};

static void run_frame(struct contender *contender, void *results)
{
    const struct recorder *recorder = &contender->recorder;
    struct app *app = &contender->side.app;
    double taken[PARTS], clock = 0;
    lap(&clock);
    OK(vkResetFences(app->device, 1, &contender->fence));
    reset_queries(recorder);
    record(recorder);
    taken[RECORDING] = lap(&clock);
    submit(app, recorder->commands, (struct submit){.fence = contender->fence});
    taken[SUBMITTING] = lap(&clock);
    OK(vkWaitForFences(app->device, 1, &contender->fence, VK_TRUE, UINT64_MAX));
    taken[WAITING] = lap(&clock);
    read_queries(recorder, results);
    taken[READING] = lap(&clock);
    taken[WHOLE] = taken[RECORDING] + taken[SUBMITTING] + taken[WAITING] + taken[READING];
    for (int part = 0; part < PARTS; part++)
        contender->least[part] = fmin(contender->least[part], taken[part]);
}

void bench_frame(void)
{
    static struct contender contenders[] = {
        {{"queries written and read by hand", .style = BY_HAND, .scene.size = 4}},
        {{"no layer", .scene.size = 4}},
        {{"capture per draw", .captured_per = "draw", .scene.size = 4}},
        {{"a query per draw, and read", .style = PERFORMANCE_QUERY, .scene.size = 4}},
    };
    struct contender *end = contenders + DM_COUNT_OF(contenders);
    void *results = calloc(DRAWS, RESULT_SIZE);
    assert_non_null(results);
    for (struct contender *contender = contenders; contender < end; contender++) {
        side_start(&contender->side);
        contender->recorder = recorder_create(&contender->side, DRAWS);
        contender->fence = fence_create(&contender->side.app);
        for (int part = 0; part < PARTS; part++)
            contender->least[part] = INFINITY;
    }
    for (size_t turn = 0; turn < ROUNDS * DM_COUNT_OF(contenders); turn++)
        run_frame(&contenders[turn % DM_COUNT_OF(contenders)], results);

    printf("A frame of %d draws on %s, in microseconds of the program's thread\n", DRAWS,
           contenders[0].side.app.properties.deviceName);
    printf("  %-34s %7s %7s %7s %7s %7s\n", "", "record", "submit", "wait", "read", "whole");
    for (struct contender *contender = contenders; contender < end; contender++) {
        printf("  %-34s", contender->side.name);
        for (int part = 0; part < PARTS; part++)
            printf(" %7.0f", contender->least[part] / 1000);
        printf("  %5.2f times by hand\n", contender->least[WHOLE] / contenders[0].least[WHOLE]);
        side_stop(&contender->side);
    }
    free(results);
}
