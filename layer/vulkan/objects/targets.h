/* What draws render into: the facts about render passes and image views that derived counters need. */
#pragma once

#include "layer/vulkan/objects/object.h"

struct dm_target {
    uint32_t pixels;           /* Of the render area. */
    uint32_t pass;             /* Tells apart the render passes of one recording. */
    uint16_t color_bytes : 15; /* Of one sample in all colour attachments. */
    uint16_t has_depth : 1;    /* Or stencil. */
    uint8_t samples;           /* 0 in a secondary command buffer that takes its target from the primary. */
    uint8_t views;
};

/* An image or a view of one. */
struct dm_image {
    struct dm_object object;
    uint16_t texel_bytes;
    uint8_t samples;
};

struct dm_render_pass {
    struct dm_object object;
    struct dm_target subpasses[]; /* Without `pixels` and `pass`. */
};

extern const struct dm_hook dm_target_hooks[];

struct dm_target dm_target_of_rendering(const struct dm_device *device, const VkRenderingInfo *info);

static inline uint8_t dm_count_views(uint32_t view_mask)
{
    return view_mask ? (uint8_t)__builtin_popcount(view_mask) : 1;
}

static inline struct dm_target dm_target_resolve(struct dm_target target, struct dm_target inherited)
{
    return target.samples ? target : inherited;
}
