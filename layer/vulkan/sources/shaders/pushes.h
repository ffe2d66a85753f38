/*
 * The application's push constants in one command buffer. A push through a widened layout reaches every
 * stage, and so overwrites what was pushed for the other bind points. Theirs are pushed again when needed.
 */
#pragma once

#include "layer/vulkan/sources/shaders/state.h"

enum dm_bind_point {
    DM_POINT_GRAPHICS,
    DM_POINT_COMPUTE,
    DM_POINT_RAYS,
    DM_POINT_COUNT
};

enum {
    DM_PUSH_WORDS = DM_PUSH_LIMIT / sizeof(uint32_t)
};

/* Words from `end` on are undefined. One that was never pushed has no stages. */
struct dm_push_copy {
    uint32_t end;
    uint32_t values[DM_PUSH_WORDS];
    VkShaderStageFlags stages[DM_PUSH_WORDS];
    VkPipelineLayout layouts[DM_PUSH_WORDS];
};

struct dm_pushes {
    VkDeviceAddress address;                /* The slot address that is in place, or 0. */
    uint32_t used_points, disturbed_points; /* A bit for each dm_bind_point. */
    struct dm_push_copy copies[DM_POINT_COUNT];
};

struct dm_bindings;

/* For stages of one bind point. */
enum dm_bind_point dm_bind_point_of(VkShaderStageFlags stages);
/* A bit for each dm_bind_point. */
uint32_t dm_bind_points_of(VkShaderStageFlags stages);

void dm_pushes_clear(struct dm_pushes *pushes);
void dm_pushes_restore(struct dm_bindings *bindings, enum dm_bind_point point);
void dm_push_address(struct dm_bindings *bindings, VkDeviceAddress address);
