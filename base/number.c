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
    int length = (int)dm_format_integer(out + 1, decimal.digits), whole = length + decimal.exponent;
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

size_t dm_format_value(char text[DM_NUMBER_SIZE], enum dm_type type, union dm_value value)
{
    if (type == DM_TYPE_UINT64)
        return dm_format_integer(text, value.integer);
    if (isnan(value.real))
        return (size_t)(stpcpy(text, "nan") - text);
    double size = fabs(value.real);
    *text = '-';
    char *end = text + (signbit(value.real) != 0);
    if (size < 1e15 && size == (double)(int64_t)size)
        end += dm_format_integer(end, (uint64_t)(int64_t)size);
    else
        end = isinf(size) ? stpcpy(end, "inf") : format_decimal(end, dm_shortest_decimal(size));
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
