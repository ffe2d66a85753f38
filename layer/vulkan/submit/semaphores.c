#include "layer/vulkan/submit/semaphores.h"

#include "layer/vulkan/core/chain.h"
#include "layer/vulkan/submit/scheduler.h"

struct semaphores {
    struct dm_map timelines, gated_signals;
};

extern struct dm_feature dm_gates_feature;

static struct semaphores *semaphores_of(const struct dm_device *device)
{
    return device->states[dm_gates_feature.place];
}

void dm_semaphore_before_wait(struct dm_device *device, VkSemaphore semaphore)
{
    if (dm_map_get(&semaphores_of(device)->gated_signals, DM_KEY(semaphore)))
        dm_scheduler_await_gate(dm_schedule_of(device),
                                dm_map_remove(&semaphores_of(device)->gated_signals, DM_KEY(semaphore)));
}

void dm_semaphore_after_signal(struct dm_device *device, VkSemaphore semaphore)
{
    if (!dm_schedule_of(device)->closed_gates ||
        dm_map_get(&semaphores_of(device)->timelines, DM_KEY(semaphore)))
        return;
    /* Any queue's gate counts, since the signal may depend on it through a timeline. */
    uint64_t gate = dm_scheduler_newest_gate(dm_schedule_of(device));
    dm_map_remove(&semaphores_of(device)->gated_signals, DM_KEY(semaphore));
    if (gate && !dm_map_insert(&semaphores_of(device)->gated_signals, DM_KEY(semaphore), (uintptr_t)gate))
        dm_scheduler_await_gate(dm_schedule_of(device), gate);
}

static VkResult create_semaphore(VkDevice owner, const VkSemaphoreCreateInfo *info,
                                 const VkAllocationCallbacks *allocator, VkSemaphore *handle)
{
    struct dm_device *device = dm_device_of(owner);
    const VkSemaphoreTypeCreateInfo *type =
        dm_chain_find(info->pNext, VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO);
    VkResult result = dm_below(device, &dm_gates_feature)->CreateSemaphore(owner, info, allocator, handle);
    if (result != VK_SUCCESS || !type || type->semaphoreType != VK_SEMAPHORE_TYPE_TIMELINE ||
        dm_map_insert(&semaphores_of(device)->timelines, DM_KEY(*handle), true))
        return result;
    dm_below(device, &dm_gates_feature)->DestroySemaphore(owner, *handle, allocator);
    return VK_ERROR_OUT_OF_HOST_MEMORY;
}

static void destroy_semaphore(VkDevice owner, VkSemaphore handle, const VkAllocationCallbacks *allocator)
{
    struct dm_device *device = dm_device_of(owner);
    dm_map_remove(&semaphores_of(device)->timelines, DM_KEY(handle));
    dm_map_remove(&semaphores_of(device)->gated_signals, DM_KEY(handle));
    dm_below(device, &dm_gates_feature)->DestroySemaphore(owner, handle, allocator);
}

static VkResult present(VkQueue queue, const VkPresentInfoKHR *info)
{
    struct dm_device *device = dm_device_of(queue);
    for (uint32_t i = 0; i < info->waitSemaphoreCount; i++)
        dm_semaphore_before_wait(device, info->pWaitSemaphores[i]);
    return dm_below(device, &dm_gates_feature)->QueuePresentKHR(queue, info);
}

static VkResult bind_sparse(VkQueue queue, uint32_t count, const VkBindSparseInfo *infos, VkFence fence)
{
    struct dm_device *device = dm_device_of(queue);
    for (uint32_t batch = 0; batch < count; batch++) {
        for (uint32_t i = 0; i < infos[batch].waitSemaphoreCount; i++)
            dm_semaphore_before_wait(device, infos[batch].pWaitSemaphores[i]);
        for (uint32_t i = 0; i < infos[batch].signalSemaphoreCount; i++)
            dm_semaphore_after_signal(device, infos[batch].pSignalSemaphores[i]);
    }
    return dm_below(device, &dm_gates_feature)->QueueBindSparse(queue, count, infos, fence);
}

static const struct dm_hook hooks[] = {
    DM_HOOK(CreateSemaphore, create_semaphore),
    DM_HOOK(DestroySemaphore, destroy_semaphore),
    DM_HOOK(QueuePresentKHR, present),
    DM_HOOK(QueueBindSparse, bind_sparse),
    {0},
};

static enum dm_start start(struct dm_device *device, const struct dm_device_request *request)
{
    bool has_timelines =
        DM_HAS_1_2_FEATURE(request->info.pNext, TIMELINE_SEMAPHORE, TimelineSemaphore, timelineSemaphore);
    dm_schedule_of(device)->can_gate = has_timelines && dm_measure_of(device)->channel_count;
    return dm_schedule_of(device)->can_gate ? DM_START_ON : DM_START_OFF;
}

static void finish(struct dm_device *device)
{
    dm_map_finish(&semaphores_of(device)->timelines, NULL);
    dm_map_finish(&semaphores_of(device)->gated_signals, NULL);
}

struct dm_feature dm_gates_feature = {
    .device_size = sizeof(struct semaphores),
    .start = start,
    .finish = finish,
    .hooks = (const struct dm_hook *const[]){hooks, NULL},
};
