/*
 * A binary semaphore may be waited on only once all that its signal depends on has been submitted
 * (VUID-vkQueueSubmit-pWaitSemaphores-03238), and a closed gate has not been. So a wait on one that was
 * signalled behind a gate is held back until the gate opens.
 */
#pragma once

#include "layer/vulkan/core/device.h"

void dm_semaphore_before_wait(struct dm_device *device, VkSemaphore semaphore);
void dm_semaphore_after_signal(struct dm_device *device, VkSemaphore semaphore);
