#include "layer/vulkan/segments.h"

struct dm_segment *dm_segment_fail(struct dm_command_buffer *buffer, uint32_t feeds)
{
    for (uint32_t depth = 0; depth < buffer->open_count; depth++)
        dm_open_range(buffer, depth)->invalid |= feeds;
    return NULL;
}

void dm_channel_tracks_open(struct dm_command_buffer *buffer)
{
    if (buffer->is_barred)
        return;
    for (uint32_t channels = buffer->needs >> DM_FIRST_CHANNEL_BIT; channels; channels &= channels - 1) {
        int channel = __builtin_ctz(channels);
        enum dm_track track = DM_FIRST_CHANNEL_TRACK + channel;
        if (buffer->open_tracks & 1U << track)
            continue;
        const struct dm_segment *segment =
            dm_segment_add(buffer, track, DM_BUILTIN_KINDS + channel, DM_CHANNEL(channel));
        if (!segment)
            continue;
        const struct dm_chunk *chunk = buffer->recording->chunks.items[segment->slot.chunk];
        chunk->kind->ops->begin(chunk, buffer->handle, segment->slot.index);
        buffer->tracks_begun_inside =
            (buffer->tracks_begun_inside & ~(1U << track)) | (uint32_t)buffer->is_in_render_pass << track;
    }
}

void dm_channel_tracks_close(struct dm_command_buffer *buffer, uint32_t tracks)
{
    const struct dm_recording *recording = buffer->recording;
    for (; tracks; tracks &= tracks - 1) {
        struct dm_slot slot =
            recording->segments.items[buffer->open_segments[__builtin_ctz(tracks)].index].slot;
        const struct dm_chunk *chunk = recording->chunks.items[slot.chunk];
        chunk->kind->ops->end(chunk, buffer->handle, slot.index);
    }
}

/* Validation takes these for never written, and a driver that agreed would hang the copy. */
void dm_skip_further_views(struct dm_recording *recording, struct dm_slot timestamp)
{
    struct dm_chunk *chunk = recording->chunks.items[timestamp.chunk];
    for (uint32_t view = 1; view < timestamp.views; view++)
        chunk->skipped[(timestamp.index + view) / 64] |= UINT64_C(1) << (timestamp.index + view) % 64;
}
