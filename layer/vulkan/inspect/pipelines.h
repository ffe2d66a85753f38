/* Follows the state and the shaders that pipelines, shader objects and dynamic commands set. */
#pragma once

#include "layer/vulkan/objects/pipeline.h"

extern const struct dm_hook dm_dynamic_state_hooks[];

void dm_inspect_object_made(struct dm_device *device, struct dm_object *object, const void *info);
void dm_inspect_pipeline_bound(struct dm_command_buffer *buffer, VkPipelineBindPoint point,
                               const struct dm_pipeline *pipeline);
void dm_inspect_shader_bound(struct dm_command_buffer *buffer, uint32_t count,
                             const VkShaderStageFlagBits *stages, const VkShaderEXT *shaders);
