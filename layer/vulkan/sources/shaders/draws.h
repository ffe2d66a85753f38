/* The commands that run shaders. */
#pragma once

#include "layer/vulkan/sources/shaders/bindings.h"

void dm_draws_command_coming(struct dm_command_buffer *buffer, enum dm_command_class class);
