/* Joins the pieces that a queue ran into records. */
#pragma once

#include "layer/session/label_stack.h"
#include "layer/vulkan/capture/state.h"
#include "layer/vulkan/submit/deltas.h"

/* For every queue. Returns one of their selections, which are alike; NULL when memory ran out. */
const struct dm_selection *dm_records_create(struct dm_capture *capture);
void dm_records_destroy(struct dm_capture *capture);
/* The queue's own labels, which its lane's lock guards. */
struct dm_label_stack *dm_records_queue_labels(struct dm_capture *capture, uint32_t queue);

/* Puts the execution in the present frame. */
bool dm_records_coming(struct dm_device *device, struct dm_execution *execution);
bool dm_records_submitted(struct dm_device *device, struct dm_execution *execution, const void *chain);
void dm_records_buffer_unmeasured(const struct dm_command_buffer *buffer, uint32_t queue);
void dm_records_sent(struct dm_device *device, const struct dm_execution *execution);
void dm_records_harvested(struct dm_reading *reading);
/* Writes the records that are still open, if they are of this frame. */
void dm_records_flush_frame(struct dm_session *session, uint32_t frame);
