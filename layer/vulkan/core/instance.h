#pragma once

#include "base/array.h"
#include "base/map.h"
#include "base/settings.h"
#include "layer/vulkan/core/feature.h"

struct dm_instance {
    VkInstance handle;
    struct dm_instance_functions next;
    VkInstanceCreateInfo *request; /* As it will go down. Only while features join. */
    uint32_t api_version;
    bool has_properties2_extension;
    bool has_memory_guard_below; /* See memory.h. */
    struct dm_settings settings;
    struct dm_feature_set features;
    struct dm_map gpus, devices;
    bool may_make_surface;         /* It enables the extension of some window system. */
    _Atomic bool has_made_surface; /* Noted under capture. */
};

VkResult dm_instance_create(const VkInstanceCreateInfo *info, const VkAllocationCallbacks *allocator,
                            VkInstance *handle, PFN_vkGetInstanceProcAddr resolve,
                            bool has_memory_guard_below);
void dm_instance_destroy(VkInstance handle, const VkAllocationCallbacks *allocator);
/* By a VkInstance or a VkPhysicalDevice. */
struct dm_instance *dm_instance_of(const void *handle);
/* Gives a Vulkan 1.0 instance an extension that 1.1 took in, with the one that all of those depend on. */
void dm_instance_need(struct dm_instance *instance, const char *extension);

bool dm_names_include(const char *const *names, uint32_t count, const char *name);
