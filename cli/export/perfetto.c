/* Lays a capture out as Perfetto tracks: CPU frames, and for each queue its work and its counters. */
#include <math.h>
#include <string.h>

#include "cli/command.h"
#include "cli/export/export.h"
#include "cli/export/trace.h"

enum {
    LANE_LIMIT = 256,
    QUEUE_LIMIT = 256
};

enum argument {
    FRAME = 1,
    KIND,
    LABEL,
    PASS_NAME,
    PIPELINE,
    SHADERS,
    COMMAND_BUFFER,
    SUBMITS,
    FIRST_COLUMN
};
static const char *const argument_names[] = {"frame",    "kind",    "label",          "pass_name",
                                             "pipeline", "shaders", "command_buffer", "submits"};

/* A slice that covers neighbouring records which have something in common. */
struct span {
    uint64_t track, key, begin, end;
    uint32_t frame, name;
    bool is_open;
};

struct counter {
    uint64_t track;
    union dm_value shown;
};

struct queue {
    uint64_t track, counters_track, counters_time;
    struct span frame, pass, label;
    /* Slices on one track must nest, but draws overlap. */
    struct {
        uint64_t track, end;
    } lanes[LANE_LIMIT];
    struct counter counters[];
};

struct timeline {
    struct dm_trace trace;
    const struct dm_reader *reader;
    const struct dm_capture_column *columns;
    uint32_t column_count;
    bool has_own_clock;
    uint64_t gpu_offset; /* Added to GPU times, modulo 2^64. */
    uint64_t now;        /* Where untimed records go. */
    uint64_t cpu_track, time_tracks[5];
    struct queue *queues[QUEUE_LIMIT];
};

static const char *text(const struct timeline *timeline, uint32_t string)
{
    return dm_reader_text(timeline->reader, string);
}

static void put_integer(struct timeline *timeline, enum argument name, uint64_t integer)
{
    dm_trace_value(&timeline->trace, name, DM_TYPE_UINT64, (union dm_value){integer});
}

static void close_span(struct timeline *timeline, struct span *span)
{
    if (!span->is_open)
        return;
    char numbered[32];
    snprintf(numbered, sizeof(numbered), span->key ? "Pass %u" : "Frame %u",
             span->key ? (uint32_t)span->key : span->frame);
    dm_trace_begin(&timeline->trace, span->track, span->begin, span->end,
                   span->name ? text(timeline, span->name) : numbered);
    put_integer(timeline, FRAME, span->frame);
    dm_trace_end(&timeline->trace, span->track, span->begin, span->end);
    span->is_open = false;
}

/* Where work overlaps, a span starts when the one before it ends. */
static void extend_span(struct timeline *timeline, struct span *span, const struct span *piece)
{
    if (span->key != piece->key || span->frame != piece->frame || !piece->is_open)
        close_span(timeline, span);
    if (!piece->is_open)
        return;
    if (!span->is_open)
        *span =
            (struct span){span->track, piece->key, DM_MAX(piece->begin, span->end), span->end, piece->frame,
                          piece->name, true};
    span->end = DM_MAX(span->end, piece->end);
}

static struct queue *find_queue(struct timeline *timeline, unsigned number)
{
    number = DM_MIN(number, QUEUE_LIMIT - 1);
    if (timeline->queues[number])
        return timeline->queues[number];
    struct queue *queue =
        dm_cli_need(calloc(1, sizeof(*queue) + timeline->column_count * sizeof(queue->counters[0])));
    char name[64];
    snprintf(name, sizeof(name), "GPU queue %u%s", number,
             timeline->has_own_clock ? " (on its own clock)" : "");
    struct dm_trace *trace = &timeline->trace;
    queue->track = dm_trace_track(trace, 0, name);
    queue->frame.track = dm_trace_track(trace, queue->track, "Frames");
    queue->pass.track = dm_trace_track(trace, queue->track, "Passes");
    queue->label.track = dm_trace_track(trace, queue->track, "Labels");
    queue->counters_track = dm_trace_track(trace, queue->track, "Counters");
    return timeline->queues[number] = queue;
}

/* The first lane that is free. With none, the slice becomes an instant. */
static uint64_t take_lane(struct timeline *timeline, struct queue *queue, uint64_t begin, uint64_t *end)
{
    unsigned lane = 0;
    while (lane < LANE_LIMIT && queue->lanes[lane].end > begin)
        lane++;
    if (lane == LANE_LIMIT) {
        *end = begin;
        return queue->lanes[0].track;
    }
    if (!queue->lanes[lane].track)
        queue->lanes[lane].track = dm_trace_track(&timeline->trace, queue->track, "Work");
    queue->lanes[lane].end = *end;
    return queue->lanes[lane].track;
}

/* Only changes are written, so a counter that stays at 0 gets no track. With no record, all return to 0. */
static void show_counters(struct timeline *timeline, struct queue *queue,
                          const struct dm_capture_record *record, uint64_t time)
{
    queue->counters_time = DM_MAX(queue->counters_time, time);
    for (uint32_t i = 0; i < timeline->column_count; i++) {
        const struct dm_capture_column *column = &timeline->columns[i];
        struct counter *counter = &queue->counters[i];
        union dm_value value = {0};
        if (record && dm_record_has(record, column))
            value = dm_record_values(record)[i];
        if (column->type == DM_TYPE_FLOAT64 && !isfinite(value.real))
            value.integer = 0;
        if (value.integer == counter->shown.integer)
            continue;
        if (!counter->track)
            counter->track = dm_trace_counter_track(&timeline->trace, queue->counters_track,
                                                    text(timeline, column->id), column->unit);
        dm_trace_counter(&timeline->trace, counter->track, queue->counters_time, column->type, value);
        counter->shown = value;
    }
}

static void put_arguments(struct timeline *timeline, const struct dm_capture_record *record)
{
    struct dm_trace *trace = &timeline->trace;
    put_integer(timeline, FRAME, record->frame);
    dm_trace_text(trace, KIND, dm_record_kind_name(record->kind));
    dm_trace_text(trace, LABEL, text(timeline, record->label));
    dm_trace_text(trace, PASS_NAME, text(timeline, record->pass_name));
    dm_trace_text(trace, PIPELINE, text(timeline, record->pipeline));
    dm_trace_text(trace, SHADERS, text(timeline, record->shaders));
    dm_trace_text(trace, COMMAND_BUFFER, text(timeline, record->command_buffer));
    for (uint32_t i = 0; i < timeline->column_count; i++) {
        if (dm_record_has(record, &timeline->columns[i]))
            dm_trace_value(trace, FIRST_COLUMN + i, timeline->columns[i].type, dm_record_values(record)[i]);
    }
}

static void add_record(struct timeline *timeline, const struct dm_capture_record *record)
{
    struct queue *queue = find_queue(timeline, record->queue);
    uint64_t begin = record->end ? record->begin + timeline->gpu_offset : ++timeline->now;
    uint64_t end = record->end > record->begin ? record->end + timeline->gpu_offset : begin;
    timeline->now = DM_MAX(timeline->now, end);

    if (queue->frame.frame != record->frame)
        show_counters(timeline, queue, NULL, DM_MIN(queue->frame.end, begin));
    show_counters(timeline, queue, record, begin);
    uint32_t frame = record->frame;
    extend_span(timeline, &queue->frame, &(struct span){0, 0, begin, end, frame, 0, true});
    extend_span(timeline, &queue->pass,
                &(struct span){0, record->pass, begin, end, frame, record->pass_name, record->pass});
    extend_span(timeline, &queue->label,
                &(struct span){0, record->label, begin, end, frame, record->label, record->label});

    uint64_t track = take_lane(timeline, queue, begin, &end);
    dm_trace_begin(&timeline->trace, track, begin, end,
                   record->name ? text(timeline, record->name) : dm_record_kind_name(record->kind));
    put_arguments(timeline, record);
    dm_trace_end(&timeline->trace, track, begin, end);
}

static void add_frame(struct timeline *timeline, const struct dm_capture_frame *frame)
{
    static const char *const names[] = {"Frame time", "Submit time", "Present time", "Wait time", "GPU time"};
    uint64_t times[] = {frame->end - frame->begin, frame->submit_time, frame->present_time, frame->wait_time,
                        frame->gpu_time};
    struct dm_trace *trace = &timeline->trace;
    for (size_t i = 0; i < DM_COUNT_OF(names); i++) {
        if (!timeline->time_tracks[i])
            timeline->time_tracks[i] =
                dm_trace_counter_track(trace, timeline->cpu_track, names[i], DM_UNIT_NANOSECONDS);
        dm_trace_counter(trace, timeline->time_tracks[i], frame->begin, DM_TYPE_UINT64,
                         (union dm_value){times[i]});
    }
    char name[32];
    snprintf(name, sizeof(name), "Frame %u", frame->frame);
    dm_trace_begin(trace, timeline->cpu_track, frame->begin, frame->end, name);
    put_integer(timeline, FRAME, frame->frame);
    put_integer(timeline, SUBMITS, frame->submits);
    dm_trace_end(trace, timeline->cpu_track, frame->begin, frame->end);
    timeline->now = DM_MAX(timeline->now, frame->end);
}

/* A GPU clock that has no known relation to the CPU's is moved, so that its first work starts with its frame.
 */
static void align_clocks(struct timeline *timeline, const struct dm_export *export)
{
    struct dm_export ahead = *export;
    struct dm_capture_record first = {0};
    bool has_first = false;
    for (const void *entry; (entry = dm_export_next(&ahead));) {
        if (ahead.entries.type == DM_BLOCK_RECORDS && !has_first) {
            first = *(const struct dm_capture_record *)entry;
            has_first = true;
        }
        const struct dm_capture_frame *frame = entry;
        if (ahead.entries.type == DM_BLOCK_FRAMES && has_first && frame->frame >= first.frame) {
            timeline->now = frame->begin;
            if (timeline->has_own_clock && first.end)
                timeline->gpu_offset = frame->begin - first.begin;
            break;
        }
    }
    dm_gaps_finish(&ahead.gaps);
    dm_reader_rewind(export->reader);
}

void dm_export_perfetto(struct dm_export *export)
{
    struct timeline timeline = {.trace.output = export->output, .reader = export->reader};
    timeline.columns = dm_reader_columns(export->reader, &timeline.column_count);
    timeline.has_own_clock = strcmp(dm_reader_fact(export->reader, "clock"), "host") != 0;
    align_clocks(&timeline, export);
    timeline.cpu_track = dm_trace_track(&timeline.trace, 0, "CPU frames");
    for (size_t i = 0; i < DM_COUNT_OF(argument_names); i++)
        dm_trace_argument_name(&timeline.trace, argument_names[i]);
    for (uint32_t i = 0; i < timeline.column_count; i++)
        dm_trace_argument_name(&timeline.trace, text(&timeline, timeline.columns[i].id));

    for (const void *entry; (entry = dm_export_next(export));) {
        if (export->entries.type == DM_BLOCK_RECORDS)
            add_record(&timeline, entry);
        else if (export->entries.type == DM_BLOCK_FRAMES)
            add_frame(&timeline, entry);
    }

    for (size_t i = 0; i < QUEUE_LIMIT; i++) {
        struct queue *queue = timeline.queues[i];
        if (!queue)
            continue;
        show_counters(&timeline, queue, NULL, queue->frame.end);
        close_span(&timeline, &queue->frame);
        close_span(&timeline, &queue->pass);
        close_span(&timeline, &queue->label);
        free(queue);
    }
    dm_trace_finish(&timeline.trace);
}
