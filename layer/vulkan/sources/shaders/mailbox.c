#include "layer/vulkan/sources/shaders/mailbox.h"

static bool is_possible(const struct dm_interposer *interposer)
{
    const struct dm_device *device = interposer->device;
    uint32_t dispatching_queues = 0;
    DM_EACH (queue, &device->queues)
        dispatching_queues +=
            (device->gpu->families[queue->family].properties.queueFlags & VK_QUEUE_COMPUTE_BIT) != 0;
    /* VK_QCOM_tile_shading allows dispatches inside a render pass. */
    return dispatching_queues == 1 &&
           !interposer->next.GetDeviceProcAddr(interposer->handle, "vkCmdDispatchTileQCOM");
}

VkDeviceAddress dm_mailbox_address(struct dm_interposer *interposer)
{
    struct dm_addressed_buffer *mailbox = &interposer->mailbox;
    pthread_mutex_lock(&interposer->mailbox_mutex);
    if (!mailbox->address && is_possible(interposer) &&
        dm_addressed_buffer_init(mailbox, interposer->device, sizeof(VkDeviceAddress), false) != VK_SUCCESS) {
        dm_addressed_buffer_finish(mailbox, interposer->device);
        *mailbox = (struct dm_addressed_buffer){0};
    }
    VkDeviceAddress address = mailbox->address;
    pthread_mutex_unlock(&interposer->mailbox_mutex);
    return address;
}

static void barrier(const struct dm_interposer *interposer, VkCommandBuffer commands)
{
    VkPipelineStageFlags stages = VK_PIPELINE_STAGE_TRANSFER_BIT | VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT;
    VkMemoryBarrier memory = {.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                              .srcAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
                              .dstAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT | VK_ACCESS_SHADER_READ_BIT};
    interposer->device->next.CmdPipelineBarrier(commands, stages, stages, 0, 1, &memory, 0, NULL, 0, NULL);
}

void dm_mailbox_post(const struct dm_interposer *interposer, VkCommandBuffer commands, VkDeviceAddress slot)
{
    barrier(interposer, commands);
    interposer->next.CmdUpdateBuffer(commands, interposer->mailbox.buffer, 0, sizeof(slot), &slot);
    barrier(interposer, commands);
}
