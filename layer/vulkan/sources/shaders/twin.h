/* A pipeline or a shader object, with its instrumented counterpart. */
#pragma once

#include "layer/vulkan/sources/shaders/interposer.h"

enum {
    DM_ALL_SHADER_STAGES = (1 << DM_SPIRV_STAGE_COUNT) - 1
};

struct dm_twin {
    uint64_t original, instrumented; /* Handles. The second is 0 when nothing could be instrumented. */
    uint32_t stages, counted_stages; /* A bit for each dm_spirv_stage. */
    bool has_late_tests, reads_mailbox;
    struct dm_tallies *tallies[DM_SPIRV_STAGE_COUNT];
};

/* One stage, as the application gave it. */
struct dm_shader_code {
    const uint32_t *words; /* NULL when it did not come as SPIR-V. */
    size_t size;
    const char *entry_point;
    VkShaderStageFlagBits stage;
    bool has_room;    /* For the slot's address among its push constants. */
    bool early_tests; /* As in dm_spirv_options. */
};

extern const VkShaderStageFlagBits dm_vulkan_stages[DM_SPIRV_STAGE_COUNT];

/* DM_SPIRV_STAGE_COUNT for a stage that has no counters. */
enum dm_spirv_stage dm_spirv_stage_of(VkShaderStageFlagBits stage);

/* Adds a stage, and gives the instrumented words, for free(). NULL, after a warning, if it is declined. */
uint32_t *dm_twin_add_stage(struct dm_interposer *interposer, struct dm_twin *twin,
                            const struct dm_shader_code *code, size_t *size);
void dm_twin_add_library(struct dm_twin *twin, const struct dm_twin *library);
/* The driver made no counterpart. */
void dm_twin_give_up(struct dm_twin *twin, VkResult result);
/* False when memory ran out. Draws with a handle that is not in the map count as missed. */
bool dm_twin_keep(struct dm_map *map, const struct dm_twin *twin);
/* Returns the instrumented handle, for the caller to destroy. */
uint64_t dm_twin_forget(struct dm_interposer *interposer, struct dm_map *map, uint64_t original);

/* The stage's SPIR-V, from its module or its chain. */
struct dm_shader_code dm_stage_code(const struct dm_interposer *interposer,
                                    const VkPipelineShaderStageCreateInfo *stage);
