/* The query commands: a performance query becomes a range, and other queries go on down. */
#pragma once

#include "layer/vulkan/extension/runs.h"

/* Beside a command buffer. A pool cannot be destroyed while a recording uses it. */
struct dm_query_cache {
    VkQueryPool handle;
    struct dm_counter_pool *pool;
    struct dm_runs *runs;
    bool is_ours_alone; /* It is a pool of ours, and no source's pool stands under it. */
};

extern const struct dm_hook dm_query_command_hooks[];
