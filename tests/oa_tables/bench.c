/* Meteor Lake GT3 beside libi915_perf. Each side does one range at a time, by the calls that its users make.
 */
#include <time.h>

#include "metrics/builtin.h"
#include "tests/oa_tables/oracle.h"

enum {
    RANGES = 64,
    REPEATS = 16,
    ROUNDS = 60,
};

struct bench {
    struct oracle *oracle;
    const struct oracle_set *set;
    struct whole_set whole;
    struct oracle_record records[RANGES + 1];
    uint64_t their_deltas[ORACLE_DELTAS], our_deltas[DM_OA_INPUT_COUNT];
    uint64_t sums[DM_OA_INPUT_COUNT];
};

struct times {
    double theirs, ours;
};

typedef void work_function(struct bench *bench);

static void they_subtract(struct bench *bench)
{
    for (size_t i = 0; i < RANGES; i++)
        oracle_accumulate(bench->sums, bench->oracle, bench->set, &bench->records[i], &bench->records[i + 1]);
}

static void we_accumulate(struct bench *bench)
{
    for (size_t i = 0; i < RANGES; i++)
        dm_oa_accumulate(DM_OA_FORMAT_A24U40, bench->records[i].report, bench->records[i + 1].report,
                         bench->sums);
}

static void they_evaluate(struct bench *bench)
{
    const struct oracle_set *set = bench->set;
    for (size_t i = 0; i < RANGES; i++) {
        for (int n = 0; n < set->counter_count; n++)
            bench->whole.results[n] = oracle_read(bench->oracle, set, &set->counters[n],
                                                  set->counters[n].value, bench->their_deltas);
    }
}

static void we_evaluate(struct bench *bench)
{
    for (size_t i = 0; i < RANGES; i++)
        dm_step_evaluate(bench->whole.step, bench->whole.results);
}

static double time_per_range(struct bench *bench, work_function *work)
{
    struct timespec from, to;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &from);
    for (int i = 0; i < REPEATS; i++)
        work(bench);
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &to);
    return ((double)(to.tv_sec - from.tv_sec) * 1e9 + (double)(to.tv_nsec - from.tv_nsec)) /
           (REPEATS * RANGES);
}

static struct times race(struct bench *bench, work_function *theirs, work_function *ours)
{
    struct times least = {INFINITY, INFINITY};
    for (int round = 0; round < ROUNDS; round++) {
        least.theirs = fmin(least.theirs, time_per_range(bench, theirs));
        least.ours = fmin(least.ours, time_per_range(bench, ours));
    }
    return least;
}

static void print_times(const char *what, struct times times)
{
    printf("  %-46s %7.1f ns against %7.1f ns  %5.2f times as fast\n", what, times.ours, times.theirs,
           times.theirs / times.ours);
}

/* Every word advances by up to a million between reports, and no top byte does. */
static void make_ranges(struct bench *bench)
{
    for (size_t i = 0; i < RANGES; i++) {
        for (size_t word = 0; word < DM_COUNT_OF(bench->records[i].report); word++) {
            bool holds_top_bytes = word > 40 && word < 48 && word != 46;
            bench->records[i + 1].report[word] =
                holds_top_bytes ? 0 : bench->records[i].report[word] + (uint32_t)(seeded_random() >> 44);
        }
    }
    oracle_accumulate(bench->their_deltas, bench->oracle, bench->set, &bench->records[0], &bench->records[1]);
    dm_oa_accumulate(DM_OA_FORMAT_A24U40, bench->records[0].report, bench->records[1].report,
                     bench->our_deltas);
}

/* Returns the mean. */
static struct times race_sets(struct bench *bench, const struct subject *subject)
{
    const struct dm_table *table = subject->binding->table;
    struct times mean = {0}, worst = {INFINITY, 1};
    for (bench->set = NULL; (bench->set = oracle_next_set(bench->oracle, bench->set));) {
        whole_set_init(&bench->whole, subject, dm_table_set(table, bench->set->symbol));
        assert_int_equal(bench->whole.counters.count, bench->set->counter_count);
        memcpy(bench->whole.step->deltas.values, bench->our_deltas, sizeof(bench->our_deltas));
        struct times times = race(bench, they_evaluate, we_evaluate);
        mean.theirs += times.theirs / table->sets.count;
        mean.ours += times.ours / table->sets.count;
        if (times.theirs / times.ours < worst.theirs / worst.ours)
            worst = times;
        char what[128];
        snprintf(what, sizeof(what), "evaluating %s, %d counters", bench->set->symbol,
                 bench->set->counter_count);
        if (strstr(bench->set->symbol, "Basic"))
            print_times(what, times);
        whole_set_finish(&bench->whole);
    }
    print_times("evaluating a set, mean of all", mean);
    print_times("evaluating the set that suits us least", worst);
    return mean;
}

int main(void)
{
    const struct dm_table *table = dm_builtin_table("mtlgt3");
    printf("The Meteor Lake tables take %u bytes\n", table->size + dm_builtin_table("mtlgt2")->size);
    if (!oracle_is_installed()) {
        printf("skipped: the comparison: " ORACLE_ABSENT "\n");
        return 0;
    }
    static struct bench bench;
    static const struct gpu gpu = {0x7d55, .cores = {0xf, 0xf}};
    struct subject subject;
    subject_init(&subject, table, &gpu);
    bench.oracle = oracle_create(&gpu);
    bench.set = oracle_next_set(bench.oracle, NULL);
    make_ranges(&bench);

    printf("Meteor Lake GT3, against libi915_perf\n");
    struct times reports = race(&bench, they_subtract, we_accumulate);
    print_times("accumulating a pair of reports", reports);
    struct times sets = race_sets(&bench, &subject);
    print_times("one pair and the mean set, added up",
                (struct times){reports.theirs + sets.theirs, reports.ours + sets.ours});
    oracle_destroy(bench.oracle);
    subject_finish(&subject);
    return 0;
}
