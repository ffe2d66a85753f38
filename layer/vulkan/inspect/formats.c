#include "layer/vulkan/inspect/formats.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/array.h"

/* clang-format off */
#define NAME(name) {VK_FORMAT_##name, #name},
#define FIXED(channels, end) \
    NAME(channels##_UNORM##end) NAME(channels##_SNORM##end) NAME(channels##_UINT##end) NAME(channels##_SINT##end)
#define BYTES(channels, end) FIXED(channels, end) NAME(channels##_SRGB##end)
#define SHORTS(channels) FIXED(channels, ) NAME(channels##_SFLOAT)
#define WORDS(channels) NAME(channels##_UINT) NAME(channels##_SINT) NAME(channels##_SFLOAT)
#define BLOCKS(scheme) NAME(scheme##_UNORM_BLOCK) NAME(scheme##_SRGB_BLOCK)
#define SIGNED_BLOCKS(scheme) NAME(scheme##_UNORM_BLOCK) NAME(scheme##_SNORM_BLOCK)

static const struct {
    VkFormat format;
    const char *name;
} names[] = {
    BYTES(R8, ) BYTES(R8G8, ) BYTES(R8G8B8, ) BYTES(B8G8R8, ) BYTES(R8G8B8A8, ) BYTES(B8G8R8A8, )
    BYTES(A8B8G8R8, _PACK32) FIXED(A2R10G10B10, _PACK32) FIXED(A2B10G10R10, _PACK32)
    SHORTS(R16) SHORTS(R16G16) SHORTS(R16G16B16) SHORTS(R16G16B16A16)
    WORDS(R32) WORDS(R32G32) WORDS(R32G32B32) WORDS(R32G32B32A32) WORDS(R64)
    NAME(R4G4_UNORM_PACK8) NAME(R4G4B4A4_UNORM_PACK16) NAME(B4G4R4A4_UNORM_PACK16) NAME(A4R4G4B4_UNORM_PACK16)
    NAME(A4B4G4R4_UNORM_PACK16) NAME(R5G6B5_UNORM_PACK16) NAME(B5G6R5_UNORM_PACK16) NAME(R5G5B5A1_UNORM_PACK16)
    NAME(B5G5R5A1_UNORM_PACK16) NAME(A1R5G5B5_UNORM_PACK16)
    NAME(B10G11R11_UFLOAT_PACK32) NAME(E5B9G9R9_UFLOAT_PACK32)
    NAME(D16_UNORM) NAME(X8_D24_UNORM_PACK32) NAME(D32_SFLOAT) NAME(S8_UINT)
    NAME(D16_UNORM_S8_UINT) NAME(D24_UNORM_S8_UINT) NAME(D32_SFLOAT_S8_UINT)
    BLOCKS(BC1_RGB) BLOCKS(BC1_RGBA) BLOCKS(BC2) BLOCKS(BC3) SIGNED_BLOCKS(BC4) SIGNED_BLOCKS(BC5)
    NAME(BC6H_UFLOAT_BLOCK) NAME(BC6H_SFLOAT_BLOCK) BLOCKS(BC7)
    BLOCKS(ETC2_R8G8B8) BLOCKS(ETC2_R8G8B8A1) BLOCKS(ETC2_R8G8B8A8) SIGNED_BLOCKS(EAC_R11) SIGNED_BLOCKS(EAC_R11G11)
    BLOCKS(ASTC_4x4) BLOCKS(ASTC_5x4) BLOCKS(ASTC_5x5) BLOCKS(ASTC_6x5) BLOCKS(ASTC_6x6) BLOCKS(ASTC_8x5)
    BLOCKS(ASTC_8x6) BLOCKS(ASTC_8x8) BLOCKS(ASTC_10x5) BLOCKS(ASTC_10x6) BLOCKS(ASTC_10x8) BLOCKS(ASTC_10x10)
    BLOCKS(ASTC_12x10) BLOCKS(ASTC_12x12) NAME(G8_B8R8_2PLANE_420_UNORM) NAME(G8_B8_R8_3PLANE_420_UNORM)
};
/* clang-format on */

struct dm_words dm_decimal(float value)
{
    double size = value < 0 ? -(double)value : (double)value;
    uint64_t millionths = (uint64_t)(DM_MIN(size, 1e12) * 1e6 + 0.5);
    struct dm_words words = dm_words("%s%" PRIu64 ".%06" PRIu64, value < 0 && millionths ? "-" : "",
                                     millionths / 1000000, millionths % 1000000);
    char *last = words.text + strlen(words.text) - 1;
    while (*last == '0')
        last--;
    last[*last != '.'] = '\0';
    return words;
}

struct dm_format_name dm_format_name(VkFormat format)
{
    struct dm_format_name name;
    size_t i = 0;
    while (i < DM_COUNT_OF(names) && names[i].format != format)
        i++;
    if (i < DM_COUNT_OF(names))
        snprintf(name.text, sizeof(name.text), "%s", names[i].name);
    else
        snprintf(name.text, sizeof(name.text), "format %d", format);
    return name;
}

static enum dm_numeric numeric_of(const char *suffix)
{
    static const char *const words[] = {"_UNORM", "_SNORM", "_UINT", "_SINT", "_SFLOAT", "_UFLOAT"};
    for (size_t i = 0; i < DM_COUNT_OF(words); i++) {
        if (!strncmp(suffix, words[i], strlen(words[i])))
            return (enum dm_numeric)i;
    }
    return DM_NUMERIC_UNORM; /* sRGB, which a picture keeps encoded. */
}

/* A name spells its layout out: channels from the lowest bit, or from the highest in a packed format. */
struct dm_texel dm_texel_of(VkFormat format)
{
    struct dm_format_name name =
        dm_format_name(format == VK_FORMAT_X8_D24_UNORM_PACK32 ? VK_FORMAT_D24_UNORM_S8_UINT : format);
    if (strstr(name.text, "BLOCK") || strstr(name.text, "PLANE"))
        return (struct dm_texel){0};
    struct dm_texel texel = {.is_depth = name.text[0] == 'D'};
    texel.has_stencil = strstr(name.text, "_S8") && format != VK_FORMAT_X8_D24_UNORM_PACK32;
    uint32_t total = 0;
    char *at = name.text;
    while (*at != '_') {
        const char *letters = texel.is_depth ? "D" : "RGBA", *letter = strchr(letters, *at);
        unsigned long bits = strtoul(at + 1, &at, 10);
        if (!letter || bits > 32)
            return (struct dm_texel){0};
        if (*letter != 'A')
            texel.channels[letter - letters] = (struct dm_texel_channel){(uint8_t)total, (uint8_t)bits};
        total += (uint32_t)bits;
    }
    for (size_t i = 0; strstr(at, "PACK") && i < DM_COUNT_OF(texel.channels); i++)
        texel.channels[i].first_bit = (uint8_t)(total - texel.channels[i].first_bit - texel.channels[i].bits);
    texel.numeric = numeric_of(at);
    texel.bytes = texel.is_depth && total == 24 ? 4 : total / 8;
    return texel;
}

/* Halves, and the 10-bit and 11-bit floats, all have five bits of exponent. */
static float small_float(uint32_t bits, unsigned mantissa_bits)
{
    uint32_t widened = bits << (23 - mantissa_bits);
    float value;
    memcpy(&value, &widened, sizeof(value));
    return value * 0x1p112F;
}

/* Integers count in 255ths, so that small IDs keep their values. */
static float channel_value(const struct dm_texel *texel, const uint8_t *bytes,
                           struct dm_texel_channel channel)
{
    uint32_t word = 0, mask = UINT32_MAX >> (32 - channel.bits);
    const uint8_t *first = bytes + channel.first_bit / 8;
    for (unsigned i = 0; 8 * i < channel.first_bit % 8U + channel.bits; i++)
        word |= (uint32_t)first[i] << 8 * i;
    word = word >> channel.first_bit % 8 & mask;
    bool is_negative = word > mask / 2;
    float value;
    switch (texel->numeric) {
    case DM_NUMERIC_UNORM:
        return (float)word / (float)mask;
    case DM_NUMERIC_SNORM:
        return is_negative ? -1 : (float)word / (float)(mask >> 1);
    case DM_NUMERIC_UINT:
        return (float)word / 255;
    case DM_NUMERIC_SINT:
        return is_negative ? -1 : (float)word / 255;
    case DM_NUMERIC_UFLOAT:
        return small_float(word, channel.bits - 5U);
    default:
        if (channel.bits == 16)
            return small_float(word & 0x7fff, 10) * (is_negative ? -1.0F : 1.0F);
        memcpy(&value, &word, sizeof(value));
        return value;
    }
}

static uint32_t shade(float value, struct dm_shades *shades)
{
    float share = (value - shades->black) / (shades->white - shades->black);
    if (share >= 0 && share <= 1)
        return (uint32_t)(share * 255 + 0.5F);
    shades->is_clamped = true;
    return share > 1 ? 255 : 0;
}

#define EACH_TEXEL(at, texel, rows) \
    for (size_t y = 0; y < (rows).count; y++) \
        for (size_t x = 0; x < (rows).width && \
                           ((at) = (rows).bytes + (y * dm_row_pitch((rows).width) + x) * (texel)->bytes); \
             x += (rows).scale)

/* Perspective crowds depth into one end of its range, where 256 greys would show nothing. */
static struct dm_shades depth_shades(const struct dm_texel *texel, struct dm_texel_rows rows)
{
    float least = 1, most = 0;
    const uint8_t *at;
    EACH_TEXEL(at, texel, rows)
    {
        float depth = channel_value(texel, at, texel->channels[0]);
        least = DM_MIN(depth, least);
        most = DM_MAX(depth, most);
    }
    bool is_crowded = most > least && most - least < 0.2F;
    return is_crowded ? (struct dm_shades){least, most, false} : (struct dm_shades){0, 1, false};
}

struct dm_shades dm_texels_convert(const struct dm_texel *texel, struct dm_texel_rows rows, uint32_t *pixels)
{
    struct dm_shades shades = texel->is_depth ? depth_shades(texel, rows) : (struct dm_shades){0, 1, false};
    const uint8_t *at;
    EACH_TEXEL(at, texel, rows)
    {
        uint32_t color = 0;
        for (unsigned i = 0; i < DM_COUNT_OF(texel->channels) && texel->channels[i].bits; i++) {
            struct dm_texel_channel channel = texel->channels[i];
            bool is_byte = channel.bits == 8 && texel->numeric == DM_NUMERIC_UNORM;
            color |= (is_byte ? at[channel.first_bit / 8] : shade(channel_value(texel, at, channel), &shades))
                     << 8 * i;
        }
        *pixels++ = 0xff000000 | (texel->is_depth ? color * 0x010101 : color);
    }
    return shades;
}
