/* Which of a capture's frames are looked at. */
#pragma once

#include "base/array.h"
#include "capture_file/format.h"
#include "capture_file/frame_list.h"
#include "cli/analysis/spread.h"

struct dm_frame_range {
    uint32_t first, last;
};

struct dm_frame_times {
    struct dm_frame_list chosen;
    struct dm_frame_range range; /* Narrows them: start-up and an unfinished end lie outside. */
    /* In order. Every frame, or in a very long capture a random sample of them. */
    DM_ARRAY(struct dm_capture_frame) kept;
    uint64_t count;
    uint32_t last_whole;
    uint32_t start_up_count;
    uint64_t start_up_time;
};

static inline bool dm_frame_times_hold(const struct dm_frame_times *frames, uint32_t frame)
{
    return frame >= frames->range.first && frame <= frames->range.last &&
           dm_frame_list_has(&frames->chosen, frame);
}

static inline double dm_frame_duration(const struct dm_capture_frame *frame)
{
    return frame->end > frame->begin ? (double)(frame->end - frame->begin) : 0;
}

void dm_frame_times_add(struct dm_frame_times *frames, const struct dm_capture_frame *frame);
/* After the last frame was added. */
void dm_frame_times_sort(struct dm_frame_times *frames);
/* How many frames at the start are, or come before, one that took far longer than is usual. */
uint32_t dm_frame_times_count_slow_start(const struct dm_frame_times *frames);
void dm_frame_times_drop_start_up(struct dm_frame_times *frames, uint32_t count);
/* The frame's position in `kept`, or -1. */
int dm_frame_times_find(const struct dm_frame_times *frames, uint32_t frame);
/* Of their durations. */
struct dm_spread dm_frame_times_spread(const struct dm_frame_times *frames);
