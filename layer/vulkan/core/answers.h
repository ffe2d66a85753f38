/* Adds the features' extensions and structures to what a physical device says of itself. */
#pragma once

#include "layer/vulkan/core/dispatch.h"

extern const struct dm_hook dm_answer_hooks[];
