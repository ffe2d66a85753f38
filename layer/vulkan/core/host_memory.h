/*
 * Memory that the host reads while the GPU writes it. GFXReconstruct answers vkMapMemory with a guarded copy:
 * a read snapshots a page, and the next submit writes the snapshot back over the GPU's results. So above that
 * layer we import pages of our own, which need no mapping.
 */
#pragma once

#include "layer/vulkan/core/device_request.h"

struct dm_device;

/* Returns whether the device will import memory. */
bool dm_host_memory_request(struct dm_device_request *request);

/* Only on a device that imports memory: what a buffer must be created with. */
extern const VkExternalMemoryBufferCreateInfo dm_importing_buffer;
/* Also binds it. `chain` goes to the allocation. Whatever the result, free `*memory` and then `*pages`. */
VkResult dm_host_memory_import(const struct dm_device *device, VkBuffer buffer, const void *chain,
                               VkDeviceMemory *memory, void **pages);
/* On any other device. It refuses a guarded copy. */
VkResult dm_host_memory_map(const struct dm_device *device, VkDeviceMemory memory, void **bytes);
