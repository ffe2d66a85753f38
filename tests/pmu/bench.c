/*
 * The CPU cost of sampling at 1 kHz, beside a thread that only wakes as often, and the memory of a stream
 * that nobody reads. The PMUs are a mock sysfs whose events are the kernel's real software clock.
 */
#include <ftw.h>
#include <limits.h>
#include <sched.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/thread.h"
#include "tests/pmu/rig.h"

enum {
    ROUNDS = 6,
    ROUND_MICROSECONDS = 300000,
    IDLE_THREADS = 32,
};

static char root[] = "/tmp/drawmeter-bench-XXXXXX";

static void write_file(const char *pmu, const char *name, const char *text)
{
    char path[PATH_MAX];
    snprintf(path, sizeof(path), "%s/bus/event_source/devices/%s/%s", root, pmu, name);
    for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(path, 0700);
    }
    FILE *file = fopen(path, "w");
    if (!file || fputs(text, file) < 0 || fclose(file))
        abort();
}

static void mock_tiger_lake(void)
{
    static const char *const pmus[] = {"uncore_arb", "uncore_imc_free_running_0",
                                       "uncore_imc_free_running_1"};
    for (size_t i = 0; i < DM_COUNT_OF(pmus); i++) {
        write_file(pmus[i], "type", "1");
        write_file(pmus[i], "cpumask", "0");
        write_file(pmus[i], "format/event", "config1:0-7");
        write_file(pmus[i], "format/umask", "config1:8-15");
    }
    setenv("SYSFS_PATH", root, 1);
    setenv("PERF_CPUID", "GenuineIntel-6-8C-1", 1);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    return remove(path);
}

static double process_seconds(void)
{
    struct timespec time;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static double resident_mebibytes(void)
{
    char line[128] = "0 0";
    FILE *file = fopen("/proc/self/statm", "r");
    if (!file || !fgets(line, sizeof(line), file) || fclose(file))
        abort();
    return strtod(strchr(line, ' '), NULL) * (double)sysconf(_SC_PAGESIZE) / (1 << 20);
}

static void poll_nothing(struct dm_sampler *sampler, struct dm_stream *stream)
{
}

static void stop_nothing(struct dm_sampler *sampler)
{
}

static struct dm_sampler *start_nothing(struct dm_source *source, const struct dm_config *config,
                                        struct dm_error *error)
{
    static struct dm_sampler sampler = {poll_nothing, stop_nothing, DM_MILLISECOND};
    return &sampler;
}

static struct dm_source idle_source = {.ops = &(const struct dm_source_ops){.start = start_nothing}};

/* The least percentage of one core, over the rounds. */
static double cost_of(const struct dm_step *step)
{
    struct dm_stream *stream = rig_start(step);
    double least = 100;
    for (int round = 0; round < ROUNDS; round++) {
        double used = process_seconds();
        uint64_t begin = dm_now();
        usleep(ROUND_MICROSECONDS);
        double share = (process_seconds() - used) * 1e11 / (double)(dm_now() - begin);
        least = DM_MIN(least, share);
    }
    dm_stream_stop(stream);
    return least;
}

static void report(const char *name, dm_probe_function *probe, const char *glob, double floor)
{
    struct rig rig;
    rig_init(&rig, probe, glob);
    if (rig.chosen.count) {
        double cost = cost_of(rig.selection->steps.items[0]);
        printf("  %-40s %.2f%%  %.2f x\n", name, cost, cost / floor);
    } else {
        printf("  %-40s skipped: perf_event_open does not allow it\n", name);
    }
    rig_finish(&rig);
}

/* Feeds a stream the samples of ten hours. */
static void report_memory(void)
{
    uint32_t inputs[] = {0, 1, 2, 3, 4, 5, 6, 7};
    uint64_t deltas[DM_COUNT_OF(inputs)] = {1}, time = 0;
    double before = resident_mebibytes();
    struct dm_stream *stream = rig_start(&(struct dm_step){
        .source = &idle_source, .config = {.inputs = inputs, .input_count = DM_COUNT_OF(inputs)}});
    puts("Memory of a stream of 8 inputs that nobody reads, after the samples of");
    for (uint64_t seconds = 36; seconds <= 36000; seconds *= 10) {
        for (; time < seconds * DM_SECOND; time += DM_MILLISECOND)
            dm_stream_add(stream, time, deltas, 0);
        printf("  %6u s  %.1f MiB\n", (unsigned)seconds, resident_mebibytes() - before);
    }
    dm_stream_stop(stream);
}

static void *sleep_for_good(void *unused)
{
    pause();
    return NULL;
}

int main(void)
{
    if (!mkdtemp(root))
        return EXIT_FAILURE;
    mock_tiger_lake();
    /* Any CPU of a package reads its uncore directly, while a software event interrupts the one it is on. */
    cpu_set_t first = {0};
    CPU_SET(0, &first);
    sched_setaffinity(0, sizeof(first), &first);
    report_memory();
    double floor = cost_of(&(struct dm_step){.source = &idle_source});
    printf("Sampling at 1 kHz, in percent of one core\n  %-40s %.2f%%\n", "waking alone", floor);
    report("cpu.time", dm_cpu_probe, "cpu.time", floor);
    report("7 events of 3 PMUs", dm_pmu_probe, "pmu.*", floor);
    setenv("DRAWMETER_SAVE_SAMPLES", root, 1);
    report("7 events of 3 PMUs, saved", dm_pmu_probe, "pmu.*", floor);
    unsetenv("DRAWMETER_SAVE_SAMPLES");
    for (int i = 0; i < IDLE_THREADS; i++)
        pthread_create(&(pthread_t){0}, NULL, sleep_for_good, NULL);
    report("cpu.time, with 32 idle threads", dm_cpu_probe, "cpu.time", floor);
    return nftw(root, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}
