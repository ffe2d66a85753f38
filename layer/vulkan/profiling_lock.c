#include "layer/vulkan/profiling_lock.h"

#include "base/log.h"
#include "base/thread.h"
#include "layer/vulkan/scheduler.h"

static void unlock_sources(struct dm_device *device)
{
    for (uint32_t i = 0; i < device->channel_count; i++) {
        struct dm_source *source = device->channels[i].source;
        if (device->locked_channels & DM_CHANNEL(i) && source->ops->unlock)
            source->ops->unlock(source);
    }
    device->locked_channels = 0;
}

/* Hardware that capture has open is this device's already, but would look busy to its source. */
static bool try_lock_source(struct dm_device *device, uint32_t index)
{
    struct dm_source *source = device->channels[index].source;
    pthread_mutex_lock(&device->mutex);
    bool is_open = device->channels[index].is_active;
    pthread_mutex_unlock(&device->mutex);
    if (is_open || !source->ops->try_lock)
        return true;
    if (!source->ops->try_lock(source))
        return false;
    device->locked_channels |= DM_CHANNEL(index);
    return true;
}

/* Takes everything or nothing, so that two contenders cannot each hold a part. */
static VkResult try_lock(struct dm_device *device, const VkAcquireProfilingLockInfoKHR *info)
{
    uint32_t locked = 0;
    while (locked < device->channel_count && try_lock_source(device, locked))
        locked++;
    VkResult result = locked < device->channel_count ? VK_TIMEOUT : VK_SUCCESS;
    if (result == VK_SUCCESS && device->gpu->merges_driver) {
        VkAcquireProfilingLockInfoKHR poll = *info;
        poll.timeout = 0;
        result = device->next.AcquireProfilingLockKHR(device->handle, &poll);
    }
    if (result != VK_SUCCESS)
        unlock_sources(device);
    return result;
}

static void unlock(struct dm_device *device)
{
    dm_scheduler_stop_channels(device);
    if (device->gpu->merges_driver)
        device->next.ReleaseProfilingLockKHR(device->handle);
    unlock_sources(device);
}

static VKAPI_ATTR VkResult VKAPI_CALL acquire(VkDevice handle, const VkAcquireProfilingLockInfoKHR *info)
{
    struct dm_device *device = dm_device_of(handle);
    uint64_t deadline = dm_deadline(info->timeout);
    for (unsigned rounds = 0;; dm_back_off(&rounds)) {
        pthread_mutex_lock(&device->holders_mutex);
        VkResult result = device->lock_holders ? VK_SUCCESS : try_lock(device, info);
        device->lock_holders += result == VK_SUCCESS;
        pthread_mutex_unlock(&device->holders_mutex);
        if (result != VK_TIMEOUT || dm_now() >= deadline)
            return result;
    }
}

static VKAPI_ATTR void VKAPI_CALL release(VkDevice handle)
{
    struct dm_device *device = dm_device_of(handle);
    pthread_mutex_lock(&device->holders_mutex);
    if (!device->lock_holders)
        dm_warn("ignoring vkReleaseProfilingLockKHR: the lock is not held");
    else if (!--device->lock_holders)
        unlock(device);
    pthread_mutex_unlock(&device->holders_mutex);
}

void dm_profiling_lock_abandon(struct dm_device *device)
{
    if (device->lock_holders)
        unlock(device);
}

const struct dm_hook dm_profiling_lock_hooks[] = {
    DM_OWN_HOOK(AcquireProfilingLockKHR, acquire),
    DM_OWN_HOOK(ReleaseProfilingLockKHR, release),
    {0},
};
