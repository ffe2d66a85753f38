/*
 * How a layout's shaders learn where to count. Every layout with room gets the same push range, so layouts
 * that were compatible stay so. One without is left alone, and its twins get a copy with one more descriptor
 * set.
 */
#pragma once

#include "layer/vulkan/sources/shaders/state.h"

enum {
    DM_FOLLOWED_SETS = 8
};

struct dm_layout {
    const struct dm_device *device;
    _Atomic uint32_t references; /* The application's handle, and twins that bind `spare`. */
    bool has_room;
    bool has_independent_sets;
    uint32_t set_count;
    struct {
        uint64_t compatibility; /* Equal in layouts that are compatible for this set. */
        uint32_t dynamic_offsets;
    } sets[DM_FOLLOWED_SETS];
    /* Without room it has one of these: the copy, whose set `set_count` is ours, or why there is none. */
    VkPipelineLayout spare;
    const char *obstacle;
};

/* NULL for a null handle. */
static inline struct dm_layout *dm_layout_of(const struct dm_counting *counting, VkPipelineLayout handle)
{
    return dm_map_pointer(&counting->layouts, DM_KEY(handle));
}

/* Takes NULL too. */
void dm_layout_release(void *layout);

/* Replaces the ranges by the common one, unless they leave no room for the address. */
bool dm_widen_ranges(const struct dm_counting *counting, uint32_t *count, const VkPushConstantRange **ranges);

/* Finish them also after a failure. */
VkResult dm_layouts_init(struct dm_counting *counting);
void dm_layouts_finish(struct dm_counting *counting);
