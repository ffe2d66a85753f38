/* A command buffer while it is being recorded: what is bound, and where its draws count. */
#pragma once

#include "layer/vulkan/sources/shaders/chunks.h"
#include "layer/vulkan/sources/shaders/pushes.h"
#include "layer/vulkan/sources/shaders/twin.h"

struct dm_bound_twin {
    const struct dm_twin *twin; /* NULL when nothing is. */
    bool is_instrumented;
};

struct dm_recorder {
    struct dm_interposer *interposer;
    VkCommandBuffer handle;

    struct dm_shader_notes *notes; /* Of the open segment, or NULL. */
    VkDeviceAddress slot_address;
    /* A slot that nobody reads, for a twin that transform feedback keeps bound outside a range. */
    VkDeviceAddress discard_address;

    bool feeds_back;
    /* A bind point has a pipeline or objects, never both. */
    struct dm_bound_twin pipelines[DM_POINT_COMPUTE + 1], objects[DM_SPIRV_STAGE_COUNT];
    struct dm_pushes pushes;
};

/* For a command buffer that is being recorded. */
static inline struct dm_recorder *dm_recorder_of(VkCommandBuffer handle)
{
    struct dm_recorder *recorder =
        dm_map_pointer(&dm_interposer_of(handle)->recorders, DM_POINTER_KEY(handle));
    if (!recorder)
        __builtin_unreachable();
    return recorder;
}

static inline enum dm_bind_point dm_point_of(enum dm_spirv_stage stage)
{
    return stage == DM_SPIRV_COMPUTE ? DM_POINT_COMPUTE : DM_POINT_GRAPHICS;
}
