/* Follows a command buffer into and out of render passes. */
#pragma once

#include "layer/vulkan/objects/command_buffer.h"

struct dm_pass_start {
    /* A render pass and its framebuffer, or else the first view alone. Any may be NULL. */
    const struct dm_object *pass, *target;
    VkExtent2D area;
    bool resumes;
};

extern const struct dm_hook dm_render_pass_hooks[];

/* Sets where a command buffer starts: outside any render pass, or in the one that it continues. */
void dm_render_pass_inherit(struct dm_command_buffer *buffer, const VkCommandBufferBeginInfo *info);
void dm_render_pass_ended(struct dm_command_buffer *buffer);
