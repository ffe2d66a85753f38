#include "layer/vulkan/objects/query_pool.h"

static void *describe(const struct dm_device *device, const VkQueryPoolCreateInfo *info)
{
    struct dm_query_pool *pool = dm_object_create(VK_OBJECT_TYPE_QUERY_POOL, sizeof(*pool));
    if (pool)
        pool->type = info->queryType;
    return pool;
}

DM_TRACK(QueryPool, VK_OBJECT_TYPE_QUERY_POOL, describe)

const struct dm_hook dm_query_pool_hooks[] = {DM_TRACKING_HOOKS(QueryPool), {0}};
