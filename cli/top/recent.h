/* Sums the work of a capture's latest frames, as the file grows. */
#pragma once

#include "base/array.h"
#include "base/map.h"
#include "cli/capture/reader.h"

enum {
    DM_TOP_COLUMN_LIMIT = 8
};

/* Records that are the same work. */
struct dm_top_row {
    struct dm_top_key {
        uint32_t frame; /* 0 once the frame is whole. */
        uint32_t name, label, pass_name, pipeline;
    } key;
    uint64_t records;
    double sums[DM_TOP_COLUMN_LIMIT];
    uint64_t measured[DM_TOP_COLUMN_LIMIT]; /* The records that had a value. */
};

struct dm_top_rows {
    DM_ARRAY(struct dm_top_row) list;
    struct dm_map positions;
};

/* Whole frames that have records. */
struct dm_top_window {
    struct dm_top_rows rows;
    uint32_t frames, first, last;
    uint32_t measured[DM_TOP_COLUMN_LIMIT]; /* Fewer than `frames` when counter passes rotate. */
    uint64_t time, gpu_time, slowest;
};

/* Set the reader and the columns, and leave the rest zero. */
struct dm_recent {
    struct dm_reader *reader;
    const struct dm_capture_column *columns[DM_TOP_COLUMN_LIMIT];
    uint32_t positions[DM_TOP_COLUMN_LIMIT], column_count;
    struct dm_top_rows pending;
    struct dm_top_window filling, filled;
};

/* Takes in one block. False when there is none yet. */
bool dm_recent_read(struct dm_recent *recent);
/* When no more is coming: adds the window that is filling to the one that is shown. */
void dm_recent_settle(struct dm_recent *recent);
/* The latest full window, else the one that is filling. */
const struct dm_top_window *dm_recent_window(const struct dm_recent *recent);
/* Per frame for what adds up, else the mean of the records. NaN when it was not measured. */
double dm_recent_value(const struct dm_recent *recent, const struct dm_top_row *row, uint32_t column);
void dm_recent_finish(struct dm_recent *recent);
