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

static inline struct dm_recorder *dm_recorder_of(VkCommandBuffer handle)
{
    return dm_map_pointer(&dm_interposer_of(handle)->recorders, DM_POINTER_KEY(handle));
}

/* For the commands that run shaders. */
void dm_shading_commands_load(struct dm_interposer *interposer);
PFN_vkVoidFunction dm_shading_command_hook(const char *name);
