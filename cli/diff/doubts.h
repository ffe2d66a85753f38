/* The reasons for which a comparison may be wrong. */
#pragma once

#include "cli/diff/match.h"

/* Equal sentences are kept once. A zeroed one is empty and valid. */
struct dm_doubts {
    DM_ARRAY(char *) all;
    uint64_t raised; /* With repeats. */
};

void dm_doubt(struct dm_doubts *doubts, const char *format, ...) DM_PRINTF(2);
/* A run that died, or was far shorter than the old one. */
void dm_doubt_runs(struct dm_doubts *doubts, const struct dm_comparison *comparison);
/* Work that the counter lacks. With NULL, that any counter does. */
void dm_doubt_counter(struct dm_doubts *doubts, const struct dm_comparison *comparison, const char *id);
/* What could move a time by more than `percent`, though the program is the same. */
void dm_doubt_times(struct dm_doubts *doubts, const struct dm_comparison *comparison, double percent);
/* Work that could not be matched piece by piece. */
void dm_doubt_matching(struct dm_doubts *doubts, const struct dm_comparison *comparison);
void dm_doubts_finish(struct dm_doubts *doubts);

/* Clocks that differed by more than `percent`. */
void dm_doubt_clocks(struct dm_doubts *doubts, const struct dm_comparison *comparison, double percent);
