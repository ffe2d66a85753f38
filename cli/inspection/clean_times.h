/* Inspection slows a frame, so its draws take their times from the clean frames around it. */
#pragma once

#include "cli/inspection/inspection.h"

struct dm_clean_times {
    const struct dm_inspection *inspection;
    int time_column;
    uint32_t first, last;      /* The loaded frames and their neighbours lie within. */
    struct dm_map wanted;      /* 1 + the number of each clean frame that is near a loaded one. */
    struct dm_map occurrences; /* How many equal draws a frame has had so far. */
    struct dm_map times;       /* 1 + nanoseconds. */
};

/* The inspection has its frames, still without draws. */
void dm_clean_times_init(struct dm_clean_times *times, const struct dm_inspection *inspection);
/* For each record of the file, in order. */
void dm_clean_times_add(struct dm_clean_times *times, const struct dm_capture_record *record);
void dm_clean_times_assign(struct dm_clean_times *times, struct dm_inspected_frame *frame);
void dm_clean_times_finish(struct dm_clean_times *times);

/* As measured in the record's own frame. NaN when it was not timed. */
double dm_own_time(const struct dm_reader *reader, int time_column, const struct dm_capture_record *record);
