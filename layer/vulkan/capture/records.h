/* Each queue's open record, which walk.h fills. */
#pragma once

#include "layer/session/label_stack.h"
#include "layer/vulkan/capture/labels.h"
#include "layer/vulkan/capture/state.h"
#include "layer/vulkan/submit/deltas.h"

struct dm_records {
    /* Each queue has a selection of its own, whose deltas add up the open record. */
    struct dm_selection *selection;
    DM_ARRAY(struct dm_step *) steps; /* Those that run in this frame. */
    struct dm_step *portable;         /* Or NULL. */
    union dm_value *values;
    uint64_t *scratch;

    struct dm_label_stack queue_labels, labels;
    struct dm_label_balance skipped_labels; /* Under the lane's lock, until an execution is submitted. */
    uint32_t label;                         /* The whole path's string, */
    bool label_is_current;                  /* unless a label has begun or ended since. */
    uint32_t queue_label_changes;

    bool has_frame;
    uint32_t frame, turn; /* The turn says which steps run. It is the frame, unless recordings keep theirs. */
    uint64_t busy_time;
    uint64_t passes_ever;
    uint32_t passes_in_frame, pass_name;
    bool is_in_pass;

    struct dm_capture_record record;
    bool has_work; /* The open record is worth writing. */
    uint64_t counted_pass;
    uint64_t carried[DM_COMMAND_COUNTS]; /* Per draw: commands that wait for the next action. */

    uint64_t host_begin, host_end;       /* Without timestamps: the span that no record has taken yet. */
    uint64_t last_ticks, unwrapped_time; /* For a GPU clock that cannot be placed on the host's. */
};

static inline struct dm_records *dm_records_of(const struct dm_device *device,
                                               const struct dm_execution *execution)
{
    return dm_capture_of(device)->records.items[execution->lane->queue - device->queues.items];
}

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

/* With the results lock held. */
void dm_records_begin_frame(const struct dm_device *device, struct dm_records *records, uint32_t frame);
void dm_records_set_turn(struct dm_records *records, uint32_t turn);
/* Counts the waiting commands in the open record. */
void dm_records_take_carried(struct dm_records *records);
/* A record without work stays open, so that the commands that it counted are not lost. */
void dm_records_write(const struct dm_device *device, struct dm_records *records);
/* Writes the records that are still open, if they are of this frame. */
void dm_records_flush_frame(struct dm_session *session, uint32_t frame);
