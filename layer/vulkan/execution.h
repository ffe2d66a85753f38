/*
 * One run of measured command buffers, between two of the layer's own. The prologue resets their hidden
 * slots. The epilogue copies the slots to a block, sets the queries' cells, and last of all writes the
 * execution's ID at the start of the block. So the application's fence covers the results, and neither
 * resubmitting nor freeing a command buffer can destroy them.
 */
#pragma once

#include "layer/vulkan/device.h"
#include "layer/vulkan/recording.h"

struct dm_part {
    struct dm_recording *recording;
    struct dm_target inherited;
    uint64_t first_word; /* In the block. */
};

struct dm_execution {
    struct dm_execution *next;
    VkCommandBuffer prologue, epilogue;
    uint32_t id, pass;
    DM_ARRAY(struct dm_part) parts;
    DM_ARRAY(struct dm_query_run) runs; /* Each holds a reference to its pool. */
    uint64_t words;
    struct dm_block *block;

    /* For capture. The timestamps are slots of the first part, which is the execution's own. */
    bool is_captured;
    uint32_t frame;
    struct dm_slot begin_time, end_time;
    DM_ARRAY(char) queue_labels;
    uint32_t innermost_queue_label, queue_label_changes;

    uint64_t seen_done_at; /* 0 until the host has seen it. */
    bool is_harvested;
};

/* These are for the thread that submits to the queue. */
VkResult dm_execution_acquire(struct dm_device *device, struct dm_queue *queue, uint32_t pass,
                              struct dm_execution **execution);
/* These two return false when memory ran out. Capture comes first. */
bool dm_execution_capture(struct dm_device *device, struct dm_queue *queue, struct dm_execution *execution);
bool dm_execution_add(struct dm_execution *execution, struct dm_recording *recording);
VkResult dm_execution_record(struct dm_device *device, struct dm_execution *execution);

static inline bool dm_execution_needs_prologue(const struct dm_execution *execution)
{
    return execution->words > 1;
}

static inline bool dm_execution_is_done(const struct dm_execution *execution)
{
    return *(_Atomic uint32_t *)execution->block->bytes == execution->id;
}

/* With the device's mutex held, once the GPU has finished with it. */
void dm_execution_release(struct dm_device *device, struct dm_queue *queue, struct dm_execution *execution);
void dm_executions_finish(struct dm_device *device, struct dm_queue *queue);
