#include "layer/vulkan/objects/object.h"

static uint64_t key_of(VkObjectType type, uint64_t handle)
{
    return handle ^ (uint64_t)(uint8_t)type << 56;
}

void *dm_object_find(const struct dm_device *device, VkObjectType type, uint64_t handle)
{
    struct dm_object *object = dm_map_pointer(&dm_objects_of(device)->by_key, key_of(type, handle));
    return object && object->type == type ? object : NULL;
}

void *dm_object_create(VkObjectType type, size_t size)
{
    struct dm_object *object = calloc(1, size);
    if (object)
        object->type = type;
    return object;
}

static void destroy(void *value)
{
    struct dm_object *object = value;
    if (!object)
        return;
    dm_addons_finish(&object->addons);
    if (object->finish)
        object->finish(object);
    free(object);
}

bool dm_object_add(struct dm_device *device, void *made, uint64_t handle, const void *info)
{
    struct dm_object *object = made;
    if (!object ||
        !dm_map_insert(&dm_objects_of(device)->by_key, key_of(object->type, handle), (uintptr_t)object)) {
        destroy(object);
        return false;
    }
    object->handle = handle;
    DM_TELL(UP, device, object_made, device, object, info);
    return true;
}

void dm_object_forget(struct dm_device *device, VkObjectType type, uint64_t handle)
{
    destroy((void *)dm_map_remove(&dm_objects_of(device)->by_key, key_of(type, handle)));
}

void dm_objects_finish(struct dm_device *device)
{
    dm_map_finish(&dm_objects_of(device)->by_key, destroy);
}
