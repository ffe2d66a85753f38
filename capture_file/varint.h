/* Numbers in seven bits a byte, low bits first. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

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
    /* Far from the end, no byte needs its own check. */
    if (__builtin_expect(cursor->end - cursor->at >= DM_VARINT_LIMIT, 1)) {
        const uint8_t *at = cursor->at;
#pragma GCC unroll 10
        for (unsigned shift = 0; shift < 64; shift += 7) {
            number |= (uint64_t)(*at & 0x7f) << shift;
            if (*at++ < 0x80)
                break;
        }
        cursor->at = at;
        return number;
    }
    for (unsigned shift = 0; shift < 64; shift += 7) {
        uint8_t byte = dm_take_byte(cursor);
        number |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            break;
    }
    return number;
}
