/* What images and views are like. Targets and indirect buffers are created so that they can be copied from.
 */
#pragma once

#include "layer/vulkan/inspect/state.h"

/* An image, or the part of one that a view shows. */
struct dm_surface {
    VkImage image;
    VkFormat format, image_format;
    VkExtent3D extent;       /* Of its first mip. */
    VkImageUsageFlags usage; /* As the application asked. */
    uint32_t mip, mips, layer, layers, samples;
    bool is_volume, is_widened;
    const char *refusal; /* Why it cannot be copied from, or NULL. */
    /* Other images may share these bytes. */
    VkDeviceMemory memory;
    VkDeviceSize memory_begin, memory_end;
};

extern const struct dm_hook dm_resource_hooks[];

/* NULL when unknown. */
const struct dm_surface *dm_surface_of_image(const struct dm_device *device, VkImage image);
const struct dm_surface *dm_surface_of_view(const struct dm_device *device, VkImageView view);
/* Whether a write to one may change the first mip and layer of the other. */
bool dm_surface_covers(const struct dm_surface *written, const struct dm_surface *pictured);
