/* Sums the work of a capture's latest frames, as the file grows. */
#pragma once

#include "cli/analysis/profile.h"

enum {
    DM_TOP_COLUMN_LIMIT = 8
};

/* Whole frames that have records. */
struct dm_top_window {
    struct dm_work_set work;
    uint32_t frames, first, last;
    uint64_t time, gpu_time, slowest;
};

struct dm_recent {
    struct dm_profile profile;      /* Its frames are those of the window that is shown. */
    int shown[DM_TOP_COLUMN_LIMIT]; /* Columns. */
    uint32_t shown_count;

    struct dm_work_set pending;
    struct dm_top_window filling, filled;
};

/* Takes the reader. */
void dm_recent_init(struct dm_recent *recent, struct dm_reader *reader);
/* Takes in one block. False when there is none yet. */
bool dm_recent_read(struct dm_recent *recent);
/* When no more is coming: adds the window that is filling to the one that is shown. */
void dm_recent_settle(struct dm_recent *recent);
/* The latest full window, else the one that is filling. */
struct dm_top_window *dm_recent_window(struct dm_recent *recent);
void dm_recent_finish(struct dm_recent *recent);
