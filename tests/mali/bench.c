/* What the Mali source costs at its 1 kHz with every slot selected, while nobody reads results. */
#include <stdio.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#include "base/thread.h"
#include "metrics/sources/mali/inputs.h"
#include "metrics/stream.h"
#include "tests/mali/fake.h"

void dm_mali_probe(struct dm_probe *probe);

enum {
    ROUNDS = 6
};

static double cpu_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static long peak_kib(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss;
}

/* The least CPU time of a sample over rounds of a second, the fake kernel's work included. */
static double microseconds_per_sample(int rounds)
{
    double least = 1e9;
    for (int round = 0; round < rounds; round++) {
        double before = cpu_seconds();
        unsigned dumps = fake_mali_dumps();
        sleep(1);
        double each = (cpu_seconds() - before) * 1e6 / (fake_mali_dumps() - dumps);
        least = DM_MIN(least, each);
    }
    return least;
}

static bool measure(const char *name, const char *options)
{
    setenv("DM_TEST_MALI", options, 1);
    struct dm_probe probe = {.vendor_id = 0x13b5, .render_minor = 129};
    dm_mali_probe(&probe);
    uint32_t inputs[DM_MALI_INPUT_COUNT];
    struct dm_config config = {.inputs = inputs};
    for (uint32_t input = 0; probe.source_count && input < DM_MALI_INPUT_COUNT; input++) {
        if (probe.sources[0]->ops->supplies(probe.sources[0], input))
            inputs[config.input_count++] = input;
    }
    struct dm_error error = {"the probe found no source"};
    struct dm_stream *stream = probe.source_count ? dm_stream_start(probe.sources[0], &config, &error) : NULL;
    if (stream) {
        double cost = microseconds_per_sample(ROUNDS);
        printf("%-14s %3u inputs  %5.1f us a sample  %4.2f%% of a core at 1 kHz  peak %ld KiB\n", name,
               config.input_count, cost, cost / 10, peak_kib());
    } else {
        fprintf(stderr, "%s: %s\n", name, error.message);
    }
    dm_stream_stop(stream);
    dm_probe_finish(&probe);
    return stream;
}

#define GPU "gpu_id=0x06200010 v4=1 cores=0xf steady=1 "

int main(void)
{
    return !(measure("panfrost", GPU "kernel=panfrost") && measure("vinstr", GPU "kernel=kbase version=13") &&
             measure("kinstr_prfcnt", GPU "kernel=kbase version=40"));
}
