/* The application's objects, one for each handle. Features keep what they know of one in its addons. */
#pragma once

#include "base/addon.h"
#include "layer/vulkan/core/device.h"

/* Each kind's structure starts with this. */
struct dm_object {
    VkObjectType type;
    uint64_t handle;
    _Atomic uint32_t name; /* The application's, as a string of the capture. */
    /* What it stands on: a view's image, or a framebuffer's first view. That may be destroyed first. */
    VkObjectType parent_type;
    uint64_t parent;
    struct dm_addons addons;
    void (*finish)(struct dm_object *object); /* Or NULL. */
};

struct dm_objects {
    PFN_vkVoidFunction next_commands[DM_COMMAND_COUNT];
    struct dm_map by_key;
    bool hashes_shaders, keeps_code; /* A feature that needs these sets them when it starts. */
};

extern struct dm_feature dm_objects_feature;

static inline struct dm_objects *dm_objects_of(const struct dm_device *device)
{
    return device->states[dm_objects_feature.place];
}

/* NULL for a null handle, and for a kind that is not tracked. */
void *dm_object_find(const struct dm_device *device, VkObjectType type, uint64_t handle);
/* A zeroed object of `size` bytes, or NULL. */
void *dm_object_create(VkObjectType type, size_t size);
/* Takes the object, which may be NULL, and tells the features. False when memory ran out. */
bool dm_object_add(struct dm_device *device, void *object, uint64_t handle, const void *info);
void dm_object_forget(struct dm_device *device, VkObjectType type, uint64_t handle);
/* Forgets those that the application did not destroy. */
void dm_objects_finish(struct dm_device *device);

/* Defines create_<Name>, which keeps what describe(device, info) returns. */
#define DM_CREATE_HOOK(Name, Kind, Info, describe) \
    static VkResult create_##Name(VkDevice owner, const Info *info, const VkAllocationCallbacks *allocator, \
                                  Vk##Kind *handle) \
    { \
        struct dm_device *device = dm_device_of(owner); \
        VkResult result = device->next.Create##Name(owner, info, allocator, handle); \
        if (result != VK_SUCCESS || dm_object_add(device, describe(device, info), DM_KEY(*handle), info)) \
            return result; \
        device->next.Destroy##Kind(owner, *handle, allocator); \
        return VK_ERROR_OUT_OF_HOST_MEMORY; \
    }

#define DM_DESTROY_HOOK(Kind, type) \
    static void destroy_##Kind(VkDevice owner, Vk##Kind handle, const VkAllocationCallbacks *allocator) \
    { \
        struct dm_device *device = dm_device_of(owner); \
        dm_object_forget(device, type, DM_KEY(handle)); \
        device->next.Destroy##Kind(owner, handle, allocator); \
    }

/* Both hooks of a kind that is made one at a time, and their entries in a table. */
#define DM_TRACK(Kind, type, describe) \
    DM_CREATE_HOOK(Kind, Kind, Vk##Kind##CreateInfo, describe) \
    DM_DESTROY_HOOK(Kind, type)
#define DM_TRACKING_HOOKS(Kind) DM_HOOK(Create##Kind, create_##Kind), DM_HOOK(Destroy##Kind, destroy_##Kind)
