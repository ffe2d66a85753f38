/* Notes each draw and dispatch: its arguments, and what was bound when it came. */
#pragma once

#include "layer/vulkan/inspect/notes.h"

extern const struct dm_hook dm_action_hooks[];

void dm_actions_command_coming(struct dm_command_buffer *buffer, enum dm_command_class class);
