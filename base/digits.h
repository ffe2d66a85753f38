/* Decimal digits, without printf, on which an export would spend most of its time. */
#pragma once

#include <endian.h>
#include <string.h>

#include "base/array.h"

/* digits * 10^exponent */
struct dm_decimal {
    uint64_t digits;
    int exponent;
};

/* The shortest that reads back as `real`, which is finite and above 0, and of those the nearest. */
struct dm_decimal dm_shortest_decimal(double real);

/* Of a number under 10^8, a digit in each byte, the first in the lowest. Lanes of one word divide at once. */
static inline uint64_t dm_eight_digits(uint64_t number)
{
    uint64_t fours = (uint32_t)number / 10000 | (uint64_t)((uint32_t)number % 10000) << 32;
    uint64_t hundreds = (fours * 10486 >> 20) & UINT64_C(0x0000007f0000007f);
    uint64_t twos = hundreds | (fours - hundreds * 100) << 16;
    uint64_t tens = (twos * 103 >> 10) & UINT64_C(0x000f000f000f000f);
    return tens | (twos - tens * 10) << 8;
}

/* Writes 8 bytes. */
static inline char *dm_put_digits(char *out, uint64_t digits, unsigned skipped)
{
    uint64_t text = htole64((digits | UINT64_C(0x3030303030303030)) >> 8 * skipped);
    memcpy(out, &text, sizeof(text));
    return out + sizeof(text) - skipped;
}

/* Needs 20 bytes, and may write beyond the end that it returns. Adds no NUL. */
static DM_ALWAYS_INLINE char *dm_put_integer(char *out, uint64_t integer)
{
    const uint64_t group = 100000000;
    uint64_t leading = integer < group           ? integer
                       : integer < group * group ? integer / group
                                                 : integer / group / group;
    if (leading < 10) {
        *out++ = (char)('0' + leading);
    } else {
        uint64_t digits = dm_eight_digits(leading);
        out = dm_put_digits(out, digits, (unsigned)__builtin_ctzll(digits) / 8);
    }
    if (integer >= group * group)
        out = dm_put_digits(out, dm_eight_digits(integer / group % group), 0);
    return integer < group ? out : dm_put_digits(out, dm_eight_digits(integer % group), 0);
}
