/*
 * Decides where to count. A span is a run of instructions that executes as a whole: a block, cut after
 * anything that may stop the invocation. Spans that always execute equally often form a group, and only
 * its first span counts, for all of them.
 */
#pragma once

#include "layer/spirv/module.h"

/* Sums of this many bits can be added over the largest subgroup, of 128, without overflow. */
enum {
    DM_SPIRV_NARROW_BITS = 24,
    DM_SPIRV_SUBGROUP_BITS = 7,
};

enum dm_spirv_method {
    DM_COUNT_NOTHING,
    DM_COUNT_NARROW,     /* Adds its cost to sums that provably stay within DM_SPIRV_NARROW_BITS. */
    DM_COUNT_EXECUTIONS, /* Adds one to its own count, which is multiplied out at the end. */
    DM_COUNT_WIDE,       /* Adds its cost to 64-bit sums. */
};

struct dm_spirv_span {
    const uint32_t *start, *end;
    const uint32_t *counted_before; /* The instruction that the counting goes in front of. */
    uint32_t function;
    uint32_t leader; /* The first span of its group. */
    uint32_t depth;  /* How many loops may repeat it, those of callers included. */
    /* The rest describes the group, and is set only in leaders. */
    uint32_t cost[DM_SPIRV_COUNTER_COUNT];
    enum dm_spirv_method method;
    uint32_t tally;
    uint32_t most_runs;  /* In one invocation. Known only with DM_COUNT_NARROW. */
    uint32_t executions; /* The variable that counts them, once there is one. */
};

struct dm_spirv_plan {
    DM_ARRAY(struct dm_spirv_span) spans; /* Of the functions that the entry point reaches. */
    uint32_t narrow_limit[DM_SPIRV_COUNTER_COUNT];
    uint32_t tally_count;
    uint32_t discards; /* Instructions, once every call is inlined. */
    bool has_side_effects;
};

/* Spans are in the order of the module. Finish the plan even after a failure. */
bool dm_spirv_plan_init(struct dm_spirv_plan *plan, const struct dm_spirv_module *module,
                        struct dm_error *error);
void dm_spirv_plan_finish(struct dm_spirv_plan *plan);
