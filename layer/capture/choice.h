/* Which frames to capture. */
#pragma once

#include <stdint.h>

#include "base/error.h"

enum {
    DM_FRAME_RANGE_LIMIT = 32
};

/* With no range, every frame is chosen. */
struct dm_frames {
    uint32_t count;
    struct {
        uint32_t first, last;
    } ranges[DM_FRAME_RANGE_LIMIT];
};

/* Reads "100-199", "5,10-12,50-", or "" for all. On failure `frames` is unchanged. */
bool dm_frames_parse(struct dm_frames *frames, const char *text, struct dm_error *error);
bool dm_frames_contain(const struct dm_frames *frames, uint32_t frame);
/* Whether neither this frame nor any later one is chosen. */
bool dm_frames_are_past(const struct dm_frames *frames, uint32_t frame);
