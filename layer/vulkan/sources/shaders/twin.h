/* A pipeline or a shader object, with its instrumented counterpart. */
#pragma once

#include "layer/vulkan/objects/pipeline.h"
#include "layer/vulkan/sources/shaders/layouts.h"

enum {
    DM_ALL_SHADER_STAGES = (1 << DM_SPIRV_STAGE_COUNT) - 1
};

#define DM_HEAP_OBSTACLE "it runs with descriptor heaps"

struct dm_twin {
    uint64_t original, instrumented; /* Handles. The second is 0 when nothing could be instrumented. */
    uint32_t stages, counted_stages; /* A bit for each dm_spirv_stage. */
    bool has_late_tests, reads_mailbox;
    struct dm_layout *spare; /* A reference, if its shaders read the spare set. */
    struct dm_tallies *tallies[DM_SPIRV_STAGE_COUNT];
    uint64_t hashes[DM_SPIRV_STAGE_COUNT];
    uint32_t reasons[DM_SPIRV_STAGE_COUNT]; /* See dm_twin_reason. */
};

/* One stage, as the application gave it. */
struct dm_stage_source {
    struct dm_shader_code spirv;
    const char *entry_point;
    VkShaderStageFlagBits stage;
    const char *obstacle; /* Why neither a push constant nor the twin's spare set can reach it, or NULL. */
    bool early_tests;     /* As in dm_spirv_options. */
};

extern const VkShaderStageFlagBits dm_vulkan_stages[DM_SPIRV_STAGE_COUNT];

/* DM_SPIRV_STAGE_COUNT for a stage that has no counters. */
enum dm_spirv_stage dm_spirv_stage_of(VkShaderStageFlagBits stage);

/* Adds a stage, and gives the instrumented words, for free(). NULL, after a warning, if it is declined. */
uint32_t *dm_twin_add_stage(struct dm_counting *counting, struct dm_twin *twin,
                            const struct dm_stage_source *code, size_t *size);
void dm_twin_add_library(struct dm_twin *twin, const struct dm_twin *library);
/* A string of the capture: why the stage is not instrumented. */
uint32_t dm_twin_reason(const struct dm_counting *counting, const struct dm_twin *twin,
                        enum dm_spirv_stage stage);
/* Puts the time since `began` in the capture, as the layer's own. */
void dm_twin_note_time(const struct dm_counting *counting, const struct dm_twin *twin, uint64_t began);
/* The driver made no counterpart. */
void dm_twin_give_up(const struct dm_counting *counting, struct dm_twin *twin, VkResult result);
/* Puts it beside its original, with which it is destroyed. False when memory ran out. */
bool dm_twin_keep(struct dm_counting *counting, struct dm_object *original, const struct dm_twin *twin);
/* NULL for NULL. An object without a twin gives one whose every stage is missed. */
const struct dm_twin *dm_twin_of(const struct dm_object *original);

/* pipelines.c */
void dm_twin_object_made(struct dm_device *device, struct dm_object *object, const void *info);

/* For linked shader objects, one of which could not be kept. */
void dm_twin_discard(const struct dm_object *original);
