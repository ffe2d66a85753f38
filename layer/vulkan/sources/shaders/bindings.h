/* A command buffer while it is being recorded: what is bound, and where its draws count. */
#pragma once

#include "layer/vulkan/sources/shaders/chunks.h"
#include "layer/vulkan/sources/shaders/pushes.h"
#include "layer/vulkan/sources/shaders/sets.h"
#include "layer/vulkan/sources/shaders/tickets.h"
#include "layer/vulkan/sources/shaders/twin.h"

struct dm_bound_twin {
    const struct dm_twin *twin; /* NULL when nothing is. */
    bool is_instrumented;
};

struct dm_bindings {
    struct dm_counting *counting;
    VkCommandBuffer handle;

    struct dm_shader_notes *notes; /* Of the open segment, or NULL. */
    VkDeviceAddress slot_address;
    /* A slot that nobody reads, for a twin that runs outside a range: for a footprint, or under transform
     * feedback. */
    VkDeviceAddress discard_address;

    uint32_t action_count; /* Of draws and dispatches. */

    struct dm_ticket alternating; /* Of the draw that is being recorded twice: see alternation.h. */
    bool is_conditional;          /* The application's own condition is active, or inherited. */
    bool feeds_back;
    bool uses_heaps; /* Descriptor heaps are bound, which a push or a set of ours would undo. */
    VkShaderStageFlags generated_stages; /* Of the generated commands that are being recorded, or 0. */
    /* A bind point has a pipeline or objects, never both. */
    struct dm_bound_twin pipelines[DM_POINT_COMPUTE + 1], objects[DM_SPIRV_STAGE_COUNT];
    struct dm_pushes pushes;
    struct dm_sets sets[DM_POINT_COMPUTE + 1];
};

static inline struct dm_bindings *dm_bindings_in(const struct dm_command_buffer *buffer)
{
    return buffer->states[dm_shaders_feature.place];
}

static inline struct dm_bindings *dm_bindings_of(VkCommandBuffer handle)
{
    return dm_bindings_in(dm_command_buffer_of(handle));
}

static inline enum dm_bind_point dm_point_of(enum dm_spirv_stage stage)
{
    return stage == DM_SPIRV_COMPUTE ? DM_POINT_COMPUTE : DM_POINT_GRAPHICS;
}

/* The pipeline or the object that would run a stage. */
static inline const struct dm_bound_twin *dm_bound_for(const struct dm_bindings *bindings,
                                                       enum dm_spirv_stage stage)
{
    const struct dm_bound_twin *pipeline = &bindings->pipelines[dm_point_of(stage)];
    return pipeline->twin ? pipeline : &bindings->objects[stage];
}

void dm_bindings_recording_begun(struct dm_command_buffer *buffer, const VkCommandBufferBeginInfo *info);
void dm_bindings_secondary_coming(struct dm_command_buffer *buffer,
                                  const struct dm_command_buffer *secondary);
void dm_bindings_pipeline_bound(struct dm_command_buffer *buffer, VkPipelineBindPoint point,
                                const struct dm_pipeline *pipeline);
void dm_bindings_shader_bound(struct dm_command_buffer *buffer, uint32_t count,
                              const VkShaderStageFlagBits *stages, const VkShaderEXT *objects);
