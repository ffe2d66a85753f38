/* The application's VkDeviceCreateInfo, as the features change it on its way down. */
#pragma once

#include "layer/vulkan/core/gpu.h"

struct dm_device_request {
    VkDeviceCreateInfo info;
    const VkDeviceCreateInfo *original;
    const struct dm_gpu *gpu;
    struct dm_arena arena; /* It records a failure of any change. */
};

void dm_device_request_add_extension(struct dm_device_request *request, const char *name);
/* Takes away an extension that only the layer has, and its structure of features. */
void dm_device_request_withhold(struct dm_device_request *request, const char *name,
                                VkStructureType features);

/* The writable features of Vulkan 1.0, wherever the application put them. NULL when they are out of reach. */
VkPhysicalDeviceFeatures *dm_device_request_features(struct dm_device_request *request);

bool dm_enables_extension(const VkDeviceCreateInfo *info, const char *name);
bool dm_spans_several_gpus(const VkDeviceCreateInfo *info);

/* Whether a feature that Vulkan 1.2 took in is on, in the core structure or in its extension's. */
#define DM_HAS_1_2_FEATURE(chain, own_type, Own, name) \
    (dm_feature_is_on(chain, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES, \
                      offsetof(VkPhysicalDeviceVulkan12Features, name)) || \
     dm_feature_is_on(chain, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_##own_type##_FEATURES, \
                      offsetof(VkPhysicalDevice##Own##Features, name)))
/* Turns one on. The two structures may not stand together (VUID-VkDeviceCreateInfo-pNext-02830). */
#define DM_REQUEST_1_2_FEATURE(request, own_type, Own, name) \
    dm_device_request_enable(request, offsetof(VkPhysicalDeviceVulkan12Features, name), \
                             VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_##own_type##_FEATURES, \
                             offsetof(VkPhysicalDevice##Own##Features, name))

bool dm_feature_is_on(const void *chain, VkStructureType type, size_t offset);
void dm_device_request_enable(struct dm_device_request *request, size_t core_offset, VkStructureType type,
                              size_t offset);
