#include "layer/vulkan/measure/segments.h"

void dm_ranges_flag_invalid(struct dm_meter *meter, uint32_t mask)
{
    for (uint32_t depth = 0; depth < meter->open_count; depth++)
        dm_open_range(meter, depth)->invalid |= mask;
}

/* The caller begins the slot. It has no views when memory ran out, which flags `feeds`. */
static struct dm_slot add_segment(struct dm_meter *meter, enum dm_track track, enum dm_kind_index kind,
                                  uint32_t feeds, uint32_t inputs)
{
    struct dm_recording *recording = meter->recording;
    struct dm_slot slot = {0};
    if (DM_RESERVE_ONE(&recording->segments))
        slot = dm_recording_take_slot(recording, kind, meter->buffer->target.views);
    if (slot.views)
        dm_segment_note(meter, track, recording->cursors[kind].pool, slot, inputs);
    else
        dm_ranges_flag_invalid(meter, feeds);
    return slot;
}

void dm_draw_track_open(struct dm_meter *meter, enum dm_track track, enum dm_kind_index kind, uint32_t feeds,
                        uint32_t inputs)
{
    if (add_segment(meter, track, kind, feeds, inputs).views)
        dm_draw_track_begin(meter, track);
}

void dm_channel_tracks_open(struct dm_meter *meter)
{
    if (meter->buffer->is_barred)
        return;
    for (uint32_t channels = meter->needs >> DM_FIRST_CHANNEL_BIT; channels; channels &= channels - 1) {
        int channel = __builtin_ctz(channels);
        enum dm_track track = DM_FIRST_CHANNEL_TRACK + channel;
        if (meter->open_tracks & 1U << track)
            continue;
        struct dm_slot slot = add_segment(meter, track, DM_BUILTIN_KINDS + channel, DM_CHANNEL(channel), 0);
        if (!slot.views)
            continue;
        const struct dm_chunk *chunk = meter->recording->chunks.items[slot.chunk];
        chunk->kind->ops->begin(chunk, meter->handle, slot.index);
        meter->tracks_begun_inside = (meter->tracks_begun_inside & ~(1U << track)) |
                                     (uint32_t)meter->buffer->is_in_render_pass << track;
    }
}

void dm_channel_tracks_close(struct dm_meter *meter, uint32_t tracks)
{
    const struct dm_recording *recording = meter->recording;
    for (; tracks; tracks &= tracks - 1) {
        struct dm_slot slot =
            recording->segments.items[meter->open_segments[__builtin_ctz(tracks)].index].slot;
        const struct dm_chunk *chunk = recording->chunks.items[slot.chunk];
        chunk->kind->ops->end(chunk, meter->handle, slot.index);
    }
}

static struct dm_slot write_one_timestamp(struct dm_meter *meter)
{
    struct dm_recording *recording = meter->recording;
    struct dm_slot slot =
        dm_recording_take_slot(recording, meter->timestamp_kind, meter->buffer->target.views);
    if (!slot.views)
        return slot;
    struct dm_chunk *chunk = recording->chunks.items[slot.chunk];
    /* Validation takes further views' for never written, and a driver that agreed would hang the copy. */
    for (uint32_t query = slot.index + 1; query < slot.index + slot.views; query++)
        chunk->skipped[query / 64] |= UINT64_C(1) << query % 64;
    dm_timestamp_record(meter, chunk->pool, slot.index);
    return slot;
}

void dm_timestamp_write(struct dm_meter *meter)
{
    meter->timestamp = write_one_timestamp(meter);
    if (meter->measure->needs_spare_timestamps && !write_one_timestamp(meter).views)
        meter->timestamp.views = 0;
    meter->timestamp_is_fresh = meter->timestamp.views && !meter->device->has_unknown_commands;
}
