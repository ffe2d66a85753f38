#include "layer/vulkan/query_commands.h"

#include "base/log.h"
#include "layer/vulkan/query_pool.h"
#include "layer/vulkan/range.h"

static bool reaches_driver(const struct dm_query_pool *pool)
{
    return !dm_is_performance_pool(pool) || pool->driver_step;
}

static enum dm_track track_of(const struct dm_query_pool *pool)
{
    if (pool->type == VK_QUERY_TYPE_OCCLUSION)
        return DM_TRACK_OCCLUSION;
    return pool->type == VK_QUERY_TYPE_PIPELINE_STATISTICS ? DM_TRACK_STATISTICS : DM_TRACK_LIMIT;
}

static DM_ALWAYS_INLINE struct dm_query_pool *pool_of(struct dm_command_buffer *buffer, VkQueryPool handle)
{
    if (DM_UNLIKELY(buffer->last_pool_handle != handle)) {
        buffer->last_pool_handle = handle;
        buffer->last_pool = dm_query_pool_of(buffer->device, handle);
    }
    return buffer->last_pool;
}

static DM_ALWAYS_INLINE void begin_range(struct dm_command_buffer *buffer, struct dm_query_pool *pool,
                                         uint32_t query)
{
    uint32_t views = buffer->target.views;
    if (DM_UNLIKELY((uint64_t)query + views > pool->query_count) && !dm_queries_exist(pool, query, views))
        return;
    if (DM_UNLIKELY(
            !dm_command_buffer_recording(buffer) ||
            !dm_recording_add_run(buffer->recording, (struct dm_query_run){pool, query, views, false})))
        buffer->ran_out_of_memory = true;
    else
        dm_range_begin(buffer, pool, query);
}

/* The driver's own query may have to be a command buffer's first and last command, so it encloses ours. */
__attribute__((noinline)) static void begin_in_driver(struct dm_command_buffer *buffer, uint32_t query,
                                                      VkQueryControlFlags flags, uint32_t index,
                                                      bool is_indexed)
{
    struct dm_query_pool *pool = buffer->last_pool;
    buffer->timestamp_is_fresh = false;
    if (track_of(pool) != DM_TRACK_LIMIT)
        dm_ranges_yield_track(buffer, track_of(pool));
    if (is_indexed)
        buffer->device->next.CmdBeginQueryIndexedEXT(buffer->handle, buffer->last_pool_handle, query, flags,
                                                     index);
    else
        buffer->device->next.CmdBeginQuery(buffer->handle, buffer->last_pool_handle, query, flags);
    if (dm_is_performance_pool(pool))
        begin_range(buffer, pool, query);
}

static DM_ALWAYS_INLINE void begin(VkCommandBuffer handle, VkQueryPool pool_handle, uint32_t query,
                                   VkQueryControlFlags flags, uint32_t index, bool is_indexed)
{
    struct dm_command_buffer *buffer = dm_command_buffer_of(handle);
    struct dm_query_pool *pool = pool_of(buffer, pool_handle);
    if (reaches_driver(pool))
        begin_in_driver(buffer, query, flags, index, is_indexed);
    else
        begin_range(buffer, pool, query);
}

static DM_ALWAYS_INLINE void end_range(struct dm_command_buffer *buffer, const struct dm_query_pool *pool,
                                       uint32_t query)
{
    const struct dm_range *range = dm_innermost_range(buffer);
    if (range && range->pool == pool && range->query == query)
        dm_range_end(buffer);
}

__attribute__((noinline)) static void end_in_driver(struct dm_command_buffer *buffer, uint32_t query,
                                                    uint32_t index, bool is_indexed)
{
    end_range(buffer, buffer->last_pool, query);
    buffer->timestamp_is_fresh = false;
    buffer->taken_tracks &= ~(1U << track_of(buffer->last_pool));
    if (is_indexed)
        buffer->device->next.CmdEndQueryIndexedEXT(buffer->handle, buffer->last_pool_handle, query, index);
    else
        buffer->device->next.CmdEndQuery(buffer->handle, buffer->last_pool_handle, query);
}

static DM_ALWAYS_INLINE void end(VkCommandBuffer handle, VkQueryPool pool_handle, uint32_t query,
                                 uint32_t index, bool is_indexed)
{
    struct dm_command_buffer *buffer = dm_command_buffer_of(handle);
    const struct dm_query_pool *pool = pool_of(buffer, pool_handle);
    if (reaches_driver(pool))
        end_in_driver(buffer, query, index, is_indexed);
    else
        end_range(buffer, pool, query);
}

static VKAPI_ATTR void VKAPI_CALL begin_query(VkCommandBuffer handle, VkQueryPool pool, uint32_t query,
                                              VkQueryControlFlags flags)
{
    begin(handle, pool, query, flags, 0, false);
}

static VKAPI_ATTR void VKAPI_CALL begin_indexed_query(VkCommandBuffer handle, VkQueryPool pool,
                                                      uint32_t query, VkQueryControlFlags flags,
                                                      uint32_t index)
{
    begin(handle, pool, query, flags, index, true);
}

static VKAPI_ATTR void VKAPI_CALL end_query(VkCommandBuffer handle, VkQueryPool pool, uint32_t query)
{
    end(handle, pool, query, 0, false);
}

static VKAPI_ATTR void VKAPI_CALL end_indexed_query(VkCommandBuffer handle, VkQueryPool pool, uint32_t query,
                                                    uint32_t index)
{
    end(handle, pool, query, index, true);
}

static VKAPI_ATTR void VKAPI_CALL reset_queries(VkCommandBuffer handle, VkQueryPool pool_handle,
                                                uint32_t first, uint32_t count)
{
    struct dm_command_buffer *buffer = dm_command_buffer_of(handle);
    struct dm_query_pool *pool = pool_of(buffer, pool_handle);
    if (dm_is_performance_pool(pool) && count && dm_queries_exist(pool, first, count) &&
        dm_command_buffer_recording(buffer))
        buffer->ran_out_of_memory |=
            !dm_recording_add_run(buffer->recording, (struct dm_query_run){pool, first, count, true});
    if (reaches_driver(pool)) {
        dm_ranges_before_command(buffer, DM_CLASS_OTHER);
        buffer->device->next.CmdResetQueryPool(handle, pool_handle, first, count);
    }
}

/* NULL for a copy that must be dropped. */
static struct dm_device *before_copy(VkCommandBuffer handle, VkQueryPool pool)
{
    struct dm_command_buffer *buffer = dm_command_buffer_of(handle);
    if (dm_is_performance_pool(dm_query_pool_of(buffer->device, pool))) {
        dm_warn("dropping a copy of performance query results: allowCommandBufferQueryCopies is false");
        return NULL;
    }
    dm_ranges_before_command(buffer, DM_CLASS_OTHER);
    return buffer->device;
}

static VKAPI_ATTR void VKAPI_CALL copy_results(VkCommandBuffer handle, VkQueryPool pool, uint32_t first,
                                               uint32_t count, VkBuffer destination, VkDeviceSize offset,
                                               VkDeviceSize stride, VkQueryResultFlags flags)
{
    struct dm_device *device = before_copy(handle, pool);
    if (device)
        device->next.CmdCopyQueryPoolResults(handle, pool, first, count, destination, offset, stride, flags);
}

static VKAPI_ATTR void VKAPI_CALL copy_results_to_memory(VkCommandBuffer handle, VkQueryPool pool,
                                                         uint32_t first, uint32_t count,
                                                         const VkStridedDeviceAddressRangeKHR *destination,
                                                         VkFlags destination_flags, VkQueryResultFlags flags)
{
    struct dm_device *device = before_copy(handle, pool);
    if (device)
        device->next.CmdCopyQueryPoolResultsToMemoryKHR(handle, pool, first, count, destination,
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
