/* What is being measured in one command buffer, as far as it has been recorded. */
#pragma once

#include "layer/vulkan/measure/recording.h"

enum {
    DM_NESTING_LIMIT = 4 /* A piece, a query, and room for an application's mistakes. */
};

/* Segments that can be open together: one per query type, then one per channel. */
enum dm_track {
    DM_TRACK_STATISTICS,
    DM_TRACK_OCCLUSION,
    DM_FIRST_CHANNEL_TRACK,
    DM_TRACK_LIMIT = DM_FIRST_CHANNEL_TRACK + DM_SOURCE_LIMIT,
};

struct dm_meter {
    struct dm_command_buffer *buffer;
    /* Copies, which spare each measured draw some loads. */
    struct dm_device *device;
    const struct dm_measure *measure;
    VkCommandBuffer handle;

    struct dm_recording *recording; /* NULL until there is something to keep. */
    enum dm_kind_index timestamp_kind;
    struct dm_slot timestamp; /* The latest. */
    bool timestamp_is_fresh;  /* No work follows it yet. */
    bool has_pieces;          /* The outermost open range is then always a piece. */
    uint32_t needs;           /* Of all open ranges. */
    uint32_t open_count;
    uint32_t open_ranges[DM_NESTING_LIMIT];
    VkShaderStageFlags generated_stages; /* While device-generated commands are being recorded. */

    uint32_t taken_tracks;        /* Bits of the tracks that the application's own queries occupy. */
    uint32_t open_tracks;         /* Bits of the tracks that have a segment open. */
    uint32_t tracks_begun_inside; /* Those opened inside the present subpass. */
    struct dm_open_segment {
        VkQueryPool pool;
        uint32_t query;
        uint32_t index; /* Among the recording's. */
    } open_segments[DM_TRACK_LIMIT];
};

static inline struct dm_meter *dm_meter_of(const struct dm_command_buffer *buffer)
{
    return buffer->states[dm_measure_feature.place];
}

static inline struct dm_range *dm_open_range(const struct dm_meter *meter, uint32_t depth)
{
    return &meter->recording->ranges.items[meter->open_ranges[depth]];
}

/* NULL when memory ran out, which vkEndCommandBuffer will report. */
static inline struct dm_recording *dm_meter_recording(struct dm_meter *meter)
{
    if (!meter->recording &&
        !(meter->recording = dm_recording_acquire(meter->device, meter->buffer->last_size)))
        meter->buffer->ran_out_of_memory = true;
    return meter->recording;
}
