/*
 * Shader counting on one device. It gives each pipeline and shader object an instrumented twin, and binds
 * that for the draws of a measured range.
 */
#pragma once

#include "layer/vulkan/sources/shaders/tallies.h"

struct dm_counting {
    struct dm_device *device;
    VkShaderStageFlags storing_stages, subgroup_stages;
    /*
     * The one push range of every layout that has room, with the slot's address in its last 8 bytes.
     * Since they all agree, `layout`, which has nothing else, can push for any of them.
     */
    VkPushConstantRange range;
    VkPipelineLayout layout;
    struct dm_map roomy_layouts; /* The application's, by handle. */
    VkPipeline placeholders[2];  /* By bind point. See placeholder.h. */
    struct dm_buffer mailbox;    /* See mailbox.h. Made under the tallies' lock. */
    struct dm_tally_store tallies;
};

/* The push range ends here at the latest, since some drivers copy all of it for each draw. */
enum {
    DM_PUSH_LIMIT = 256
};

extern struct dm_feature dm_shaders_feature;
extern const struct dm_hook dm_layout_hooks[], dm_twin_object_hooks[], dm_push_hooks[], dm_draw_hooks[];

/* NULL for a device whose shaders cannot be counted. */
static inline struct dm_counting *dm_counting_of(const struct dm_device *device)
{
    return device->states[dm_shaders_feature.place];
}

static inline const struct dm_device_functions *dm_below_counting(const struct dm_counting *counting)
{
    return dm_below(counting->device, &dm_shaders_feature);
}

static inline uint32_t dm_address_offset(const struct dm_counting *counting)
{
    return counting->range.size - (uint32_t)sizeof(VkDeviceAddress);
}

/* Replaces the ranges by the common one, unless they leave no room for the address. */
bool dm_widen_ranges(const struct dm_counting *counting, uint32_t *count, const VkPushConstantRange **ranges);
