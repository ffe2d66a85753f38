/* Follows the descriptors that a command buffer has bound, and lists the images that an action can reach. */
#pragma once

#include "layer/vulkan/inspect/notes.h"

extern const struct dm_hook dm_bound_image_hooks[];

/* Those of the bindings that its shaders declare, since sets stay bound long after their last use. */
void dm_bound_images_note(struct dm_recorder *recorder, struct dm_action *action);
