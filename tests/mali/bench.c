/* What the Mali source costs at its 1 kHz while nobody reads results. */
#include <stdio.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#include "base/thread.h"
#include "metrics/sources/mali/inputs.h"
#include "metrics/stream.h"

void dm_mali_probe(struct dm_probe *probe);

enum {
    ROUNDS = 25, /* Together longer than the timeline takes to fill. */
    ROUND_MICROSECONDS = 200000,
    FEW = 40 /* Every 40th slot is as many inputs as the Hardware family has. */
};

static const struct dm_source_ops *real_ops;
static void (*real_poll)(struct dm_sampler *sampler, struct dm_stream *stream);
static _Atomic uint64_t polls, polling_time;

static uint64_t read_clock(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * DM_SECOND + (uint64_t)now.tv_nsec;
}

static void timed_poll(struct dm_sampler *sampler, struct dm_stream *stream)
{
    uint64_t before = read_clock(CLOCK_THREAD_CPUTIME_ID);
    real_poll(sampler, stream);
    polling_time += read_clock(CLOCK_THREAD_CPUTIME_ID) - before;
    polls++;
}

static struct dm_sampler *timed_start(struct dm_source *source, const struct dm_config *config,
                                      struct dm_error *error)
{
    struct dm_sampler *sampler = real_ops->start(source, config, error);
    if (sampler) {
        real_poll = sampler->poll;
        sampler->poll = timed_poll;
    }
    return sampler;
}

/* The round with the least CPU time for a sample. The fake kernel's work counts as the source's. */
static void print_cost(const char *name, uint32_t input_count)
{
    double least = 1e9, in_source = 0;
    for (int round = 0; round < ROUNDS; round++) {
        uint64_t process = read_clock(CLOCK_PROCESS_CPUTIME_ID), polling = polling_time, first = polls;
        usleep(ROUND_MICROSECONDS);
        double milliseconds = (double)(polls - first), percent = 100 / (milliseconds * 1e6);
        double whole = (double)(read_clock(CLOCK_PROCESS_CPUTIME_ID) - process) * percent;
        if (whole < least) {
            least = whole;
            in_source = (double)(polling_time - polling) * percent;
        }
    }
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    printf("%-14s %3u inputs: %.2f%% of a core at 1 kHz, %.2f%% sampling and %.2f%% waking; peak %ld KiB\n",
           name, input_count, least, in_source, least - in_source, usage.ru_maxrss);
}

static void measure(const char *name, const char *options, uint32_t step)
{
    static const struct dm_settings settings;
    setenv("DM_TEST_MALI", options, 1);
    struct dm_probe probe = {.vendor_id = 0x13b5, .render_minor = 129, .settings = &settings};
    dm_mali_probe(&probe);
    struct dm_source *source = probe.sources[0];
    struct dm_source_ops timed = *(real_ops = source->ops);
    timed.start = timed_start;
    source->ops = &timed;

    uint32_t inputs[DM_MALI_INPUT_COUNT];
    struct dm_config config = {.inputs = inputs};
    for (uint32_t input = 0, supplied = 0; input < source->input_count; input++) {
        if (timed.supplies(source, input) && supplied++ % step == 0)
            inputs[config.input_count++] = input;
    }
    struct dm_error error;
    struct dm_stream *stream = dm_stream_start(source, &config, &error);
    if (!stream) {
        fprintf(stderr, "%s: %s\n", name, error.message);
        exit(1);
    }
    print_cost(name, config.input_count);
    dm_stream_stop(stream);
    dm_probe_finish(&probe);
}

#define GPU "gpu_id=0x06200010 v4=1 cores=0xf steady=1 "

int main(void)
{
    measure("panfrost", GPU "kernel=panfrost", FEW);
    measure("panfrost", GPU "kernel=panfrost", 1);
    measure("vinstr", GPU "kernel=kbase version=13", 1);
    measure("kinstr_prfcnt", GPU "kernel=kbase version=40", 1);
    return 0;
}
