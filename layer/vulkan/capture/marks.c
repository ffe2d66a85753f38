#include "layer/vulkan/capture/marks.h"

#include <string.h>

#include "base/log.h"
#include "layer/vulkan/capture/identity.h"

static enum dm_granularity granularity(const struct dm_command_buffer *buffer)
{
    return buffer->device->capture->session.per;
}

static void spoil(const struct dm_command_buffer *buffer)
{
    dm_session_spoil(&buffer->device->capture->session);
}

static DM_ALWAYS_INLINE void add_mark(struct dm_command_buffer *buffer, struct dm_mark mark)
{
    struct dm_recording *recording = buffer->recording;
    if (DM_RESERVE_ONE(&recording->marks))
        recording->marks.items[recording->marks.count++] = mark;
    else
        spoil(buffer);
}

/* Between actions, capture per draw counts nothing. */
static uint32_t resting_needs(const struct dm_command_buffer *buffer)
{
    return granularity(buffer) == DM_PER_DRAW ? 0 : buffer->capture_needs & DM_MEASURED_NEEDS;
}

static DM_ALWAYS_INLINE void cut(struct dm_command_buffer *buffer, bool wants_time, uint32_t next_needs,
                                 struct dm_mark mark)
{
    bool is_timed = wants_time && buffer->capture_needs & DM_INPUT(DM_IN_TIME) && !buffer->is_barred;
    mark.has_work = buffer->piece_has_work;
    buffer->piece_has_work = false;
    mark.index = buffer->open_ranges[0];
    if (dm_piece_cut(buffer, is_timed, next_needs))
        add_mark(buffer, mark);
    else
        spoil(buffer);
}

/*
 * With no work yet there is nothing to time, and a resumed pass may follow, which forbids a timestamp. But a
 * secondary inside a pass begins by timing what its primary could not.
 */
static void cut_after_work(struct dm_command_buffer *buffer)
{
    enum dm_granularity per = granularity(buffer);
    bool wants_time = per == DM_PER_LABEL || (per == DM_PER_PASS && !buffer->is_in_render_pass);
    bool continues_pass = buffer->is_in_render_pass && !buffer->recording->marks.count;
    cut(buffer, wants_time && (buffer->piece_has_work || continues_pass), resting_needs(buffer),
        (struct dm_mark){.type = DM_MARK_PIECE});
}

/* Hidden queries would be written twice without a reset, so the buffer is seen only from outside. */
static void stop_measuring(struct dm_command_buffer *buffer)
{
    dm_warn("some results are flagged partial: a simultaneous-use command buffer is a secondary, resumes a "
            "render pass or could run on two queues");
    buffer->capture_misses = buffer->capture_needs & ~DM_COMMAND_INPUTS;
    buffer->capture_needs = 0;
}

static bool has_several_queues(const struct dm_device *device, uint32_t family)
{
    uint32_t count = 0;
    DM_EACH (queue, &device->queues)
        count += queue->family == family;
    return count > 1;
}

void dm_marks_begin(struct dm_command_buffer *buffer, uint32_t family, VkCommandBufferUsageFlags usage)
{
    struct dm_device *device = buffer->device;
    const struct dm_capture *capture = device->capture;
    /* One that can be resubmitted may be wanted at any later time. */
    bool is_wanted = usage & VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT ? capture->session.is_armed
                                                                         : !capture->session.is_over;
    if (!is_wanted || !dm_family_can_execute(device, family))
        return;
    if (!(buffer->recording = dm_recording_acquire(device))) {
        spoil(buffer);
        return;
    }

    buffer->capture_needs = dm_capture_family_needs(device, family);
    if (buffer->is_simultaneous && (buffer->is_secondary || has_several_queues(device, family) ||
                                    buffer->timestamp_kind == DM_KIND_HOST_TIMESTAMP))
        stop_measuring(buffer);
    buffer->is_captured = dm_piece_begin(buffer, resting_needs(buffer));
    buffer->is_captured_per_draw = buffer->is_captured && granularity(buffer) == DM_PER_DRAW;
    if (!buffer->is_captured)
        spoil(buffer);
    buffer->recording->name =
        dm_name_of(capture, VK_OBJECT_TYPE_COMMAND_BUFFER, DM_POINTER_KEY(buffer->handle));
}

void dm_marks_end(struct dm_command_buffer *buffer)
{
    /* The next secondary may begin with a label or a pass, and no timestamp can go between the two. */
    if (buffer->is_secondary)
        cut_after_work(buffer);
    else
        cut(buffer, false, 0, (struct dm_mark){.type = DM_MARK_PIECE});
}

void dm_marks_cut_before_action(struct dm_command_buffer *buffer, enum dm_command_class class)
{
    /* The command was tallied before this cut, but belongs after it. */
    uint32_t needs = buffer->capture_needs & DM_MEASURED_NEEDS, *tally = dm_tally_of(buffer, class);
    if (tally)
        --*tally;
    cut(buffer, true, needs, (struct dm_mark){.type = DM_MARK_PIECE});
    if (tally)
        ++*tally;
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

void dm_marks_after_action(struct dm_command_buffer *buffer, enum dm_command_class class,
                           enum dm_command_index command)
{
    enum dm_record_kind kind = kind_of(class);
    struct dm_mark mark = {.type = DM_MARK_ACTION, .kind = kind, .command = command};
    if (kind <= DM_RECORD_TRACE_RAYS) {
        mark.name = buffer->bound[kind].name;
        mark.shaders = buffer->bound[kind].shaders;
    }
    cut(buffer, true, 0, mark);
    buffer->follows_action = true;
}

void dm_marks_before_pass(struct dm_command_buffer *buffer, uint32_t name, VkExtent2D area, bool resumes)
{
    if (resumes && buffer->is_simultaneous && buffer->capture_needs) {
        stop_measuring(buffer);
        cut(buffer, false, 0, (struct dm_mark){.type = DM_MARK_PIECE});
    }
    if (!resumes && granularity(buffer) == DM_PER_PASS)
        cut_after_work(buffer);
    if (!resumes) {
        add_mark(buffer,
                 (struct dm_mark){
                     .type = DM_MARK_PASS_BEGIN, .name = name, .index = area.width, .shaders = area.height});
        dm_channel_tracks_open(buffer);
    }
    buffer->piece_has_work = true;
    buffer->follows_action = false;
}

void dm_marks_after_pass(struct dm_command_buffer *buffer)
{
    buffer->piece_has_work = true;
    buffer->follows_action = false;
    if (buffer->suspension == DM_SUSPENSION_PENDING)
        return;
    if (granularity(buffer) == DM_PER_PASS)
        cut_after_work(buffer);
    add_mark(buffer, (struct dm_mark){.type = DM_MARK_PASS_END});
}

void dm_marks_before_secondary(struct dm_command_buffer *buffer, const struct dm_command_buffer *secondary)
{
    cut_after_work(buffer);
    buffer->follows_action = false;
    if (!secondary->is_captured) {
        dm_piece(buffer)->partial |= buffer->capture_needs & DM_MEASURED_NEEDS;
        buffer->piece_has_work = true;
        buffer->recording->has_uncaptured_child |= granularity(buffer) == DM_PER_DRAW;
        return;
    }
    add_mark(buffer, (struct dm_mark){.type = DM_MARK_SECONDARY, .index = buffer->recording->children.count});
    /* The secondary's own pieces count its commands. */
    for (int i = 0; i < DM_TALLY_COUNT; i++)
        dm_piece(buffer)->tally[i] += secondary->tally[i];
    /* One that can hold no timestamp needs ours after it. */
    buffer->piece_has_work = secondary->capture_misses;
}

void dm_marks_label(struct dm_command_buffer *buffer, const char *text)
{
    struct dm_recording *recording = buffer->recording;
    if (granularity(buffer) == DM_PER_LABEL)
        cut_after_work(buffer);
    if (!text) {
        add_mark(buffer, (struct dm_mark){.type = DM_MARK_LABEL_END});
        return;
    }
    uint32_t length = (uint32_t)strnlen(text, DM_CAPTURE_TEXT_LIMIT);
    if (!DM_RESERVE(&recording->text, length + 1)) {
        spoil(buffer);
        return;
    }
    add_mark(buffer, (struct dm_mark){.type = DM_MARK_LABEL_BEGIN, .index = recording->text.count});
    memcpy(recording->text.items + recording->text.count, text, length);
    recording->text.items[recording->text.count + length] = '\0';
    recording->text.count += length + 1;
}
