/* Rewrites a formula in perf's expression language, or in perfmon's, as an equation over floats. */
#pragma once

#include "base/arena.h"
#include "base/error.h"

struct dm_pmu_expression {
    struct dm_arena *arena;
    /* Gives the operand for a name, or for `function`(name) unless that is NULL. NULL on failure. */
    const char *(*resolve)(struct dm_pmu_expression *expression, const char *function, const char *name);
    struct dm_error *error;
    const char *at;
    unsigned nesting, operations;
    unsigned depth; /* At least that of what was read last, in operations. */
};

/* Reads all that is at `at`, and returns it as one operand. NULL on failure. */
const char *dm_pmu_translate(struct dm_pmu_expression *expression);
