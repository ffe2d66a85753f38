/*
 * The code that we add. An invocation counts in private variables, and a flush adds them to the slot once:
 * after the old entry point returns, or just before the invocation stops.
 */
#pragma once

#include "layer/spirv/memory.h"

struct dm_spirv_counting {
    struct dm_spirv_writer *writer;
    const struct dm_spirv_options *options;
    struct dm_spirv_plan *plan;
    const struct dm_spirv_memory *memory;
    uint64_t tally_address; /* 0 without hot spots. */

    /* Set by dm_spirv_counting_declare. */
    bool uses_subgroups;
    uint32_t flush_function;
    uint32_t narrow[DM_SPIRV_COUNTER_COUNT], low[DM_SPIRV_COUNTER_COUNT], high[DM_SPIRV_COUNTER_COUNT];
    uint32_t is_silent; /* In fragment and task shaders: not 0 in a helper invocation, or after a flush. */
    uint32_t pair_type;
};

/* Whether the shader has work to tally, and drivers can compile its tallies in good time. */
bool dm_spirv_can_tally(const struct dm_spirv_plan *plan);
void dm_spirv_counting_declare(struct dm_spirv_counting *counting);
void dm_spirv_count_group(const struct dm_spirv_counting *counting, const struct dm_spirv_span *group);
void dm_spirv_define_flush(const struct dm_spirv_counting *counting);
/* What the new entry point does before it calls the old one. */
void dm_spirv_counting_begin(const struct dm_spirv_counting *counting);
