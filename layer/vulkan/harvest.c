#include "layer/vulkan/harvest.h"

#include <string.h>

#include "base/log.h"
#include "layer/vulkan/query_pool.h"
#include "metrics/stream.h"

struct harvest {
    struct dm_device *device;
    const struct dm_execution *execution;
    const struct dm_part *part;
    uint32_t spoiled;
    uint64_t tick_mask;
    double tick_nanoseconds;
    enum {
        CLOCKS_UNREAD,
        CLOCKS_READ,
        CLOCKS_FAILED
    } clocks_state;
    uint64_t clocks[2]; /* One moment, in ticks and on CLOCK_MONOTONIC. */
};

static uint64_t *chunk_words(const struct harvest *harvest, const struct dm_chunk *chunk)
{
    return (uint64_t *)harvest->execution->block->bytes + harvest->part->first_word + chunk->first_word;
}

static const struct dm_chunk *chunk_of(const struct harvest *harvest, struct dm_slot slot)
{
    return harvest->part->recording->chunks.items[slot.chunk];
}

static const uint64_t *slot_words(const struct harvest *harvest, struct dm_slot slot, uint32_t view)
{
    const struct dm_chunk *chunk = chunk_of(harvest, slot);
    return chunk_words(harvest, chunk) + (size_t)(slot.index + view) * chunk->kind->words;
}

/* Ticks from `from` to `to`, across a wrap; 0 if the counter ran backwards. */
static uint64_t ticks_between(const struct harvest *harvest, uint64_t from, uint64_t to)
{
    uint64_t ticks = (to - from) & harvest->tick_mask;
    return ticks > harvest->tick_mask / 2 ? 0 : ticks;
}

static uint64_t to_nanoseconds(const struct harvest *harvest, uint64_t ticks)
{
    return dm_truncate((double)ticks * harvest->tick_nanoseconds + 0.5);
}

static uint64_t range_ticks(const struct harvest *harvest, const struct dm_range *range)
{
    if (!range->begin_time.views || !range->end_time.views)
        return 0;
    return ticks_between(harvest, *slot_words(harvest, range->begin_time, 0),
                         *slot_words(harvest, range->end_time, 0));
}

static void add_statistics(const struct harvest *harvest, const struct dm_segment *segment, uint64_t *inputs)
{
    VkQueryPipelineStatisticFlags statistics = chunk_of(harvest, segment->slot)->kind->statistics;
    const uint64_t *word = slot_words(harvest, segment->slot, 0);
    for (uint32_t view = 0; view < segment->slot.views; view++) {
        for (uint32_t bits = statistics; bits; bits &= bits - 1, word++) {
            int input = DM_IN_IA_VERTICES + __builtin_ctz(bits);
            inputs[input] += segment->inputs & DM_INPUT(input) ? *word : 0;
        }
    }
}

static void add_occlusion(const struct harvest *harvest, const struct dm_segment *segment,
                          struct dm_target target, uint64_t *inputs)
{
    uint64_t samples = 0;
    for (uint32_t view = 0; view < segment->slot.views; view++)
        samples += *slot_words(harvest, segment->slot, view);
    inputs[DM_IN_SAMPLES_PASSED] += samples;
    inputs[DM_IN_FRAGMENTS_PASSED] += (samples + target.samples - 1) / target.samples;
    inputs[DM_IN_COLOR_BYTES] += samples * target.color_bytes;
}

static uint8_t status_of(const struct dm_range *range, uint32_t mask)
{
    return (range->partial & mask ? DM_STATUS_PARTIAL : 0) | (range->invalid & mask ? DM_STATUS_INVALID : 0);
}

static void read_portable(const struct harvest *harvest, const struct dm_range *range,
                          struct dm_deltas *deltas)
{
    uint64_t *inputs = deltas->values;
    memset(inputs, 0, DM_PORTABLE_INPUT_COUNT * sizeof(*inputs));
    inputs[DM_IN_TIME] = to_nanoseconds(harvest, range_ticks(harvest, range));
    for (int i = 0; i < DM_TALLY_COUNT; i++)
        inputs[DM_IN_DRAWS + i] = range->tally[i];

    uint64_t counted_pass = UINT64_MAX;
    for (uint32_t i = range->first_segment; i < range->end_segment; i++) {
        const struct dm_segment *segment = &harvest->part->recording->segments.items[i];
        struct dm_target target = dm_target_resolve(segment->target, harvest->part->inherited);
        if (segment->slot.kind == DM_KIND_OCCLUSION)
            add_occlusion(harvest, segment, target, inputs);
        else if (segment->slot.kind < DM_BUILTIN_KINDS)
            add_statistics(harvest, segment, inputs);
        if (segment->inputs & DM_INPUT(DM_IN_TARGET_PIXELS) && target.pass != counted_pass) {
            inputs[DM_IN_TARGET_PIXELS] += (uint64_t)target.pixels * segment->slot.views;
            counted_pass = target.pass;
        }
    }
    for (int input = 0; (range->partial | range->invalid) && input < DM_PORTABLE_INPUT_COUNT; input++)
        deltas->status[input] = status_of(range, DM_INPUT(input));
}

static void read_snapshots(const struct harvest *harvest, const struct dm_range *range,
                           uint32_t channel_index, struct dm_step *step)
{
    const struct dm_channel *channel = &harvest->device->channels[channel_index];
    dm_step_clear(step, status_of(range, DM_CHANNEL(channel_index)));
    for (uint32_t i = range->first_segment; i < range->end_segment; i++) {
        struct dm_slot slot = harvest->part->recording->segments.items[i].slot;
        for (uint32_t view = 0; slot.kind == DM_BUILTIN_KINDS + channel_index && view < slot.views; view++)
            channel->snapshot->accumulate(channel->slots, &step->config, slot_words(harvest, slot, view),
                                          &step->deltas);
    }
}

static bool read_clocks(struct harvest *harvest)
{
    static const VkCalibratedTimestampInfoEXT domains[] = {
        {VK_STRUCTURE_TYPE_CALIBRATED_TIMESTAMP_INFO_EXT, NULL, VK_TIME_DOMAIN_DEVICE_EXT},
        {VK_STRUCTURE_TYPE_CALIBRATED_TIMESTAMP_INFO_EXT, NULL, VK_TIME_DOMAIN_CLOCK_MONOTONIC_EXT},
    };
    if (harvest->clocks_state == CLOCKS_UNREAD) {
        uint64_t deviation;
        VkResult result = harvest->device->next.GetCalibratedTimestampsEXT(
            harvest->device->handle, DM_COUNT_OF(domains), domains, harvest->clocks, &deviation);
        harvest->clocks_state = result == VK_SUCCESS ? CLOCKS_READ : CLOCKS_FAILED;
        if (result != VK_SUCCESS)
            dm_warn("cannot read the GPU's clock; sampled counters are flagged invalid");
    }
    return harvest->clocks_state == CLOCKS_READ;
}

/* The work ended before we saw that it had, whatever the error of the clocks' correlation. */
static uint64_t to_host_time(const struct harvest *harvest, struct dm_slot timestamp)
{
    uint64_t age = ticks_between(harvest, *slot_words(harvest, timestamp, 0), harvest->clocks[0]);
    return DM_MIN(harvest->clocks[1] - to_nanoseconds(harvest, age), harvest->execution->seen_done_at);
}

static void read_stream(struct harvest *harvest, const struct dm_range *range, struct dm_stream *stream,
                        struct dm_step *step)
{
    bool has_times = range->begin_time.views && range->end_time.views && read_clocks(harvest);
    dm_step_clear(step, has_times ? status_of(range, DM_INPUT(DM_IN_TIME)) : DM_STATUS_INVALID);
    if (has_times)
        dm_stream_sum(stream, to_host_time(harvest, range->begin_time),
                      to_host_time(harvest, range->end_time), &step->deltas);
}

static void read_step(struct harvest *harvest, const struct dm_range *range, struct dm_step *step)
{
    const struct dm_channel *channel = dm_device_channel(harvest->device, step->source);
    uint32_t index = channel ? (uint32_t)(channel - harvest->device->channels) : 0;
    if (!channel) {
        dm_step_clear(step, 0);
        read_portable(harvest, range, &step->deltas);
    } else if (harvest->spoiled & DM_CHANNEL(index) || !dm_channel_delivers(channel, &step->config)) {
        dm_step_clear(step, DM_STATUS_INVALID);
    } else if (channel->snapshot) {
        read_snapshots(harvest, range, index, step);
    } else {
        read_stream(harvest, range, channel->stream, step);
    }
}

/* Under multiview the first query holds the total and the others zeros. */
static void store_query(struct harvest *harvest, const struct dm_range *range, uint32_t view)
{
    struct dm_query_pool *pool = range->pool;
    const struct dm_execution *execution = harvest->execution;
    size_t cell = dm_query_cell(pool, execution->pass, range->query + view);
    if (execution->pass >= pool->selection->pass_count || dm_query_cell_value(pool, cell) != execution->id)
        return;

    union dm_value *values = dm_query_values(pool, range->query + view);
    uint8_t status = 0;
    DM_EACH (entry, &pool->selection->steps) {
        struct dm_step *step = *entry;
        if (step->pass != execution->pass || step == pool->driver_step)
            continue;
        if (view) {
            DM_EACH (output, &step->outputs)
                values[output->position].integer = 0;
        } else {
            read_step(harvest, range, step);
            status |= dm_step_evaluate(step, values);
        }
    }
    pool->stored[cell] = (struct dm_stored_pass){execution->id, status};
}

static void read_host_slots(struct harvest *harvest)
{
    DM_EACH (entry, &harvest->part->recording->chunks) {
        const struct dm_chunk *chunk = *entry;
        if (chunk->kind->ops->read && !chunk->kind->ops->read(chunk, chunk_words(harvest, chunk))) {
            dm_warn("cannot read hardware counters back; they are flagged invalid");
            harvest->spoiled |= harvest->part->recording->host_read_channels;
        }
    }
}

void dm_harvest(struct dm_device *device, const struct dm_queue *queue, const struct dm_execution *execution,
                uint32_t spoiled)
{
    uint32_t bits = device->gpu->families[queue->family].properties.timestampValidBits;
    struct harvest harvest = {
        .device = device,
        .execution = execution,
        .spoiled = spoiled,
        .tick_mask = bits < 64 ? (UINT64_C(1) << bits) - 1 : UINT64_MAX,
        .tick_nanoseconds = device->gpu->properties.limits.timestampPeriod,
    };
    DM_EACH (part, &execution->parts) {
        harvest.part = part;
        read_host_slots(&harvest);
        DM_EACH (range, &part->recording->ranges) {
            for (uint32_t view = 0; view < range->views; view++)
                store_query(&harvest, range, view);
        }
    }
}
