#include "capture_file/pixels.h"

#include <stdlib.h>
#include <string.h>

#include "capture_file/varint.h"

/* The first byte of each step. Changes are from the pixel before, a byte at a time, and wrap. */
enum {
    REPEAT = 0x00,     /* + the run's length less 1, or LONG_RUN and then that as a varint. */
    COPY_ABOVE = 0x40, /* The same, from the row above. */
    NUDGE = 0x80,      /* + two bits each for red, green and blue, biased by 2. */
    SHIFT = 0xc0,  /* + green's change biased by 16; then four bits each for red's and blue's beyond it. */
    COLOUR = 0xe0, /* Three bytes follow. */
    WHOLE = 0xe1,  /* Four do. */
    LONG_RUN = 0x3f,
};

static uint8_t change(uint32_t from, uint32_t to, unsigned channel)
{
    return (uint8_t)((to >> 8 * channel) - (from >> 8 * channel));
}

static uint32_t changed(uint32_t pixel, int red, int green, int blue)
{
    return (pixel & 0xff000000) | ((pixel + (uint32_t)red) & 0xff) |
           (((pixel >> 8) + (uint32_t)green) & 0xff) << 8 | (((pixel >> 16) + (uint32_t)blue) & 0xff) << 16;
}

static uint8_t *put_pixel(uint8_t *at, uint32_t last, uint32_t pixel)
{
    uint8_t red = change(last, pixel, 0), green = change(last, pixel, 1), blue = change(last, pixel, 2);
    uint8_t nudges[] = {(uint8_t)(red + 2), (uint8_t)(green + 2), (uint8_t)(blue + 2)};
    uint8_t shifts[] = {(uint8_t)(red - green + 8), (uint8_t)(green + 16), (uint8_t)(blue - green + 8)};
    size_t size = change(last, pixel, 3) ? 4 : 3;
    if (size == 3 && (nudges[0] | nudges[1] | nudges[2]) < 4) {
        *at++ = (uint8_t)(NUDGE | nudges[0] | nudges[1] << 2 | nudges[2] << 4);
    } else if (size == 3 && shifts[1] < 32 && (shifts[0] | shifts[2]) < 16) {
        *at++ = SHIFT | shifts[1];
        *at++ = (uint8_t)(shifts[0] | shifts[2] << 4);
    } else {
        *at++ = size == 3 ? COLOUR : WHOLE;
        at = mempcpy(at, &pixel, size);
    }
    return at;
}

uint8_t *dm_pixels_pack(const uint32_t *pixels, uint32_t width, size_t count, size_t *size)
{
    uint8_t *bytes = malloc(count * 5 + 1), *at = bytes;
    for (size_t i = 0; bytes && i < count;) {
        uint32_t last = i ? pixels[i - 1] : 0;
        size_t repeats = 0, copies = 0;
        while (i + repeats < count && pixels[i + repeats] == last)
            repeats++;
        while (i >= width && i + copies < count && pixels[i + copies] == pixels[i + copies - width])
            copies++;
        size_t run = repeats < copies ? copies : repeats;
        if (!run) {
            at = put_pixel(at, last, pixels[i++]);
            continue;
        }
        *at++ = (uint8_t)((repeats < copies ? COPY_ABOVE : REPEAT) | (run > LONG_RUN ? LONG_RUN : run - 1));
        if (run > LONG_RUN)
            at = dm_put_varint(at, run - 1);
        i += run;
    }
    *size = (size_t)(at - bytes);
    return bytes;
}

static uint32_t take_pixel(struct dm_cursor *cursor, uint8_t step, uint32_t last)
{
    if (step < SHIFT)
        return changed(last, (step & 3) - 2, (step >> 2 & 3) - 2, (step >> 4 & 3) - 2);
    if (step < COLOUR) {
        int green = (step & 31) - 16, others = dm_take_byte(cursor);
        return changed(last, green + (others & 15) - 8, green, green + (others >> 4) - 8);
    }
    uint32_t pixel = step == COLOUR ? last & 0xff000000 : 0;
    for (unsigned shift = 0; shift < (step == COLOUR ? 24U : 32U); shift += 8)
        pixel |= (uint32_t)dm_take_byte(cursor) << shift;
    return pixel;
}

bool dm_pixels_unpack(const uint8_t *bytes, size_t size, uint32_t width, size_t count, uint32_t *pixels)
{
    struct dm_cursor cursor = {bytes, bytes + size, false};
    size_t i = 0;
    while (i < count && cursor.at < cursor.end) {
        uint8_t step = dm_take_byte(&cursor);
        uint32_t last = i ? pixels[i - 1] : 0;
        if (step >= NUDGE) {
            pixels[i++] = take_pixel(&cursor, step, last);
            continue;
        }
        uint64_t more = (step & LONG_RUN) == LONG_RUN ? dm_take_varint(&cursor) : step & LONG_RUN;
        if (more >= count - i || (step >= COPY_ABOVE && i < width))
            return false;
        for (size_t end = i + (size_t)more + 1; i < end; i++)
            pixels[i] = step >= COPY_ABOVE ? pixels[i - width] : last;
    }
    return i == count && cursor.at == cursor.end && !cursor.ran_out;
}
