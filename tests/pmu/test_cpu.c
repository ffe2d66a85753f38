/* Threads burn a known amount of their own CPU time, so a busy machine changes nothing here. */
#include <dirent.h>
#include <time.h>

#include "base/thread.h"
#include "tests/check.h"
#include "tests/pmu/rig.h"

enum {
    BURN = 60 * DM_MILLISECOND
};

static uint64_t thread_time(void)
{
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (uint64_t)time.tv_sec * DM_SECOND + (uint64_t)time.tv_nsec;
}

static void *burn(void *barrier)
{
    if (barrier)
        pthread_barrier_wait(barrier);
    for (uint64_t end = thread_time() + BURN; thread_time() < end;)
        continue;
    return NULL;
}

/* A moment with a sample on either side of it, and no work between those. */
static uint64_t quiet_moment(struct dm_stream *stream)
{
    uint64_t times[3];
    for (size_t i = 0; i < DM_COUNT_OF(times); i++) {
        unsigned rounds = 0;
        for (times[i] = dm_now(); !dm_stream_has_reached(stream, times[i]);)
            dm_back_off(&rounds);
    }
    return times[2];
}

static uint64_t count_between(struct rig *rig, struct dm_stream *stream, uint64_t begin, uint64_t end)
{
    struct dm_step *step = rig->selection->steps.items[0];
    union dm_value result;
    dm_step_clear(step, 0);
    dm_stream_sum(stream, begin, end, &step->deltas);
    assert_int_equal(dm_step_evaluate(step, &result) & ~DM_STATUS_INTERPOLATED, 0);
    return result.integer;
}

static void assert_counts_old_and_new_threads(struct rig *rig, double tolerance)
{
    pthread_barrier_t barrier;
    pthread_t old, new;
    pthread_barrier_init(&barrier, NULL, 2);
    pthread_create(&old, NULL, burn, &barrier);
    struct dm_stream *stream = rig_start(rig->selection->steps.items[0]);
    uint64_t begin = quiet_moment(stream);
    pthread_barrier_wait(&barrier);
    pthread_create(&new, NULL, burn, NULL);
    pthread_join(old, NULL);
    pthread_join(new, NULL);
    assert_near(count_between(rig, stream, begin, quiet_moment(stream)), 2 * BURN, tolerance);
    dm_stream_stop(stream);
    rig_finish(rig);
}

static void cpu_time_is_that_of_all_threads(void **state)
{
    struct rig rig;
    rig_init(&rig, dm_cpu_probe, "cpu.time");
    assert_counts_old_and_new_threads(&rig, BURN / 6.0);
}

/* The fake kernel turns cycles into the task clock, which also runs while a hypervisor has the CPU. */
static void perf_events_cover_threads_that_were_running_and_later_ones(void **state)
{
    struct rig rig;
    rig_init(&rig, dm_cpu_probe, "cpu.cycles");
    if (!rig.chosen.count)
        rig_finish(&rig);
    skip_unless(rig.chosen.count, "perf_event_open is not allowed");
    assert_counts_old_and_new_threads(&rig, BURN * 0.9);
}

static unsigned count_entries(const char *path)
{
    unsigned count = 0;
    DIR *directory = opendir(path);
    assert_non_null(directory);
    while (readdir(directory))
        count++;
    closedir(directory);
    return count;
}

static void only_a_running_stream_has_a_thread_or_a_descriptor(void **state)
{
    unsigned threads = count_entries("/proc/self/task"), files = count_entries("/proc/self/fd");
    struct rig rig;
    rig_init(&rig, dm_cpu_probe, "*");
    assert_int_equal(count_entries("/proc/self/task"), threads);
    assert_int_equal(count_entries("/proc/self/fd"), files);
    struct dm_stream *stream = rig_start(rig.selection->steps.items[0]);
    assert_int_equal(count_entries("/proc/self/task"), threads + 1);
    dm_stream_stop(stream);
    assert_int_equal(count_entries("/proc/self/fd"), files);
    rig_finish(&rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_a_running_stream_has_a_thread_or_a_descriptor),
        cmocka_unit_test(cpu_time_is_that_of_all_threads),
        cmocka_unit_test(perf_events_cover_threads_that_were_running_and_later_ones),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
