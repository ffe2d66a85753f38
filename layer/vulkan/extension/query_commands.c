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

static DM_ALWAYS_INLINE struct dm_query_cache *cache_for(struct dm_command_buffer *buffer, VkQueryPool handle)
{
    struct dm_query_cache *cache = buffer->states[dm_extension_feature.place];
    if (DM_UNLIKELY(cache->handle != handle)) {
        cache->handle = handle;
        cache->pool = dm_counter_pool_of(buffer->device, handle);
    }
    return cache;
}

static DM_ALWAYS_INLINE bool add_run(struct dm_meter *meter, struct dm_query_cache *cache, uint32_t first,
                                     uint32_t count, bool is_reset)
{
    if (DM_UNLIKELY((uint64_t)first + count > cache->pool->query_count) &&
        !dm_queries_exist(cache->pool, first, count))
        return false;
    if (DM_UNLIKELY(!cache->runs))
        cache->runs = dm_runs_of(meter);
    if (cache->runs && dm_runs_add(cache->runs, (struct dm_query_run){cache->pool, first, count, is_reset}))
        return true;
    meter->buffer->ran_out_of_memory = true;
    return false;
}

/* A source's own query may have to be a command buffer's first and last command, so it encloses the range. */
static DM_ALWAYS_INLINE void begin(VkCommandBuffer handle, VkQueryPool pool, uint32_t query,
                                   VkQueryControlFlags flags, uint32_t index, bool is_indexed)
{
    struct dm_command_buffer *buffer = dm_command_buffer_of(handle);
    struct dm_query_cache *cache = cache_for(buffer, pool);
    struct dm_meter *meter = dm_meter_of(buffer);
    if (DM_UNLIKELY(goes_down(cache->pool)) && is_indexed)
        below(buffer)->CmdBeginQueryIndexedEXT(handle, pool, query, flags, index);
    else if (DM_UNLIKELY(goes_down(cache->pool)))
        below(buffer)->CmdBeginQuery(handle, pool, query, flags);
    if (cache->pool && add_run(meter, cache, query, buffer->target.views, false))
        dm_range_begin(meter, cache->pool->needs, cache->pool, query);
}

static DM_ALWAYS_INLINE void end(VkCommandBuffer handle, VkQueryPool pool_handle, uint32_t query,
                                 uint32_t index, bool is_indexed)
{
    struct dm_command_buffer *buffer = dm_command_buffer_of(handle);
    const struct dm_counter_pool *pool = cache_for(buffer, pool_handle)->pool;
    struct dm_meter *meter = dm_meter_of(buffer);
    const struct dm_range *range = dm_innermost_range(meter);
    if (pool && range && range->owner == pool && range->number == query)
        dm_range_end(meter);
    if (DM_UNLIKELY(goes_down(pool)) && is_indexed)
        below(buffer)->CmdEndQueryIndexedEXT(handle, pool_handle, query, index);
    else if (DM_UNLIKELY(goes_down(pool)))
        below(buffer)->CmdEndQuery(handle, pool_handle, query);
}

static void begin_query(VkCommandBuffer handle, VkQueryPool pool, uint32_t query, VkQueryControlFlags flags)
{
    begin(handle, pool, query, flags, 0, false);
}

static void begin_indexed_query(VkCommandBuffer handle, VkQueryPool pool, uint32_t query,
                                VkQueryControlFlags flags, uint32_t index)
{
    begin(handle, pool, query, flags, index, true);
}

static void end_query(VkCommandBuffer handle, VkQueryPool pool, uint32_t query)
{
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
