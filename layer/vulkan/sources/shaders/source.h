/* The Shader family: how a slot becomes the inputs of its table. */
#pragma once

#include "layer/vulkan/core/gpu.h"

VkResult dm_shader_source_probe(struct dm_gpu *gpu);
