/* Which shader stages a draw runs, since the statistics of an absent stage are undefined. */
#pragma once

#include "layer/vulkan/command_buffer.h"

extern const struct dm_hook dm_pipeline_hooks[];

/* A bind only notes the handle, so that the look-up is paid for by measured draws alone. */
static inline VkShaderStageFlags dm_bound_stages(struct dm_command_buffer *buffer)
{
    if (buffer->unresolved_pipeline) {
        buffer->stages =
            (VkShaderStageFlags)dm_map_get(&buffer->device->pipelines, DM_KEY(buffer->unresolved_pipeline));
        buffer->unresolved_pipeline = VK_NULL_HANDLE;
    }
    return buffer->stages;
}
