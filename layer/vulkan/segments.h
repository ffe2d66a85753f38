/*
 * The hidden commands that go into the application's command buffer: timestamps, and the two ends of
 * segments. What every measured draw runs is inline.
 */
#pragma once

#include "layer/vulkan/command_buffer.h"

enum {
    DM_DRAW_TRACKS = 1 << DM_TRACK_STATISTICS | 1 << DM_TRACK_OCCLUSION
};

/* Flags the open ranges, and gives NULL. */
__attribute__((cold)) struct dm_segment *dm_segment_fail(struct dm_command_buffer *buffer, uint32_t feeds);
/* For the channels that open ranges need. */
void dm_channel_tracks_open(struct dm_command_buffer *buffer);
void dm_channel_tracks_close(struct dm_command_buffer *buffer, uint32_t tracks);
void dm_skip_further_views(struct dm_recording *recording, struct dm_slot timestamp);

/* The caller begins its slot. NULL when memory ran out, which flags `feeds`. */
static DM_ALWAYS_INLINE struct dm_segment *
dm_segment_add(struct dm_command_buffer *buffer, enum dm_track track, enum dm_kind_index kind, uint32_t feeds)
{
    struct dm_recording *recording = buffer->recording;
    if (!DM_RESERVE_ONE(&recording->segments))
        return dm_segment_fail(buffer, feeds);
    struct dm_slot slot = dm_recording_take_slot(recording, kind, buffer->target.views);
    if (DM_UNLIKELY(!slot.views))
        return dm_segment_fail(buffer, feeds);

    uint32_t index = recording->segments.count++;
    buffer->open_tracks |= 1U << track;
    buffer->open_segments[track] = (struct dm_open_segment){recording->cursors[kind].pool, slot.index, index};
    struct dm_segment *segment = &recording->segments.items[index];
    segment->slot = slot;
    segment->inputs = 0;
    segment->target = buffer->target;
    return segment;
}

/* The statistics or occlusion track, which must be closed. */
static DM_ALWAYS_INLINE void dm_draw_track_open(struct dm_command_buffer *buffer, enum dm_track track,
                                                enum dm_kind_index kind, uint32_t feeds, uint32_t inputs)
{
    struct dm_segment *segment = dm_segment_add(buffer, track, kind, feeds);
    if (DM_UNLIKELY(!segment))
        return;
    segment->inputs = inputs;
    const struct dm_open_segment *open = &buffer->open_segments[track];
    buffer->device->next.CmdBeginQuery(buffer->handle, open->pool, open->query,
                                       track == DM_TRACK_OCCLUSION ? VK_QUERY_CONTROL_PRECISE_BIT : 0);
}

static DM_ALWAYS_INLINE void dm_draw_track_end(const struct dm_command_buffer *buffer, enum dm_track track)
{
    const struct dm_open_segment *open = &buffer->open_segments[track];
    buffer->device->next.CmdEndQuery(buffer->handle, open->pool, open->query);
}

/* Those of `tracks` that are open. */
static DM_ALWAYS_INLINE void dm_tracks_close(struct dm_command_buffer *buffer, uint32_t tracks)
{
    tracks &= buffer->open_tracks;
    if (!tracks || DM_UNLIKELY(buffer->is_barred))
        return;
    buffer->open_tracks &= ~tracks;
    if (tracks & 1U << DM_TRACK_STATISTICS)
        dm_draw_track_end(buffer, DM_TRACK_STATISTICS);
    if (tracks & 1U << DM_TRACK_OCCLUSION)
        dm_draw_track_end(buffer, DM_TRACK_OCCLUSION);
    if (DM_UNLIKELY(tracks & ~DM_DRAW_TRACKS))
        dm_channel_tracks_close(buffer, tracks & ~DM_DRAW_TRACKS);
}

/* The slot has no views when memory ran out. */
static DM_ALWAYS_INLINE struct dm_slot dm_timestamp_write(struct dm_command_buffer *buffer)
{
    struct dm_recording *recording = buffer->recording;
    enum dm_kind_index kind = buffer->timestamp_kind;
    struct dm_slot slot = dm_recording_take_slot(recording, kind, buffer->target.views);
    if (DM_UNLIKELY(slot.views != 1)) {
        if (!slot.views)
            return slot;
        dm_skip_further_views(recording, slot);
    }
    buffer->device->next.CmdWriteTimestamp(buffer->handle, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT,
                                           recording->cursors[kind].pool, slot.index);
    return slot;
}

/* Makes `buffer->timestamp` one that follows all the work so far. It has no views when memory ran out. */
static DM_ALWAYS_INLINE void dm_timestamp_refresh(struct dm_command_buffer *buffer)
{
    if (buffer->timestamp_is_fresh)
        return;
    buffer->timestamp = dm_timestamp_write(buffer);
    if (buffer->device->needs_spare_timestamps && DM_UNLIKELY(!dm_timestamp_write(buffer).views))
        buffer->timestamp.views = 0;
    buffer->timestamp_is_fresh = buffer->timestamp.views && !buffer->device->has_unknown_commands;
}
