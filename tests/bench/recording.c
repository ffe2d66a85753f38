/* The CPU time of recording a draw: beside peers, and on two threads. */
#include <pthread.h>

#include "tests/bench/bench.h"
#include "tests/bench/side.h"

enum {
    DRAWS = 10000,
    ROUNDS = 100,
    THREADS = 2,
};

static double record_and_reset(const struct recorder *recorder)
{
    double taken = record(recorder);
    OK(vkResetCommandBuffer(recorder->commands, 0));
    return taken;
}

void bench_recording(void)
{
    enum {
        NONE,
        OVERLAY,
        UNUSED,
        NO_QUERY,
        HAND,
        SPARES,
        QUERY,
        CAPTURE,
        TIME_ONLY,
        COUNT
    };
    static struct side sides[COUNT] = {
        [NONE] = {"no layer"},
        [OVERLAY] = {"Mesa's overlay", .peer_layer = "VK_LAYER_MESA_overlay"},
        [UNUSED] = {"enabled but unused", .uses_drawmeter = true},
        [NO_QUERY] = {"extension on, no query open", .uses_extension = true},
        [HAND] = {"queries by hand", .style = BY_HAND},
        [SPARES] = {"by hand, with spare timestamps", .style = BY_HAND_WITH_SPARES},
        [QUERY] = {"a query per draw", .style = PERFORMANCE_QUERY},
        [CAPTURE] = {"capture per draw", .captured_per = "draw"},
        [TIME_ONLY] = {"a query per draw, gpu.time alone", .style = PERFORMANCE_QUERY,
                       .counters = "gpu.time"},
    };
    static const int pairs[][2] = {{OVERLAY, NONE},   {UNUSED, NONE},    {NO_QUERY, OVERLAY}, {HAND, NONE},
                                   {SPARES, HAND},    {QUERY, HAND},     {CAPTURE, HAND},     {QUERY, SPARES},
                                   {CAPTURE, SPARES}, {TIME_ONLY, QUERY}};
    struct recorder recorders[COUNT];
    double least[COUNT];
    for (int i = 0; i < COUNT; i++) {
        side_start(&sides[i]);
        recorders[i] = recorder_create(&sides[i], DRAWS);
        least[i] = INFINITY;
    }
    for (int turn = 0; turn < ROUNDS * COUNT; turn++)
        least[turn % COUNT] = fmin(least[turn % COUNT], record_and_reset(&recorders[turn % COUNT]));

    printf("Recording a draw on %s\n", sides[0].app.properties.deviceName);
    bool needs_spares = sides[0].app.properties.vendorID == VK_VENDOR_ID_MESA;
    for (size_t i = 0; i < DM_COUNT_OF(pairs); i++) {
        int side = pairs[i][0], baseline = pairs[i][1];
        if (needs_spares || (side != SPARES && baseline != SPARES))
            printf("  %-34s %7.1f ns  %5.2f times %s\n", sides[side].name, least[side],
                   least[side] / least[baseline], sides[baseline].name);
    }
    for (int i = 0; i < COUNT; i++)
        side_stop(&sides[i]);
}

struct worker {
    pthread_t thread;
    struct recorder recorder;
    _Atomic int *unready;
    double taken;
};

static void *work(void *argument)
{
    struct worker *worker = argument;
    record_and_reset(&worker->recorder);
    /* Spinning keeps both threads on their cores, so that they do record at the same time. */
    for (--*worker->unready; *worker->unready;)
        continue;
    worker->taken = record_and_reset(&worker->recorder);
    return NULL;
}

/* The slower thread's time. */
static double record_together(struct worker *workers, int count)
{
    _Atomic int unready = count;
    double most = 0;
    for (int i = 0; i < count; i++) {
        workers[i].unready = &unready;
        assert_int_equal(pthread_create(&workers[i].thread, NULL, work, &workers[i]), 0);
    }
    for (int i = 0; i < count; i++) {
        pthread_join(workers[i].thread, NULL);
        workers[i].unready = NULL;
        most = fmax(most, workers[i].taken);
    }
    return most;
}

void bench_threads(void)
{
    static struct side sides[] = {
        {"queries by hand", .style = BY_HAND},
        {"extension on, no query open", .uses_extension = true},
        {"a query per draw", .style = PERFORMANCE_QUERY},
        {"capture per draw", .captured_per = "draw"},
    };
    printf("Two threads recording on one device\n");
    for (struct side *side = sides; side < sides + DM_COUNT_OF(sides); side++) {
        side_start(side);
        struct worker workers[THREADS];
        for (int i = 0; i < THREADS; i++)
            workers[i].recorder = recorder_create(side, DRAWS);
        double alone = INFINITY, together = INFINITY;
        for (int round = 0; round < ROUNDS; round++) {
            alone = fmin(alone, record_together(workers, 1));
            together = fmin(together, record_together(workers, THREADS));
        }
        printf("  %-34s %7.1f ns  %5.2f times one thread\n", side->name, together, together / alone);
        side_stop(side);
    }
}
