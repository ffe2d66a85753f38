/* The fixed-function state of a draw, whether a pipeline or a command set it. */
#pragma once

#include <stdbool.h>

#include "layer/vulkan/core/compat.h"

/* Of the first viewport, and of the first colour attachment. */
#define DM_STATE_FIELDS(X) \
    X(VkPrimitiveTopology, topology) \
    X(VkViewport, viewport) \
    X(VkRect2D, scissor) \
    X(VkBool32, discards) \
    X(VkCullModeFlags, cull_mode) \
    X(VkFrontFace, front_face) \
    X(VkBool32, tests_depth) \
    X(VkBool32, writes_depth) \
    X(VkCompareOp, depth_comparison) \
    X(VkBool32, tests_stencil) \
    X(VkSampleCountFlagBits, samples) \
    X(VkBool32, blends) \
    X(VkColorBlendEquationEXT, equation) \
    X(VkColorComponentFlags, write_mask)

enum dm_state_field {
#define X(type, name) DM_FIELD_##name,
    DM_STATE_FIELDS(X)
#undef X
};

#define DM_FIELD(name) (1U << DM_FIELD_##name)

struct dm_draw_state {
    uint32_t known; /* DM_FIELD bits. */
#define X(type, name) type name;
    DM_STATE_FIELDS(X)
#undef X
};

#define DM_STATE_SET(state, name, ...) ((state)->name = (__VA_ARGS__), (state)->known |= DM_FIELD(name))

static inline void dm_state_merge(struct dm_draw_state *state, const struct dm_draw_state *newer)
{
#define X(type, name) \
    if (newer->known & DM_FIELD(name)) \
        state->name = newer->name;
    DM_STATE_FIELDS(X)
#undef X
    state->known |= newer->known;
}

enum {
    DM_COLOR_LIMIT = 8
};

/* Of a subpass's attachments. An absent one is VK_FORMAT_UNDEFINED. */
struct dm_target_formats {
    VkFormat colors[DM_COLOR_LIMIT];
    VkFormat depth, stencil;
};

static inline bool dm_formats_have_color(const struct dm_target_formats *formats)
{
    bool has_color = false;
    for (int i = 0; i < DM_COLOR_LIMIT; i++)
        has_color |= formats->colors[i] != VK_FORMAT_UNDEFINED;
    return has_color;
}

static inline struct dm_target_formats dm_formats_from(uint32_t count, const VkFormat *colors, VkFormat depth,
                                                       VkFormat stencil)
{
    struct dm_target_formats formats = {.depth = depth, .stencil = stencil};
    for (uint32_t i = 0; colors && i < count && i < DM_COLOR_LIMIT; i++)
        formats.colors[i] = colors[i];
    return formats;
}
