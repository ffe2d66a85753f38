/* What is known of particular drivers' counters: how they must be used, and what they mean. */
#pragma once

#include "layer/vulkan/core/gpu.h"

enum dm_driver_quirk {
    DM_QUIRK_ONE_PASS_POOLS = 1, /* The passes of a pool overwrite each other's results. */
    DM_QUIRK_NEEDS_PRIMING = 2,  /* A secondary's queries read 0 until a primary's query has run. */
    DM_QUIRK_PINS_CLOCKS = 4,    /* While the profiling lock is held. */
    DM_QUIRK_SERIALISES = 8,     /* A query waits for the GPU to go idle. */
    DM_QUIRK_WHOLE_PASSES = 16,  /* A query inside a render pass splits it, and so changes what it costs. */
};

struct dm_counter_quirk {
    VkDriverId driver;
    uint32_t fixed_in;                     /* The first version that is known to be right, or 0. */
    const char *name;                      /* A glob. */
    const char *fault;                     /* Why it is not listed, or NULL. */
    bool is_percent;                       /* Whatever unit it claims. */
    bool is_per_cycle;                     /* A mean that is weighted by cycles is exact. */
    const struct dm_counter_info *neutral; /* The member of the Hardware family that means the same. */
};

/* dm_driver_quirk bits. */
uint32_t dm_driver_quirks(const struct dm_gpu *gpu);
/* Never NULL. */
const struct dm_counter_quirk *dm_counter_quirk(const struct dm_gpu *gpu, const char *name);
