/*
 * The hidden commands that go into the application's command buffer: timestamps, and the two ends of
 * segments. What every measured draw runs is inline.
 */
#pragma once

#include "layer/vulkan/measure/meter.h"

enum {
    DM_DRAW_TRACKS = 1 << DM_TRACK_STATISTICS | 1 << DM_TRACK_OCCLUSION
};

void dm_ranges_flag_invalid(struct dm_meter *meter, uint32_t mask);
/* For the channels that open ranges need. */
void dm_channel_tracks_open(struct dm_meter *meter);
void dm_channel_tracks_close(struct dm_meter *meter, uint32_t tracks);
/* The statistics or occlusion track, which must be closed. When memory runs out, `feeds` is flagged. */
void dm_draw_track_open(struct dm_meter *meter, enum dm_track track, enum dm_kind_index kind, uint32_t feeds,
                        uint32_t inputs);
void dm_timestamp_write(struct dm_meter *meter);

/* The array has room for it. */
static DM_ALWAYS_INLINE void dm_segment_note(struct dm_meter *meter, enum dm_track track, VkQueryPool pool,
                                             struct dm_slot slot, uint32_t inputs)
{
    struct dm_recording *recording = meter->recording;
    uint32_t index = recording->segments.count++;
    meter->open_tracks |= 1U << track;
    meter->open_segments[track] = (struct dm_open_segment){pool, slot.index, index};
    recording->segments.items[index] = (struct dm_segment){slot, inputs, meter->buffer->target};
}

static DM_ALWAYS_INLINE void dm_draw_track_begin(const struct dm_meter *meter, enum dm_track track)
{
    const struct dm_open_segment *open = &meter->open_segments[track];
    meter->device->next.CmdBeginQuery(meter->handle, open->pool, open->query,
                                      track == DM_TRACK_OCCLUSION ? VK_QUERY_CONTROL_PRECISE_BIT : 0);
}

/* The same as dm_draw_track_open, which it leaves the rare cases to. */
static DM_ALWAYS_INLINE void dm_draw_track_open_quickly(struct dm_meter *meter, enum dm_track track,
                                                        enum dm_kind_index kind, uint32_t feeds,
                                                        uint32_t inputs)
{
    struct dm_recording *recording = meter->recording;
    struct dm_cursor *cursor = &recording->cursors[kind];
    if (DM_UNLIKELY(meter->buffer->target.views != 1 || !dm_cursor_has(cursor, 1, 1) ||
                    recording->segments.count == recording->segments.capacity)) {
        dm_draw_track_open(meter, track, kind, feeds, inputs);
        return;
    }
    dm_segment_note(meter, track, cursor->pool, dm_cursor_take(cursor, 1), inputs);
    dm_draw_track_begin(meter, track);
}

static DM_ALWAYS_INLINE void dm_draw_track_end(const struct dm_meter *meter, enum dm_track track)
{
    const struct dm_open_segment *open = &meter->open_segments[track];
    meter->device->next.CmdEndQuery(meter->handle, open->pool, open->query);
}

/* Those of `tracks` that are open. */
static DM_ALWAYS_INLINE void dm_tracks_close(struct dm_meter *meter, uint32_t tracks)
{
    tracks &= meter->open_tracks;
    if (!tracks || DM_UNLIKELY(meter->buffer->is_barred))
        return;
    meter->open_tracks &= ~tracks;
    if (tracks & 1U << DM_TRACK_STATISTICS)
        dm_draw_track_end(meter, DM_TRACK_STATISTICS);
    if (tracks & 1U << DM_TRACK_OCCLUSION)
        dm_draw_track_end(meter, DM_TRACK_OCCLUSION);
    if (DM_UNLIKELY(tracks & ~DM_DRAW_TRACKS))
        dm_channel_tracks_close(meter, tracks & ~DM_DRAW_TRACKS);
}

static DM_ALWAYS_INLINE void dm_timestamp_record(const struct dm_meter *meter, VkQueryPool pool,
                                                 uint32_t query)
{
    meter->device->next.CmdWriteTimestamp(meter->handle, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, pool, query);
}

/* Makes `meter->timestamp` one that follows all the work so far. It has no views when memory ran out. */
static DM_ALWAYS_INLINE void dm_timestamp_refresh(struct dm_meter *meter)
{
    if (meter->timestamp_is_fresh)
        return;
    struct dm_cursor *cursor = &meter->recording->cursors[meter->timestamp_kind];
    if (DM_UNLIKELY(meter->buffer->target.views != 1 || !dm_cursor_has(cursor, 1, 2))) {
        dm_timestamp_write(meter);
        return;
    }
    bool needs_spare = meter->measure->needs_spare_timestamps;
    meter->timestamp = dm_cursor_take(cursor, 1 + needs_spare);
    meter->timestamp_is_fresh = !meter->device->has_unknown_commands;
    dm_timestamp_record(meter, cursor->pool, meter->timestamp.index);
    if (needs_spare)
        dm_timestamp_record(meter, cursor->pool, meter->timestamp.index + 1);
}
