/* The Perfetto tracks that are on the CPU's clock: frames, each thread's calls, sensors and gaps. */
#pragma once

#include "base/map.h"
#include "capture_file/reader.h"
#include "cli/export/trace.h"

enum {
    DM_REMEMBERED_FRAMES = 1024
};

/* An entry that is placed at the start of its frame. */
struct dm_frame_note {
    enum dm_block_type type;
    union {
        uint32_t frame;
        struct dm_capture_sensor sensor;
        struct dm_capture_gap gap;
    };
};

struct dm_cpu_tracks {
    struct dm_trace *trace;
    const struct dm_reader *reader;
    uint64_t first_argument;
    uint64_t frames_track, time_tracks[5], sensors_track, gaps_track;
    struct dm_map threads, sensors; /* To lanes, and to tracks. */
    struct {
        uint64_t after; /* 1 + its number. */
        uint64_t begin;
    } frames[DM_REMEMBERED_FRAMES];
    DM_ARRAY(struct dm_frame_note) waiting; /* For their frame. */
};

void dm_cpu_tracks_init(struct dm_cpu_tracks *tracks, struct dm_trace *trace, const struct dm_reader *reader);
/* Takes any entry. */
void dm_cpu_tracks_add(struct dm_cpu_tracks *tracks, enum dm_block_type type, const void *entry);
void dm_cpu_tracks_finish(struct dm_cpu_tracks *tracks);
