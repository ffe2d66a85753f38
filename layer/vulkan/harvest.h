/* Turns a finished execution's raw slots into counters. The caller holds the device's mutex. */
#pragma once

#include "layer/vulkan/execution.h"

/* `spoiled` has the channels that cannot be trusted for this execution. */
void dm_harvest(struct dm_device *device, struct dm_queue *queue, const struct dm_execution *execution,
                uint32_t spoiled);
