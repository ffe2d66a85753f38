/* The source behind json/tables/pmu/cpu.json: what the process itself costs on the CPU. */
#include <errno.h>
#include <linux/perf_event.h>
#include <string.h>

#include "base/thread.h"
#include "metrics/builtin.h"
#include "metrics/catalog.h"
#include "metrics/sources/cpu/clock.h"
#include "metrics/sources/pmu/perf.h"
#include "metrics/stream.h"

/* In the order of the table's inputs. */
enum input {
    CPU_TIME,
    ELAPSED,
    CYCLES,
    INSTRUCTIONS,
    CACHE_MISSES,
    INPUT_COUNT
};

static const struct dm_perf_event events[INPUT_COUNT] = {
    [CYCLES] = {PERF_TYPE_HARDWARE, {PERF_COUNT_HW_CPU_CYCLES}},
    [INSTRUCTIONS] = {PERF_TYPE_HARDWARE, {PERF_COUNT_HW_INSTRUCTIONS}},
    [CACHE_MISSES] = {PERF_TYPE_HARDWARE, {PERF_COUNT_HW_CACHE_MISSES}},
};

struct source {
    struct dm_source source;
    int refusals[INPUT_COUNT]; /* An errno for each input that the kernel does not give. */
};

struct sampler {
    struct dm_sampler sampler;
    const struct dm_config *config;
    struct dm_cpu_clock clock;
    struct dm_perf_counters counters;
    uint64_t time;
};

static void poll_process(struct dm_sampler *base, struct dm_stream *stream)
{
    struct sampler *sampler = (struct sampler *)base;
    uint64_t now = dm_now(), deltas[INPUT_COUNT] = {0};
    for (uint32_t i = 0; i < sampler->config->input_count; i++) {
        if (sampler->config->inputs[i] == CPU_TIME)
            deltas[i] = dm_cpu_clock_read(&sampler->clock);
        else if (sampler->config->inputs[i] == ELAPSED)
            deltas[i] = now - sampler->time;
    }
    uint8_t status = dm_perf_read(&sampler->counters, now - sampler->time, deltas);
    sampler->time = now;
    dm_stream_add(stream, now, deltas, status);
}

static void stop(struct dm_sampler *base)
{
    struct sampler *sampler = (struct sampler *)base;
    dm_cpu_clock_finish(&sampler->clock);
    dm_perf_finish(&sampler->counters);
    free(sampler);
}

/* An event passes only to threads that start later, and the driver's workers are running already. */
static bool open_events(struct sampler *sampler, struct dm_error *error)
{
    const struct dm_config *config = sampler->config;
    if (!config->input_count || config->inputs[config->input_count - 1] < CYCLES)
        return true;
    if (!dm_cpu_clock_find_threads(&sampler->clock))
        return DM_FAIL(error, "cannot list /proc/self/task");
    DM_EACH (thread, &sampler->clock.threads) {
        for (uint32_t i = 0; i < config->input_count; i++) {
            if (config->inputs[i] < CYCLES)
                continue;
            int cause = dm_perf_add(&sampler->counters, &events[config->inputs[i]],
                                    (struct dm_perf_target){.cpu = -1, .thread = thread->id},
                                    (struct dm_perf_column){.index = i, .factor = 1});
            if (cause && cause != ESRCH)
                return DM_FAIL(error, "cannot open a perf event: %s", strerror(cause));
        }
    }
    return true;
}

static struct dm_sampler *start(struct dm_source *source, const struct dm_config *config,
                                struct dm_error *error)
{
    struct sampler *sampler = calloc(1, sizeof(*sampler));
    if (!sampler) {
        dm_error_set(error, "out of memory");
        return NULL;
    }
    sampler->config = config;
    if (!open_events(sampler, error)) {
        stop(&sampler->sampler);
        return NULL;
    }
    sampler->sampler = (struct dm_sampler){poll_process, stop, dm_perf_period(&sampler->counters)};
    return &sampler->sampler;
}

static bool list(struct dm_source *source, struct dm_catalog *catalog)
{
    return dm_catalog_add_table(catalog, source,
                                dm_binding_create(&catalog->arena, dm_builtin_table("cpu"), 0, NULL, NULL));
}

static bool supplies(const struct dm_source *source, uint32_t input)
{
    return !((const struct source *)source)->refusals[input];
}

static void destroy(struct dm_source *source)
{
    free(source);
}

static void report(struct dm_probe *probe, int refusal)
{
    dm_probe_note(probe, "cpu", true, "cpu.time, from the POSIX CPU clocks", NULL);
    if (!refusal)
        dm_probe_note(probe, "cpu", true, "cycles and instructions, through perf", NULL);
    else if (dm_perf_is_denial(refusal))
        dm_probe_note(
            probe, "cpu", false, "cycles and instructions: perf_event_open is not allowed",
            "sudo sysctl kernel.perf_event_paranoid=2; in a container, also allow that system call");
    else
        dm_probe_note(probe, "cpu", false,
                      "cycles and instructions: the kernel offers no core PMU, or is older than 5.13",
                      "in a virtual machine, turn on its virtual PMU");
}

void dm_cpu_probe(struct dm_probe *probe)
{
    static const struct dm_source_ops ops = {
        .destroy = destroy, .list = list, .supplies = supplies, .start = start};
    struct source *source = calloc(1, sizeof(*source));
    if (source) {
        source->source = (struct dm_source){
            .ops = &ops, .name = "cpu", .input_count = INPUT_COUNT, .counter_flags = DM_COUNTER_TIMED};
        for (int input = CYCLES; input < INPUT_COUNT; input++)
            source->refusals[input] = dm_perf_try(&events[input], (struct dm_perf_target){.cpu = -1});
        report(probe, source->refusals[CYCLES]);
    }
    dm_probe_add(probe, (struct dm_source *)source);
}
