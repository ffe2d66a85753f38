/* The lossless coding of pictures and footprints. The layer may link no image library. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The caller frees the bytes. NULL when memory runs out. */
uint8_t *dm_pixels_pack(const uint32_t *pixels, uint32_t width, size_t count, size_t *size);
/* False unless the bytes hold exactly `count` pixels. */
bool dm_pixels_unpack(const uint8_t *bytes, size_t size, uint32_t width, size_t count, uint32_t *pixels);
