#include "layer/vulkan/measure/range.h"

#include <string.h>

#include "base/log.h"
#include "layer/vulkan/objects/pipeline.h"

#define GENERATED_COUNTS (DM_INPUTS(DM_IN_DRAWS, DM_IN_DISPATCHES) | DM_INPUT(DM_IN_PIPELINE_BINDS))

__attribute__((cold)) static void flag_partial_from(struct dm_meter *meter, uint32_t depth, uint32_t mask,
                                                    const char *cause)
{
    for (; depth < meter->open_count; depth++) {
        struct dm_range *range = dm_open_range(meter, depth);
        if ((range->needs | (range->owner ? 0 : DM_COMMAND_INPUTS)) & mask) {
            dm_warn("some results are flagged partial: %s", cause);
            range->cause = cause;
        }
        range->partial |= mask;
    }
}

static void flag_partial(struct dm_meter *meter, uint32_t mask, const char *cause)
{
    flag_partial_from(meter, 0, mask, cause);
}

/* Spares the piece, since a secondary has pieces of its own. */
static void flag_queries_partial(struct dm_meter *meter, uint32_t mask, const char *cause)
{
    flag_partial_from(meter, meter->has_pieces, mask, cause);
}

/* The application asked to measure where the layer may record nothing: RenderDoc does. */
__attribute__((cold)) static void flag_barred_edge(struct dm_meter *meter)
{
    dm_ranges_flag_invalid(meter, DM_ALL_CHANNELS);
    dm_innermost_range(meter)->partial |= DM_INPUT(DM_IN_TIME);
    dm_warn("some times are flagged partial: a query has an end in a subpass that takes only secondary "
            "command buffers");
}

static void serialize(struct dm_meter *meter)
{
    if (!meter->buffer->is_in_render_pass && !meter->buffer->is_barred)
        meter->device->next.CmdPipelineBarrier(meter->handle, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                                               VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, NULL, 0, NULL, 0,
                                               NULL);
}

/* The array has room for it. */
static DM_ALWAYS_INLINE struct dm_range *start_range(struct dm_meter *meter, uint32_t depth, uint32_t needs)
{
    struct dm_recording *recording = meter->recording;
    uint32_t disabled = meter->measure->disabled_inputs;
    meter->open_ranges[depth] = recording->ranges.count;
    struct dm_range *range = &recording->ranges.items[recording->ranges.count++];
    range->owner = NULL;
    range->cause = NULL;
    range->views = meter->buffer->target.views;
    range->needs = needs & ~disabled;
    range->partial = 0;
    range->invalid = disabled;
    range->first_segment = recording->segments.count;
    range->begin_time = range->end_time = (struct dm_slot){0};
    memcpy(range->counts, meter->buffer->counts, sizeof(range->counts));
    meter->needs |= range->needs;
    meter->buffer->watchers |= dm_watcher(&dm_measure_feature);
    return range;
}

static DM_ALWAYS_INLINE void time_edge(struct dm_meter *meter, struct dm_range *range, struct dm_slot *edge)
{
    dm_timestamp_refresh(meter);
    *edge = meter->timestamp;
    if (DM_UNLIKELY(!edge->views))
        range->invalid |= DM_INPUT(DM_IN_TIME);
}

/* `first` and `end` are the depths of the ranges that stay open. */
static DM_ALWAYS_INLINE void finish_range(struct dm_meter *meter, struct dm_range *range, uint32_t first,
                                          uint32_t end)
{
    if (DM_UNLIKELY(meter->device->has_unknown_commands))
        range->partial |= DM_OPAQUE_INPUTS;
    range->end_segment = meter->recording->segments.count;
#pragma GCC unroll 8
    for (int i = 0; i < DM_COMMAND_COUNTS; i++)
        range->counts[i] = meter->buffer->counts[i] - range->counts[i];
    meter->needs = 0;
    for (uint32_t depth = first; depth < end; depth++)
        meter->needs |= dm_open_range(meter, depth)->needs;
}

__attribute__((noinline)) static void begin_any_range(struct dm_meter *meter, uint32_t needs, void *owner,
                                                      uint32_t number)
{
    if (DM_UNLIKELY(meter->open_count == DM_NESTING_LIMIT || !DM_RESERVE_ONE(&meter->recording->ranges))) {
        meter->buffer->ran_out_of_memory = true;
        return;
    }
    dm_tracks_close(meter, ~0U);
    if (DM_UNLIKELY(meter->measure->serializes))
        serialize(meter);

    struct dm_range *range = start_range(meter, meter->open_count++, needs);
    range->owner = owner;
    range->number = number;
    if (DM_UNLIKELY(meter->buffer->is_barred))
        flag_barred_edge(meter);
    else if (needs & DM_INPUT(DM_IN_TIME))
        time_edge(meter, range, &range->begin_time);
    if (DM_UNLIKELY(meter->needs & DM_ALL_CHANNELS))
        dm_channel_tracks_open(meter);
}

/* One that follows another records nothing, since they share a timestamp. */
void dm_range_begin(struct dm_meter *meter, uint32_t needs, void *owner, uint32_t number)
{
    const struct dm_recording *recording = meter->recording;
    if (DM_UNLIKELY(meter->open_count | meter->open_tracks | (needs & DM_ALL_CHANNELS) ||
                    !meter->timestamp_is_fresh || meter->measure->serializes || meter->buffer->is_barred ||
                    recording->ranges.count == recording->ranges.capacity)) {
        begin_any_range(meter, needs, owner, number);
        return;
    }
    meter->open_count = 1;
    struct dm_range *range = start_range(meter, 0, needs);
    range->owner = owner;
    range->number = number;
    if (needs & DM_INPUT(DM_IN_TIME))
        range->begin_time = meter->timestamp;
}

void dm_range_end(struct dm_meter *meter)
{
    struct dm_range *range = dm_innermost_range(meter);
    dm_tracks_close(meter, ~0U);
    if (DM_UNLIKELY(meter->buffer->is_barred)) {
        flag_barred_edge(meter);
        range->end_time = meter->timestamp;
    } else if (range->needs & DM_INPUT(DM_IN_TIME)) {
        time_edge(meter, range, &range->end_time);
    }
    if (DM_UNLIKELY(meter->measure->serializes))
        serialize(meter);
    finish_range(meter, range, 0, --meter->open_count);
}

bool dm_piece_begin(struct dm_meter *meter, uint32_t needs)
{
    return meter->has_pieces =
               DM_RESERVE(&meter->recording->ranges, 1) && start_range(meter, meter->open_count++, needs);
}

bool dm_piece_cut(struct dm_meter *meter, bool is_timed, uint32_t next_needs)
{
    dm_tracks_close(meter, ~0U);
    if (!DM_RESERVE_ONE(&meter->recording->ranges))
        return false;
    struct dm_range *piece = dm_piece(meter);
    if (is_timed)
        time_edge(meter, piece, &piece->end_time);
    if (DM_UNLIKELY(meter->measure->serializes) && is_timed)
        serialize(meter);
    finish_range(meter, piece, 1, meter->open_count);
    start_range(meter, 0, next_needs);
    return true;
}

/* Has the track count the coming command, if a range needs what it `feeds`. */
static void measure(struct dm_meter *meter, enum dm_track track, enum dm_kind_index kind, uint32_t feeds,
                    uint32_t inputs)
{
    if (meter->open_tracks & 1U << track) {
        struct dm_segment *segment = &meter->recording->segments.items[meter->open_segments[track].index];
        if (meter->needs & feeds && segment->slot.kind == kind) {
            segment->inputs |= inputs;
            return;
        }
        dm_tracks_close(meter, 1U << track);
    }
    if (!(meter->needs & feeds))
        return;
    if (DM_UNLIKELY(meter->taken_tracks & 1U << track))
        flag_partial(meter, feeds, "the application has a query of the same type active");
    else
        dm_draw_track_open(meter, track, kind, feeds, inputs);
}

static inline bool rasterizes(struct dm_command_buffer *buffer)
{
    return dm_stage_inputs(buffer) & DM_INPUT(DM_IN_SAMPLES_PASSED);
}

static void measure_draw(struct dm_meter *meter, bool is_mesh, uint32_t stage_inputs)
{
    /* Under rasterizer discard no sample passes, and SwiftShader never finishes an occlusion query. */
    measure(meter, DM_TRACK_OCCLUSION, DM_KIND_OCCLUSION, rasterizes(meter->buffer) ? DM_OCCLUSION_INPUTS : 0,
            0);
    if (is_mesh && !meter->measure->has_mesh_queries) {
        dm_tracks_close(meter, 1U << DM_TRACK_STATISTICS);
        flag_partial(meter, DM_DRAW_STATISTICS, "the device has no statistics for mesh draws");
        return;
    }
    if (is_mesh)
        flag_partial(meter, DM_INPUTS(DM_IN_CLIP_IN, DM_IN_CLIP_OUT),
                     "Vulkan counts no clipping for mesh draws");
    measure(meter, DM_TRACK_STATISTICS, is_mesh ? DM_KIND_MESH_STATISTICS : DM_KIND_VERTEX_STATISTICS,
            DM_DRAW_STATISTICS, stage_inputs);
}

__attribute__((noinline)) static void before_any_command(struct dm_meter *meter, enum dm_command_class class)
{
    meter->timestamp_is_fresh = false;
    if (!meter->open_count)
        meter->buffer->watchers &= ~dm_watcher(&dm_measure_feature);
    /* An unknown command may follow, and must find no query open. */
    if (DM_UNLIKELY(meter->device->has_unknown_commands))
        meter->buffer->late_watchers |= dm_watcher(&dm_measure_feature);
    if (meter->needs & DM_ALL_CHANNELS)
        dm_channel_tracks_open(meter);
    if (!meter->open_count || class == DM_CLASS_BARRIER)
        return;

    VkShaderStageFlags generated = meter->generated_stages;
    if (DM_UNLIKELY(generated)) {
        class = dm_class_of_stages(generated);
        flag_partial(meter, GENERATED_COUNTS,
                     "the device generated the commands, so their number is unknown");
    }
    bool is_draw = class == DM_CLASS_DRAW || class == DM_CLASS_MESH_DRAW;
    bool is_shaded = is_draw || class == DM_CLASS_DISPATCH;
    /* A draw outside any render pass is in one that a command unknown to us began. */
    if (DM_UNLIKELY(class == DM_CLASS_OPAQUE || (is_shaded && meter->buffer->is_barred) ||
                    (is_draw && !meter->buffer->is_in_render_pass))) {
        dm_tracks_close(meter, DM_DRAW_TRACKS);
        flag_partial(meter, DM_OPAQUE_INPUTS, "the range holds work that the layer cannot see into");
    } else if (is_draw) {
        measure_draw(meter, class == DM_CLASS_MESH_DRAW,
                     generated ? dm_inputs_of_stages(generated) : dm_stage_inputs(meter->buffer));
    } else if (is_shaded) {
        measure(meter, DM_TRACK_STATISTICS, DM_KIND_COMPUTE_STATISTICS, DM_INPUT(DM_IN_CS_INVOCATIONS),
                DM_INPUT(DM_IN_CS_INVOCATIONS));
    } else {
        /* Drivers draw for blits and clears, and may count that. */
        dm_tracks_close(meter, DM_DRAW_TRACKS);
    }
}

/* A range's first draw takes a short cut. */
void dm_ranges_command_coming(struct dm_command_buffer *buffer, enum dm_command_class class)
{
    struct dm_meter *meter = dm_meter_of(buffer);
    uint32_t needs = meter->needs;
    if (DM_UNLIKELY(class != DM_CLASS_DRAW ||
                    meter->open_tracks | meter->taken_tracks | (needs & DM_ALL_CHANNELS) ||
                    !meter->open_count || buffer->is_barred || !buffer->is_in_render_pass ||
                    meter->device->has_unknown_commands)) {
        before_any_command(meter, class);
        return;
    }
    meter->timestamp_is_fresh = false;
    if (needs & DM_OCCLUSION_INPUTS && rasterizes(buffer))
        dm_draw_track_open_quickly(meter, DM_TRACK_OCCLUSION, DM_KIND_OCCLUSION, DM_OCCLUSION_INPUTS, 0);
    if (needs & DM_DRAW_STATISTICS)
        dm_draw_track_open_quickly(meter, DM_TRACK_STATISTICS, DM_KIND_VERTEX_STATISTICS, DM_DRAW_STATISTICS,
                                   dm_stage_inputs(meter->buffer));
}

void dm_ranges_scope_ending(struct dm_command_buffer *buffer, bool next_is_barred)
{
    struct dm_meter *meter = dm_meter_of(buffer);
    /* A channel that began outside goes on through the pass, so that it counts loads and stores too. */
    bool may_be_last_chance = next_is_barred || meter->buffer->suspension == DM_SUSPENSION_PENDING;
    dm_tracks_close(meter, may_be_last_chance ? ~0U : DM_DRAW_TRACKS | meter->tracks_begun_inside);
    if (may_be_last_chance && !meter->buffer->is_barred && meter->needs & DM_INPUT(DM_IN_TIME))
        dm_timestamp_refresh(meter);
    meter->timestamp_is_fresh = false;
}

void dm_ranges_scope_begun(struct dm_command_buffer *buffer, bool last_was_barred)
{
    struct dm_meter *meter = dm_meter_of(buffer);
    bool is_barred = buffer->is_barred;
    for (uint32_t depth = 0; last_was_barred && !is_barred && depth < meter->open_count; depth++) {
        struct dm_range *range = dm_open_range(meter, depth);
        if (range->needs & DM_INPUT(DM_IN_TIME) && !range->begin_time.views)
            time_edge(meter, range, &range->begin_time);
    }
    if (is_barred && meter->buffer->suspension != DM_SUSPENSION_PENDING)
        flag_queries_partial(meter, DM_ALL_CHANNELS,
                             "a query spans a subpass that takes only secondary command buffers");
    if (meter->open_count > meter->has_pieces)
        dm_channel_tracks_open(meter);
}

void dm_ranges_secondary_coming(struct dm_command_buffer *buffer, const struct dm_command_buffer *secondary)
{
    struct dm_meter *meter = dm_meter_of(buffer);
    struct dm_recording *child = dm_meter_of(secondary)->recording;
    dm_tracks_close(meter, ~0U);
    meter->timestamp_is_fresh = false;
    if (child && dm_meter_recording(meter))
        buffer->ran_out_of_memory |= !dm_recording_adopt(meter->recording, child, buffer->target);
    uint32_t missed = DM_ALL_CHANNELS | (secondary->has_opaque_work ? DM_OPAQUE_INPUTS : 0) |
                      (secondary->counts[DM_COUNT_DRAWS] ? DM_DRAW_STATISTICS | DM_OCCLUSION_INPUTS : 0) |
                      (secondary->counts[DM_COUNT_DISPATCHES] ? DM_INPUT(DM_IN_CS_INVOCATIONS) : 0);
    flag_queries_partial(meter, missed, "secondary command buffers were executed inside a performance query");
}

void dm_ranges_finish(struct dm_meter *meter)
{
    while (meter->open_count > meter->has_pieces) {
        flag_queries_partial(meter, ~0U,
                             "a performance query was still active when its command buffer ended");
        dm_range_end(meter);
    }
}
