#include "layer/vulkan/extension/runs.h"

#include "layer/vulkan/core/chain.h"

static void clear(void *addon)
{
    ((struct dm_runs *)addon)->list.count = 0;
}

static void release_pools(void *addon)
{
    DM_EACH (run, &((struct dm_runs *)addon)->list)
        dm_counter_pool_release(run->pool);
    clear(addon);
}

static void finish(void *addon)
{
    free(((struct dm_runs *)addon)->list.items);
}

static const struct dm_addon_type recorded_type = {sizeof(struct dm_runs), clear, finish},
                                  submitted_type = {sizeof(struct dm_runs), release_pools, finish};

/* Empty ones where it has none. */
static const struct dm_runs *find_runs(const struct dm_addons *addons, const struct dm_addon_type *type)
{
    static const struct dm_runs none;
    const struct dm_runs *runs = addons ? dm_addon_find(addons, type) : NULL;
    return runs ? runs : &none;
}

struct dm_runs *dm_runs_of(struct dm_meter *meter)
{
    struct dm_runs *runs =
        dm_meter_recording(meter) ? dm_addon_get(&meter->recording->addons, &recorded_type) : NULL;
    meter->buffer->ran_out_of_memory |= !runs;
    return runs;
}

void dm_runs_secondary_coming(struct dm_command_buffer *buffer, const struct dm_command_buffer *secondary)
{
    const struct dm_recording *child = dm_meter_of(secondary)->recording;
    const struct dm_runs *added = find_runs(child ? &child->addons : NULL, &recorded_type);
    struct dm_runs *runs = added->list.count ? dm_runs_of(dm_meter_of(buffer)) : NULL;
    DM_EACH (run, &added->list)
        buffer->ran_out_of_memory |= !runs || !dm_runs_add(runs, *run);
}

static bool hold_run(struct dm_device *device, struct dm_execution *execution, const struct dm_query_run *run,
                     uint32_t pass)
{
    struct dm_runs *runs = dm_addon_get(&execution->addons, &submitted_type);
    if (!runs || !DM_PUSH(&runs->list, *run))
        return false;
    run->pool->references++;
    runs->pass = pass;
    execution->is_read_at_exit = true;
    bool added = true;
    DM_EACH (step, &run->pool->selection->steps) {
        if (dm_measure_of(device)->uses_channels && !run->is_reset && (*step)->pass == pass)
            added &= DM_PUSH(&execution->steps, *step);
    }
    return added;
}

bool dm_runs_submitted(struct dm_device *device, struct dm_execution *execution, const void *chain)
{
    const VkPerformanceQuerySubmitInfoKHR *info =
        dm_chain_find(chain, VK_STRUCTURE_TYPE_PERFORMANCE_QUERY_SUBMIT_INFO_KHR);
    DM_EACH_PRIMARY (part, execution) {
        const struct dm_runs *runs = find_runs(&part->recording->addons, &recorded_type);
        DM_EACH (run, &runs->list) {
            if (!hold_run(device, execution, run, info ? info->counterPassIndex : 0))
                return false;
        }
    }
    return true;
}

/* Such work can reset queries but not fill their cells, so the reset takes effect at once. */
void dm_runs_unmeasured(struct dm_device *device, const struct dm_recording *recording)
{
    const struct dm_runs *runs = find_runs(&recording->addons, &recorded_type);
    DM_EACH (run, &runs->list)
        dm_counter_pool_reset(run->pool, run->first, run->count);
}

void dm_runs_fill_cells(struct dm_device *device, const struct dm_execution *execution)
{
    const struct dm_runs *runs = find_runs(&execution->addons, &submitted_type);
    DM_EACH (run, &runs->list) {
        /* Only a reset can make a query's cell be written twice. */
        if (run != runs->list.items && (run->is_reset || run[-1].is_reset))
            dm_execution_barrier(device, execution, VK_PIPELINE_STAGE_TRANSFER_BIT);
        const struct dm_block *cells = run->pool->cells;
        for (uint32_t pass = 0; pass < run->pool->selection->pass_count; pass++) {
            if (run->is_reset || pass == runs->pass)
                device->next.CmdFillBuffer(execution->epilogue, cells->buffer,
                                           cells->offset +
                                               dm_query_cell(run->pool, pass, run->first) * sizeof(uint32_t),
                                           run->count * sizeof(uint32_t), run->is_reset ? 0 : execution->id);
        }
    }
}

/* As far as two. */
static uint32_t count_queries(const struct dm_execution *execution)
{
    uint32_t count = 0;
    DM_EACH (part, &execution->parts) {
        for (uint32_t i = 0; count < 2 && i < part->recording->ranges.count; i++)
            count += part->recording->ranges.items[i].owner != NULL;
    }
    return count;
}

static void read_step(struct dm_reading *reading, const struct dm_part *part, const struct dm_range *range,
                      struct dm_step *step)
{
    uint64_t counted = UINT64_MAX;
    dm_step_clear(step, 0);
    dm_add_counts(reading, part, range, (struct dm_pass_numbers){.counted = &counted}, step);
    if (reading->device->gpu->lacks_timestamps)
        dm_add_host_span(reading, reading->execution->let_run_at, reading->execution->seen_done_at,
                         dm_execution_is_alone(reading->execution) && count_queries(reading->execution) == 1,
                         step, NULL);
    else if (range->begin_time.views && range->end_time.views)
        dm_add_span(reading, dm_read_timestamp(reading, part, range->begin_time),
                    dm_read_timestamp(reading, part, range->end_time), step, NULL);
}

/* Under multiview the first query holds the total and the others zeros. */
static void store_query(struct dm_reading *reading, const struct dm_part *part, const struct dm_range *range,
                        uint32_t pass, uint32_t view)
{
    struct dm_counter_pool *pool = range->owner;
    size_t cell = dm_query_cell(pool, pass, range->number + view);
    if (pass >= pool->selection->pass_count || dm_query_cell_value(pool, cell) != reading->execution->id)
        return;
    union dm_value *values = dm_query_values(pool, range->number + view);
    uint8_t status = 0;
    DM_EACH (entry, &pool->selection->steps) {
        struct dm_step *step = *entry;
        if (step->pass != pass || step == pool->queried_step)
            continue;
        if (view) {
            DM_EACH (output, &step->outputs)
                values[output->position].integer = 0;
        } else {
            read_step(reading, part, range, step);
            status |= dm_step_evaluate(step, values);
        }
    }
    pool->stored[cell] = (struct dm_stored_pass){reading->execution->id, status};
}

void dm_runs_harvested(struct dm_reading *reading)
{
    const struct dm_execution *execution = reading->execution;
    const struct dm_runs *runs = find_runs(&execution->addons, &submitted_type);
    for (uint32_t i = 0; runs->list.count && i < execution->parts.count; i++) {
        const struct dm_part *part = &execution->parts.items[i];
        DM_EACH (range, &part->recording->ranges) {
            for (uint32_t view = 0; range->owner && view < range->views; view++)
                store_query(reading, part, range, runs->pass, view);
        }
    }
}
