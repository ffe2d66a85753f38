#include "base/digits.h"

#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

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
#define FIVE_POWERS(first) \
    (first), (first)*5, (first)*25, (first)*125, (first)*625, (first)*3125, (first)*15625
static const uint64_t powers_of_5[] = {FIVE_POWERS(UINT64_C(1)), FIVE_POWERS(UINT64_C(78125)),
                                       FIVE_POWERS(UINT64_C(6103515625)),
                                       FIVE_POWERS(UINT64_C(476837158203125))};

static DM_ALWAYS_INLINE void drop_zeros(struct dm_decimal *decimal, uint64_t power, int count)
{
    if (decimal->digits % power == 0)
        *decimal = (struct dm_decimal){decimal->digits / power, decimal->exponent + count};
}

/*
 * Scales the number until what reads back as it is a stretch from 1 to 10 wide. A multiple of 10 there is the
 * only one, and so the shortest; without one, the nearest integer is. In this range the products are exact.
 */
static struct dm_decimal search_exactly(double real)
{
    __extension__ typedef unsigned __int128 wide;
    const uint64_t leading_bit = UINT64_C(1) << 52;
    uint64_t bits;
    memcpy(&bits, &real, sizeof(bits));
    uint64_t mantissa = (bits % leading_bit) | leading_bit;
    int power_of_2 = (int)(bits >> 52) - 1075;
    /* Below a power of 2 the neighbour is half as far. The constants are log10(2) and log10(4/3), times 2^22.
     */
    bool is_lopsided = mantissa == leading_bit;
    int scale = 32 - ((power_of_2 * 1262611 - is_lopsided * 524031 + (32 << 22)) >> 22);
    int shift = (2 - power_of_2 - scale) & 63;

    uint64_t fives = powers_of_5[scale], is_odd = mantissa % 2;
    wide value = (wide)(4 * mantissa) * fives;
    /* The ends are the midpoints to the neighbours, each of which reads as the even one. */
    uint64_t lowest = (uint64_t)((value - ((is_lopsided ? fives : 2 * fives) + 1 - is_odd)) >> shift) + 1;
    uint64_t highest = (uint64_t)((value + (2 * fives - is_odd)) >> shift);
    uint64_t half = (UINT64_C(1) << shift) / 2, is_floor_odd = (uint64_t)(value >> shift) % 2;
    uint64_t nearest = DM_MAX((uint64_t)((value + (half - 1 + is_floor_odd)) >> shift), lowest);
    /* Either is as likely, so a branch would be mispredicted. */
    uint64_t has_tens = highest / 10 * 10 >= lowest;
    struct dm_decimal decimal = {nearest + ((highest / 10 - nearest) & -has_tens), (int)has_tens - scale};
    if (decimal.digits % 10 == 0) {
        drop_zeros(&decimal, 100000000, 8);
        drop_zeros(&decimal, 10000, 4);
        drop_zeros(&decimal, 100, 2);
        drop_zeros(&decimal, 10, 1);
    }
    return decimal;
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
