/* Which of a capture's frames are looked at. */
#pragma once

#include "base/array.h"
#include "base/map.h"
#include "capture_file/format.h"
#include "capture_file/frame_list.h"
#include "cli/analysis/spread.h"

enum {
    DM_FRAMES_IN_FLIGHT = 3
};

struct dm_frame_range {
    uint32_t first, last;
};

struct dm_frame_times {
    struct dm_frame_list chosen;
    struct dm_frame_range range; /* Narrows them: start-up, other phases and an unfinished end lie outside. */
    /* In order: the chosen frames, and those that are looked at. In a very long capture, a random sample. */
    DM_ARRAY(struct dm_capture_frame) all, kept;
    const struct dm_capture_frame *typical; /* The kept frame of median length, or NULL. */
    uint64_t count;
    uint32_t last_whole;
    uint32_t start_up_count;
    uint64_t start_up_time;

    /* Frames in the range that were inspected or lack work. They are left out, unless too few others remain.
     */
    struct dm_map statuses;
    DM_ARRAY(uint32_t) marked;
    uint32_t inspected_count, partial_count;
    bool keeps_inspected, keeps_partial;
    unsigned left_out;    /* Their statuses. */
    bool skips_followers; /* The durations of frames that follow an inspected one do not count. */
};

/* Perturbed when the frame was inspected, and partial when it lacks work. */
static inline unsigned dm_frame_times_status(const struct dm_frame_times *frames, uint32_t frame)
{
    return (unsigned)dm_map_get(&frames->statuses, (uint64_t)frame + 1);
}

static inline bool dm_frame_times_span(const struct dm_frame_times *frames, uint32_t frame)
{
    return frame >= frames->range.first && frame <= frames->range.last &&
           dm_frame_list_has(&frames->chosen, frame);
}

static inline bool dm_frame_times_hold(const struct dm_frame_times *frames, uint32_t frame)
{
    return dm_frame_times_span(frames, frame) && !(dm_frame_times_status(frames, frame) & frames->left_out);
}

static inline double dm_frame_duration(const struct dm_capture_frame *frame)
{
    return frame->end > frame->begin ? (double)(frame->end - frame->begin) : 0;
}

/* What an inspected frame set going may hold up the next ones. */
bool dm_frame_times_follow_inspection(const struct dm_frame_times *frames, uint32_t frame);
/* Whether a kept frame's duration, and what its thread did meanwhile, are the program's own. */
bool dm_frame_times_trust(const struct dm_frame_times *frames, const struct dm_capture_frame *frame);

void dm_frame_times_add(struct dm_frame_times *frames, const struct dm_capture_frame *frame);
void dm_frame_times_mark(struct dm_frame_times *frames, uint32_t frame, unsigned status);
/* After the last frame was added. */
void dm_frame_times_sort(struct dm_frame_times *frames);
/* Drops the frames outside the range. */
void dm_frame_times_narrow(struct dm_frame_times *frames);
/* Last of all: drops the frames that were inspected or, if it may, lack work, and finds the typical one. */
void dm_frame_times_settle(struct dm_frame_times *frames, bool may_drop_partial);
void dm_frame_times_finish(struct dm_frame_times *frames);
/* How many frames at the start are, or come before, one that took far longer than is usual. */
uint32_t dm_frame_times_count_slow_start(const struct dm_frame_times *frames);
void dm_frame_times_drop_start_up(struct dm_frame_times *frames, uint32_t count);
/* The frame's position in `kept`, or -1. */
int dm_frame_times_find(const struct dm_frame_times *frames, uint32_t frame);
/* Of the trusted ones among the kept frames from `first` on. */
struct dm_spread dm_frame_times_spread_of(const struct dm_frame_times *frames, uint32_t first,
                                          double (*measure)(const struct dm_capture_frame *));
/* Of the durations that are trusted. */
struct dm_spread dm_frame_times_spread(const struct dm_frame_times *frames);
