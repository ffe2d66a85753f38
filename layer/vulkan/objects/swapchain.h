/* Swapchains, which own their images. */
#pragma once

#include "layer/vulkan/objects/object.h"

extern const struct dm_hook dm_swapchain_hooks[];
