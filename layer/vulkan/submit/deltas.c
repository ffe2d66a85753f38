#include "layer/vulkan/submit/deltas.h"

#include "base/log.h"

static uint64_t *chunk_words(const struct dm_reading *reading, const struct dm_part *part,
                             const struct dm_chunk *chunk)
{
    return (uint64_t *)reading->execution->block->bytes + part->first_word + chunk->first_word;
}

static const uint64_t *slot_words(const struct dm_reading *reading, const struct dm_part *part,
                                  struct dm_slot slot)
{
    const struct dm_chunk *chunk = part->recording->chunks.items[slot.chunk];
    return chunk_words(reading, part, chunk) + (size_t)(slot.index - chunk->first) * chunk->kind->words;
}

/* Hardware that this queue cannot read still works for it, so its counts are unknown rather than zero. */
static uint32_t unread_hardware(const struct dm_device *device, const struct dm_queue *queue)
{
    const struct dm_measure *measure = dm_measure_of(device);
    uint32_t programmed = 0;
    for (uint32_t i = 0; i < measure->channel_count; i++) {
        const struct dm_snapshot_source *snapshot = measure->channels[i].snapshot;
        programmed |= snapshot && (snapshot->configure || snapshot->prepare) ? DM_CHANNEL(i) : 0;
    }
    return programmed & dm_family_lacking_channels(device, queue->family);
}

void dm_reading_init(struct dm_reading *reading, struct dm_device *device,
                     const struct dm_execution *execution, uint32_t spoiled)
{
    const struct dm_queue *queue = execution->lane->queue;
    uint32_t bits = device->gpu->families[queue->family].properties.timestampValidBits;
    *reading = (struct dm_reading){
        .device = device,
        .measure = dm_measure_of(device),
        .execution = execution,
        .spoiled = spoiled | unread_hardware(device, queue),
        .tick_mask = bits < 64 ? (UINT64_C(1) << bits) - 1 : UINT64_MAX,
        .tick_nanoseconds = device->gpu->properties.limits.timestampPeriod,
    };
    DM_EACH (part, &execution->parts) {
        DM_EACH (entry, &part->recording->chunks) {
            const struct dm_chunk *chunk = *entry;
            if (!chunk->kind->ops->read || chunk->kind->ops->read(chunk, chunk_words(reading, part, chunk)))
                continue;
            dm_warn("cannot read hardware counters back; they are flagged invalid");
            reading->spoiled |= chunk->kind->query_type == VK_QUERY_TYPE_TIMESTAMP
                                    ? DM_INPUT(DM_IN_TIME)
                                    : part->recording->host_read_channels;
        }
    }
}

uint64_t dm_read_timestamp(const struct dm_reading *reading, const struct dm_part *part, struct dm_slot slot)
{
    return *slot_words(reading, part, slot) & reading->tick_mask;
}

uint64_t dm_nanoseconds_between(const struct dm_reading *reading, uint64_t from, uint64_t to)
{
    uint64_t ticks = (to - from) & reading->tick_mask;
    return ticks > reading->tick_mask / 2 ? 0 : dm_truncate((double)ticks * reading->tick_nanoseconds + 0.5);
}

bool dm_read_clocks(struct dm_reading *reading)
{
    static const VkCalibratedTimestampInfoEXT domains[] = {
        {VK_STRUCTURE_TYPE_CALIBRATED_TIMESTAMP_INFO_EXT, NULL, VK_TIME_DOMAIN_DEVICE_EXT},
        {VK_STRUCTURE_TYPE_CALIBRATED_TIMESTAMP_INFO_EXT, NULL, VK_TIME_DOMAIN_CLOCK_MONOTONIC_EXT},
    };
    const struct dm_device *device = reading->device;
    if (reading->clocks_state == DM_CLOCKS_UNREAD && device->gpu->can_calibrate) {
        uint64_t deviation;
        VkResult result = device->next.GetCalibratedTimestampsEXT(device->handle, DM_COUNT_OF(domains),
                                                                  domains, reading->clocks, &deviation);
        reading->clocks_state = result == VK_SUCCESS ? DM_CLOCKS_READ : DM_CLOCKS_FAILED;
        if (result != VK_SUCCESS)
            dm_warn("cannot read the GPU's clock; sampled counters are flagged invalid");
    }
    return reading->clocks_state == DM_CLOCKS_READ;
}

/* The work ended before we saw that it had, whatever the error of the clocks' correlation. */
uint64_t dm_host_time(const struct dm_reading *reading, uint64_t ticks)
{
    return DM_MIN(reading->clocks[1] - dm_nanoseconds_between(reading, ticks, reading->clocks[0]),
                  reading->execution->seen_done_at);
}

static void add_statistics(const struct dm_segment *segment, VkQueryPipelineStatisticFlags statistics,
                           const uint64_t *word, uint64_t *inputs)
{
    for (uint32_t view = 0; view < segment->slot.views; view++) {
        for (uint32_t bits = statistics; bits; bits &= bits - 1, word++) {
            int input = DM_IN_IA_VERTICES + __builtin_ctz(bits);
            inputs[input] += segment->inputs & DM_INPUT(input) ? *word : 0;
        }
    }
}

static void add_portable(const struct dm_reading *reading, const struct dm_part *part,
                         const struct dm_range *range, struct dm_pass_numbers passes,
                         struct dm_deltas *deltas)
{
    uint64_t *inputs = deltas->values;
    for (int i = 0; i < DM_COMMAND_COUNTS; i++)
        inputs[DM_IN_DRAWS + i] += range->counts[i];

    for (uint32_t i = range->first_segment; i < range->end_segment; i++) {
        const struct dm_segment *segment = &part->recording->segments.items[i];
        const uint64_t *words = slot_words(reading, part, segment->slot);
        struct dm_target target = dm_target_resolve(segment->target, part->inherited);
        if (segment->slot.kind == DM_KIND_OCCLUSION) {
            uint64_t passed = 0;
            for (uint32_t view = 0; view < segment->slot.views; view++)
                passed += words[view];
            dm_portable_add_passed(inputs, passed, target.samples, target.color_bytes, target.has_depth);
        } else if (segment->slot.kind < DM_BUILTIN_KINDS) {
            add_statistics(segment, reading->measure->builtin_kinds[segment->slot.kind].statistics, words,
                           inputs);
        }
        uint64_t pass = segment->target.samples ? passes.first + target.pass : passes.inherited;
        if (segment->inputs & DM_INPUT(DM_IN_TARGET_PIXELS) && pass != *passes.counted) {
            inputs[DM_IN_TARGET_PIXELS] += (uint64_t)target.pixels * segment->slot.views;
            *passes.counted = pass;
        }
    }
    for (int input = 0; (range->partial | range->invalid) && input < DM_PORTABLE_INPUT_COUNT; input++)
        deltas->status[input] |= dm_status_of_inputs(DM_INPUT(input), range->partial, range->invalid);
}

static void flag_all(struct dm_step *step, uint8_t status)
{
    for (uint32_t i = 0; status && i < step->config.input_count; i++)
        step->deltas.status[step->config.inputs[i]] |= status;
}

/* NULL for the portable source. */
static const struct dm_gpu_channel *channel_of(const struct dm_device *device, const struct dm_step *step)
{
    int index = dm_channel_index(device, step->source);
    return index < 0 ? NULL : &dm_measure_of(device)->channels[index];
}

/* Nothing reprograms a channel while work that uses it is still to be harvested. */
static bool is_trusted(const struct dm_reading *reading, const struct dm_gpu_channel *channel,
                       struct dm_step *step)
{
    if (!(reading->spoiled & DM_CHANNEL(channel - reading->measure->channels)) &&
        dm_channel_delivers(&channel->channel, &step->config))
        return true;
    flag_all(step, DM_STATUS_INVALID);
    return false;
}

void dm_add_counts(const struct dm_reading *reading, const struct dm_part *part, const struct dm_range *range,
                   struct dm_pass_numbers passes, struct dm_step *step)
{
    const struct dm_gpu_channel *channel = channel_of(reading->device, step);
    if (DM_UNLIKELY(part->recording->is_contended))
        flag_all(step, DM_STATUS_INVALID);
    if (!channel) {
        add_portable(reading, part, range, passes, &step->deltas);
        return;
    }
    uint32_t index = (uint32_t)(channel - reading->measure->channels);
    flag_all(step, dm_status_of_inputs(channel->snapshot ? DM_CHANNEL(index) : DM_INPUT(DM_IN_TIME),
                                       range->partial, range->invalid));
    if (!channel->snapshot || !is_trusted(reading, channel, step))
        return;
    for (uint32_t i = range->first_segment; i < range->end_segment; i++) {
        struct dm_slot slot = part->recording->segments.items[i].slot;
        for (size_t view = 0; slot.kind == DM_BUILTIN_KINDS + index && view < slot.views; view++)
            channel->snapshot->accumulate(channel->slots, &step->config,
                                          slot_words(reading, part, slot) + view * channel->slots->words,
                                          &step->deltas);
    }
}

void dm_flag_span(struct dm_device *device, struct dm_step *step, uint8_t status)
{
    const struct dm_gpu_channel *channel = channel_of(device, step);
    if (!channel)
        step->deltas.status[DM_IN_TIME] |= status;
    else if (!channel->snapshot)
        flag_all(step, status);
}

static void add_samples(const struct dm_gpu_channel *channel, uint64_t begin, uint64_t end,
                        struct dm_step *step, uint64_t *scratch)
{
    struct dm_deltas sums = {scratch ? scratch : step->deltas.values, step->deltas.status};
    dm_stream_sum(channel->channel.stream, begin, end, &sums);
    for (uint32_t i = 0; scratch && i < step->config.input_count; i++)
        step->deltas.values[step->config.inputs[i]] += scratch[step->config.inputs[i]];
}

void dm_add_span(struct dm_reading *reading, uint64_t begin, uint64_t end, struct dm_step *step,
                 uint64_t *scratch)
{
    const struct dm_gpu_channel *channel = channel_of(reading->device, step);
    if (channel && (channel->snapshot || !is_trusted(reading, channel, step)))
        return;
    if (reading->spoiled & DM_INPUT(DM_IN_TIME) || (channel && !dm_read_clocks(reading))) {
        dm_flag_span(reading->device, step, DM_STATUS_INVALID);
    } else if (!channel) {
        step->deltas.values[DM_IN_TIME] += dm_nanoseconds_between(reading, begin, end);
    } else {
        add_samples(channel, dm_host_time(reading, begin), dm_host_time(reading, end), step, scratch);
    }
}

void dm_add_host_span(struct dm_reading *reading, uint64_t begin, uint64_t end, bool is_alone,
                      struct dm_step *step, uint64_t *scratch)
{
    const struct dm_gpu_channel *channel = channel_of(reading->device, step);
    if (!channel || channel->snapshot || !is_trusted(reading, channel, step))
        return;
    if (begin)
        add_samples(channel, begin, end, step, scratch);
    if (is_alone)
        return;
    flag_all(step, DM_STATUS_PARTIAL);
    dm_warn("some results are flagged partial: without timestamps, sampled counters cover whole submissions; "
            "capture per frame");
}
