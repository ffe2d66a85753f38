#include "base/digits.h"

#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"

#define TEN_POWERS(first) \
    (first), (first)*10, (first)*100, (first)*1000, (first)*10000, (first)*100000, (first)*1000000, \
        (first)*10000000, (first)*100000000, (first)*1000000000
static const uint64_t powers_of_10[] = {TEN_POWERS(UINT64_C(1)), TEN_POWERS(UINT64_C(10000000000))};

size_t dm_format_integer(char *text, uint64_t integer)
{
    static const char pairs[] = "00010203040506070809101112131415161718192021222324"
                                "25262728293031323334353637383940414243444546474849"
                                "50515253545556575859606162636465666768697071727374"
                                "75767778798081828384858687888990919293949596979899";
    /* 1233 / 4096 is just under the logarithm of 2. */
    size_t length = (size_t)(64 - __builtin_clzll(integer | 1)) * 1233 >> 12;
    length += (integer | 1) >= powers_of_10[length];
    char *end = text + length;
    *end = '\0';
    for (; integer >= 10000; integer /= 10000) {
        uint32_t group = (uint32_t)(integer % 10000);
        end -= 4;
        memcpy(end, pairs + (size_t)(group / 100) * 2, 2);
        memcpy(end + 2, pairs + (size_t)(group % 100) * 2, 2);
    }
    uint32_t rest = (uint32_t)integer;
    if (rest >= 100) {
        memcpy(end - 2, pairs + (size_t)(rest % 100) * 2, 2);
        rest /= 100;
    }
    if (rest >= 10)
        memcpy(text, pairs + (size_t)rest * 2, 2);
    else
        *text = (char)('0' + rest);
    return length;
}

static bool reads_back(struct dm_decimal decimal, double real)
{
    char text[48];
    snprintf(text, sizeof(text), "%" PRIu64 "e%d", decimal.digits, decimal.exponent);
    return strtod(text, NULL) == real;
}

static struct dm_decimal search_with_printf(double real)
{
    /* Every decimal of 15 digits survives in a normal double, so a shorter one shows as zeros at the end. */
    for (int places = real < 1e-307 ? 0 : 14;; places++) {
        char text[48], *next = text;
        snprintf(text, sizeof(text), "%.*e", places, real);
        struct dm_decimal decimal = {0};
        for (; *next != 'e'; next++) {
            if (*next >= '0' && *next <= '9')
                decimal.digits = decimal.digits * 10 + (uint64_t)(*next - '0');
        }
        decimal.exponent = (int)strtol(next + 1, NULL, 10) - places;
        /* At a power of 2 there is more room above than below, so the farther neighbour may serve. */
        decimal.digits += !reads_back(decimal, real);
        if (!reads_back(decimal, real))
            continue;
        for (; decimal.digits % 10 == 0; decimal.digits /= 10)
            decimal.exponent++;
        return decimal;
    }
}

#ifdef __SIZEOF_INT128__
/* The integers that read back as the number, in units of 10^dropped. */
struct interval {
    uint64_t lowest, highest;
    int dropped;
};

static DM_ALWAYS_INLINE bool drop_digits(struct interval *interval, int count)
{
    uint64_t power = powers_of_10[count], lowest = (interval->lowest + power - 1) / power;
    if (lowest > interval->highest / power)
        return false;
    *interval = (struct interval){lowest, interval->highest / power, interval->dropped + count};
    return true;
}

/* Scales the number, and the midpoints to its neighbours, to 18 or 19 digits. In this range that is exact. */
static struct dm_decimal search_exactly(double real)
{
    __extension__ typedef unsigned __int128 wide;
    const uint64_t leading_bit = UINT64_C(1) << 52;
    uint64_t bits;
    memcpy(&bits, &real, sizeof(bits));
    uint64_t mantissa = (bits % leading_bit) | leading_bit;
    int power_of_2 = (int)(bits >> 52) - 1023;
    /* 78913 / 2^18 is the logarithm of 2, near enough. */
    int scale = 17 - ((power_of_2 * 78913 + (16 << 18)) >> 18) + 16, shift = 54 - power_of_2 - scale;
    int first = DM_MIN(scale, 19);
    uint64_t fives = (powers_of_10[first] >> first) * (powers_of_10[scale - first] >> (scale - first));

    wide value = (wide)(4 * mantissa) * fives;
    wide low = value - (mantissa == leading_bit ? fives : (wide)fives * 2), high = value + (wide)fives * 2;
    /* A midpoint reads as its even neighbour. */
    unsigned is_odd = mantissa % 2;
    struct interval interval = {(uint64_t)((low - 1 + is_odd) >> shift) + 1,
                                (uint64_t)((high - is_odd) >> shift), 0};
    if (drop_digits(&interval, 8))
        drop_digits(&interval, 8);
    drop_digits(&interval, 4);
    drop_digits(&interval, 2);
    drop_digits(&interval, 1);

    uint64_t digits = interval.lowest;
    if (interval.lowest < interval.highest) {
        uint64_t whole = (uint64_t)(value >> shift), power = powers_of_10[interval.dropped];
        bool is_exact = (wide)whole << shift == value;
        digits = whole / power;
        digits += whole % power + (!is_exact || digits % 2) > power / 2;
        digits = DM_MIN(DM_MAX(digits, interval.lowest), interval.highest);
    }
    return (struct dm_decimal){digits, interval.dropped - scale};
}
#endif

struct dm_decimal dm_shortest_decimal(double real)
{
#ifdef __SIZEOF_INT128__
    if (real >= 1e-9 && real < 1e15)
        return search_exactly(real);
#endif
    return search_with_printf(real);
}
