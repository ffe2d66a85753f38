#include "layer/vulkan/capture/identity.h"

struct identity {
    struct dm_addon addon;
    uint32_t shaders;
};

static const struct dm_addon_type identity_type = {.size = sizeof(struct identity)};

uint32_t dm_name_of(const struct dm_device *device, const struct dm_object *object)
{
    for (; object;
         object = object->parent ? dm_object_find(device, object->parent_type, object->parent) : NULL) {
        if (object->name)
            return object->name;
    }
    return 0;
}

uint32_t dm_shaders_of(const struct dm_pipeline *pipeline)
{
    const struct identity *identity =
        pipeline ? dm_addon_find(&pipeline->object.addons, &identity_type) : NULL;
    return identity ? identity->shaders : 0;
}

void dm_identity_name(const struct dm_device *device, struct dm_object *object, const char *name)
{
    object->name = dm_writer_string(device->writer, name);
}

void dm_identity_object_made(struct dm_device *device, struct dm_object *object, const void *info)
{
    struct identity *identity =
        object->type == VK_OBJECT_TYPE_PIPELINE ? dm_addon_get(&object->addons, &identity_type) : NULL;
    if (identity)
        identity->shaders = dm_writer_string(
            device->writer, dm_name_shaders(((struct dm_pipeline *)object)->hashes, ~0U).text);
}
