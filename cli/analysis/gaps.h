/* What a capture says that it lacks, with equal gaps added together. */
#pragma once

#include "base/array.h"
#include "base/map.h"
#include "capture_file/reader.h"

struct dm_gap_total {
    uint32_t reason, counters, subject; /* As in dm_capture_gap. */
    uint32_t frames, first, last;       /* `frames` is 0 for a gap in every frame. */
    uint64_t count;
    bool is_analysed; /* It may lie in the frames that are looked at. */
};

/* A zeroed one is empty and valid. */
struct dm_gaps {
    DM_ARRAY(struct dm_gap_total) all;
    struct dm_map positions;
};

void dm_gaps_add(struct dm_gaps *gaps, const struct dm_capture_gap *gap);
/* Sets `is_analysed`. Nothing may be added afterwards, so the caller may sort them. */
void dm_gaps_narrow(struct dm_gaps *gaps, uint32_t first, uint32_t last);
bool dm_gap_touches(const struct dm_gap_total *gap, const struct dm_reader *reader, const char *id);
/* Whether the counter lacks some work of the frames that are looked at. */
bool dm_gaps_touch(const struct dm_gaps *gaps, const struct dm_reader *reader, const char *id);
void dm_gaps_finish(struct dm_gaps *gaps);
