/* Follows a noted recording through its render passes, and chooses the target that each is pictured by. */
#pragma once

#include "layer/vulkan/inspect/notes.h"

extern const struct dm_hook dm_inspected_pass_hooks[];

void dm_passes_inherit(struct dm_recorder *recorder, const VkCommandBufferInheritanceInfo *info);
struct dm_target_formats dm_passes_formats(const struct dm_recorder *recorder);
void dm_passes_ended(struct dm_command_buffer *buffer);
