/* Decimal digits, without printf, on which an export would spend most of its time. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* digits * 10^exponent */
struct dm_decimal {
    uint64_t digits;
    int exponent;
};

/* The shortest that reads back as `real`, which is finite and above 0, and of those the nearest. */
struct dm_decimal dm_shortest_decimal(double real);
/* Needs 21 bytes. Returns the length; the text ends in a NUL. */
size_t dm_format_integer(char *text, uint64_t integer);
