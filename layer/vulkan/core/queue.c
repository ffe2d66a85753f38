#include "layer/vulkan/core/queue.h"

uint32_t dm_queue_index(const struct dm_device *device, VkQueue handle)
{
    uint32_t index = 0;
    while (device->queues.items[index].handle != handle)
        index++;
    return index;
}

static void note_handle(struct dm_device *device, VkDeviceQueueCreateFlags flags, uint32_t family,
                        uint32_t index, VkQueue handle)
{
    DM_EACH (queue, &device->queues) {
        if (queue->flags == flags && queue->family == family && queue->index == index)
            queue->handle = handle;
    }
}

static void get_queue(VkDevice owner, uint32_t family, uint32_t index, VkQueue *handle)
{
    struct dm_device *device = dm_device_of(owner);
    device->next.GetDeviceQueue(owner, family, index, handle);
    note_handle(device, 0, family, index, *handle);
}

static void get_queue2(VkDevice owner, const VkDeviceQueueInfo2 *info, VkQueue *handle)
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
