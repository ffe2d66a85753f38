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

/* The application's thread does all of the layer's work, but some drivers also spin while it waits. */
enum figure {
    RECORDING,
    SUBMITTING,
    WAITING,
    READING,
    ALL_BUT_WAITING,
    MEMORY,
    FIGURES
};

struct cost {
    double per_query[FIGURES];
};

static double resident_bytes(void)
{
    char text[128];
    FILE *file = fopen("/proc/self/statm", "r");
    assert_true(file && fgets(text, sizeof(text), file));
    fclose(file);
    return strtod(strchr(text, ' '), NULL) * (double)getpagesize();
}

static void run_frame(const struct recorder *recorder, void *results, struct cost *least)
{
    struct app *app = &recorder->side->app;
    double taken[FIGURES], clock = 0;
    lap(&clock);
    reset_queries(recorder);
    record(recorder);
    taken[RECORDING] = lap(&clock);
    submit(app, recorder->commands, (struct submit){0});
    taken[SUBMITTING] = lap(&clock);
    double waiting_since = nanoseconds(CLOCK_MONOTONIC);
    OK(vkQueueWaitIdle(app->queue));
    taken[WAITING] = nanoseconds(CLOCK_MONOTONIC) - waiting_since;
    lap(&clock);
    read_queries(recorder, results);
    taken[READING] = lap(&clock);
    taken[ALL_BUT_WAITING] = taken[RECORDING] + taken[SUBMITTING] + taken[READING];
    for (int i = 0; i < MEMORY; i++)
        least->per_query[i] = fmin(least->per_query[i], taken[i] / recorder->draws);
}

static struct cost endless_cost(void)
{
    struct cost cost;
    for (int i = 0; i < FIGURES; i++)
        cost.per_query[i] = INFINITY;
    return cost;
}

static const struct {
    enum style style;
    uint32_t queries;
} frames[] = {{PERFORMANCE_QUERY, SMALL}, {PERFORMANCE_QUERY, LARGE}, {BY_HAND, SMALL}, {BY_HAND, LARGE}};

static void measure(size_t index, void *result)
{
    uint32_t queries = frames[index].queries;
    struct side side = {.style = frames[index].style, .scene.size = 4};
    side_start(&side);
    struct recorder warm_up = recorder_create(&side, 1);
    size_t size = (size_t)queries * RESULT_SIZE;
    void *results = malloc(size);
    assert_non_null(results);
    struct cost *cost = result, ignored = *cost = endless_cost();
    run_frame(&warm_up, memset(results, 1, size), &ignored);

    double before = resident_bytes();
    struct recorder recorder = recorder_create(&side, queries);
    for (int frame = 0; frame < FRAMES; frame++)
        run_frame(&recorder, results, cost);
    cost->per_query[MEMORY] = (resident_bytes() - before) / queries;
    free(results);
}

void bench_scale(void)
{
    static const char *const names[FIGURES] = {
        "recording, ns", "submitting, ns",      "waiting, ns of wall time",
        "reading, ns",   "all but waiting, ns", "resident bytes"};
    struct cost least[] = {endless_cost(), endless_cost(), endless_cost(), endless_cost()}, cost;
    for (size_t turn = 0; turn < PROCESSES * DM_COUNT_OF(frames); turn++) {
        size_t index = turn % DM_COUNT_OF(frames);
        measure_in_child(measure, index, &cost, sizeof(cost));
        for (int i = 0; i < FIGURES; i++)
            least[index].per_query[i] = fmin(least[index].per_query[i], cost.per_query[i]);
    }
    printf("A query in a frame of %d beside one of %d, the driver's share included\n", LARGE, SMALL);
    for (int i = 0; i < FIGURES; i++)
        printf("  %-34s %7.0f  %5.2f times    by hand %7.0f  %5.2f times\n", names[i], least[1].per_query[i],
               least[1].per_query[i] / least[0].per_query[i], least[3].per_query[i],
               least[3].per_query[i] / least[2].per_query[i]);
}
