/* Shader modules and shader objects. */
#pragma once

#include "layer/vulkan/objects/object.h"

/* Each part is 0 unless some feature asked for it: see dm_objects. */
struct dm_shader_code {
    uint64_t hash;
    const uint32_t *words; /* NULL too when it did not come as SPIR-V. */
    size_t size;
};

struct dm_shader {
    struct dm_object object;
    struct dm_shader_code code;
    uint32_t words[];
};

extern const struct dm_hook dm_shader_hooks[];

/* From the stage's module, or from its chain. */
struct dm_shader_code dm_stage_code(const struct dm_device *device,
                                    const VkPipelineShaderStageCreateInfo *stage);
