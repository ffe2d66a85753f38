/* Whether a query costs the same in a large frame as in a small one, each in a process of its own. */
#include <unistd.h>

#include "tests/bench/bench.h"
#include "tests/bench/side.h"

enum {
    SMALL = 10000,
    LARGE = 100000,
    PROCESSES = 2,
    FRAMES = 3,
};

struct cost {
    double nanoseconds, bytes; /* Per query. */
};

static double resident_bytes(void)
{
    char text[128];
    FILE *file = fopen("/proc/self/statm", "r");
    assert_true(file && fgets(text, sizeof(text), file));
    fclose(file);
    return strtod(strchr(text, ' '), NULL) * (double)getpagesize();
}

/* The application's thread does all of the layer's work: recording, submitting and evaluating. */
static double run_frame(const struct recorder *recorder, void *results)
{
    double before = nanoseconds(CLOCK_THREAD_CPUTIME_ID);
    record(recorder);
    recorder_run(recorder, results);
    return (nanoseconds(CLOCK_THREAD_CPUTIME_ID) - before) / recorder->draws;
}

static void measure(size_t queries, void *result)
{
    struct side side = {.style = PERFORMANCE_QUERY, .scene.size = 4};
    side_start(&side);
    struct recorder warm_up = recorder_create(&side, 1);
    size_t size = queries * warm_up.counter_count * sizeof(VkPerformanceCounterResultKHR);
    void *results = malloc(size);
    assert_non_null(results);
    run_frame(&warm_up, memset(results, 1, size));

    double before = resident_bytes();
    struct recorder recorder = recorder_create(&side, (uint32_t)queries);
    struct cost *cost = result;
    cost->nanoseconds = INFINITY;
    for (int frame = 0; frame < FRAMES; frame++)
        cost->nanoseconds = fmin(cost->nanoseconds, run_frame(&recorder, results));
    cost->bytes = (resident_bytes() - before) / (double)queries;
    free(results);
}

void bench_scale(void)
{
    struct cost least[2] = {{INFINITY, INFINITY}, {INFINITY, INFINITY}}, cost;
    for (int turn = 0; turn < 2 * PROCESSES; turn++) {
        measure_in_child(measure, turn % 2 ? LARGE : SMALL, &cost, sizeof(cost));
        least[turn % 2].nanoseconds = fmin(least[turn % 2].nanoseconds, cost.nanoseconds);
        least[turn % 2].bytes = fmin(least[turn % 2].bytes, cost.bytes);
    }
    printf("A query in a frame of %d, the driver's share included\n", LARGE);
    printf("  recorded, submitted and read in %7.0f ns     %5.2f times one of %d\n", least[1].nanoseconds,
           least[1].nanoseconds / least[0].nanoseconds, SMALL);
    printf("  resident memory                 %7.0f bytes  %5.2f times\n", least[1].bytes,
           least[1].bytes / least[0].bytes);
}
