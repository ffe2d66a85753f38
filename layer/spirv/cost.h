/* What one execution of one instruction adds to the counters. */
#pragma once

#include "layer/spirv/module.h"

/* False when the size of a buffer access depends on specialization. Sums stop at UINT32_MAX. */
bool dm_spirv_add_cost(const struct dm_spirv_module *module, const uint32_t *instruction,
                       uint32_t cost[DM_SPIRV_COUNTER_COUNT]);

static inline bool dm_spirv_is_free(const uint32_t cost[DM_SPIRV_COUNTER_COUNT])
{
    uint32_t any = 0;
    for (int counter = 0; counter < DM_SPIRV_COUNTER_COUNT; counter++)
        any |= cost[counter];
    return !any;
}
