/* Where an execution stands in the capture: what was so when it was submitted. */
#pragma once

#include "layer/session/label_stack.h"
#include "layer/vulkan/capture/labels.h"
#include "layer/vulkan/capture/state.h"
#include "layer/vulkan/submit/execution.h"

/* Beside an execution. */
struct dm_place {
    struct dm_addon addon;
    struct dm_capture *capture; /* While it holds a captured frame back. */
    uint32_t frame;
    DM_ARRAY(char) queue_labels;
    uint32_t innermost_queue_label, queue_label_changes;
    struct dm_label_balance skipped_labels; /* Of the unmeasured work just before it. */
};

/* Puts the execution in the present frame, under its queue's labels. False when memory ran out. */
bool dm_place_take(struct dm_capture *capture, struct dm_execution *execution,
                   const struct dm_label_stack *labels);
struct dm_place *dm_place_of(const struct dm_execution *execution);
/* `gpu_time` is the queue's in the frame so far. */
void dm_place_leave(struct dm_place *place, uint64_t gpu_time);
