/* The reads of one inspected execution. Its epilogue makes the copies that are still pending. */
#pragma once

#include "layer/vulkan/inspect/notes.h"
#include "layer/vulkan/submit/deltas.h"

void dm_results_work_submitted(struct dm_device *device, struct dm_execution *execution);
void dm_results_epilogue_recorded(struct dm_device *device, const struct dm_execution *execution);
void dm_results_work_harvested(struct dm_reading *reading);

/* These are for the harvest, and give NULL when memory ran out. */
const struct dm_read *dm_results_find(const struct dm_execution *execution, const struct dm_part *part,
                                      enum dm_read_kind kind, uint32_t number);
/* The picture of the next pass that ended in another recording than it began in. */
const struct dm_read *dm_results_take_resumed(const struct dm_execution *execution);
