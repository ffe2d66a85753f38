/* Spreads one source's counters over few passes. */
#pragma once

#include "metrics/catalog.h"

struct dm_placement {
    const struct dm_counter *counter;
    const struct dm_provider *provider;
    uint32_t pass;
};

/*
 * Gives each counter a provider and a pass. All of a counter's inputs are in that pass. The plan depends
 * on which counters are chosen, not on their order. False when memory ran out.
 */
bool dm_plan_passes(struct dm_placement **placements, uint32_t count, uint32_t *pass_count);
