/* A physical device: what it can count. Probed on first need, then frozen, so any thread may read it. */
#pragma once

#include "layer/vulkan/core/instance.h"
#include "metrics/portable.h"

struct dm_family {
    VkQueueFamilyProperties properties;
    struct dm_portable_source portable;
    struct dm_catalog catalog;
    /* In the extension's order, which is by scope: the CTS needs command-buffer scope to come last. */
    DM_ARRAY(const struct dm_counter *) counters;
};

struct dm_gpu {
    VkPhysicalDevice handle;
    struct dm_instance *instance;
    VkPhysicalDeviceProperties properties;
    VkPhysicalDeviceFeatures features;
    VkExtensionProperties *extensions;
    uint32_t extension_count;
    /* NULL when the instance has neither Vulkan 1.1 nor the extension. */
    PFN_vkGetPhysicalDeviceFeatures2 get_features2;
    PFN_vkGetPhysicalDeviceProperties2 get_properties2;

    VkDriverId driver_id; /* 0 when the driver does not say. */
    char driver_description[VK_MAX_DRIVER_NAME_SIZE + VK_MAX_DRIVER_INFO_SIZE];
    bool has_mesh_queries;
    bool lacks_timestamps; /* On every queue. Streams are then summed over whole executions, by host times. */
    bool can_calibrate;    /* Its timestamps can be placed on CLOCK_MONOTONIC, as streams need. */

    struct dm_probe probe;
    struct dm_family *families;
    uint32_t family_count;
};

VkResult dm_gpu_get(VkPhysicalDevice handle, struct dm_gpu **gpu);
void dm_gpus_finish(struct dm_instance *instance);
/* Fills one structure if the device has the extension that defines it. */
void dm_gpu_read_feature(const struct dm_gpu *gpu, const char *extension, void *structure);

bool dm_gpu_has_extension(const struct dm_gpu *gpu, const char *name);
/* The first of the `allowed` types that has all these properties. Without one, `type` is left alone. */
bool dm_gpu_find_memory_type(const struct dm_gpu *gpu, uint32_t allowed, VkMemoryPropertyFlags properties,
                             uint32_t *type);

/* The next layer's extensions, for free(). */
VkResult dm_read_extensions(VkPhysicalDevice handle, VkExtensionProperties **extensions, uint32_t *count);
bool dm_extensions_include(const VkExtensionProperties *extensions, uint32_t count, const char *name);
