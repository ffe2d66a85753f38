/* Sums the work of a capture's latest frames, as the file grows. */
#pragma once

#include "cli/analysis/profile.h"

enum {
    DM_TOP_COLUMN_LIMIT = 8,
    DM_TOP_OPEN_FRAMES = 256, /* Whose records may be mixed in the file. */
};

/* Whole frames that have records, and were not inspected. */
struct dm_top_window {
    struct dm_work_set work;
    uint32_t frames, first, last;
    uint64_t time, gpu_time, slowest;
    uint32_t partial_frames;
    struct dm_event_sum events[DM_EVENT_KIND_COUNT];
};

struct dm_recent {
    struct dm_profile profile;      /* Its frames are those of the window that is shown. */
    int shown[DM_TOP_COLUMN_LIMIT]; /* Columns. */
    uint32_t shown_count;
    bool has_arguments; /* Some record tells which draw it is. */

    struct dm_work_set pending;
    struct dm_top_window filling, filled;
    struct dm_top_frame {
        uint32_t frame, records;
    } open_frames[DM_TOP_OPEN_FRAMES];
    struct dm_capture_gap latest_gap; /* Its count is 0 until there is one. */
    /* Each work's `trend` has the latest frames' times, by their turn, and its `frame` its own latest turn.
     */
    struct dm_work_set trends;
    uint32_t turns;
};

/* Takes the reader. */
void dm_recent_init(struct dm_recent *recent, struct dm_reader *reader);
/* Takes in one block. False when there is none yet. */
bool dm_recent_read(struct dm_recent *recent);
/* When no more is coming: adds the window that is filling to the one that is shown. */
void dm_recent_settle(struct dm_recent *recent);
/* The latest full window, else the one that is filling. */
struct dm_top_window *dm_recent_window(struct dm_recent *recent);
/* A sparkline of the work's time in the latest frames. */
struct dm_words dm_recent_trend(const struct dm_recent *recent, const struct dm_work_key *key);
void dm_recent_finish(struct dm_recent *recent);
