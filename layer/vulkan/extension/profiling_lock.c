#include "layer/vulkan/extension/profiling_lock.h"

#include "base/log.h"
#include "base/thread.h"
#include "layer/vulkan/submit/scheduler.h"

static void unlock_sources(struct dm_device *device)
{
    for (uint32_t i = 0; i < dm_measure_of(device)->channel_count; i++) {
        struct dm_source *source = dm_measure_of(device)->channels[i].channel.source;
        if (dm_extension_of(device)->locked_channels & DM_CHANNEL(i) && source->ops->unlock)
            source->ops->unlock(source);
    }
    dm_extension_of(device)->locked_channels = 0;
}

/* Hardware that capture has open is this device's already, but would look busy to its source. */
static bool try_lock_source(struct dm_device *device, uint32_t index)
{
    struct dm_source *source = dm_measure_of(device)->channels[index].channel.source;
    dm_schedule_lock(dm_schedule_of(device));
    bool is_open = dm_measure_of(device)->channels[index].channel.is_active;
    dm_schedule_unlock(dm_schedule_of(device));
    if (is_open || !source->ops->try_lock)
        return true;
    if (!source->ops->try_lock(source))
        return false;
    dm_extension_of(device)->locked_channels |= DM_CHANNEL(index);
    return true;
}

/* RADV answers a busy GPU with VK_ERROR_UNKNOWN, which must not cost the application the other counters. */
static VkResult try_lock_driver(struct dm_device *device, const VkAcquireProfilingLockInfoKHR *info)
{
    VkResult result = dm_querying_source(device->gpu)->queries->try_lock(device, info);
    dm_extension_of(device)->driver_refused_lock = result == VK_ERROR_UNKNOWN;
    if (result != VK_ERROR_UNKNOWN)
        return result;
    dm_warn(
        "the driver's counters are flagged invalid: it refused the profiling lock, which another profiler "
        "may hold");
    return VK_SUCCESS;
}

/* Takes everything or nothing, so that two contenders cannot each hold a part. */
static VkResult try_lock(struct dm_device *device, const VkAcquireProfilingLockInfoKHR *info)
{
    uint32_t locked = 0;
    while (locked < dm_measure_of(device)->channel_count && try_lock_source(device, locked))
        locked++;
    VkResult result = locked < dm_measure_of(device)->channel_count ? VK_TIMEOUT : VK_SUCCESS;
    if (result == VK_SUCCESS && dm_querying_source(device->gpu))
        result = try_lock_driver(device, info);
    if (result != VK_SUCCESS)
        unlock_sources(device);
    return result;
}

static void unlock(struct dm_device *device)
{
    dm_scheduler_stop_channels(dm_schedule_of(device));
    if (dm_querying_source(device->gpu))
        dm_querying_source(device->gpu)->queries->unlock(device);
    unlock_sources(device);
}

static VkResult acquire(VkDevice handle, const VkAcquireProfilingLockInfoKHR *info)
{
    struct dm_device *device = dm_device_of(handle);
    uint64_t deadline = dm_deadline(info->timeout);
    for (unsigned rounds = 0;; dm_back_off(&rounds)) {
        dm_lock(&dm_extension_of(device)->lock, DM_LOCK_PROFILING);
        VkResult result = dm_extension_of(device)->holders ? VK_SUCCESS : try_lock(device, info);
        dm_extension_of(device)->holders += result == VK_SUCCESS;
        dm_unlock(&dm_extension_of(device)->lock, DM_LOCK_PROFILING);
        if (result != VK_TIMEOUT || dm_now() >= deadline)
            return result;
    }
}

static void release(VkDevice handle)
{
    struct dm_device *device = dm_device_of(handle);
    dm_lock(&dm_extension_of(device)->lock, DM_LOCK_PROFILING);
    if (!dm_extension_of(device)->holders)
        dm_warn("ignoring vkReleaseProfilingLockKHR: the lock is not held");
    else if (!--dm_extension_of(device)->holders)
        unlock(device);
    dm_unlock(&dm_extension_of(device)->lock, DM_LOCK_PROFILING);
}

void dm_profiling_lock_abandon(struct dm_device *device)
{
    if (dm_extension_of(device)->holders)
        unlock(device);
}

const struct dm_hook dm_profiling_lock_hooks[] = {
    DM_OWN_HOOK(AcquireProfilingLockKHR, acquire),
    DM_OWN_HOOK(ReleaseProfilingLockKHR, release),
    {0},
};
