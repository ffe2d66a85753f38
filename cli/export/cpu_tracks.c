#include "cli/export/cpu_tracks.h"

#include "base/number.h"
#include "cli/command.h"

enum {
    THREAD_LIMIT = 1024, /* Further ones share a track. */
    WAITING_LIMIT = 1 << 12,
};

enum argument {
    FRAME,
    SUBMITS,
    STATUS,
    KIND,
    SHADERS,
    BYTES,
    CALLS,
    TOTAL,
    COUNT,
    COUNTERS,
    SUBJECT,
};
static const char *const argument_names[] = {"frame", "submits",  "status", "kind",     "shaders", "bytes",
                                             "calls", "total_ns", "count",  "counters", "subject"};

void dm_cpu_tracks_init(struct dm_cpu_tracks *tracks, struct dm_trace *trace, const struct dm_reader *reader)
{
    *tracks =
        (struct dm_cpu_tracks){.trace = trace, .reader = reader, .first_argument = trace->arguments + 1};
    for (size_t i = 0; i < DM_COUNT_OF(argument_names); i++)
        dm_trace_argument_name(trace, argument_names[i]);
    tracks->frames_track = dm_trace_track(trace, 0, "CPU frames");
}

static void put_integer(struct dm_cpu_tracks *tracks, enum argument name, uint64_t integer)
{
    dm_trace_value(tracks->trace, tracks->first_argument + name, DM_TYPE_UINT64, (union dm_value){integer});
}

static void put_text(struct dm_cpu_tracks *tracks, enum argument name, const char *text)
{
    dm_trace_text(tracks->trace, tracks->first_argument + name, text);
}

static struct dm_lanes *lanes_of(struct dm_cpu_tracks *tracks, uint32_t thread)
{
    if (tracks->threads.count >= THREAD_LIMIT && !dm_map_get(&tracks->threads, thread + 1ULL))
        thread = 0;
    struct dm_lanes *lanes = dm_map_pointer(&tracks->threads, thread + 1ULL);
    if (lanes)
        return lanes;
    lanes = dm_cli_need(calloc(1, sizeof(*lanes)));
    lanes->parent =
        dm_trace_track(tracks->trace, 0, thread ? dm_words("Thread %u", thread).text : "Other threads");
    lanes->name = "Calls";
    dm_cli_need_memory(dm_map_insert(&tracks->threads, thread + 1ULL, (uintptr_t)lanes));
    return lanes;
}

static void add_event(struct dm_cpu_tracks *tracks, const struct dm_capture_event *event)
{
    /* A sum of short calls was never one stretch of time, so it is an instant. */
    uint64_t length = event->end > event->begin ? event->end - event->begin : 0;
    uint64_t end = event->begin + (event->calls > 1 ? 0 : length);
    uint64_t track = dm_trace_lane(tracks->trace, lanes_of(tracks, event->thread), event->begin, &end);
    dm_trace_begin(tracks->trace, track, event->begin, end, dm_reader_text(tracks->reader, event->name));
    put_integer(tracks, FRAME, event->frame);
    put_text(tracks, KIND, dm_event_kind_name(event->kind));
    put_text(tracks, SHADERS, dm_reader_text(tracks->reader, event->shaders));
    if (event->bytes)
        put_integer(tracks, BYTES, event->bytes);
    if (event->calls > 1) {
        put_integer(tracks, CALLS, event->calls);
        put_integer(tracks, TOTAL, length);
    }
    dm_trace_end(tracks->trace, track, event->begin, end);
}

static void place_sensor(struct dm_cpu_tracks *tracks, const struct dm_capture_sensor *sensor, uint64_t time)
{
    if (!tracks->sensors_track)
        tracks->sensors_track = dm_trace_track(tracks->trace, 0, "Sensors");
    uint64_t track = dm_map_get(&tracks->sensors, sensor->id + 1ULL);
    if (!track) {
        track = dm_trace_counter_track(tracks->trace, tracks->sensors_track,
                                       dm_reader_text(tracks->reader, sensor->id), DM_UNIT_COUNT);
        dm_cli_need_memory(dm_map_insert(&tracks->sensors, sensor->id + 1ULL, (uintptr_t)track));
    }
    dm_trace_counter(tracks->trace, track, time, DM_TYPE_FLOAT64, (union dm_value){.real = sensor->value});
}

static void place_gap(struct dm_cpu_tracks *tracks, const struct dm_capture_gap *gap, uint64_t time)
{
    if (!tracks->gaps_track)
        tracks->gaps_track = dm_trace_track(tracks->trace, 0, "Not measured");
    dm_trace_begin(tracks->trace, tracks->gaps_track, time, time,
                   dm_reader_text(tracks->reader, gap->reason));
    if (gap->frame != DM_EVERY_FRAME)
        put_integer(tracks, FRAME, gap->frame);
    put_integer(tracks, COUNT, gap->count);
    put_text(tracks, COUNTERS, dm_reader_text(tracks->reader, gap->counters));
    put_text(tracks, SUBJECT, dm_reader_text(tracks->reader, gap->subject));
    dm_trace_end(tracks->trace, tracks->gaps_track, time, time);
}

static void place_note(struct dm_cpu_tracks *tracks, const struct dm_frame_note *note, uint64_t time)
{
    if (note->type == DM_BLOCK_SENSORS)
        place_sensor(tracks, &note->sensor, time);
    else
        place_gap(tracks, &note->gap, time);
}

static void add_note(struct dm_cpu_tracks *tracks, struct dm_frame_note note)
{
    if (tracks->frames[note.frame % DM_REMEMBERED_FRAMES].after == note.frame + 1ULL)
        place_note(tracks, &note, tracks->frames[note.frame % DM_REMEMBERED_FRAMES].begin);
    else if (tracks->waiting.count < WAITING_LIMIT)
        dm_cli_need_memory(DM_PUSH(&tracks->waiting, note));
}

static void place_waiting(struct dm_cpu_tracks *tracks, const struct dm_capture_frame *frame)
{
    uint32_t kept = 0;
    DM_EACH (note, &tracks->waiting) {
        if (note->frame <= frame->frame || note->frame == DM_EVERY_FRAME)
            place_note(tracks, note, frame->begin);
        else
            tracks->waiting.items[kept++] = *note;
    }
    tracks->waiting.count = kept;
}

static void add_frame(struct dm_cpu_tracks *tracks, const struct dm_capture_frame *frame)
{
    static const char *const names[] = {"Frame time", "Submit time", "Present time", "Wait time", "GPU time"};
    uint64_t times[] = {frame->end - frame->begin, frame->submit_time, frame->present_time, frame->wait_time,
                        frame->gpu_time};
    struct dm_trace *trace = tracks->trace;
    for (size_t i = 0; i < DM_COUNT_OF(names); i++) {
        if (!tracks->time_tracks[i])
            tracks->time_tracks[i] =
                dm_trace_counter_track(trace, tracks->frames_track, names[i], DM_UNIT_NANOSECONDS);
        dm_trace_counter(trace, tracks->time_tracks[i], frame->begin, DM_TYPE_UINT64,
                         (union dm_value){times[i]});
    }
    dm_trace_begin(trace, tracks->frames_track, frame->begin, frame->end,
                   dm_words("Frame %u", frame->frame).text);
    put_integer(tracks, FRAME, frame->frame);
    put_integer(tracks, SUBMITS, frame->submits);
    put_text(tracks, STATUS, dm_status_words(frame->status).text);
    dm_trace_end(trace, tracks->frames_track, frame->begin, frame->end);
    tracks->frames[frame->frame % DM_REMEMBERED_FRAMES].after = frame->frame + 1ULL;
    tracks->frames[frame->frame % DM_REMEMBERED_FRAMES].begin = frame->begin;
    place_waiting(tracks, frame);
}

void dm_cpu_tracks_add(struct dm_cpu_tracks *tracks, enum dm_block_type type, const void *entry)
{
    if (type == DM_BLOCK_FRAMES)
        add_frame(tracks, entry);
    else if (type == DM_BLOCK_EVENTS)
        add_event(tracks, entry);
    else if (type == DM_BLOCK_SENSORS)
        add_note(tracks,
                 (struct dm_frame_note){.type = type, .sensor = *(const struct dm_capture_sensor *)entry});
    else if (type == DM_BLOCK_GAPS)
        add_note(tracks, (struct dm_frame_note){.type = type, .gap = *(const struct dm_capture_gap *)entry});
}

void dm_cpu_tracks_finish(struct dm_cpu_tracks *tracks)
{
    dm_map_finish(&tracks->threads, free);
    dm_map_finish(&tracks->sensors, NULL);
    free(tracks->waiting.items);
}
