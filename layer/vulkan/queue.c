#include "layer/vulkan/queue.h"

#include "layer/vulkan/device.h"

bool dm_queues_add(struct dm_device *device, const VkDeviceQueueCreateInfo *info)
{
    bool is_new_family = true;
    DM_EACH (family, &device->families)
        is_new_family &= *family != info->queueFamilyIndex;
    bool added = !is_new_family || DM_PUSH(&device->families, info->queueFamilyIndex);
    for (uint32_t i = 0; added && i < info->queueCount; i++)
        added =
            DM_PUSH(&device->queues,
                    (struct dm_queue){.flags = info->flags, .family = info->queueFamilyIndex, .index = i});
    return added;
}

struct dm_queue *dm_queue_of(const struct dm_device *device, VkQueue handle)
{
    struct dm_queue *queue = device->queues.items;
    while (queue->handle != handle)
        queue++;
    return queue;
}

static void note_handle(struct dm_device *device, VkDeviceQueueCreateFlags flags, uint32_t family,
                        uint32_t index, VkQueue handle)
{
    DM_EACH (queue, &device->queues) {
        if (queue->flags == flags && queue->family == family && queue->index == index)
            queue->handle = handle;
    }
}

static VKAPI_ATTR void VKAPI_CALL get_queue(VkDevice owner, uint32_t family, uint32_t index, VkQueue *handle)
{
    struct dm_device *device = dm_device_of(owner);
    device->next.GetDeviceQueue(owner, family, index, handle);
    note_handle(device, 0, family, index, *handle);
}

static VKAPI_ATTR void VKAPI_CALL get_queue2(VkDevice owner, const VkDeviceQueueInfo2 *info, VkQueue *handle)
{
    struct dm_device *device = dm_device_of(owner);
    device->next.GetDeviceQueue2(owner, info, handle);
    note_handle(device, info->flags, info->queueFamilyIndex, info->queueIndex, *handle);
}

const struct dm_hook dm_queue_hooks[] = {
    DM_HOOK(GetDeviceQueue, get_queue),
    DM_HOOK(GetDeviceQueue2, get_queue2),
    {0},
};
