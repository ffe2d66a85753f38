/* The code with which a fragment shader marks its pixel on a dm_spirv_canvas. */
#pragma once

#include "layer/spirv/memory.h"

/* Writes a function that takes nothing, and gives its id. The module must be able to load FragCoord. */
uint32_t dm_spirv_define_marking(const struct dm_spirv_memory *memory);
