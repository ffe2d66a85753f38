#include "layer/vulkan/capture/walk.h"

#include "layer/vulkan/capture/gaps.h"
#include "layer/vulkan/capture/marks.h"
#include "layer/vulkan/capture/place.h"
#include "layer/vulkan/capture/records.h"
#include "layer/vulkan/objects/commands.h"

/* One execution's harvest. */
struct walk {
    const struct dm_place *place;
    struct dm_reading *reading;
    struct dm_device *device;
    struct dm_records *records;
    enum dm_granularity per;
    bool is_captured, is_timed, keeps_turns;
    bool owns_host_span; /* Its one record has the submission to itself. */
    uint32_t buffer_name;
    bool owes_time; /* Some work has run since the last timestamp. */
    uint64_t first_ticks, first_time;
    uint64_t span_begin, cursor; /* Ticks: the open record has not yet been given the time between these. */
};

/* A record has the pass of the recording in which it begins. */
static void follow_turn(const struct walk *walk, const struct dm_part *part)
{
    if (DM_UNLIKELY(walk->keeps_turns) && !walk->records->has_work &&
        walk->records->turn != part->recording->turn)
        dm_records_set_turn(walk->records, part->recording->turn);
}

static uint64_t time_at(const struct walk *walk, uint64_t ticks)
{
    return walk->first_time + dm_nanoseconds_between(walk->reading, walk->first_ticks, ticks);
}

/* Gives the open record the time that has passed since it last had any. */
static void settle_span(struct walk *walk)
{
    struct dm_records *records = walk->records;
    DM_EACH (step, &records->steps) {
        if (walk->is_timed)
            dm_add_span(walk->reading, walk->span_begin, walk->cursor, *step, records->scratch);
        else if (walk->device->gpu->lacks_timestamps)
            dm_add_host_span(walk->reading, records->host_begin, records->host_end, walk->owns_host_span,
                             *step, records->scratch);
        else
            dm_flag_span(walk->device, *step, DM_STATUS_INVALID);
    }
    records->host_begin = 0;
    if (walk->is_timed) {
        if (!records->record.end)
            records->record.begin = time_at(walk, walk->span_begin);
        records->record.end = time_at(walk, walk->cursor);
    }
    walk->span_begin = walk->cursor;
}

static void flag_owed_time(const struct walk *walk)
{
    if (!walk->owes_time || walk->device->gpu->lacks_timestamps)
        return;
    DM_EACH (step, &walk->records->steps)
        dm_flag_span(walk->device, *step, DM_STATUS_PARTIAL);
}

static void end_record(struct walk *walk)
{
    if (walk->is_captured && walk->records->has_work) {
        settle_span(walk);
        /* The time that this record lacks goes to the next. */
        flag_owed_time(walk);
        dm_records_write(walk->device, walk->records);
        flag_owed_time(walk);
    }
}

static uint32_t current_label(const struct walk *walk)
{
    struct dm_records *records = walk->records;
    if (!records->label_is_current) {
        const char *outer = walk->place->queue_labels.items;
        char path[2 * sizeof(records->labels.path)];
        snprintf(path, sizeof(path), "%s%s%s", outer, *outer && records->labels.depth ? "/" : "",
                 records->labels.path);
        records->label = dm_writer_string(walk->device->writer, path);
        records->label_is_current = true;
    }
    return records->label;
}

static void identify(const struct walk *walk, enum dm_record_kind kind, uint32_t name)
{
    struct dm_records *records = walk->records;
    struct dm_capture_record *record = &records->record;
    records->has_work = true;
    record->kind = kind;
    record->name = name;
    record->status |= walk->reading->execution->is_perturbed ? DM_STATUS_PERTURBED : 0;
    if (kind == DM_RECORD_FRAME)
        return;
    record->label = current_label(walk);
    record->command_buffer = walk->buffer_name;
    record->pass = records->is_in_pass ? records->passes_in_frame : 0;
    record->pass_name = records->is_in_pass ? records->pass_name : 0;
}

static void add_piece(struct walk *walk, const struct dm_part *part, const struct dm_range *piece,
                      uint64_t first_pass)
{
    struct dm_records *records = walk->records;
    if (DM_UNLIKELY(piece->partial | piece->invalid | part->recording->is_contended))
        dm_gap_note_piece(walk->device, records->selection, records->frame, part->recording, piece);
    struct dm_pass_numbers passes = {first_pass, records->passes_ever, &records->counted_pass};
    DM_EACH (step, &records->steps)
        dm_add_counts(walk->reading, part, piece, passes, *step);
}

static const char *innermost_label(const struct walk *walk)
{
    return walk->records->labels.depth ? dm_label_innermost(&walk->records->labels)
                                       : walk->place->queue_labels.items + walk->place->innermost_queue_label;
}

static void advance(struct walk *walk, const struct dm_part *part, const struct dm_mark *mark)
{
    const struct dm_range *piece = &part->recording->ranges.items[mark->index];
    if (piece->end_time.views)
        walk->cursor = dm_read_timestamp(walk->reading, part, piece->end_time);
    walk->owes_time = !piece->end_time.views &&
                      (walk->owes_time || mark->has_work || piece->invalid & DM_INPUT(DM_IN_TIME));
}

/* The record stays open until the next action, so that it can take the frame's last commands. */
static void visit_action(struct walk *walk, const struct dm_part *part, const struct dm_mark *mark,
                         uint64_t first_pass)
{
    struct dm_records *records = walk->records;
    uint32_t *name = &dm_capture_of(walk->device)->command_names[mark->command];
    if (!*name)
        *name = dm_writer_string(walk->device->writer, dm_command_name(mark->command));
    dm_records_write(walk->device, records);
    follow_turn(walk, part);
    identify(walk, mark->kind, *name);
    records->record.pipeline = mark->name;
    records->record.shaders = mark->shaders;
    records->record.count = mark->extent.count;
    records->record.instances = mark->extent.instances;
    records->record.geometry = mark->extent.geometry;
    dm_records_take_carried(records);

    const struct dm_range *piece = &part->recording->ranges.items[mark->index];
    add_piece(walk, part, piece, first_pass);
    flag_owed_time(walk);
    walk->span_begin = walk->cursor;
    advance(walk, part, mark);
    settle_span(walk);
}

static void visit_piece(struct walk *walk, const struct dm_part *part, const struct dm_mark *mark,
                        uint64_t first_pass)
{
    struct dm_records *records = walk->records;
    const struct dm_range *piece = &part->recording->ranges.items[mark->index];
    advance(walk, part, mark);
    if (walk->per == DM_PER_DRAW) {
        for (int i = 0; i < DM_COMMAND_COUNTS; i++)
            records->carried[i] += piece->counts[i];
        return;
    }
    follow_turn(walk, part);
    add_piece(walk, part, piece, first_pass);
    if (!mark->has_work || records->has_work)
        return;
    if (walk->per == DM_PER_LABEL)
        identify(walk, DM_RECORD_LABEL, dm_writer_string(walk->device->writer, innermost_label(walk)));
    else
        identify(walk, walk->per == DM_PER_FRAME ? DM_RECORD_FRAME : DM_RECORD_OTHER, 0);
}

static void visit_pass(struct walk *walk, const struct dm_part *part, const struct dm_mark *mark)
{
    struct dm_records *records = walk->records;
    if (walk->per == DM_PER_PASS)
        end_record(walk);
    records->is_in_pass = mark->type == DM_MARK_PASS_BEGIN;
    if (!records->is_in_pass)
        return;

    follow_turn(walk, part);
    char size[32];
    snprintf(size, sizeof(size), "%ux%u", mark->index, mark->shaders);
    records->passes_ever++;
    records->passes_in_frame++;
    records->pass_name = mark->name ? mark->name : dm_writer_string(walk->device->writer, size);
    if (walk->per == DM_PER_PASS)
        identify(walk, DM_RECORD_PASS, records->pass_name);
}

static void visit_label(struct walk *walk, const struct dm_marks *marks, const struct dm_mark *mark)
{
    if (walk->per == DM_PER_LABEL)
        end_record(walk);
    dm_label_change(&walk->records->labels,
                    mark->type == DM_MARK_LABEL_BEGIN ? marks->text.items + mark->index : NULL);
    walk->records->label_is_current = false;
}

static struct dm_record_place next_place(const struct walk *walk)
{
    struct dm_capture *capture = dm_capture_of(walk->device);
    struct dm_record_place place = {walk->place->frame, 0, 0};
    dm_lock(&capture->session.lock, DM_LOCK_SESSION);
    const struct dm_pending_frame *frame = dm_session_find_frame(&capture->session, place.frame);
    place.position = (frame ? frame->records : 0) + walk->records->has_work;
    dm_unlock(&capture->session.lock, DM_LOCK_SESSION);
    place.pass = walk->records->is_in_pass ? walk->records->passes_in_frame : 0;
    return place;
}

struct inspected_counts {
    uint32_t actions, passes;
};

/* Just after the mark was visited, so an action's record is the open one. */
static void tell_inspectors(const struct walk *walk, const struct dm_part *part, const struct dm_mark *mark,
                            struct inspected_counts *counts)
{
    if (mark->type == DM_MARK_PASS_BEGIN) {
        struct dm_record_place place = next_place(walk);
        DM_TELL(UP, walk->device, pass_harvested, walk->reading, part, counts->passes, place);
        counts->passes++;
    } else if (mark->type == DM_MARK_ACTION && mark->is_numbered) {
        struct dm_record_place place = next_place(walk);
        place.position--;
        DM_TELL(UP, walk->device, action_harvested, walk->reading, part, counts->actions, place);
        counts->actions++;
    }
}

/* A part's children follow it, in the order in which it adopted them. */
static void visit_part(struct walk *walk, const struct dm_part *part)
{
    const struct dm_marks *marks = dm_addon_find(&part->recording->addons, &dm_marks_type);
    if (!marks)
        return;
    if (marks->has_uncaptured_child && walk->is_captured)
        dm_gap_note(walk->device, walk->place->frame, DM_RECORDED_EARLY);
    uint64_t first_pass = walk->records->passes_ever;
    struct inspected_counts inspected = {0};
    DM_EACH (mark, &marks->list) {
        walk->buffer_name = marks->name;
        if (mark->type == DM_MARK_SECONDARY)
            visit_part(walk, part + 1 + mark->index);
        else if (mark->type == DM_MARK_LABEL_BEGIN || mark->type == DM_MARK_LABEL_END)
            visit_label(walk, marks, mark);
        else if (!walk->is_captured)
            continue;
        else if (mark->type == DM_MARK_ACTION)
            visit_action(walk, part, mark, first_pass);
        else if (mark->type == DM_MARK_PIECE)
            visit_piece(walk, part, mark, first_pass);
        else
            visit_pass(walk, part, mark);
        if (DM_UNLIKELY(walk->reading->execution->is_inspected))
            tell_inspectors(walk, part, mark, &inspected);
    }
}

static void start_clock(struct walk *walk, const struct dm_execution *execution)
{
    struct dm_records *records = walk->records;
    uint64_t ticks = dm_read_timestamp(walk->reading, &execution->parts.items[execution->parts.count - 1],
                                       execution->begin_time);
    walk->first_ticks = walk->span_begin = walk->cursor = ticks;
    records->unwrapped_time += records->unwrapped_time
                                   ? dm_nanoseconds_between(walk->reading, records->last_ticks, ticks)
                                   : dm_truncate((double)ticks * walk->reading->tick_nanoseconds) + 1;
    records->last_ticks = ticks;
    walk->first_time =
        dm_read_clocks(walk->reading) ? dm_host_time(walk->reading, ticks) : records->unwrapped_time;
}

static void start_host_clock(struct walk *walk, const struct dm_execution *execution)
{
    if (execution->let_run_at) {
        walk->records->host_begin = execution->let_run_at;
        walk->records->host_end = execution->seen_done_at;
    }
    uint32_t pieces = 0;
    DM_EACH (part, &execution->parts) {
        const struct dm_marks *marks = dm_addon_find(&part->recording->addons, &dm_marks_type);
        for (uint32_t i = 0; marks && i < marks->list.count; i++)
            pieces += marks->list.items[i].has_work;
    }
    walk->owns_host_span = walk->per == DM_PER_FRAME || (dm_execution_is_alone(execution) && pieces == 1);
}

void dm_walk_execution(struct dm_reading *reading)
{
    const struct dm_execution *execution = reading->execution;
    struct dm_device *device = reading->device;
    struct dm_records *records = dm_records_of(device, execution);
    struct dm_place *place = dm_place_of(execution);
    struct walk walk = {
        .place = place,
        .reading = reading,
        .device = device,
        .records = records,
        .per = dm_capture_of(device)->session.per,
        .is_captured = execution->is_captured,
        .keeps_turns = dm_capture_of(device)->recordings_keep_turns,
        .is_timed = execution->begin_time.views && execution->end_time.views,
    };
    if (walk.is_captured && (!records->has_frame || records->frame != place->frame))
        dm_records_begin_frame(device, records, place->frame);
    if (walk.per == DM_PER_LABEL && records->queue_label_changes != place->queue_label_changes)
        dm_records_write(device, records);
    records->queue_label_changes = place->queue_label_changes;
    if (walk.is_timed)
        start_clock(&walk, execution);
    else if (device->gpu->lacks_timestamps)
        start_host_clock(&walk, execution);

    const struct dm_label_balance *skipped = &place->skipped_labels;
    DM_EACH_LABEL_CHANGE (text, skipped)
        dm_label_change(&records->labels, text);
    records->label_is_current = false;
    DM_EACH_PRIMARY (part, execution)
        visit_part(&walk, part);
    if (!walk.is_captured)
        return;

    if (walk.is_timed) {
        walk.cursor = dm_read_timestamp(reading, &execution->parts.items[execution->parts.count - 1],
                                        execution->end_time);
        records->busy_time += dm_nanoseconds_between(reading, walk.first_ticks, walk.cursor);
    }
    if (walk.per != DM_PER_DRAW && records->has_work)
        settle_span(&walk);
    if (execution->is_inspected) {
        /* Another queue's next record must not take the position of our open one. */
        dm_records_take_carried(records);
        dm_records_write(device, records);
        DM_TELL(UP, device, inspection_harvested, reading);
    }
    dm_place_leave(place, records->busy_time);
}
