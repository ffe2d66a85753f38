#include "layer/vulkan/sources/shaders/mailbox.h"

static bool is_possible(const struct dm_counting *counting)
{
    const struct dm_device *device = counting->device;
    uint32_t dispatching_queues = 0;
    DM_EACH (queue, &device->queues)
        dispatching_queues +=
            (device->gpu->families[queue->family].properties.queueFlags & VK_QUEUE_COMPUTE_BIT) != 0;
    /* VK_QCOM_tile_shading allows dispatches inside a render pass. */
    return dispatching_queues == 1 &&
           !counting->device->next.GetDeviceProcAddr(counting->device->handle, "vkCmdDispatchTileQCOM");
}

VkDeviceAddress dm_mailbox_address(struct dm_counting *counting)
{
    struct dm_buffer *mailbox = &counting->mailbox;
    dm_lock(&counting->tallies.lock, DM_LOCK_SHADERS);
    if (!mailbox->address && is_possible(counting) &&
        dm_buffer_init(mailbox, counting->device, sizeof(VkDeviceAddress), DM_BUFFER_ADDRESSED) !=
            VK_SUCCESS) {
        dm_buffer_finish(mailbox, counting->device);
        *mailbox = (struct dm_buffer){0};
    }
    VkDeviceAddress address = mailbox->address;
    dm_unlock(&counting->tallies.lock, DM_LOCK_SHADERS);
    return address;
}

static void barrier(const struct dm_counting *counting, VkCommandBuffer commands)
{
    VkPipelineStageFlags stages = VK_PIPELINE_STAGE_TRANSFER_BIT | VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT;
    VkMemoryBarrier memory = {.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                              .srcAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
                              .dstAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT | VK_ACCESS_SHADER_READ_BIT};
    counting->device->next.CmdPipelineBarrier(commands, stages, stages, 0, 1, &memory, 0, NULL, 0, NULL);
}

void dm_mailbox_post(const struct dm_counting *counting, VkCommandBuffer commands, VkDeviceAddress slot)
{
    barrier(counting, commands);
    counting->device->next.CmdUpdateBuffer(commands, counting->mailbox.buffer, 0, sizeof(slot), &slot);
    barrier(counting, commands);
}
