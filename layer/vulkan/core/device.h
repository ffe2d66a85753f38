/* A device, and the features that are on for it. */
#pragma once

#include <vulkan/vk_layer.h>

#include "layer/session/session.h"
#include "layer/vulkan/core/device_request.h"
#include "layer/vulkan/core/readback.h"

struct dm_queue {
    VkQueue _Atomic handle; /* NULL until the application asks for the queue. */
    VkDeviceQueueCreateFlags flags;
    uint32_t family, index;
};

struct dm_device {
    VkDevice handle;
    struct dm_instance *instance;
    struct dm_gpu *gpu; /* NULL when the layer has nothing to do on this device; no feature is then on. */
    PFN_vkSetDeviceLoaderData set_loader_data;
    /* The capture and its file, to which any feature may add until it is stopped. Or NULL. */
    struct dm_session *session;
    struct dm_writer *writer;
    uint64_t wait_limit;
    bool imports_memory; /* See memory.h. */
    _Atomic bool has_unknown_commands, is_lost;
    DM_ARRAY(struct dm_queue) queues;
    DM_ARRAY(uint32_t) families; /* Those that it has queues of. */

    struct dm_feature_set features;
    void *states[DM_FEATURE_LIMIT]; /* By place. NULL for a feature that is off. */
    struct dm_device_functions next, below[DM_FEATURE_LIMIT];

    struct dm_lock spares_lock;
    struct dm_readback_heap readback;
};

VkResult dm_device_create(VkPhysicalDevice physical, const VkDeviceCreateInfo *info,
                          const VkAllocationCallbacks *allocator, VkDevice *handle, VkLayerDeviceLink link,
                          PFN_vkSetDeviceLoaderData set_loader_data);
void dm_device_destroy(VkDevice handle, const VkAllocationCallbacks *allocator);
/* Lets go of those that the application forgot to destroy, before the loader unloads their driver. */
void dm_devices_abandon(struct dm_instance *instance);
/* By a VkDevice, a VkQueue or a VkCommandBuffer. */
struct dm_device *dm_device_of(const void *handle);
/* What the application gets for a name: the uppermost hook, else the next layer's function. */
PFN_vkVoidFunction dm_device_function(struct dm_device *device, const char *name);

/* dm_below() for a command that dispatch.h does not list, by its core name. With no feature, the next
 * layer's. */
PFN_vkVoidFunction dm_function_below(struct dm_device *device, const struct dm_feature *feature,
                                     const char *name);

/* Where a feature's hook passes the application's call on. The layer's own calls go to device->next. */
static inline const struct dm_device_functions *dm_below(const struct dm_device *device,
                                                         const struct dm_feature *feature)
{
    return &device->below[feature->place];
}

/* For a recording that begins. One that can be resubmitted may run at any later time. */
static inline bool dm_may_be_inspected(const struct dm_device *device, VkCommandBufferUsageFlags usage)
{
    return device->session &&
           (usage & VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT ? device->session->inspects_soon
                                                                : device->session->inspects_later);
}

/* Passes the result on, noting a lost device. */
static inline VkResult dm_device_check(struct dm_device *device, VkResult result)
{
    if (result == VK_ERROR_DEVICE_LOST)
        device->is_lost = true;
    return result;
}
