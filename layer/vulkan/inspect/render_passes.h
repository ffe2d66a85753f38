/* What inspection knows of render pass objects and framebuffers. */
#pragma once

#include "layer/vulkan/inspect/draw_state.h"
#include "layer/vulkan/inspect/state.h"

struct dm_pass_facts {
    struct dm_addon addon;
    DM_ARRAY(struct dm_target_formats) subpasses;
    /* The attachment that is pictured, or VK_ATTACHMENT_UNUSED. */
    uint32_t pictured, view_mask;
    VkImageLayout final_layout;
    bool discards_picture;
    VkRenderPass storing; /* If so, a compatible pass that stores it. */
};

struct dm_framebuffer_facts {
    struct dm_addon addon;
    DM_ARRAY(VkImageView) views;
};

extern const struct dm_hook dm_pass_object_hooks[];

/* NULL when memory ran out. */
const struct dm_pass_facts *dm_pass_facts_of(const struct dm_device *device, VkRenderPass handle);
const struct dm_framebuffer_facts *dm_framebuffer_facts_of(const struct dm_device *device,
                                                           VkFramebuffer handle);
