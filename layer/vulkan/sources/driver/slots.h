/*
 * The driver's counters under capture, where they are slots like any other source's. Each pass has pools of
 * its own, so a recording measures one pass for good.
 */
#pragma once

#include "layer/vulkan/sources/driver/counters.h"

struct dm_slot_kind *dm_driver_slots_open(struct dm_snapshot_source *source, struct dm_device *device);
void dm_driver_slots_close(struct dm_slot_kind *kind);
bool dm_driver_slots_prepare(struct dm_slot_kind *kind, const struct dm_selection *selection);
void dm_driver_slots_accumulate(const struct dm_slot_kind *kind, const struct dm_config *config,
                                const uint64_t *words, struct dm_deltas *deltas);
