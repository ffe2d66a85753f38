/* Which of a capture's frames are looked at. */
#pragma once

#include "base/array.h"
#include "cli/profile/spread.h"
#include "layer/capture/format.h"

struct dm_frame_range {
    uint32_t first, last;
    bool is_given;
};

#define DM_ALL_FRAMES ((struct dm_frame_range){0, UINT32_MAX, false})

struct dm_frames {
    struct dm_frame_range range;
    /* In order. Every frame, or in a very long capture a random sample of them. */
    DM_ARRAY(struct dm_capture_frame) kept;
    uint64_t count;
    uint32_t last_whole;
    uint32_t start_up_count;
    uint64_t start_up_time;
};

static inline bool dm_frame_range_holds(const struct dm_frame_range *range, uint32_t frame)
{
    return frame >= range->first && frame <= range->last;
}

static inline double dm_frame_duration(const struct dm_capture_frame *frame)
{
    return frame->end > frame->begin ? (double)(frame->end - frame->begin) : 0;
}

void dm_frames_add(struct dm_frames *frames, const struct dm_capture_frame *frame);
/* After the last frame was added. */
void dm_frames_sort(struct dm_frames *frames);
/* How many frames at the start are, or come before, one that took far longer than is usual. */
uint32_t dm_frames_count_slow_start(const struct dm_frames *frames);
void dm_frames_drop_start_up(struct dm_frames *frames, uint32_t count);
/* The frame's position in `kept`, or -1. */
int dm_frames_find(const struct dm_frames *frames, uint32_t frame);
/* Of their durations. */
struct dm_spread dm_frames_spread(const struct dm_frames *frames);
