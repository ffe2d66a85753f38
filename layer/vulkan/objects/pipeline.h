/* Pipelines of every kind, and what a command buffer has bound. */
#pragma once

#include "layer/session/naming.h"
#include "layer/vulkan/objects/command_buffer.h"
#include "layer/vulkan/objects/shader.h"

/* Its libraries' stages included. One that a deferred operation makes is not tracked. */
struct dm_pipeline {
    struct dm_object object;
    VkShaderStageFlags stages;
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

uint32_t dm_resolve_stage_inputs(struct dm_command_buffer *buffer);

/* The statistics that the bound stages define. A bind only notes the handle, so measured draws alone pay. */
static inline uint32_t dm_stage_inputs(struct dm_command_buffer *buffer)
{
    return buffer->stage_inputs ? buffer->stage_inputs : dm_resolve_stage_inputs(buffer);
}
