/* What a record calls things: the application's names for its objects, and hashes of its shaders. */
#pragma once

#include "layer/vulkan/objects/pipeline.h"

/* Both give a string of the capture, or 0, also for NULL. An object without a name takes its parent's. */
uint32_t dm_name_of(const struct dm_device *device, const struct dm_object *object);
uint32_t dm_shaders_of(const struct dm_pipeline *pipeline);

/* Without memory these only leave the object nameless. */
void dm_identity_name(const struct dm_device *device, struct dm_object *object, const char *name);
void dm_identity_object_made(struct dm_device *device, struct dm_object *object, const void *info);
