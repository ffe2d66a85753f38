/* Memory that receives a copy of a target or of indirect arguments, and the commands that fill it. */
#pragma once

#include "layer/vulkan/core/memory.h"
#include "layer/vulkan/inspect/scratch.h"

/* Where something lies in the application's memory: in `buffer`, or else in the image. */
struct dm_origin {
    VkBuffer buffer;
    VkDeviceSize offset, size;
    struct dm_surface surface;
    VkImageLayout layout;
};

/* A zeroed one is empty. */
struct dm_staging {
    struct dm_block *block; /* For arguments, */
    struct dm_buffer own;   /* and for a picture. */
    struct dm_scratch resolved;
    uint64_t size, charge; /* Bytes copied, and bytes counted against the limit. */
    uint32_t scale;        /* Only one row in so many was copied. */
};

/*
 * Records a copy that leaves the origin as it was, in any state of the queue outside a render pass. Copies
 * that `will_be_saved` may fill only half of the memory limit. Returns NULL, or why nothing was copied.
 */
const char *dm_staging_fill(struct dm_staging *staging, struct dm_device *device, VkCommandBuffer commands,
                            const struct dm_origin *origin, bool will_be_saved);
/* The same, from a copy that its command buffer's next run will overwrite. */
const char *dm_staging_save(struct dm_staging *staging, struct dm_device *device, VkCommandBuffer commands,
                            const struct dm_staging *from);
void dm_staging_finish(struct dm_staging *staging, struct dm_device *device);

static inline const void *dm_staging_bytes(const struct dm_staging *staging)
{
    return staging->block ? staging->block->bytes : staging->own.bytes;
}
