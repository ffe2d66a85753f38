/* Image formats: their names, and how their texels become the 8-bit pixels of a picture. */
#pragma once

#include <stdbool.h>

#include "base/number.h"
#include "layer/vulkan/core/compat.h"

struct dm_format_name {
    char text[48];
};

enum dm_numeric {
    DM_NUMERIC_UNORM,
    DM_NUMERIC_SNORM,
    DM_NUMERIC_UINT,
    DM_NUMERIC_SINT,
    DM_NUMERIC_SFLOAT,
    DM_NUMERIC_UFLOAT,
};

/* A texel as a copy leaves it in a buffer. Depth is the first channel. */
struct dm_texel {
    uint32_t bytes; /* 0 for a format that cannot be pictured. */
    enum dm_numeric numeric;
    bool is_depth, has_stencil;
    struct dm_texel_channel {
        uint8_t first_bit, bits;
    } channels[3];
};

/* In texels. A copy of depth must begin on a multiple of 4 bytes. */
static inline uint32_t dm_row_pitch(uint32_t width)
{
    return width + width % 2;
}

/* Rows of `width` texels, of which every `scale`th becomes a pixel. */
struct dm_texel_rows {
    const uint8_t *bytes;
    uint32_t width, count, scale;
};

struct dm_shades {
    float black, white; /* The values that became 0 and 255. */
    bool is_clamped;    /* Some lay outside. */
};

/* To six places at most, whatever the locale of the program. */
struct dm_words dm_decimal(float value);
/* Such as "B8G8R8A8_SRGB". */
struct dm_format_name dm_format_name(VkFormat format);
struct dm_texel dm_texel_of(VkFormat format);
struct dm_shades dm_texels_convert(const struct dm_texel *texel, struct dm_texel_rows rows, uint32_t *pixels);
