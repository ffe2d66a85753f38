/*
 * The application's performance query pools.
 *
 * Availability lives in mapped cells, one per query and pass, which the GPU writes in queue order: 0 on
 * a reset, an execution's ID when it has measured the query. The host keeps evaluated results beside the
 * ID that they came from, and a query is available when the two agree in every pass.
 */
#pragma once

#include "layer/vulkan/extension/state.h"

struct dm_counter_pool {
    struct dm_device *device;
    _Atomic uint32_t references; /* The application's, and one per run of each execution. */
    uint32_t query_count;
    uint32_t needs; /* Of each range. */
    struct dm_selection *selection;
    struct dm_step *queried_step;                /* If any, the application's handle is its source's pool. */
    VkQueryPoolPerformanceCreateInfoKHR queried; /* What that pool counts. */
    struct dm_block *cells;

    /* Under the results lock. */
    struct dm_stored_pass {
        uint32_t execution;
        uint8_t status;
    } * stored;
    union dm_value *values; /* [query][counter] */
};

extern const struct dm_hook dm_counter_pool_hooks[];

/* NULL for a pool of another type. */
struct dm_counter_pool *dm_counter_pool_of(const struct dm_device *device, VkQueryPool handle);

static inline bool dm_uses_queried_pool(const struct dm_counter_pool *pool)
{
    return pool->queried_step && !dm_extension_of(pool->device)->driver_refused_lock;
}

/* The position among `cells` and `stored`. */
static inline size_t dm_query_cell(const struct dm_counter_pool *pool, uint32_t pass, uint32_t query)
{
    return (size_t)pass * pool->query_count + query;
}

static inline uint32_t dm_query_cell_value(const struct dm_counter_pool *pool, size_t cell)
{
    return ((_Atomic uint32_t *)pool->cells->bytes)[cell];
}

static inline union dm_value *dm_query_values(const struct dm_counter_pool *pool, uint32_t query)
{
    return pool->values + (size_t)query * pool->selection->counter_count;
}

/* Says so on stderr if they do not. */
bool dm_queries_exist(const struct dm_counter_pool *pool, uint32_t first, uint32_t count);
void dm_counter_pool_reset(struct dm_counter_pool *pool, uint32_t first, uint32_t count);
void dm_counter_pool_release(struct dm_counter_pool *pool);
