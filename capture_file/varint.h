/* Numbers in seven bits a byte, low bits first. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

enum {
    DM_VARINT_LIMIT = 10
};

static inline uint8_t *dm_put_varint(uint8_t *at, uint64_t number)
{
    for (; number > 0x7f; number >>= 7)
        *at++ = (uint8_t)(number | 0x80);
    *at++ = (uint8_t)number;
    return at;
}

/* Bytes from a file. Past their end they read as zeros. */
struct dm_cursor {
    const uint8_t *at, *end;
    bool ran_out;
};

static inline uint8_t dm_take_byte(struct dm_cursor *cursor)
{
    if (__builtin_expect(cursor->at < cursor->end, 1))
        return *cursor->at++;
    cursor->ran_out = true;
    return 0;
}

static inline uint64_t dm_take_varint(struct dm_cursor *cursor)
{
    uint64_t number = 0;
    /* Lengths vary at random, so the common case has no branch for each byte. */
    if (__builtin_expect(cursor->end - cursor->at >= 4, 1)) {
        uint32_t bytes;
        memcpy(&bytes, cursor->at, sizeof(bytes));
        uint32_t ends = ~bytes & 0x80808080;
        if (__builtin_expect(ends, 1)) {
            cursor->at += (unsigned)__builtin_ctz(ends) / 8 + 1;
            bytes &= ends ^ (ends - 1);
            bytes = (bytes & 0x007f007f) | (bytes & 0x7f007f00) >> 1;
            return (bytes & 0x3fff) | (bytes & 0x3fff0000) >> 2;
        }
    }
    for (unsigned shift = 0; shift < 64; shift += 7) {
        uint8_t byte = dm_take_byte(cursor);
        number |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            break;
    }
    return number;
}
