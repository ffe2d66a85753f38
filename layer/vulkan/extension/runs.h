/* What a recording does to the application's performance queries, from recording to results. */
#pragma once

#include "layer/vulkan/extension/counter_pool.h"
#include "layer/vulkan/measure/range.h"
#include "layer/vulkan/submit/deltas.h"

/* Neighbouring queries that an execution makes available, or resets. */
struct dm_query_run {
    struct dm_counter_pool *pool;
    uint32_t first, count;
    bool is_reset;
};

/* Beside a recording, in order, its secondaries' included. Beside an execution, each holds its pool. */
struct dm_runs {
    struct dm_addon addon;
    DM_ARRAY(struct dm_query_run) list;
    uint32_t pass; /* The execution's. */
};

/* NULL when memory ran out, which vkEndCommandBuffer will report. */
struct dm_runs *dm_runs_of(struct dm_meter *meter);

/* False unless `run` goes on where the last one ends. */
static DM_ALWAYS_INLINE bool dm_runs_extend(struct dm_runs *runs, struct dm_query_run run)
{
    if (!runs->list.count)
        return false;
    struct dm_query_run *last = &runs->list.items[runs->list.count - 1];
    if (last->pool != run.pool || last->is_reset != run.is_reset || last->first + last->count != run.first)
        return false;
    last->count += run.count;
    return true;
}

/* False when memory ran out. */
static inline bool dm_runs_add(struct dm_runs *runs, struct dm_query_run run)
{
    return dm_runs_extend(runs, run) || DM_PUSH(&runs->list, run);
}

void dm_runs_secondary_coming(struct dm_command_buffer *buffer, const struct dm_command_buffer *secondary);
bool dm_runs_submitted(struct dm_device *device, struct dm_execution *execution, const void *chain);
void dm_runs_unmeasured(struct dm_device *device, const struct dm_recording *recording);
void dm_runs_fill_cells(struct dm_device *device, const struct dm_execution *execution);
void dm_runs_harvested(struct dm_reading *reading);
