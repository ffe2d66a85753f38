#include "layer/vulkan/capture/marks.h"

#include <string.h>

#include "base/log.h"
#include "layer/vulkan/capture/gaps.h"
#include "layer/vulkan/capture/identity.h"
#include "layer/vulkan/capture/labels.h"

#define UNMEASURABLE_REASON \
    "a simultaneous-use command buffer is a secondary, resumes a render pass or only transfers"
#define MEASURED_NEEDS (~(DM_INPUT(DM_IN_TIME) | DM_COMMAND_INPUTS))

static void clear_marks(void *addon)
{
    struct dm_marks *marks = addon;
    DM_RECYCLE(&marks->list);
    DM_RECYCLE(&marks->text);
    marks->name = 0;
    marks->has_uncaptured_child = false;
}

static void finish_marks(void *addon)
{
    free(((struct dm_marks *)addon)->list.items);
    free(((struct dm_marks *)addon)->text.items);
}

const struct dm_addon_type dm_marks_type = {sizeof(struct dm_marks), clear_marks, finish_marks};

static enum dm_granularity granularity(const struct dm_marker *marker)
{
    return marker->capture->session.per;
}

static void spoil(const struct dm_marker *marker)
{
    dm_session_spoil(&marker->capture->session);
}

static DM_ALWAYS_INLINE void add_mark(struct dm_marker *marker, struct dm_mark mark)
{
    struct dm_marks *marks = marker->marks;
    if (DM_RESERVE_ONE(&marks->list))
        marks->list.items[marks->list.count++] = mark;
    else
        spoil(marker);
}

/* Between actions, capture per draw counts nothing. */
static uint32_t resting_needs(const struct dm_marker *marker)
{
    return granularity(marker) == DM_PER_DRAW ? 0 : marker->needs & MEASURED_NEEDS;
}

static DM_ALWAYS_INLINE void cut(struct dm_marker *marker, bool wants_time, uint32_t next_needs,
                                 struct dm_mark mark)
{
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): it takes a null count for a null buffer. */
    bool is_timed = wants_time && marker->needs & DM_INPUT(DM_IN_TIME) && !marker->buffer->is_barred;
    mark.has_work = marker->piece_has_work;
    marker->piece_has_work = false;
    mark.index = marker->meter->open_ranges[0];
    if (dm_piece_cut(marker->meter, is_timed, next_needs))
        add_mark(marker, mark);
    else
        spoil(marker);
}

/*
 * With no work yet there is nothing to time, and a resumed pass may follow, which forbids a timestamp. But a
 * secondary inside a pass begins by timing what its primary could not.
 */
static void cut_after_work(struct dm_marker *marker)
{
    enum dm_granularity per = granularity(marker);
    bool wants_time = per == DM_PER_LABEL || (per == DM_PER_PASS && !marker->buffer->is_in_render_pass);
    bool continues_pass = marker->buffer->is_in_render_pass && !marker->marks->list.count;
    cut(marker, wants_time && (marker->piece_has_work || continues_pass), resting_needs(marker),
        (struct dm_mark){.type = DM_MARK_PIECE});
}

/* Hidden queries would be written twice without a reset, so the buffer is seen only from outside. */
static void stop_measuring(struct dm_marker *marker)
{
    dm_warn("some results are flagged partial: " UNMEASURABLE_REASON);
    marker->misses = marker->needs & ~DM_COMMAND_INPUTS;
    marker->needs = 0;
}

static void note_label(struct dm_command_buffer *buffer, const char *text)
{
    struct dm_session *session = buffer->device->session;
    if (!session->is_over && !dm_label_balance_change(buffer, text))
        dm_session_spoil(session);
}

static void mark_label(struct dm_command_buffer *buffer, const char *text)
{
    struct dm_marker *marker = dm_marker_of(buffer);
    struct dm_marks *marks = marker->marks;
    if (!text) {
        add_mark(marker, (struct dm_mark){.type = DM_MARK_LABEL_END});
        return;
    }
    uint32_t length = (uint32_t)strnlen(text, DM_CAPTURE_TEXT_LIMIT);
    if (!DM_RESERVE(&marks->text, length + 1)) {
        spoil(marker);
        return;
    }
    add_mark(marker, (struct dm_mark){.type = DM_MARK_LABEL_BEGIN, .index = marks->text.count});
    memcpy(marks->text.items + marks->text.count, text, length);
    marks->text.items[marks->text.count + length] = '\0';
    marks->text.count += length + 1;
}

/* NULL when memory ran out. */
static struct dm_marks *acquire_marks(struct dm_command_buffer *buffer, uint32_t expected_ranges)
{
    struct dm_meter *meter = dm_meter_of(buffer);
    if (!meter->recording)
        meter->recording = dm_recording_acquire(buffer->device, expected_ranges);
    return meter->recording ? dm_addon_get(&meter->recording->addons, &dm_marks_type) : NULL;
}

/* A primary that is not captured still passes through the harvest if it leaves the labels changed. */
static void mark_labels_alone(struct dm_command_buffer *buffer)
{
    const struct dm_label_balance *balance = dm_label_balance_of(buffer);
    if (!balance || buffer->is_secondary || !dm_can_be_captured(buffer))
        return;
    struct dm_marker *marker = dm_marker_of(buffer);
    marker->capture = dm_capture_of(buffer->device);
    marker->marks = acquire_marks(buffer, 0);
    if (!marker->marks) {
        spoil(marker);
        return;
    }
    DM_EACH_LABEL_CHANGE (text, balance)
        mark_label(buffer, text);
    marker->marks = NULL;
}

/* Buffers that are recorded before the first frame ends may be all that ever runs, so they take turns. */
static uint32_t choose_turn(struct dm_capture *capture, const VkCommandBufferBeginInfo *info)
{
    dm_lock(&capture->session.lock, DM_LOCK_SESSION);
    uint32_t frame = capture->session.frame.stored.frame;
    dm_unlock(&capture->session.lock, DM_LOCK_SESSION);
    return frame || info->flags & VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT ? frame
                                                                              : capture->early_turns++;
}

void dm_marks_recording_begun(struct dm_command_buffer *buffer, const VkCommandBufferBeginInfo *info)
{
    struct dm_device *device = buffer->device;
    struct dm_capture *capture = dm_capture_of(device);
    /* One that can be resubmitted may be wanted at any later time. */
    bool is_wanted = info->flags & VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT ? capture->session.is_armed
                                                                               : !capture->session.is_over;
    dm_label_balance_reset(buffer);
    if (!(is_wanted || capture->stays_armed) || !dm_can_be_captured(buffer))
        return;
    struct dm_marker *marker = dm_marker_of(buffer);
    struct dm_meter *meter = dm_meter_of(buffer);
    *marker = (struct dm_marker){.buffer = buffer,
                                 .meter = meter,
                                 .capture = capture,
                                 .is_per_draw = capture->session.per == DM_PER_DRAW,
                                 .needs = dm_capture_family_needs(device, buffer->family)};
    if (buffer->is_simultaneous && (buffer->is_secondary || meter->timestamp_kind == DM_KIND_HOST_TIMESTAMP))
        stop_measuring(marker);
    struct dm_marks *marks = acquire_marks(buffer, buffer->last_size);
    if (!marks || !dm_piece_begin(meter, resting_needs(marker))) {
        spoil(marker);
        return;
    }
    marker->marks = marks;
    meter->recording->turn = capture->recordings_keep_turns ? choose_turn(capture, info) : 0;
    if (capture->opens_first)
        dm_channel_tracks_open(meter);
    marks->name = dm_name_of(device, &buffer->object);
    buffer->watchers |= dm_watcher(&dm_capture_feature);
    buffer->late_watchers |= marker->is_per_draw ? dm_watcher(&dm_capture_feature) : 0;
    buffer->bind_watchers |= marker->is_per_draw ? dm_watcher(&dm_capture_feature) : 0;
}

void dm_marks_recording_ending(struct dm_command_buffer *buffer)
{
    struct dm_marker *marker = dm_marker_of(buffer);
    if (!marker->marks) {
        mark_labels_alone(buffer);
        return;
    }
    /* The next secondary may begin with a label or a pass, and no timestamp can go between the two. */
    if (marker->buffer->is_secondary)
        cut_after_work(marker);
    else
        cut(marker, false, 0, (struct dm_mark){.type = DM_MARK_PIECE});
}

void dm_marks_pipeline_bound(struct dm_command_buffer *buffer, VkPipelineBindPoint point,
                             const struct dm_pipeline *pipeline)
{
    enum dm_record_kind kind = point == VK_PIPELINE_BIND_POINT_GRAPHICS  ? DM_RECORD_DRAW
                               : point == VK_PIPELINE_BIND_POINT_COMPUTE ? DM_RECORD_DISPATCH
                                                                         : DM_RECORD_TRACE_RAYS;
    dm_marker_of(buffer)->bound[kind] = (struct dm_bound){
        dm_name_of(buffer->device, (const struct dm_object *)pipeline), dm_shaders_of(pipeline)};
}

/* Shader objects stand in for a pipeline: the fragment shader names it, or else the first that has a name. */
static uint32_t name_of_shaders(const struct dm_marker *marker, uint32_t stages)
{
    uint32_t name = stages & VK_SHADER_STAGE_FRAGMENT_BIT
                        ? marker->shader_names[dm_stage_index(VK_SHADER_STAGE_FRAGMENT_BIT)]
                        : 0;
    for (unsigned stage = 0; !name && stage < DM_STAGE_COUNT; stage++)
        name = stages >> stage & 1 ? marker->shader_names[stage] : 0;
    return name;
}

void dm_marks_shader_bound(struct dm_command_buffer *buffer, uint32_t count,
                           const VkShaderStageFlagBits *stages, const VkShaderEXT *shaders)
{
    struct dm_marker *marker = dm_marker_of(buffer);
    uint32_t changed = 0;
    for (uint32_t i = 0; i < count; i++) {
        const struct dm_shader *shader =
            shaders ? dm_object_find(buffer->device, DM_OBJECT_TYPE_SHADER, DM_KEY(shaders[i])) : NULL;
        marker->shader_hashes[dm_stage_index(stages[i])] = shader ? shader->code.hash : 0;
        marker->shader_names[dm_stage_index(stages[i])] =
            dm_name_of(buffer->device, (const struct dm_object *)shader);
        changed |= stages[i];
    }
    for (enum dm_record_kind kind = DM_RECORD_DRAW; kind <= DM_RECORD_DISPATCH; kind++) {
        uint32_t used = kind == DM_RECORD_DRAW ? ~(1U << DM_COMPUTE_STAGE) : 1U << DM_COMPUTE_STAGE;
        if (changed & used)
            marker->bound[kind] = (struct dm_bound){
                .name = name_of_shaders(marker, used),
                .shaders = dm_writer_string(buffer->device->writer,
                                            dm_name_shaders(marker->shader_hashes, used).text)};
    }
}

/* A command that gets a record of its own under capture per draw. */
static bool is_action(enum dm_command_class class)
{
    return class != DM_CLASS_BARRIER && class != DM_CLASS_OTHER;
}

__attribute__((noinline)) static void cut_before_action(struct dm_marker *marker, enum dm_command_class class)
{
    /* The command was counted before this cut, but belongs after it. */
    uint32_t *count = dm_count_of(marker->buffer, class);
    if (count)
        --*count;
    cut(marker, true, marker->needs & MEASURED_NEEDS, (struct dm_mark){.type = DM_MARK_PIECE});
    if (count)
        ++*count;
}

void dm_marks_command_coming(struct dm_command_buffer *buffer, enum dm_command_class class)
{
    struct dm_marker *marker = dm_marker_of(buffer);
    if (marker->is_per_draw && is_action(class)) {
        if (marker->follows_action && marker->meter->timestamp_is_fresh)
            dm_piece_add_needs(marker->meter, marker->needs & MEASURED_NEEDS);
        else
            cut_before_action(marker, class);
    }
    marker->follows_action = false;
    marker->piece_has_work = true;
    if (DM_UNLIKELY(marker->misses) && is_action(class)) {
        dm_piece(marker->meter)->partial |= marker->misses & (marker->is_per_draw ? ~0U : MEASURED_NEEDS);
        dm_piece(marker->meter)->cause = UNMEASURABLE_REASON;
    }
}

static enum dm_record_kind kind_of(enum dm_command_class class)
{
    switch (class) {
    case DM_CLASS_DRAW:
    case DM_CLASS_MESH_DRAW:
        return DM_RECORD_DRAW;
    case DM_CLASS_DISPATCH:
        return DM_RECORD_DISPATCH;
    case DM_CLASS_TRACE_RAYS:
        return DM_RECORD_TRACE_RAYS;
    case DM_CLASS_TRANSFER:
        return DM_RECORD_TRANSFER;
    default:
        return DM_RECORD_OTHER;
    }
}

void dm_marks_command_recorded(struct dm_command_buffer *buffer, enum dm_command_class class,
                               enum dm_command_index command)
{
    if (!is_action(class))
        return;
    struct dm_marker *marker = dm_marker_of(buffer);
    VkShaderStageFlags generated = marker->meter->generated_stages;
    enum dm_record_kind kind = kind_of(DM_UNLIKELY(generated) ? dm_class_of_stages(generated) : class);
    struct dm_mark mark = {
        .type = DM_MARK_ACTION, .kind = kind, .command = command, .is_numbered = class <= DM_CLASS_DISPATCH};
    if (kind <= DM_RECORD_TRACE_RAYS) {
        mark.name = marker->bound[kind].name;
        mark.shaders = marker->bound[kind].shaders;
    }
    if (class <= DM_CLASS_DISPATCH)
        mark.extent = dm_extent_of(&marker->sources, command, buffer->arguments);
    cut(marker, true, 0, mark);
    marker->follows_action = true;
}

void dm_marks_pass_beginning(struct dm_command_buffer *buffer, const struct dm_pass_start *pass)
{
    struct dm_marker *marker = dm_marker_of(buffer);
    if (!marker->marks)
        return;
    if (pass->resumes && marker->buffer->is_simultaneous && marker->needs) {
        stop_measuring(marker);
        cut(marker, false, 0, (struct dm_mark){.type = DM_MARK_PIECE});
    }
    if (!pass->resumes && granularity(marker) == DM_PER_PASS)
        cut_after_work(marker);
    if (!pass->resumes) {
        uint32_t name = dm_name_of(buffer->device, pass->pass);
        add_mark(marker, (struct dm_mark){.type = DM_MARK_PASS_BEGIN,
                                          .name = name ? name : dm_name_of(buffer->device, pass->target),
                                          .index = pass->area.width,
                                          .shaders = pass->area.height});
        dm_channel_tracks_open(marker->meter);
    }
    marker->piece_has_work = true;
    marker->follows_action = false;
}

void dm_marks_pass_ended(struct dm_command_buffer *buffer)
{
    struct dm_marker *marker = dm_marker_of(buffer);
    if (!marker->marks)
        return;
    marker->piece_has_work = true;
    marker->follows_action = false;
    if (marker->buffer->suspension == DM_SUSPENSION_PENDING)
        return;
    if (granularity(marker) == DM_PER_PASS)
        cut_after_work(marker);
    add_mark(marker, (struct dm_mark){.type = DM_MARK_PASS_END});
}

void dm_marks_secondary_coming(struct dm_command_buffer *buffer, const struct dm_command_buffer *secondary)
{
    struct dm_marker *marker = dm_marker_of(buffer);
    const struct dm_label_balance *labels = dm_label_balance_of(secondary);
    DM_EACH_LABEL_CHANGE (text, labels)
        note_label(buffer, text);
    if (!marker->marks)
        return;
    cut_after_work(marker);
    marker->follows_action = false;
    if (!dm_marker_of(secondary)->marks) {
        DM_EACH_LABEL_CHANGE (text, labels)
            mark_label(buffer, text);
        dm_piece(marker->meter)->cause = DM_RECORDED_EARLY;
        dm_piece(marker->meter)->partial |= marker->needs & MEASURED_NEEDS;
        marker->piece_has_work = true;
        marker->marks->has_uncaptured_child |= granularity(marker) == DM_PER_DRAW;
        return;
    }
    add_mark(marker,
             (struct dm_mark){.type = DM_MARK_SECONDARY, .index = marker->meter->recording->children.count});
    /* The secondary's own pieces count its commands. */
    for (int i = 0; i < DM_COMMAND_COUNTS; i++)
        dm_piece(marker->meter)->counts[i] += secondary->counts[i];
    /* One that can hold no timestamp needs ours after it. */
    marker->piece_has_work = dm_marker_of(secondary)->misses;
}

void dm_marks_label(struct dm_command_buffer *buffer, const char *text)
{
    struct dm_marker *marker = dm_marker_of(buffer);
    note_label(buffer, text);
    if (!marker->marks)
        return;
    if (granularity(marker) == DM_PER_LABEL)
        cut_after_work(marker);
    mark_label(buffer, text);
}
