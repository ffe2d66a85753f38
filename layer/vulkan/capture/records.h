/* Joins the pieces that a queue ran into records. The caller holds the device's mutex. */
#pragma once

#include "layer/session/label_stack.h"
#include "layer/session/session.h"
#include "layer/vulkan/deltas.h"

/* False when memory ran out. */
bool dm_records_create(struct dm_device *device, struct dm_queue *queue);
void dm_records_destroy(struct dm_queue *queue);
const struct dm_selection *dm_records_selection(const struct dm_queue *queue);
/* The queue's own labels, which its `submitting` mutex guards. */
struct dm_label_stack *dm_records_queue_labels(struct dm_queue *queue);

void dm_records_harvest(struct dm_reading *reading, struct dm_queue *queue);
/* Writes the record that is still open, if it is of this frame. */
void dm_records_end_frame(struct dm_device *device, struct dm_queue *queue, uint32_t frame);
