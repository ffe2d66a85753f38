#include "layer/vulkan/semaphores.h"

#include "layer/vulkan/chain.h"
#include "layer/vulkan/scheduler.h"

void dm_semaphore_before_wait(struct dm_device *device, VkSemaphore semaphore)
{
    if (dm_map_get(&device->gated_signals, DM_KEY(semaphore)))
        dm_scheduler_await_gate(device, dm_map_remove(&device->gated_signals, DM_KEY(semaphore)));
}

void dm_semaphore_after_signal(struct dm_device *device, VkSemaphore semaphore)
{
    if (!device->closed_gates || dm_map_get(&device->timeline_semaphores, DM_KEY(semaphore)))
        return;
    /* Any queue's gate counts, since the signal may depend on it through a timeline. */
    uint64_t gate = dm_scheduler_newest_gate(device);
    dm_map_remove(&device->gated_signals, DM_KEY(semaphore));
    if (gate && !dm_map_insert(&device->gated_signals, DM_KEY(semaphore), (uintptr_t)gate))
        dm_scheduler_await_gate(device, gate);
}

static VKAPI_ATTR VkResult VKAPI_CALL create_semaphore(VkDevice owner, const VkSemaphoreCreateInfo *info,
                                                       const VkAllocationCallbacks *allocator,
                                                       VkSemaphore *handle)
{
    struct dm_device *device = dm_device_of(owner);
    const VkSemaphoreTypeCreateInfo *type =
        dm_chain_find(info->pNext, VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO);
    VkResult result = device->next.CreateSemaphore(owner, info, allocator, handle);
    if (result != VK_SUCCESS || !type || type->semaphoreType != VK_SEMAPHORE_TYPE_TIMELINE ||
        dm_map_insert(&device->timeline_semaphores, DM_KEY(*handle), true))
        return result;
    device->next.DestroySemaphore(owner, *handle, allocator);
    return VK_ERROR_OUT_OF_HOST_MEMORY;
}

static VKAPI_ATTR void VKAPI_CALL destroy_semaphore(VkDevice owner, VkSemaphore handle,
                                                    const VkAllocationCallbacks *allocator)
{
    struct dm_device *device = dm_device_of(owner);
    dm_map_remove(&device->timeline_semaphores, DM_KEY(handle));
    dm_map_remove(&device->gated_signals, DM_KEY(handle));
    device->next.DestroySemaphore(owner, handle, allocator);
}

VKAPI_ATTR VkResult VKAPI_CALL dm_present(VkQueue queue, const VkPresentInfoKHR *info)
{
    struct dm_device *device = dm_device_of(queue);
    for (uint32_t i = 0; i < info->waitSemaphoreCount; i++)
        dm_semaphore_before_wait(device, info->pWaitSemaphores[i]);
    return device->next.QueuePresentKHR(queue, info);
}

static VKAPI_ATTR VkResult VKAPI_CALL bind_sparse(VkQueue queue, uint32_t count,
                                                  const VkBindSparseInfo *infos, VkFence fence)
{
    struct dm_device *device = dm_device_of(queue);
    for (uint32_t batch = 0; batch < count; batch++) {
        for (uint32_t i = 0; i < infos[batch].waitSemaphoreCount; i++)
            dm_semaphore_before_wait(device, infos[batch].pWaitSemaphores[i]);
        for (uint32_t i = 0; i < infos[batch].signalSemaphoreCount; i++)
            dm_semaphore_after_signal(device, infos[batch].pSignalSemaphores[i]);
    }
    return device->next.QueueBindSparse(queue, count, infos, fence);
}

const struct dm_hook dm_semaphore_hooks[] = {
    DM_HOOK(CreateSemaphore, create_semaphore),
    DM_HOOK(DestroySemaphore, destroy_semaphore),
    DM_HOOK(QueuePresentKHR, dm_present),
    DM_HOOK(QueueBindSparse, bind_sparse),
    {0},
};
