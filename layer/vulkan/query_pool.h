/*
 * The application's performance query pools.
 *
 * Availability lives in mapped cells, one per query and pass, which the GPU writes in queue order: 0 on
 * a reset, an execution's ID when it has measured the query. The host keeps evaluated results beside the
 * ID that they came from, and a query is available when the two agree in every pass.
 */
#pragma once

#include "layer/vulkan/device.h"

struct dm_query_pool {
    VkQueryType type;
    /* The rest is for performance pools alone. */
    struct dm_device *device;
    _Atomic uint32_t references; /* The application's, and one per run of each execution. */
    uint32_t query_count;
    uint32_t needs; /* Of each range. */
    struct dm_selection *selection;
    struct dm_step *driver_step; /* If any, the application's handle is the driver's performance pool. */
    struct dm_block *cells;

    /* Guarded by the device's mutex. */
    struct dm_stored_pass {
        uint32_t execution;
        uint8_t status;
    } * stored;
    union dm_value *values; /* [query][counter] */
};

extern const struct dm_hook dm_query_pool_hooks[];

/* A pool of another type gives a shared object with only `type` set. */
static inline struct dm_query_pool *dm_query_pool_of(const struct dm_device *device, VkQueryPool handle)
{
    static struct dm_query_pool uninteresting = {.type = VK_QUERY_TYPE_TIMESTAMP};
    struct dm_query_pool *pool = dm_map_pointer(&device->query_pools, DM_KEY(handle));
    return pool ? pool : &uninteresting;
}

static inline bool dm_is_performance_pool(const struct dm_query_pool *pool)
{
    return pool->type == VK_QUERY_TYPE_PERFORMANCE_QUERY_KHR;
}

/* The position among `cells` and `stored`. */
static inline size_t dm_query_cell(const struct dm_query_pool *pool, uint32_t pass, uint32_t query)
{
    return (size_t)pass * pool->query_count + query;
}

static inline uint32_t dm_query_cell_value(const struct dm_query_pool *pool, size_t cell)
{
    return ((_Atomic uint32_t *)pool->cells->bytes)[cell];
}

static inline union dm_value *dm_query_values(const struct dm_query_pool *pool, uint32_t query)
{
    return pool->values + (size_t)query * pool->selection->counter_count;
}

/* Says so on stderr if they do not. */
bool dm_queries_exist(const struct dm_query_pool *pool, uint32_t first, uint32_t count);
void dm_query_pool_reset(struct dm_query_pool *pool, uint32_t first, uint32_t count);
void dm_query_pool_release(struct dm_query_pool *pool);
/* Forgets the pools that the application did not destroy. */
void dm_query_pools_finish(struct dm_device *device);
