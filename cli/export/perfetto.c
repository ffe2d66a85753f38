/* Lays a capture out as Perfetto tracks: the CPU's, and for each queue its work and its counters. */
#include <math.h>
#include <string.h>

#include "cli/command.h"
#include "cli/export/cpu_tracks.h"
#include "cli/export/export.h"
#include "cli/export/trace.h"

enum {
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
    FIRST_COLUMN
};
static const char *const argument_names[] = {"frame",    "kind",    "label",         "pass_name",
                                             "pipeline", "shaders", "command_buffer"};

/* A slice that covers neighbouring records which have something in common. */
struct span {
    uint64_t track, key, begin, end;
    uint32_t frame, name;
    bool is_open;
};

/* The open labels, each a slice within the one before. */
struct labels {
    uint64_t track, time, end; /* The times of the latest event, and of the end of the work within. */
    const char *path;
    uint32_t frame;
};

struct counter {
    uint64_t track;
    union dm_value shown;
};

struct queue {
    uint64_t track, counters_track, counters_time;
    struct span frame, pass;
    struct labels labels;
    struct dm_lanes lanes;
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
    struct dm_cpu_tracks cpu;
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

/* Steps over the outermost label of a path. */
static const char *inner_labels(const char *path)
{
    path += strcspn(path, "/");
    return path + (*path == '/');
}

static void move_labels(struct timeline *timeline, struct labels *labels, const char *path, uint32_t frame,
                        uint64_t begin)
{
    const char *closing = labels->path, *opening = path;
    for (; *closing && *opening; closing = inner_labels(closing), opening = inner_labels(opening)) {
        size_t length = strcspn(closing, "/");
        if (length != strcspn(opening, "/") || strncmp(closing, opening, length) != 0)
            break;
    }
    for (; *closing; closing = inner_labels(closing)) {
        labels->time = DM_MAX(labels->time, labels->end);
        dm_trace_pop(&timeline->trace, labels->track, labels->time);
    }
    for (; *opening; opening = inner_labels(opening)) {
        char name[DM_CAPTURE_TEXT_LIMIT + 1];
        snprintf(name, sizeof(name), "%.*s", (int)strcspn(opening, "/"), opening);
        labels->time = DM_MAX(labels->time, begin);
        dm_trace_push(&timeline->trace, labels->track, labels->time, name, FRAME, frame);
    }
    labels->path = path;
    labels->frame = frame;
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
    queue->labels = (struct labels){.track = dm_trace_track(trace, queue->track, "Labels"), .path = ""};
    queue->lanes = (struct dm_lanes){.parent = queue->track, .name = "Work"};
    queue->counters_track = dm_trace_track(trace, queue->track, "Counters");
    return timeline->queues[number] = queue;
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
    if (queue->labels.frame != frame)
        move_labels(timeline, &queue->labels, "", frame, begin);
    move_labels(timeline, &queue->labels, text(timeline, record->label), frame, begin);
    queue->labels.end = DM_MAX(queue->labels.end, end);

    uint64_t track = dm_trace_lane(&timeline->trace, &queue->lanes, begin, &end);
    dm_trace_begin(&timeline->trace, track, begin, end,
                   record->name ? text(timeline, record->name) : dm_record_kind_name(record->kind));
    put_arguments(timeline, record);
    dm_trace_end(&timeline->trace, track, begin, end);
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
    for (size_t i = 0; i < DM_COUNT_OF(argument_names); i++)
        dm_trace_argument_name(&timeline.trace, argument_names[i]);
    for (uint32_t i = 0; i < timeline.column_count; i++)
        dm_trace_argument_name(&timeline.trace, text(&timeline, timeline.columns[i].id));
    dm_cpu_tracks_init(&timeline.cpu, &timeline.trace, export->reader);

    for (const void *entry; (entry = dm_export_next(export));) {
        if (export->entries.type == DM_BLOCK_RECORDS)
            add_record(&timeline, entry);
        else
            dm_cpu_tracks_add(&timeline.cpu, export->entries.type, entry);
        if (export->entries.type == DM_BLOCK_FRAMES)
            timeline.now = DM_MAX(timeline.now, ((const struct dm_capture_frame *)entry)->end);
    }

    for (size_t i = 0; i < QUEUE_LIMIT; i++) {
        struct queue *queue = timeline.queues[i];
        if (!queue)
            continue;
        show_counters(&timeline, queue, NULL, queue->frame.end);
        close_span(&timeline, &queue->frame);
        close_span(&timeline, &queue->pass);
        move_labels(&timeline, &queue->labels, "", 0, 0);
        free(queue);
    }
    dm_cpu_tracks_finish(&timeline.cpu);
    dm_trace_finish(&timeline.trace);
}
