#include <string.h>

#include "base/thread.h"
#include "metrics/sources/pmu/source.h"
#include "metrics/stream.h"

struct sampler {
    struct dm_sampler sampler;
    const struct dm_pmu_input *inputs;
    const struct dm_config *config;
    struct dm_perf_counters counters;
    uint64_t time;
    uint64_t deltas[];
};

static void poll_events(struct dm_sampler *base, struct dm_stream *stream)
{
    struct sampler *sampler = (struct sampler *)base;
    uint64_t now = dm_now(), duration = now - sampler->time;
    for (uint32_t i = 0; i < sampler->config->input_count; i++)
        sampler->deltas[i] = sampler->inputs[sampler->config->inputs[i]].is_time ? duration : 0;
    sampler->time = now;
    dm_stream_add(stream, now, sampler->deltas, dm_perf_read(&sampler->counters, duration, sampler->deltas));
}

static void stop(struct dm_sampler *sampler)
{
    dm_perf_finish(&((struct sampler *)sampler)->counters);
    free(sampler);
}

static bool open_input(struct sampler *sampler, uint32_t position, struct dm_error *error)
{
    const struct dm_pmu_input *input = &sampler->inputs[sampler->config->inputs[position]];
    struct dm_perf_column column = {position, input->factor, input->is_megahertz};
    for (uint32_t i = 0; i < input->part_count; i++) {
        const struct dm_pmu_part *part = &input->parts[i];
        DM_EACH (cpu, &part->pmu->cpus) {
            int cause = dm_perf_add(&sampler->counters, &part->event,
                                    (struct dm_perf_target){*cpu, -1, part->pmu}, column);
            if (cause)
                return DM_FAIL(error, "cannot open an event of %s on CPU %d: %s", part->pmu->name, *cpu,
                               strerror(cause));
        }
    }
    return true;
}

struct dm_sampler *dm_pmu_start(struct dm_source *source, const struct dm_config *config,
                                struct dm_error *error)
{
    struct sampler *sampler = calloc(1, sizeof(*sampler) + config->input_count * sizeof(uint64_t));
    if (!sampler) {
        dm_error_set(error, "out of memory");
        return NULL;
    }
    sampler->inputs = ((struct dm_pmu_source *)source)->inputs.items;
    sampler->config = config;
    for (uint32_t i = 0; i < config->input_count; i++) {
        if (!open_input(sampler, i, error)) {
            stop(&sampler->sampler);
            return NULL;
        }
    }
    sampler->sampler = (struct dm_sampler){poll_events, stop, dm_perf_period(&sampler->counters)};
    return &sampler->sampler;
}
