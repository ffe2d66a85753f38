/* Pipelines of every kind, and what a command buffer has bound. */
#pragma once

#include "layer/session/naming.h"
#include "layer/vulkan/objects/command_buffer.h"
#include "layer/vulkan/objects/shader.h"

/* Its libraries' stages included. One that a deferred operation makes is not tracked. */
struct dm_pipeline {
    struct dm_object object;
    VkShaderStageFlags stages;
    enum dm_discard discard;
    uint64_t hashes[DM_STAGE_COUNT];
};

enum {
    DM_SHADER_PARTS = VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT |
                      VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT,
    DM_DRAWING_PARTS = DM_SHADER_PARTS | VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_OUTPUT_INTERFACE_BIT_EXT,
};

extern const struct dm_hook dm_pipeline_hooks[];

static inline unsigned dm_stage_index(VkShaderStageFlagBits stage)
{
    return DM_MIN((unsigned)__builtin_ctz(stage), DM_STAGE_COUNT - 1);
}

uint64_t dm_pipeline_flags(const void *chain, VkPipelineCreateFlags flags);
/* The state that the structure itself defines. Pointers to other state may dangle. */
VkGraphicsPipelineLibraryFlagsEXT dm_pipeline_own_parts(const VkGraphicsPipelineCreateInfo *info);

/* The kind of command that runs these stages. */
static inline enum dm_command_class dm_class_of_stages(VkShaderStageFlags stages)
{
    if (stages & VK_SHADER_STAGE_MESH_BIT_EXT)
        return DM_CLASS_MESH_DRAW;
    if (stages & VK_SHADER_STAGE_VERTEX_BIT)
        return DM_CLASS_DRAW;
    return stages & VK_SHADER_STAGE_COMPUTE_BIT ? DM_CLASS_DISPATCH : DM_CLASS_TRACE_RAYS;
}

/* The statistics that a draw with these stages defines. */
uint32_t dm_inputs_of_stages(VkShaderStageFlags stages);
uint32_t dm_resolve_stage_inputs(struct dm_command_buffer *buffer);

/*
 * The statistics that the bound stages define, and DM_IN_SAMPLES_PASSED unless the rasterizer discards. A
 * bind only notes the handle, so measured draws alone pay.
 */
static inline uint32_t dm_stage_inputs(struct dm_command_buffer *buffer)
{
    return buffer->stage_inputs ? buffer->stage_inputs : dm_resolve_stage_inputs(buffer);
}
