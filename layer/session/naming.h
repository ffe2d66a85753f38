/* What records call shaders and commands, in the same words under every API. */
#pragma once

#include <inttypes.h>
#include <stdio.h>

#include "capture_file/writer.h"

/* Stages are numbered as the bits of VkShaderStageFlags. All ray-tracing stages share the last. */
enum {
    DM_COMPUTE_STAGE = 5,
    DM_STAGE_COUNT = 9
};

struct dm_shader_names {
    char text[DM_STAGE_COUNT * sizeof("mesh=0123456789abcdef")];
};

static inline const char *dm_stage_prefix(size_t stage)
{
    static const char *const prefixes[DM_STAGE_COUNT] = {"vs", "tcs",  "tes",  "gs", "fs",
                                                         "cs", "task", "mesh", "rt"};
    return prefixes[stage];
}

/* Such as "vs=0123456789abcdef fs=...": those of the `stages` bits whose hash is not 0. */
static inline struct dm_shader_names dm_name_shaders(const uint64_t hashes[DM_STAGE_COUNT], uint32_t stages)
{
    struct dm_shader_names names = {""};
    for (size_t i = 0, length = 0; i < DM_STAGE_COUNT; i++) {
        if (hashes[i] && stages >> i & 1)
            length += (size_t)snprintf(names.text + length, sizeof(names.text) - length, "%s%s=%016" PRIx64,
                                       length ? " " : "", dm_stage_prefix(i), hashes[i]);
    }
    return names;
}
