#include "layer/vulkan/extension/query_commands.h"

#include "base/log.h"

static bool goes_down(const struct dm_counter_pool *pool)
{
    return !pool || dm_uses_queried_pool(pool);
}

static const struct dm_device_functions *below(const struct dm_command_buffer *buffer)
{
    return dm_below(buffer->device, &dm_extension_feature);
}

static inline struct dm_query_cache *cache_of(const struct dm_command_buffer *buffer)
{
    return buffer->states[dm_extension_feature.place];
}

static struct dm_query_cache *cache_for(struct dm_command_buffer *buffer, VkQueryPool handle)
{
    struct dm_query_cache *cache = cache_of(buffer);
    if (cache->handle != handle) {
        cache->handle = handle;
        cache->pool = dm_counter_pool_of(buffer->device, handle);
        cache->is_ours_alone = cache->pool && !cache->pool->queried_step;
    }
    return cache;
}

static bool add_run(struct dm_meter *meter, struct dm_query_cache *cache, uint32_t first, uint32_t count,
                    bool is_reset)
{
    if (!dm_queries_exist(cache->pool, first, count))
        return false;
    if (!cache->runs)
        cache->runs = dm_runs_of(meter);
    if (cache->runs && dm_runs_add(cache->runs, (struct dm_query_run){cache->pool, first, count, is_reset}))
        return true;
    meter->buffer->ran_out_of_memory = true;
    return false;
}

/* A source's own query may have to be a command buffer's first and last command, so it encloses the range. */
__attribute__((noinline)) static void begin(VkCommandBuffer handle, VkQueryPool pool, uint32_t query,
                                            VkQueryControlFlags flags, uint32_t index, bool is_indexed)
{
    struct dm_command_buffer *buffer = dm_command_buffer_of(handle);
    struct dm_query_cache *cache = cache_for(buffer, pool);
    struct dm_meter *meter = dm_meter_of(buffer);
    if (goes_down(cache->pool) && is_indexed)
        below(buffer)->CmdBeginQueryIndexedEXT(handle, pool, query, flags, index);
    else if (goes_down(cache->pool))
        below(buffer)->CmdBeginQuery(handle, pool, query, flags);
    if (cache->pool && add_run(meter, cache, query, buffer->target.views, false))
        dm_range_begin(meter, cache->pool->needs, cache->pool, query);
}

static inline bool is_innermost(const struct dm_meter *meter, const struct dm_counter_pool *pool,
                                uint32_t query)
{
    const struct dm_range *range = dm_innermost_range(meter);
    return range && range->owner == pool && range->number == query;
}

__attribute__((noinline)) static void end(VkCommandBuffer handle, VkQueryPool pool_handle, uint32_t query,
                                          uint32_t index, bool is_indexed)
{
    struct dm_command_buffer *buffer = dm_command_buffer_of(handle);
    const struct dm_counter_pool *pool = cache_for(buffer, pool_handle)->pool;
    if (pool && is_innermost(dm_meter_of(buffer), pool, query))
        dm_range_end(dm_meter_of(buffer));
    if (goes_down(pool) && is_indexed)
        below(buffer)->CmdEndQueryIndexedEXT(handle, pool_handle, query, index);
    else if (goes_down(pool))
        below(buffer)->CmdEndQuery(handle, pool_handle, query);
}

/* A query that follows its neighbour needs no call but the last, so nothing is saved or restored for it. */
static void begin_query(VkCommandBuffer handle, VkQueryPool pool, uint32_t query, VkQueryControlFlags flags)
{
    struct dm_command_buffer *buffer = dm_command_buffer_of(handle);
    const struct dm_query_cache *cache = cache_of(buffer);
    struct dm_query_run run = {cache->pool, query, buffer->target.views, false};
    if (cache->handle == pool && cache->is_ours_alone && cache->runs &&
        (uint64_t)query + run.count <= run.pool->query_count && dm_runs_extend(cache->runs, run))
        dm_range_begin(dm_meter_of(buffer), run.pool->needs, run.pool, query);
    else
        begin(handle, pool, query, flags, 0, false);
}

static void begin_indexed_query(VkCommandBuffer handle, VkQueryPool pool, uint32_t query,
                                VkQueryControlFlags flags, uint32_t index)
{
    begin(handle, pool, query, flags, index, true);
}

static void end_query(VkCommandBuffer handle, VkQueryPool pool, uint32_t query)
{
    struct dm_command_buffer *buffer = dm_command_buffer_of(handle);
    const struct dm_query_cache *cache = cache_of(buffer);
    if (cache->handle == pool && cache->is_ours_alone &&
        is_innermost(dm_meter_of(buffer), cache->pool, query))
        dm_range_end(dm_meter_of(buffer));
    else
        end(handle, pool, query, 0, false);
}

static void end_indexed_query(VkCommandBuffer handle, VkQueryPool pool, uint32_t query, uint32_t index)
{
    end(handle, pool, query, index, true);
}

static void reset_queries(VkCommandBuffer handle, VkQueryPool pool_handle, uint32_t first, uint32_t count)
{
    struct dm_command_buffer *buffer = dm_command_buffer_of(handle);
    struct dm_query_cache *cache = cache_for(buffer, pool_handle);
    if (cache->pool && count)
        add_run(dm_meter_of(buffer), cache, first, count, true);
    if (!cache->pool || cache->pool->queried_step)
        below(buffer)->CmdResetQueryPool(handle, pool_handle, first, count);
}

/* NULL for a copy that must be dropped. */
static const struct dm_device_functions *before_copy(VkCommandBuffer handle, VkQueryPool pool)
{
    struct dm_command_buffer *buffer = dm_command_buffer_of(handle);
    if (dm_counter_pool_of(buffer->device, pool)) {
        dm_warn("dropping a copy of performance query results: allowCommandBufferQueryCopies is false");
        return NULL;
    }
    return below(buffer);
}

static void copy_results(VkCommandBuffer handle, VkQueryPool pool, uint32_t first, uint32_t count,
                         VkBuffer destination, VkDeviceSize offset, VkDeviceSize stride,
                         VkQueryResultFlags flags)
{
    const struct dm_device_functions *functions = before_copy(handle, pool);
    if (functions)
        functions->CmdCopyQueryPoolResults(handle, pool, first, count, destination, offset, stride, flags);
}

static void copy_results_to_memory(VkCommandBuffer handle, VkQueryPool pool, uint32_t first, uint32_t count,
                                   const VkStridedDeviceAddressRangeKHR *destination,
                                   VkFlags destination_flags, VkQueryResultFlags flags)
{
    const struct dm_device_functions *functions = before_copy(handle, pool);
    if (functions)
        functions->CmdCopyQueryPoolResultsToMemoryKHR(handle, pool, first, count, destination,
                                                      destination_flags, flags);
}

const struct dm_hook dm_query_command_hooks[] = {
    DM_HOOK(CmdBeginQuery, begin_query),
    DM_HOOK(CmdBeginQueryIndexedEXT, begin_indexed_query),
    DM_HOOK(CmdEndQuery, end_query),
    DM_HOOK(CmdEndQueryIndexedEXT, end_indexed_query),
    DM_HOOK(CmdResetQueryPool, reset_queries),
    DM_HOOK(CmdCopyQueryPoolResults, copy_results),
    DM_HOOK(CmdCopyQueryPoolResultsToMemoryKHR, copy_results_to_memory),
    {0},
};
