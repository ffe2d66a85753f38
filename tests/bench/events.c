/* What timing a frame's waits and allocations adds to its CPU time. */
#include "tests/bench/bench.h"
#include "tests/bench/side.h"

enum {
    DRAWS = 2000,
    CALLS_PER_FRAME = 10,
    CALLS = 1000,
    ROUNDS = 30,
};

struct costs {
    double frame, call; /* Nanoseconds of the application's thread. */
};

static void measure(const struct recorder *recorder, VkFence fence, struct costs *least)
{
    struct app *app = &recorder->side->app;
    OK(vkResetFences(app->device, 1, &fence));
    double began = nanoseconds(CLOCK_THREAD_CPUTIME_ID);
    record(recorder);
    submit(app, recorder->commands, (struct submit){.fence = fence});
    least->frame = fmin(least->frame, nanoseconds(CLOCK_THREAD_CPUTIME_ID) - began);

    PFN_vkWaitForFences wait = DEVICE_CALL(app, vkWaitForFences);
    OK(wait(app->device, 1, &fence, VK_TRUE, UINT64_MAX));
    began = nanoseconds(CLOCK_THREAD_CPUTIME_ID);
    for (int i = 0; i < CALLS; i++)
        wait(app->device, 1, &fence, VK_TRUE, 0);
    least->call = fmin(least->call, (nanoseconds(CLOCK_THREAD_CPUTIME_ID) - began) / CALLS);
}

void bench_events(void)
{
    static struct side sides[] = {{"no layer", .scene.size = 4},
                                  {"capture", .captured_per = "frame", .scene.size = 4}};
    struct recorder recorders[2];
    VkFence fences[2];
    struct costs least[] = {{INFINITY, INFINITY}, {INFINITY, INFINITY}};
    for (int i = 0; i < 2; i++) {
        side_start(&sides[i]);
        recorders[i] = recorder_create(&sides[i], DRAWS);
        fences[i] = fence_create(&sides[i].app);
    }
    for (int turn = 0; turn < 2 * ROUNDS; turn++)
        measure(&recorders[turn % 2], fences[turn % 2], &least[turn % 2]);

    double added = least[1].call - least[0].call;
    printf("Events on %s\n", sides[0].app.properties.deviceName);
    printf("  a timed call costs %.0f ns more than without the layer\n", added);
    printf("  %d of them are %.2f%% of recording and submitting %d draws without it (%.0f us)\n",
           CALLS_PER_FRAME, 100 * CALLS_PER_FRAME * added / least[0].frame, DRAWS, least[0].frame / 1000);
    for (int i = 0; i < 2; i++)
        side_stop(&sides[i]);
}
