/* The SPIR-V of every shader, kept once for the life of the device: programs destroy their modules early. */
#pragma once

#include "layer/vulkan/inspect/state.h"
#include "layer/vulkan/objects/shader.h"

struct dm_declared_binding {
    uint32_t variable, set, binding;
};

struct dm_kept_shader {
    uint64_t hash;
    DM_ARRAY(struct dm_declared_binding) bindings;
    uint32_t written_stages; /* Under the results lock. */
    size_t size;             /* 0 when it did not come as SPIR-V. */
    uint32_t words[];
};

/* NULL when memory ran out, or for no shader. */
struct dm_kept_shader *dm_shader_keep(const struct dm_device *device, struct dm_shader_code code);
/* Puts it in the capture, unless it is there. */
void dm_shader_write(const struct dm_device *device, struct dm_kept_shader *shader, unsigned stage,
                     uint32_t frame);
void dm_kept_shaders_finish(struct dm_device *device);
