#include "layer/vulkan/measure/own_queries.h"

#include "layer/vulkan/measure/range.h"
#include "layer/vulkan/objects/query_pool.h"

static const struct dm_device_functions *mark_edge(VkCommandBuffer handle, VkQueryPool pool_handle,
                                                   bool begins)
{
    struct dm_meter *meter = dm_meter_of(dm_command_buffer_of(handle));
    const struct dm_query_pool *pool =
        dm_object_find(meter->device, VK_OBJECT_TYPE_QUERY_POOL, DM_KEY(pool_handle));
    uint32_t tracks = !pool ? 0
                            : (pool->type == VK_QUERY_TYPE_OCCLUSION) << DM_TRACK_OCCLUSION |
                                  (pool->type == VK_QUERY_TYPE_PIPELINE_STATISTICS) << DM_TRACK_STATISTICS;
    meter->timestamp_is_fresh = false;
    dm_tracks_close(meter, tracks);
    meter->taken_tracks = begins ? meter->taken_tracks | tracks : meter->taken_tracks & ~tracks;
    return dm_below(meter->device, &dm_measure_feature);
}

static void begin(VkCommandBuffer handle, VkQueryPool pool, uint32_t query, VkQueryControlFlags flags)
{
    mark_edge(handle, pool, true)->CmdBeginQuery(handle, pool, query, flags);
}

static void begin_indexed(VkCommandBuffer handle, VkQueryPool pool, uint32_t query, VkQueryControlFlags flags,
                          uint32_t index)
{
    mark_edge(handle, pool, true)->CmdBeginQueryIndexedEXT(handle, pool, query, flags, index);
}

static void end(VkCommandBuffer handle, VkQueryPool pool, uint32_t query)
{
    mark_edge(handle, pool, false)->CmdEndQuery(handle, pool, query);
}

static void end_indexed(VkCommandBuffer handle, VkQueryPool pool, uint32_t query, uint32_t index)
{
    mark_edge(handle, pool, false)->CmdEndQueryIndexedEXT(handle, pool, query, index);
}

/* These take the GPU's time, but are no work of the frame's to any watcher. */
static const struct dm_device_functions *mark_work(VkCommandBuffer handle)
{
    struct dm_command_buffer *buffer = dm_command_buffer_of(handle);
    dm_ranges_command_coming(buffer, DM_CLASS_OTHER);
    return dm_below(buffer->device, &dm_measure_feature);
}

static void reset(VkCommandBuffer handle, VkQueryPool pool, uint32_t first, uint32_t count)
{
    mark_work(handle)->CmdResetQueryPool(handle, pool, first, count);
}

static void copy(VkCommandBuffer handle, VkQueryPool pool, uint32_t first, uint32_t count,
                 VkBuffer destination, VkDeviceSize offset, VkDeviceSize stride, VkQueryResultFlags flags)
{
    mark_work(handle)->CmdCopyQueryPoolResults(handle, pool, first, count, destination, offset, stride,
                                               flags);
}

static void copy_to_memory(VkCommandBuffer handle, VkQueryPool pool, uint32_t first, uint32_t count,
                           const VkStridedDeviceAddressRangeKHR *destination, VkFlags destination_flags,
                           VkQueryResultFlags flags)
{
    mark_work(handle)->CmdCopyQueryPoolResultsToMemoryKHR(handle, pool, first, count, destination,
                                                          destination_flags, flags);
}

const struct dm_hook dm_own_query_hooks[] = {
    DM_HOOK(CmdResetQueryPool, reset),
    DM_HOOK(CmdCopyQueryPoolResults, copy),
    DM_HOOK(CmdCopyQueryPoolResultsToMemoryKHR, copy_to_memory),
    DM_HOOK(CmdBeginQuery, begin),
    DM_HOOK(CmdBeginQueryIndexedEXT, begin_indexed),
    DM_HOOK(CmdEndQuery, end),
    DM_HOOK(CmdEndQueryIndexedEXT, end_indexed),
    {0},
};
