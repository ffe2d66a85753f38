#include "layer/vulkan/range.h"

#include <string.h>

#include "base/log.h"
#include "layer/vulkan/pipeline.h"

enum {
    DRAW_TRACKS = 1 << DM_TRACK_STATISTICS | 1 << DM_TRACK_OCCLUSION
};

static struct dm_range *open_range(const struct dm_command_buffer *buffer, uint32_t depth)
{
    return &buffer->recording->ranges.items[buffer->open_ranges[depth]];
}

__attribute__((cold)) static void flag_partial_from(struct dm_command_buffer *buffer, uint32_t depth,
                                                    uint32_t mask, const char *cause)
{
    for (; depth < buffer->open_count; depth++) {
        struct dm_range *range = open_range(buffer, depth);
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

__attribute__((cold)) static void flag_invalid(struct dm_command_buffer *buffer, uint32_t mask)
{
    for (uint32_t depth = 0; depth < buffer->open_count; depth++)
        open_range(buffer, depth)->invalid |= mask;
}

static void close_tracks(struct dm_command_buffer *buffer, uint32_t tracks)
{
    if (buffer->is_barred)
        return;
    for (tracks &= buffer->open_tracks; tracks; tracks &= tracks - 1) {
        int track = __builtin_ctz(tracks);
        struct dm_slot slot = buffer->recording->segments.items[buffer->open_segments[track]].slot;
        const struct dm_chunk *chunk = buffer->recording->chunks.items[slot.chunk];
        chunk->kind->ops->end(chunk, buffer->handle, slot.index);
        buffer->open_tracks &= ~(1U << track);
    }
}

/* The track's open segment, begun here if need be. NULL when memory ran out, which flags `feeds`. */
static struct dm_segment *open_track(struct dm_command_buffer *buffer, enum dm_track track,
                                     enum dm_kind_index kind, uint32_t feeds)
{
    struct dm_recording *recording = buffer->recording;
    if (buffer->open_tracks & 1U << track) {
        struct dm_segment *segment = &recording->segments.items[buffer->open_segments[track]];
        if (segment->slot.kind == kind)
            return segment;
        close_tracks(buffer, 1U << track);
    }
    struct dm_slot slot = {0};
    if (DM_RESERVE(&recording->segments, 1))
        slot = dm_recording_take_slot(recording, kind, buffer->target.views);
    if (DM_UNLIKELY(!slot.views)) {
        flag_invalid(buffer, feeds);
        return NULL;
    }

    const struct dm_chunk *chunk = recording->chunks.items[slot.chunk];
    chunk->kind->ops->begin(chunk, buffer->handle, slot.index);
    buffer->open_tracks |= 1U << track;
    buffer->open_segments[track] = recording->segments.count;
    struct dm_segment *segment = &recording->segments.items[recording->segments.count++];
    *segment = (struct dm_segment){.slot = slot, .target = buffer->target};
    return segment;
}

void dm_ranges_open_channels(struct dm_command_buffer *buffer)
{
    if (buffer->is_barred)
        return;
    for (uint32_t channels = buffer->needs >> DM_FIRST_CHANNEL_BIT; channels; channels &= channels - 1) {
        int channel = __builtin_ctz(channels);
        uint32_t track = 1U << (DM_FIRST_CHANNEL_TRACK + channel);
        if (buffer->open_tracks & track)
            continue;
        open_track(buffer, DM_FIRST_CHANNEL_TRACK + channel, DM_BUILTIN_KINDS + channel, DM_CHANNEL(channel));
        buffer->tracks_begun_inside =
            (buffer->tracks_begun_inside & ~track) | (buffer->is_in_render_pass ? track : 0);
    }
}

static struct dm_slot write_timestamp(struct dm_command_buffer *buffer)
{
    struct dm_slot slot =
        dm_recording_take_slot(buffer->recording, buffer->timestamp_kind, buffer->target.views);
    if (!slot.views)
        return slot;
    struct dm_chunk *chunk = buffer->recording->chunks.items[slot.chunk];
    buffer->device->next.CmdWriteTimestamp(buffer->handle, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, chunk->pool,
                                           slot.index);
    /* Validation takes these for never written, and a driver that agreed would hang the copy. */
    for (uint32_t other = slot.index + 1; other < chunk->used; other++)
        chunk->skipped[other / 64] |= UINT64_C(1) << other % 64;
    return slot;
}

/* A timestamp after all the work so far. It has no views when memory ran out. */
static struct dm_slot current_timestamp(struct dm_command_buffer *buffer)
{
    if (!buffer->timestamp_is_fresh) {
        buffer->timestamp = write_timestamp(buffer);
        if (buffer->device->needs_spare_timestamps && !write_timestamp(buffer).views)
            buffer->timestamp.views = 0;
        buffer->timestamp_is_fresh = buffer->timestamp.views && !buffer->device->has_unknown_commands;
    }
    return buffer->timestamp;
}

/* The application asked to measure where the layer may record nothing: RenderDoc does. */
__attribute__((cold)) static void flag_barred_edge(struct dm_command_buffer *buffer)
{
    flag_invalid(buffer, DM_ALL_CHANNELS);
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
static struct dm_range *start_range(struct dm_command_buffer *buffer, uint32_t depth, uint32_t needs)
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

static void time_edge(struct dm_command_buffer *buffer, struct dm_range *range, struct dm_slot *edge)
{
    *edge = current_timestamp(buffer);
    range->invalid |= edge->views ? 0 : DM_INPUT(DM_IN_TIME);
}

/* `first` and `end` are the depths of the ranges that stay open. */
static void finish_range(struct dm_command_buffer *buffer, struct dm_range *range, uint32_t first,
                         uint32_t end)
{
    if (DM_UNLIKELY(buffer->device->has_unknown_commands))
        range->partial |= DM_OPAQUE_INPUTS;
    range->end_segment = buffer->recording->segments.count;
    for (int i = 0; i < DM_TALLY_COUNT; i++)
        range->tally[i] = buffer->tally[i] - range->tally[i];
    buffer->needs = 0;
    for (uint32_t depth = first; depth < end; depth++)
        buffer->needs |= open_range(buffer, depth)->needs;
}

struct dm_range *dm_range_begin(struct dm_command_buffer *buffer, uint32_t needs)
{
    struct dm_recording *recording = dm_command_buffer_recording(buffer);
    if (DM_UNLIKELY(!recording || buffer->open_count == DM_NESTING_LIMIT ||
                    !DM_RESERVE(&recording->ranges, 1)))
        return NULL;
    close_tracks(buffer, ~0U);
    if (DM_UNLIKELY(buffer->device->serializes))
        serialize(buffer);

    struct dm_range *range = start_range(buffer, buffer->open_count++, needs);
    if (DM_UNLIKELY(buffer->is_barred))
        flag_barred_edge(buffer);
    else if (needs & DM_INPUT(DM_IN_TIME))
        time_edge(buffer, range, &range->begin_time);
    dm_ranges_open_channels(buffer);
    return range;
}

void dm_range_end(struct dm_command_buffer *buffer)
{
    struct dm_range *range = dm_innermost_range(buffer);
    close_tracks(buffer, ~0U);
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

bool dm_piece_cut(struct dm_command_buffer *buffer, bool is_timed, uint32_t next_needs, uint32_t *ended)
{
    close_tracks(buffer, ~0U);
    if (DM_UNLIKELY(!DM_RESERVE(&buffer->recording->ranges, 1)))
        return false;
    struct dm_range *piece = dm_piece(buffer);
    if (is_timed)
        time_edge(buffer, piece, &piece->end_time);
    if (DM_UNLIKELY(buffer->device->serializes) && is_timed)
        serialize(buffer);
    finish_range(buffer, piece, 1, buffer->open_count);
    *ended = buffer->open_ranges[0];
    start_range(buffer, 0, next_needs);
    return true;
}

void dm_piece_add_needs(struct dm_command_buffer *buffer, uint32_t needs)
{
    buffer->needs |= dm_piece(buffer)->needs |= needs & ~buffer->device->disabled_inputs;
}

/* NULL when nobody needs these inputs, or they cannot be measured. */
static struct dm_segment *measure(struct dm_command_buffer *buffer, enum dm_track track,
                                  enum dm_kind_index kind, uint32_t inputs)
{
    if (!(buffer->needs & inputs)) {
        close_tracks(buffer, 1U << track);
        return NULL;
    }
    if (DM_UNLIKELY(buffer->taken_tracks & 1U << track)) {
        flag_partial(buffer, inputs, "the application has a query of the same type active");
        return NULL;
    }
    return open_track(buffer, track, kind, inputs);
}

static uint32_t inputs_of_stages(VkShaderStageFlags stages)
{
    return DM_INPUT(DM_IN_TARGET_PIXELS) | DM_INPUTS(DM_IN_IA_VERTICES, DM_IN_VS_INVOCATIONS) |
           DM_INPUTS(DM_IN_CLIP_IN, DM_IN_CLIP_OUT) | DM_INPUT(DM_IN_MESH_INVOCATIONS) |
           (stages & VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT
                ? DM_INPUTS(DM_IN_TCS_PATCHES, DM_IN_TES_INVOCATIONS)
                : 0) |
           (stages & VK_SHADER_STAGE_GEOMETRY_BIT ? DM_INPUTS(DM_IN_GS_INVOCATIONS, DM_IN_GS_PRIMITIVES)
                                                  : 0) |
           (stages & VK_SHADER_STAGE_TASK_BIT_EXT ? DM_INPUT(DM_IN_TASK_INVOCATIONS) : 0) |
           (stages & VK_SHADER_STAGE_FRAGMENT_BIT ? DM_INPUT(DM_IN_FS_INVOCATIONS) : 0);
}

static void measure_draw(struct dm_command_buffer *buffer, bool is_mesh)
{
    measure(buffer, DM_TRACK_OCCLUSION, DM_KIND_OCCLUSION, DM_OCCLUSION_INPUTS);
    if (is_mesh && !buffer->device->has_mesh_queries) {
        close_tracks(buffer, 1U << DM_TRACK_STATISTICS);
        flag_partial(buffer, DM_DRAW_STATISTICS, "the device has no statistics for mesh draws");
        return;
    }
    if (is_mesh)
        flag_partial(buffer, DM_INPUTS(DM_IN_CLIP_IN, DM_IN_CLIP_OUT),
                     "Vulkan counts no clipping for mesh draws");

    struct dm_segment *segment =
        measure(buffer, DM_TRACK_STATISTICS, is_mesh ? DM_KIND_MESH_STATISTICS : DM_KIND_VERTEX_STATISTICS,
                DM_DRAW_STATISTICS);
    if (segment)
        segment->inputs |= inputs_of_stages(dm_bound_stages(buffer));
}

static void measure_dispatch(struct dm_command_buffer *buffer)
{
    struct dm_segment *segment =
        measure(buffer, DM_TRACK_STATISTICS, DM_KIND_COMPUTE_STATISTICS, DM_INPUT(DM_IN_CS_INVOCATIONS));
    if (segment)
        segment->inputs = DM_INPUT(DM_IN_CS_INVOCATIONS);
}

void dm_ranges_before_command(struct dm_command_buffer *buffer, enum dm_command_class class)
{
    buffer->timestamp_is_fresh = false;
    buffer->is_watched = buffer->open_count;
    if (buffer->needs & DM_ALL_CHANNELS)
        dm_ranges_open_channels(buffer);
    if (!buffer->open_count || class == DM_CLASS_BARRIER)
        return;

    bool is_draw = class == DM_CLASS_DRAW || class == DM_CLASS_MESH_DRAW;
    bool is_shaded = is_draw || class == DM_CLASS_DISPATCH;
    /* A draw outside any render pass is in one that a command unknown to us began. */
    if (DM_UNLIKELY(class == DM_CLASS_OPAQUE || (is_shaded && buffer->is_barred) ||
                    (is_draw && !buffer->is_in_render_pass))) {
        close_tracks(buffer, DRAW_TRACKS);
        flag_partial(buffer, DM_OPAQUE_INPUTS, "the range holds work that the layer cannot see into");
    } else if (is_draw) {
        measure_draw(buffer, class == DM_CLASS_MESH_DRAW);
    } else if (is_shaded) {
        measure_dispatch(buffer);
    } else {
        /* Drivers draw for blits and clears, and may count that. */
        close_tracks(buffer, DRAW_TRACKS);
    }
}

void dm_ranges_after_command(struct dm_command_buffer *buffer)
{
    if (DM_UNLIKELY(buffer->device->has_unknown_commands))
        close_tracks(buffer, DRAW_TRACKS);
}

void dm_ranges_leave_scope(struct dm_command_buffer *buffer, bool next_is_barred)
{
    /* A channel that began outside goes on through the pass, so that it counts loads and stores too. */
    bool may_be_last_chance = next_is_barred || buffer->suspension == DM_SUSPENSION_PENDING;
    close_tracks(buffer, may_be_last_chance ? ~0U : DRAW_TRACKS | buffer->tracks_begun_inside);
    if (may_be_last_chance && !buffer->is_barred && buffer->needs & DM_INPUT(DM_IN_TIME))
        current_timestamp(buffer);
    buffer->timestamp_is_fresh = false;
}

void dm_ranges_enter_scope(struct dm_command_buffer *buffer, bool is_barred)
{
    bool was_barred = buffer->is_barred;
    buffer->is_barred = is_barred;
    for (uint32_t depth = 0; was_barred && !is_barred && depth < buffer->open_count; depth++) {
        struct dm_range *range = open_range(buffer, depth);
        if (range->needs & DM_INPUT(DM_IN_TIME) && !range->begin_time.views)
            time_edge(buffer, range, &range->begin_time);
    }
    if (is_barred && buffer->suspension != DM_SUSPENSION_PENDING)
        flag_queries_partial(buffer, DM_ALL_CHANNELS,
                             "a query spans a subpass that takes only secondary command buffers");
    if (buffer->open_count > buffer->is_captured)
        dm_ranges_open_channels(buffer);
}

void dm_ranges_before_secondaries(struct dm_command_buffer *buffer)
{
    close_tracks(buffer, ~0U);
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
    close_tracks(buffer, 1U << track);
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
