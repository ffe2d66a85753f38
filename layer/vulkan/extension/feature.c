/* Serves VK_KHR_performance_query. */
#include "layer/vulkan/core/chain.h"
#include "layer/vulkan/extension/enumeration.h"
#include "layer/vulkan/extension/profiling_lock.h"
#include "layer/vulkan/extension/query_commands.h"

static VkResult request_device(struct dm_device_request *request)
{
    const VkStructureType type = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PERFORMANCE_QUERY_FEATURES_KHR;
    const VkPhysicalDevicePerformanceQueryFeaturesKHR *ours = dm_chain_find(request->info.pNext, type);
    if (ours && ours->performanceCounterMultipleQueryPools && !dm_allows_multiple_pools(request->gpu))
        return VK_ERROR_FEATURE_NOT_PRESENT;
    if (!dm_querying_source(request->gpu))
        dm_device_request_withhold(request, VK_KHR_PERFORMANCE_QUERY_EXTENSION_NAME, type);
    return VK_SUCCESS;
}

static enum dm_start start(struct dm_device *device, const struct dm_device_request *request)
{
    if (!dm_enables_extension(request->original, VK_KHR_PERFORMANCE_QUERY_EXTENSION_NAME))
        return DM_START_OFF;
    return dm_querying_source(device->gpu) || DM_PUSH(&dm_schedule_of(device)->withheld,
                                                      VK_STRUCTURE_TYPE_PERFORMANCE_QUERY_SUBMIT_INFO_KHR)
               ? DM_START_ON
               : DM_START_OUT_OF_MEMORY;
}

static void recording_ending(struct dm_command_buffer *buffer)
{
    dm_ranges_finish(dm_meter_of(buffer));
}

struct dm_feature dm_extension_feature = {
    .instance_hooks = (const struct dm_hook *const[]){dm_enumeration_hooks, NULL},
    .answers = dm_extension_answers,
    .extension = VK_KHR_PERFORMANCE_QUERY_EXTENSION_NAME,
    .request = request_device,
    .device_size = sizeof(struct dm_extension),
    .buffer_size = sizeof(struct dm_query_cache),
    .start = start,
    .stop = dm_profiling_lock_abandon,
    .hooks = (const struct dm_hook *const[]){dm_counter_pool_hooks, dm_profiling_lock_hooks,
                                             dm_query_command_hooks, NULL},
    .recording_ending = recording_ending,
    .secondary_coming = dm_runs_secondary_coming,
    .work_submitted = dm_runs_submitted,
    .work_unmeasured = dm_runs_unmeasured,
    .epilogue_recorded = dm_runs_fill_cells,
    .work_harvested = dm_runs_harvested,
};
