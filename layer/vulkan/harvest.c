#include "layer/vulkan/harvest.h"

#include "layer/vulkan/capture/records.h"
#include "layer/vulkan/deltas.h"
#include "layer/vulkan/query_pool.h"

static void read_step(struct dm_reading *reading, const struct dm_part *part, const struct dm_range *range,
                      struct dm_step *step)
{
    uint64_t counted = UINT64_MAX;
    dm_step_clear(step, 0);
    dm_add_counts(reading, part, range, (struct dm_pass_numbers){.counted = &counted}, step);
    if (range->begin_time.views && range->end_time.views)
        dm_add_span(reading, dm_read_timestamp(reading, part, range->begin_time),
                    dm_read_timestamp(reading, part, range->end_time), step, NULL);
}

/* Under multiview the first query holds the total and the others zeros. */
static void store_query(struct dm_reading *reading, const struct dm_part *part, const struct dm_range *range,
                        uint32_t view)
{
    struct dm_query_pool *pool = range->pool;
    const struct dm_execution *execution = reading->execution;
    size_t cell = dm_query_cell(pool, execution->pass, range->query + view);
    if (execution->pass >= pool->selection->pass_count || dm_query_cell_value(pool, cell) != execution->id)
        return;

    union dm_value *values = dm_query_values(pool, range->query + view);
    uint8_t status = 0;
    DM_EACH (entry, &pool->selection->steps) {
        struct dm_step *step = *entry;
        if (step->pass != execution->pass || step == pool->driver_step)
            continue;
        if (view) {
            DM_EACH (output, &step->outputs)
                values[output->position].integer = 0;
        } else {
            read_step(reading, part, range, step);
            status |= dm_step_evaluate(step, values);
        }
    }
    pool->stored[cell] = (struct dm_stored_pass){execution->id, status};
}

void dm_harvest(struct dm_device *device, struct dm_queue *queue, const struct dm_execution *execution,
                uint32_t spoiled)
{
    struct dm_reading reading;
    dm_reading_init(&reading, device, queue, execution, spoiled);
    for (uint32_t i = 0; execution->runs.count && i < execution->parts.count; i++) {
        const struct dm_part *part = &execution->parts.items[i];
        DM_EACH (range, &part->recording->ranges) {
            for (uint32_t view = 0; range->pool && view < range->views; view++)
                store_query(&reading, part, range, view);
        }
    }
    if (device->capture)
        dm_records_harvest(&reading, queue);
}
