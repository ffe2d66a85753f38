/* One batch of either vkQueueSubmit or vkQueueSubmit2, so that the rest of the layer needs one path. */
#pragma once

#include "layer/vulkan/core/device.h"

/* The two versions' arrays have different strides, so batches are addressed through their list. */
struct dm_batches {
    bool is_version2;
    uint32_t count;
    const void *infos;
};

struct dm_batch {
    VkSubmitInfo *one; /* Exactly one of these is set. */
    VkSubmitInfo2 *two;
};

/* One command buffer of a rewritten batch. */
struct dm_batch_entry {
    VkCommandBuffer handle;
    uint32_t like; /* The original entry whose device mask it takes. */
};

/* Writable only in a list that dm_batches_copy made. */
struct dm_batch dm_batch_at(const struct dm_batches *batches, uint32_t index);
/* False when memory ran out. */
bool dm_batches_copy(struct dm_batches *batches, struct dm_arena *arena);
VkResult dm_batches_submit(const struct dm_device_functions *functions, VkQueue queue,
                           const struct dm_batches *batches, uint32_t first, uint32_t count, VkFence fence);

const void **dm_batch_chain(struct dm_batch batch);
bool dm_batch_is_protected(struct dm_batch batch);
uint32_t dm_batch_size(struct dm_batch batch);
VkCommandBuffer dm_batch_command_buffer(struct dm_batch batch, uint32_t index);
/* False when memory ran out, or the batch's device masks lie behind a structure that we do not know. */
bool dm_batch_replace(struct dm_batch batch, struct dm_arena *arena, const struct dm_batch_entry *entries,
                      uint32_t count);

typedef void dm_semaphore_visitor(struct dm_device *device, VkSemaphore semaphore);
void dm_batch_visit_waits(struct dm_batch batch, struct dm_device *device, dm_semaphore_visitor *visit);
void dm_batch_visit_signals(struct dm_batch batch, struct dm_device *device, dm_semaphore_visitor *visit);
