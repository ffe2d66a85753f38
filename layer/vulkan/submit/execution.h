/*
 * One run of measured command buffers, between two of the layer's own. The prologue resets their hidden
 * slots. The epilogue copies the slots to a block, records what features add, and last of all writes the
 * execution's ID at the start of the block. So the application's fence covers the results, and neither
 * resubmitting nor freeing a command buffer can destroy them.
 */
#pragma once

#include "layer/vulkan/measure/recording.h"
#include "layer/vulkan/submit/state.h"

struct dm_part {
    struct dm_recording *recording;
    struct dm_target inherited;
    uint64_t first_word; /* In the block. */
};

struct dm_execution {
    struct dm_execution *next;
    struct dm_lane *lane;
    VkCommandBuffer prologue, epilogue;
    uint32_t id;
    DM_ARRAY(struct dm_part) parts; /* A recording's children follow it. */
    uint64_t words;
    struct dm_block *block;
    struct dm_addons addons;

    /* Capture sets these first. */
    uint32_t frame;
    bool is_captured, is_inspected;

    /* Features set these when the work is submitted. */
    DM_ARRAY(const struct dm_step *) steps; /* That they will evaluate, if the device uses channels. */
    bool is_read_at_exit;                   /* The application itself may ask for the results. */
    bool is_perturbed;                      /* Its records are flagged so. */
    struct dm_slot begin_time, end_time;    /* Of the last part: see dm_execution_time. */

    uint64_t let_run_at;   /* For the first of a submission. The others have 0. */
    uint64_t seen_done_at; /* 0 until the host has seen it. */
    bool is_harvested;
};

/* These are for the thread that submits to the queue. */
VkResult dm_execution_acquire(struct dm_device *device, struct dm_lane *lane,
                              struct dm_execution **execution);
/* These two return false when memory ran out. */
bool dm_execution_add(struct dm_execution *execution, struct dm_recording *recording);
/* Puts timestamps around the whole. */
bool dm_execution_time(struct dm_device *device, struct dm_execution *execution);
VkResult dm_execution_record(struct dm_device *device, struct dm_execution *execution);

/* Orders what the epilogue has written so far before its later writes, and the host's reads. */
void dm_execution_barrier(const struct dm_device *device, const struct dm_execution *execution,
                          VkPipelineStageFlags after);

/* The primaries' parts. */
#define DM_EACH_PRIMARY(part, execution) \
    for (const struct dm_part *part = (execution)->parts.items; \
         part && part < (execution)->parts.items + (execution)->parts.count; \
         part += 1 + part->recording->children.count)

static inline bool dm_execution_needs_prologue(const struct dm_execution *execution)
{
    return execution->words > 1 || execution->is_inspected;
}

static inline bool dm_execution_is_done(const struct dm_execution *execution)
{
    return *(_Atomic uint32_t *)execution->block->bytes == execution->id;
}

/* With the schedule's lock held, once the GPU has finished with it. */
void dm_execution_release(struct dm_device *device, struct dm_execution *execution);
void dm_executions_finish(struct dm_device *device, struct dm_lane *lane);
