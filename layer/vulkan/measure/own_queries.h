/* The application's own queries, which always win their track. */
#pragma once

#include "layer/vulkan/core/dispatch.h"

extern const struct dm_hook dm_own_query_hooks[];
