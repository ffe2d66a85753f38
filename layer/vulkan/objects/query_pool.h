#pragma once

#include "layer/vulkan/objects/object.h"

struct dm_query_pool {
    struct dm_object object;
    VkQueryType type;
};

extern const struct dm_hook dm_query_pool_hooks[];
