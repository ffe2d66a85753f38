#include "layer/vulkan/range.h"

#include <string.h>

#include "base/log.h"
#include "layer/vulkan/pipeline.h"
#include "layer/vulkan/query_pool.h"

__attribute__((cold)) static void flag_partial_from(struct dm_command_buffer *buffer, uint32_t depth,
                                                    uint32_t mask, const char *cause)
{
    for (; depth < buffer->open_count; depth++) {
        struct dm_range *range = dm_open_range(buffer, depth);
        if (range->needs & mask)
            dm_warn("some results are flagged partial: %s", cause);
        range->partial |= mask;
    }
}

static void flag_partial(struct dm_command_buffer *buffer, uint32_t mask, const char *cause)
{
    flag_partial_from(buffer, 0, mask, cause);
}

/* Spares capture's piece, since a secondary has pieces of its own. */
static void flag_queries_partial(struct dm_command_buffer *buffer, uint32_t mask, const char *cause)
{
    flag_partial_from(buffer, buffer->is_captured, mask, cause);
}

/* The application asked to measure where the layer may record nothing: RenderDoc does. */
__attribute__((cold)) static void flag_barred_edge(struct dm_command_buffer *buffer)
{
    dm_ranges_flag_invalid(buffer, DM_ALL_CHANNELS);
    dm_innermost_range(buffer)->partial |= DM_INPUT(DM_IN_TIME);
    dm_warn("some times are flagged partial: a query has an end in a subpass that takes only secondary "
            "command buffers");
}

static void serialize(struct dm_command_buffer *buffer)
{
    if (!buffer->is_in_render_pass && !buffer->is_barred)
        buffer->device->next.CmdPipelineBarrier(buffer->handle, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                                                VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, NULL, 0, NULL, 0,
                                                NULL);
}

/* The array has room for it. */
static DM_ALWAYS_INLINE struct dm_range *start_range(struct dm_command_buffer *buffer, uint32_t depth,
                                                     uint32_t needs)
{
    struct dm_recording *recording = buffer->recording;
    uint32_t disabled = buffer->device->disabled_inputs;
    buffer->open_ranges[depth] = recording->ranges.count;
    struct dm_range *range = &recording->ranges.items[recording->ranges.count++];
    range->pool = NULL;
    range->views = buffer->target.views;
    range->needs = needs & ~disabled;
    range->partial = 0;
    range->invalid = disabled;
    range->first_segment = recording->segments.count;
    range->begin_time = range->end_time = (struct dm_slot){0};
    memcpy(range->tally, buffer->tally, sizeof(range->tally));
    buffer->needs |= range->needs;
    buffer->is_watched = true;
    return range;
}

static DM_ALWAYS_INLINE void time_edge(struct dm_command_buffer *buffer, struct dm_range *range,
                                       struct dm_slot *edge)
{
    dm_timestamp_refresh(buffer);
    *edge = buffer->timestamp;
    if (DM_UNLIKELY(!edge->views))
        range->invalid |= DM_INPUT(DM_IN_TIME);
}

/* `first` and `end` are the depths of the ranges that stay open. */
static DM_ALWAYS_INLINE void finish_range(struct dm_command_buffer *buffer, struct dm_range *range,
                                          uint32_t first, uint32_t end)
{
    if (DM_UNLIKELY(buffer->device->has_unknown_commands))
        range->partial |= DM_OPAQUE_INPUTS;
    range->end_segment = buffer->recording->segments.count;
#pragma GCC unroll 8
    for (int i = 0; i < DM_TALLY_COUNT; i++)
        range->tally[i] = buffer->tally[i] - range->tally[i];
    buffer->needs = 0;
    for (uint32_t depth = first; depth < end; depth++)
        buffer->needs |= dm_open_range(buffer, depth)->needs;
}

void dm_range_begin(struct dm_command_buffer *buffer, struct dm_query_pool *pool, uint32_t query)
{
    if (DM_UNLIKELY(buffer->open_count == DM_NESTING_LIMIT || !DM_RESERVE_ONE(&buffer->recording->ranges))) {
        buffer->ran_out_of_memory = true;
        return;
    }
    dm_tracks_close(buffer, ~0U);
    if (DM_UNLIKELY(buffer->device->serializes))
        serialize(buffer);

    struct dm_range *range = start_range(buffer, buffer->open_count++, pool->needs);
    range->pool = pool;
    range->query = query;
    if (DM_UNLIKELY(buffer->is_barred))
        flag_barred_edge(buffer);
    else if (pool->needs & DM_INPUT(DM_IN_TIME))
        time_edge(buffer, range, &range->begin_time);
    if (DM_UNLIKELY(buffer->needs & DM_ALL_CHANNELS))
        dm_channel_tracks_open(buffer);
}

void dm_range_end(struct dm_command_buffer *buffer)
{
    struct dm_range *range = dm_innermost_range(buffer);
    dm_tracks_close(buffer, ~0U);
    if (DM_UNLIKELY(buffer->is_barred)) {
        flag_barred_edge(buffer);
        range->end_time = buffer->timestamp;
    } else if (range->needs & DM_INPUT(DM_IN_TIME)) {
        time_edge(buffer, range, &range->end_time);
    }
    if (DM_UNLIKELY(buffer->device->serializes))
        serialize(buffer);
    finish_range(buffer, range, 0, --buffer->open_count);
}

bool dm_piece_begin(struct dm_command_buffer *buffer, uint32_t needs)
{
    return DM_RESERVE(&buffer->recording->ranges, 1) && start_range(buffer, buffer->open_count++, needs);
}

bool dm_piece_cut(struct dm_command_buffer *buffer, bool is_timed, uint32_t next_needs)
{
    dm_tracks_close(buffer, ~0U);
    if (!DM_RESERVE_ONE(&buffer->recording->ranges))
        return false;
    struct dm_range *piece = dm_piece(buffer);
    if (is_timed)
        time_edge(buffer, piece, &piece->end_time);
    if (DM_UNLIKELY(buffer->device->serializes) && is_timed)
        serialize(buffer);
    finish_range(buffer, piece, 1, buffer->open_count);
    start_range(buffer, 0, next_needs);
    return true;
}

/* Has the track count the coming command, if a range needs what it `feeds`. */
static void measure(struct dm_command_buffer *buffer, enum dm_track track, enum dm_kind_index kind,
                    uint32_t feeds, uint32_t inputs)
{
    if (buffer->open_tracks & 1U << track) {
        struct dm_segment *segment = &buffer->recording->segments.items[buffer->open_segments[track].index];
        if (buffer->needs & feeds && segment->slot.kind == kind) {
            segment->inputs |= inputs;
            return;
        }
        dm_tracks_close(buffer, 1U << track);
    }
    if (!(buffer->needs & feeds))
        return;
    if (DM_UNLIKELY(buffer->taken_tracks & 1U << track))
        flag_partial(buffer, feeds, "the application has a query of the same type active");
    else
        dm_draw_track_open(buffer, track, kind, feeds, inputs);
}

static void measure_draw(struct dm_command_buffer *buffer, bool is_mesh)
{
    measure(buffer, DM_TRACK_OCCLUSION, DM_KIND_OCCLUSION, DM_OCCLUSION_INPUTS, 0);
    if (is_mesh && !buffer->device->has_mesh_queries) {
        dm_tracks_close(buffer, 1U << DM_TRACK_STATISTICS);
        flag_partial(buffer, DM_DRAW_STATISTICS, "the device has no statistics for mesh draws");
        return;
    }
    if (is_mesh)
        flag_partial(buffer, DM_INPUTS(DM_IN_CLIP_IN, DM_IN_CLIP_OUT),
                     "Vulkan counts no clipping for mesh draws");
    measure(buffer, DM_TRACK_STATISTICS, is_mesh ? DM_KIND_MESH_STATISTICS : DM_KIND_VERTEX_STATISTICS,
            DM_DRAW_STATISTICS, dm_stage_inputs(buffer));
}

void dm_ranges_before_command(struct dm_command_buffer *buffer, enum dm_command_class class)
{
    buffer->timestamp_is_fresh = false;
    buffer->is_watched = buffer->open_count;
    if (buffer->needs & DM_ALL_CHANNELS)
        dm_channel_tracks_open(buffer);
    if (!buffer->open_count || class == DM_CLASS_BARRIER)
        return;

    bool is_draw = class == DM_CLASS_DRAW || class == DM_CLASS_MESH_DRAW;
    bool is_shaded = is_draw || class == DM_CLASS_DISPATCH;
    /* A draw outside any render pass is in one that a command unknown to us began. */
    if (DM_UNLIKELY(class == DM_CLASS_OPAQUE || (is_shaded && buffer->is_barred) ||
                    (is_draw && !buffer->is_in_render_pass))) {
        dm_tracks_close(buffer, DM_DRAW_TRACKS);
        flag_partial(buffer, DM_OPAQUE_INPUTS, "the range holds work that the layer cannot see into");
    } else if (is_draw) {
        measure_draw(buffer, class == DM_CLASS_MESH_DRAW);
    } else if (is_shaded) {
        measure(buffer, DM_TRACK_STATISTICS, DM_KIND_COMPUTE_STATISTICS, DM_INPUT(DM_IN_CS_INVOCATIONS),
                DM_INPUT(DM_IN_CS_INVOCATIONS));
    } else {
        /* Drivers draw for blits and clears, and may count that. */
        dm_tracks_close(buffer, DM_DRAW_TRACKS);
    }
}

void dm_ranges_before_draw(struct dm_command_buffer *buffer)
{
    uint32_t needs = buffer->needs;
    if (DM_UNLIKELY(buffer->open_tracks | buffer->taken_tracks | (needs & DM_ALL_CHANNELS) ||
                    !buffer->open_count || buffer->is_barred || !buffer->is_in_render_pass)) {
        dm_ranges_before_command(buffer, DM_CLASS_DRAW);
        return;
    }
    buffer->timestamp_is_fresh = false;
    if (needs & DM_OCCLUSION_INPUTS)
        dm_draw_track_open_quickly(buffer, DM_TRACK_OCCLUSION, DM_KIND_OCCLUSION, DM_OCCLUSION_INPUTS, 0);
    if (needs & DM_DRAW_STATISTICS)
        dm_draw_track_open_quickly(buffer, DM_TRACK_STATISTICS, DM_KIND_VERTEX_STATISTICS, DM_DRAW_STATISTICS,
                                   dm_stage_inputs(buffer));
}

void dm_ranges_leave_scope(struct dm_command_buffer *buffer, bool next_is_barred)
{
    /* A channel that began outside goes on through the pass, so that it counts loads and stores too. */
    bool may_be_last_chance = next_is_barred || buffer->suspension == DM_SUSPENSION_PENDING;
    dm_tracks_close(buffer, may_be_last_chance ? ~0U : DM_DRAW_TRACKS | buffer->tracks_begun_inside);
    if (may_be_last_chance && !buffer->is_barred && buffer->needs & DM_INPUT(DM_IN_TIME))
        dm_timestamp_refresh(buffer);
    buffer->timestamp_is_fresh = false;
}

void dm_ranges_enter_scope(struct dm_command_buffer *buffer, bool is_barred)
{
    bool was_barred = buffer->is_barred;
    buffer->is_barred = is_barred;
    for (uint32_t depth = 0; was_barred && !is_barred && depth < buffer->open_count; depth++) {
        struct dm_range *range = dm_open_range(buffer, depth);
        if (range->needs & DM_INPUT(DM_IN_TIME) && !range->begin_time.views)
            time_edge(buffer, range, &range->begin_time);
    }
    if (is_barred && buffer->suspension != DM_SUSPENSION_PENDING)
        flag_queries_partial(buffer, DM_ALL_CHANNELS,
                             "a query spans a subpass that takes only secondary command buffers");
    if (buffer->open_count > buffer->is_captured)
        dm_channel_tracks_open(buffer);
}

void dm_ranges_before_secondaries(struct dm_command_buffer *buffer)
{
    dm_tracks_close(buffer, ~0U);
}

void dm_ranges_after_secondaries(struct dm_command_buffer *buffer, uint32_t missed, bool is_barred)
{
    buffer->timestamp_is_fresh = false;
    flag_queries_partial(buffer, missed,
                         "secondary command buffers were executed inside a performance query");
    dm_ranges_enter_scope(buffer, is_barred);
}

void dm_ranges_yield_track(struct dm_command_buffer *buffer, enum dm_track track)
{
    dm_tracks_close(buffer, 1U << track);
    buffer->taken_tracks |= 1U << track;
}

void dm_ranges_finish(struct dm_command_buffer *buffer)
{
    while (buffer->open_count > buffer->is_captured) {
        flag_queries_partial(buffer, ~0U,
                             "a performance query was still active when its command buffer ended");
        dm_range_end(buffer);
    }
}
