/* vkQueueSubmit and vkQueueSubmit2: puts an execution around each measured command buffer. */
#pragma once

#include "layer/vulkan/dispatch.h"

extern const struct dm_hook dm_submit_hooks[];
