/* The application's command buffers. Vulkan's rules let one thread at a time use each. */
#pragma once

#include "layer/vulkan/device.h"
#include "layer/vulkan/recording.h"

enum {
    DM_NESTING_LIMIT = 4, /* A piece, a query, and room for an application's mistakes. */
    DM_STAGE_COUNT = 9,
};

/* Segments that can be open together: one per query type, then one per channel. */
enum dm_track {
    DM_TRACK_STATISTICS,
    DM_TRACK_OCCLUSION,
    DM_FIRST_CHANNEL_TRACK,
    DM_TRACK_LIMIT = DM_FIRST_CHANNEL_TRACK + DM_SOURCE_LIMIT,
};

enum dm_suspension {
    DM_SUSPENSION_UNCHANGED, /* It has no dynamic render pass. */
    DM_SUSPENSION_ENDED,
    DM_SUSPENSION_PENDING, /* A later command buffer will resume its last render pass. */
};

struct dm_command_buffer {
    const PFN_vkVoidFunction *next_commands;
    struct dm_device *device;
    VkCommandBuffer handle;
    struct dm_command_pool *pool;
    struct dm_command_buffer *previous, *next; /* In the pool. */
    bool is_secondary;
    enum dm_kind_index timestamp_kind;

    /* From here on, everything starts from zero at each vkBeginCommandBuffer. */
    uint32_t tally[DM_TALLY_COUNT];
    bool is_watched; /* A range is open, or `timestamp` could be shared. */
    bool has_opaque_work;
    bool ran_out_of_memory;
    struct dm_recording *recording; /* NULL until there is something to keep. */

    bool is_in_render_pass;
    bool is_barred; /* The layer may record nothing here. */
    enum dm_suspension suspension;
    const struct dm_render_pass *render_pass;
    uint32_t subpass;
    struct dm_target target;

    VkPipeline unresolved_pipeline; /* Bound, but not yet looked up into `stages`. */
    VkShaderStageFlags stages;
    uint32_t stage_inputs; /* The statistics that those stages define, or 0 since the last bind. */

    VkQueryPool last_pool_handle; /* A pool cannot be destroyed while a recording uses it. */
    struct dm_query_pool *last_pool;

    uint32_t taken_tracks;        /* Bits of the tracks that the application's own queries occupy. */
    uint32_t open_tracks;         /* Bits of the tracks that have a segment open. */
    uint32_t tracks_begun_inside; /* Those opened inside the present subpass. */
    struct dm_open_segment {
        VkQueryPool pool;
        uint32_t query;
        uint32_t index; /* Among the recording's. */
    } open_segments[DM_TRACK_LIMIT];
    struct dm_slot timestamp; /* The latest. */
    bool timestamp_is_fresh;  /* No work follows it yet. */
    uint32_t needs;           /* Of all open ranges. */
    uint32_t open_count;
    uint32_t open_ranges[DM_NESTING_LIMIT];

    bool is_captured; /* The outermost open range is then always a piece. */
    bool is_captured_per_draw;
    bool is_simultaneous;
    bool piece_has_work;
    bool follows_action; /* The open piece began at the end of an action, and nothing has run since. */
    uint32_t capture_needs, capture_misses;
    struct dm_bound {
        uint32_t name, shaders;             /* Strings of the capture. */
    } bound[3];                             /* For draws, dispatches and traced rays. */
    uint64_t shader_hashes[DM_STAGE_COUNT]; /* Of bound shader objects. */
};

extern struct dm_map dm_command_buffers;
extern const struct dm_hook dm_command_buffer_hooks[];

/* For a handle that the application allocated. */
static inline struct dm_command_buffer *dm_command_buffer_of(const void *handle)
{
    return dm_map_existing(&dm_command_buffers, DM_POINTER_KEY(handle));
}

/* NULL for a null handle, or one of the layer's own. */
static inline struct dm_command_buffer *dm_command_buffer_find(const void *handle)
{
    return dm_map_pointer(&dm_command_buffers, DM_POINTER_KEY(handle));
}

static inline struct dm_range *dm_open_range(const struct dm_command_buffer *buffer, uint32_t depth)
{
    return &buffer->recording->ranges.items[buffer->open_ranges[depth]];
}

/* NULL for a class that is not counted. */
static inline uint32_t *dm_tally_of(struct dm_command_buffer *buffer, enum dm_command_class class)
{
    if (class == DM_CLASS_DRAW || class == DM_CLASS_MESH_DRAW)
        return &buffer->tally[DM_TALLY_DRAWS];
    if (class == DM_CLASS_DISPATCH || class == DM_CLASS_TRACE_RAYS)
        return &buffer->tally[DM_TALLY_DISPATCHES];
    return class == DM_CLASS_BARRIER ? &buffer->tally[DM_TALLY_BARRIERS] : NULL;
}

/* NULL when memory ran out, which vkEndCommandBuffer will report. */
struct dm_recording *dm_command_buffer_start_recording(struct dm_command_buffer *buffer);

static inline struct dm_recording *dm_command_buffer_recording(struct dm_command_buffer *buffer)
{
    return buffer->recording ? buffer->recording : dm_command_buffer_start_recording(buffer);
}

/* Forgets the pools that the application did not destroy. */
void dm_command_pools_finish(struct dm_device *device);
