/* A limit of --fail-over or --fail-under, as the user wrote it. */
#pragma once

#include "cli/diff/match.h"

enum dm_limit_kind {
    DM_LIMIT_COUNTER,
    DM_LIMIT_COMPILES,
    DM_LIMIT_STATISTIC,
};

struct dm_limit {
    const char *id;
    double percent;
    bool is_floor; /* It fails on a fall. */
    enum dm_limit_kind kind;
};

/* Reads "5" or "5%". */
bool dm_percent_parse(const char *text, double *percent);
/* Reads COUNTER=PERCENT, and ends the counter's ID in place. */
bool dm_limit_parse(char *text, struct dm_limit *limit);
/* Finds its kind. False when a run has no values to hold against it: a gate must not pass for lack of them.
 */
bool dm_limit_resolve(struct dm_limit *limit, const struct dm_comparison *comparison, struct dm_error *error);
/* By its common name or the driver's, with or without "compiler." before it. */
bool dm_limit_names(const struct dm_limit *limit, const struct dm_stage_statistic *statistic);
