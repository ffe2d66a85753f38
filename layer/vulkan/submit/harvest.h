/* Follows submissions to their end, and hands their results to the features. */
#pragma once

#include "layer/vulkan/submit/submission.h"

/*
 * Harvests and recycles what has finished, and opens gates, without waiting. The caller holds both locks; the
 * schedule's is let go while features evaluate. Returns whether finished work is waiting for a sample.
 */
bool dm_harvest(struct dm_schedule *schedule);
void dm_release_oldest(struct dm_schedule *schedule, struct dm_lane *lane);
