/* What the Mali source and its tables agree on. */
#pragma once

#include <stdlib.h>

#include "metrics/table.h"

enum dm_mali_block {
    DM_MALI_JM, /* The front end: a job manager, or a command stream front end. */
    DM_MALI_TILER,
    DM_MALI_SHADER,
    DM_MALI_L2,
    DM_MALI_BLOCK_COUNT
};

/* Every table has the same inputs: a bank for each block, summed over its instances, then time and clock. */
enum {
    DM_MALI_HEADER_SLOTS = 4,
    DM_MALI_SLOTS = 128,
    DM_MALI_TIME = DM_MALI_BLOCK_COUNT * DM_MALI_SLOTS, /* Nanoseconds. */
    DM_MALI_CLOCK, /* Cycles at devfreq's rate. kbase's own count stops while the GPU is powered down. */
    DM_MALI_INPUT_COUNT
};

static inline const char *dm_mali_block_name(enum dm_mali_block block)
{
    static const char *const names[] = {"jm", "tiler", "shader", "l2"};
    return block < DM_MALI_BLOCK_COUNT ? names[block] : "";
}

/* Whether the table is of this shape, and its "products" property has the ID. */
static inline bool dm_mali_table_serves(const struct dm_table *table, uint32_t product)
{
    const char *list = dm_table_property(table, table->own_properties, "products");
    for (char *end; list && table->input_count == DM_MALI_INPUT_COUNT; list = end) {
        unsigned long listed = strtoul(list, &end, 16);
        if (end == list)
            break;
        if (listed == product)
            return true;
    }
    return false;
}
