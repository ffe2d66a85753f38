/* The image that a multisampled target is resolved into, on its way to a buffer. */
#pragma once

#include "layer/vulkan/inspect/resources.h"

/* A zeroed one is empty. */
struct dm_scratch {
    VkImage image;
    VkDeviceMemory memory;
    /* Only a render pass can resolve depth. */
    VkImageView views[2];
    VkRenderPass pass;
    VkFramebuffer framebuffer;
};

/* Finish it whatever the result. For depth it must have all of the target's rows. */
bool dm_scratch_init(struct dm_scratch *scratch, const struct dm_device *device,
                     const struct dm_surface *target, uint32_t rows);
void dm_scratch_finish(const struct dm_scratch *scratch, const struct dm_device *device);
/* Takes each pixel's first sample. Both images are, and stay, depth and stencil attachments. */
void dm_scratch_resolve_depth(const struct dm_scratch *scratch, const struct dm_device *device,
                              VkCommandBuffer commands, VkExtent2D extent);
