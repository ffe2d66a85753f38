#include "layer/vulkan/sources/driver/device.h"

#include <string.h>

#include "layer/vulkan/core/chain.h"
#include "layer/vulkan/submit/execution.h"

static struct dm_driver_device *state_of(const struct dm_device *device)
{
    return device->states[dm_driver_feature.place];
}

const struct dm_driver *dm_driver_of(const struct dm_gpu *gpu)
{
    for (uint32_t i = 0; i < gpu->probe.source_count; i++) {
        if (!strcmp(gpu->probe.sources[i]->name, "driver"))
            return (const struct dm_driver *)gpu->probe.sources[i];
    }
    return NULL;
}

static void request_pools(struct dm_device_request *request, const struct dm_driver *driver)
{
    const VkStructureType type = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PERFORMANCE_QUERY_FEATURES_KHR;
    dm_chain_remove(&request->arena, &request->info.pNext, type);
    VkPhysicalDevicePerformanceQueryFeaturesKHR features = {type, (void *)request->info.pNext, VK_TRUE,
                                                            driver->snapshot.allows_multiple_pools};
    const void *kept = dm_arena_copy(&request->arena, &features, sizeof(features));
    if (kept && !dm_chain_find(request->info.pNext, type))
        request->info.pNext = kept;
    dm_device_request_add_extension(request, VK_KHR_PERFORMANCE_QUERY_EXTENSION_NAME);
}

VkResult dm_driver_request(struct dm_device_request *request)
{
    const struct dm_driver *driver = dm_driver_of(request->gpu);
    if (driver && !driver->snapshot.queries)
        request_pools(request, driver);
    if (!driver || (driver->snapshot.queries && !(driver->quirks & DM_QUIRK_NEEDS_PRIMING)) ||
        !dm_gpu_has_extension(request->gpu, VK_EXT_HOST_QUERY_RESET_EXTENSION_NAME) ||
        !dm_enables_extension(&request->info, VK_KHR_PERFORMANCE_QUERY_EXTENSION_NAME))
        return VK_SUCCESS;
    DM_REQUEST_1_2_FEATURE(request, HOST_QUERY_RESET, HostQueryReset, hostQueryReset);
    if (!dm_chain_find(request->info.pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES))
        dm_device_request_add_extension(request, VK_EXT_HOST_QUERY_RESET_EXTENSION_NAME);
    return VK_SUCCESS;
}

enum dm_start dm_driver_start(struct dm_device *device, const struct dm_device_request *request)
{
    struct dm_driver_device *state = state_of(device);
    const struct dm_driver *driver = state->driver = dm_driver_of(device->gpu);
    if (!driver || !dm_enables_extension(&request->info, VK_KHR_PERFORMANCE_QUERY_EXTENSION_NAME))
        return DM_START_OFF;
    const VkPhysicalDevicePerformanceQueryFeaturesKHR *features =
        dm_chain_find(request->info.pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PERFORMANCE_QUERY_FEATURES_KHR);
    if (!(driver->quirks & DM_QUIRK_NEEDS_PRIMING) || !features || !features->performanceCounterQueryPools ||
        !DM_HAS_1_2_FEATURE(request->info.pNext, HOST_QUERY_RESET, HostQueryReset, hostQueryReset))
        return DM_START_ON;

    VkQueryPoolPerformanceCreateInfoKHR any = dm_driver_pool_info(driver->family, 1, &(const uint32_t){0});
    if (dm_driver_create_pool(device, &any, 1, &state->primer) != VK_SUCCESS)
        return DM_START_OUT_OF_MEMORY;
    device->next.ResetQueryPool(device->handle, state->primer, 0, 1);
    state->awaits_priming = true;
    return DM_START_ON;
}

void dm_driver_finish(struct dm_device *device)
{
    if (state_of(device)->primer)
        device->next.DestroyQueryPool(device->handle, state_of(device)->primer, NULL);
}

/* The epilogue is a primary of the same batch, and the driver readies a whole batch for queries at once. */
void dm_driver_prime(struct dm_device *device, const struct dm_execution *execution)
{
    struct dm_driver_device *state = state_of(device);
    if (!state->awaits_priming || !state->is_locked ||
        execution->lane->queue->family != state->driver->family)
        return;
    bool has_secondaries = false;
    DM_EACH (part, &execution->parts)
        has_secondaries |= part->recording->children.count;
    if (!has_secondaries || !atomic_exchange(&state->awaits_priming, false))
        return;
    device->next.CmdBeginQuery(execution->epilogue, state->primer, 0, 0);
    device->next.CmdEndQuery(execution->epilogue, state->primer, 0);
}

VkResult dm_driver_try_lock(struct dm_device *device, const VkAcquireProfilingLockInfoKHR *info)
{
    VkAcquireProfilingLockInfoKHR poll = *info;
    poll.timeout = 0;
    VkResult result = device->next.AcquireProfilingLockKHR(device->handle, &poll);
    state_of(device)->is_locked = result == VK_SUCCESS;
    return result;
}

void dm_driver_unlock(struct dm_device *device)
{
    if (atomic_exchange(&state_of(device)->is_locked, false))
        device->next.ReleaseProfilingLockKHR(device->handle);
}
