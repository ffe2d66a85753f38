/* Which shader stages a draw runs, since the statistics of an absent stage are undefined. */
#pragma once

#include "layer/vulkan/command_buffer.h"

extern const struct dm_hook dm_pipeline_hooks[];

uint32_t dm_resolve_stage_inputs(struct dm_command_buffer *buffer);

/* A bind only notes the handle, so that the look-up is paid for by measured draws alone. */
static inline uint32_t dm_stage_inputs(struct dm_command_buffer *buffer)
{
    return buffer->stage_inputs ? buffer->stage_inputs : dm_resolve_stage_inputs(buffer);
}
