#include "base/number.h"

#include <math.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#include "base/array.h"
#include "base/digits.h"

/* With an exponent only below 0.0001 and from 10^16 on. Returns the end. */
static char *format_decimal(char *out, struct dm_decimal decimal)
{
    /* The digits go one place to the right, and those before the point then move back. */
    int length = (int)(dm_put_integer(out + 1, decimal.digits) - (out + 1)),
        whole = length + decimal.exponent;
    bool has_exponent = whole < -3 || whole > 16;
    if (whole <= 0 && !has_exponent) {
        memmove(out + 2 - whole, out + 1, (size_t)length);
        memcpy(out, "0.000", (size_t)(2 - whole));
        return out + 2 - whole + length;
    }
    int before = has_exponent ? 1 : whole;
    for (int i = 0; i < before; i++)
        out[i] = (char)(i < length ? out[i + 1] : '0');
    out[before] = '.';
    out += before < length ? length + 1 : before;
    return has_exponent ? out + sprintf(out, "e%+03d", whole - 1) : out;
}

#define TEN_POWERS(first) \
    (first), (first)*10, (first)*100, (first)*1000, (first)*10000, (first)*100000, (first)*1000000, \
        (first)*10000000, (first)*100000000
static const uint64_t powers_of_10[] = {1, TEN_POWERS(UINT64_C(10)), TEN_POWERS(UINT64_C(10000000000))};

/* Quicker, since no digit moves. A 1 before the fraction keeps its leading zeros, and becomes the point. */
static char *format_fraction(char *out, uint64_t whole, struct dm_decimal decimal)
{
    uint64_t power = powers_of_10[-decimal.exponent];
    char *point = dm_put_integer(out, whole),
         *end = dm_put_integer(point, decimal.digits - whole * power + power);
    *point = '.';
    return end;
}

static char *format_real(char *out, double real)
{
    double size = fabs(real);
    if (isnan(real))
        return stpcpy(out, "nan");
    *out = '-';
    out += signbit(real) != 0;
    if (size < 1e15 && size == (double)(int64_t)size)
        return dm_put_integer(out, (uint64_t)(int64_t)size);
    if (isinf(size))
        return stpcpy(out, "inf");
    struct dm_decimal decimal = dm_shortest_decimal(size);
    bool is_usual = size >= 1e-4 && size < 1e15 && -decimal.exponent < (int)DM_COUNT_OF(powers_of_10);
    return is_usual ? format_fraction(out, (uint64_t)(int64_t)size, decimal) : format_decimal(out, decimal);
}

size_t dm_format_value(char text[DM_NUMBER_SIZE], enum dm_type type, union dm_value value)
{
    char *end = type == DM_TYPE_UINT64 ? dm_put_integer(text, value.integer) : format_real(text, value.real);
    *end = '\0';
    return (size_t)(end - text);
}

struct dm_words dm_words(const char *format, ...)
{
    struct dm_words words;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(words.text, sizeof(words.text), format, arguments);
    va_end(arguments);
    return words;
}

static struct dm_words scaled(double value, const char *const suffixes[4])
{
    int step = 0;
    for (; step < 3 && fabs(value) >= 999.5; step++)
        value /= 1000;
    double size = fabs(value);
    if (size < 1)
        return dm_words("%.2g%s", value, suffixes[step]);
    int decimals = (!step && value == floor(value)) || size >= 99.95 ? 0 : size >= 9.995 ? 1 : 2;
    return dm_words("%.*f%s", decimals, value, suffixes[step]);
}

struct dm_words dm_quantity(double value, enum dm_unit unit)
{
    if (isnan(value))
        return dm_words("-");
    switch (unit) {
    case DM_UNIT_NANOSECONDS:
        return scaled(value, (const char *[]){" ns", " us", " ms", " s"});
    case DM_UNIT_BYTES:
        return scaled(value, (const char *[]){" B", " kB", " MB", " GB"});
    case DM_UNIT_PERCENT:
        return dm_words("%.1f%%", value);
    default:
        return scaled(value, (const char *[]){"", "k", "M", "G"});
    }
}

struct dm_words dm_share(double part, double whole)
{
    return dm_quantity(whole > 0 ? 100 * part / whole : NAN, DM_UNIT_PERCENT);
}

struct dm_words dm_status_words(unsigned status)
{
    static const char *const names[] = {"partial",   "interpolated", "samples lost",
                                        "perturbed", "shared",       "invalid"};
    struct dm_words words = {""};
    for (size_t bit = 0; bit < DM_COUNT_OF(names); bit++) {
        if (status & (1U << bit))
            words = dm_words("%s%s%s", words.text, *words.text ? ", " : "", names[bit]);
    }
    return words;
}
