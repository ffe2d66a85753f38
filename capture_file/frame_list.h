/* Chosen frames, as every setting and option writes them. */
#pragma once

#include <stdint.h>

#include "base/error.h"

enum {
    DM_FRAME_RANGE_LIMIT = 32
};

/* With no range, every frame is chosen. */
struct dm_frame_list {
    uint32_t count;
    struct {
        uint32_t first, last;
    } ranges[DM_FRAME_RANGE_LIMIT];
};

/* Reads "100-199", "5,10-12,50-", or "" for all. On failure `frames` is unchanged. */
bool dm_frame_list_parse(struct dm_frame_list *frames, const char *text, struct dm_error *error);
bool dm_frame_list_has(const struct dm_frame_list *frames, uint32_t frame);
/* Whether neither this frame nor any later one is chosen. */
bool dm_frame_list_is_past(const struct dm_frame_list *frames, uint32_t frame);

/* How many frames from `first` to `last` are chosen. */
uint64_t dm_frame_list_count(const struct dm_frame_list *frames, uint32_t first, uint32_t last);
