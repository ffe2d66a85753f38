/* Walks a finished execution's marks in the order in which they ran, and joins its pieces into records. */
#pragma once

#include "layer/vulkan/submit/deltas.h"

void dm_walk_execution(struct dm_reading *reading);
