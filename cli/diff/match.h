/* Finds the same work in two runs, whatever its position in the frame. */
#pragma once

#include "cli/diff/run.h"

/* Work that was added has no old side, and work that was removed no new one. */
struct dm_pair {
    const struct dm_work *old, *new;
    bool has_new_shaders;
    double weight; /* For ordering; the caller's to set. */
};

struct dm_comparison {
    struct dm_run old, new;
    DM_ARRAY(struct dm_pair) pairs;
    int *old_columns;    /* For each column of the new run, the old run's, or -1. */
    struct dm_map edits; /* From the hash of new shaders to the text of those that they replaced. */
};

/*
 * Pairs work of the same label, name and shaders. Of what is left, it pairs that of the same label and name
 * whose shaders must have been edited: first where one stage stayed the same, then where there is no choice.
 */
void dm_comparison_match(struct dm_comparison *comparison);
void dm_comparison_finish(struct dm_comparison *comparison);
/* The caller frees it. */
char *dm_pair_describe(const struct dm_comparison *comparison, const struct dm_pair *pair);
/* The old run's value for the same shaders, or for those that were edited into them. NULL when absent. */
const struct dm_stage_statistic *dm_comparison_old_statistic(const struct dm_comparison *comparison,
                                                             const struct dm_stage_statistic *new);
