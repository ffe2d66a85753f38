/*
 * For compute shaders whose push constants leave no room: the slot's address goes to a fixed place in memory
 * before each dispatch. Two queues would overwrite each other's, and a render pass allows no such write.
 */
#pragma once

#include "layer/vulkan/sources/shaders/state.h"

/* Makes the mailbox on first use. 0 when the device cannot have one, or memory ran out. */
VkDeviceAddress dm_mailbox_address(struct dm_counting *counting);
void dm_mailbox_post(const struct dm_counting *counting, VkCommandBuffer commands, VkDeviceAddress slot);
