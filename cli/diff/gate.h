/* The limits of --fail-over. */
#pragma once

#include "cli/diff/match.h"

struct dm_limit {
    const char *id;
    double percent;
};

/* Reads COUNTER=PERCENT, and ends the counter's ID in place. */
bool dm_limit_parse(char *text, struct dm_limit *limit);
/* False when the run has no values to hold against the limit: a gate must not pass for lack of them. */
bool dm_limit_check(const struct dm_limit *limit, const struct dm_run *run, struct dm_error *error);
/* Adds the verdict to the document's latest section. With `each`, matched work is held to the limit too. */
bool dm_limit_holds(const struct dm_limit *limit, const struct dm_comparison *comparison, bool each);
