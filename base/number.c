#include "base/number.h"

#include <math.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"

/* Most cells of an export are small integers, on which printf would spend most of the time. */
static size_t format_integer(char *text, uint64_t integer)
{
    size_t length = 1;
    for (uint64_t rest = integer; rest >= 10; rest /= 10)
        length++;
    text[length] = '\0';
    for (size_t i = length; i--; integer /= 10)
        text[i] = (char)('0' + integer % 10);
    return length;
}

static bool fits_15_digits(double size)
{
    if (size < 1e-8 || size >= 1e15) {
        char text[DM_NUMBER_SIZE];
        snprintf(text, sizeof(text), "%.15g", size);
        return strtod(text, NULL) == size;
    }
    /* Both operands of the division are exact, so it rounds as strtod would. */
    double scale = 1;
    while (size * scale < 1e14 && scale < 1e22)
        scale *= 10;
    return (double)(uint64_t)(size * scale + 0.5) / scale == size;
}

size_t dm_format_value(char text[DM_NUMBER_SIZE], enum dm_type type, union dm_value value)
{
    if (type == DM_TYPE_UINT64)
        return format_integer(text, value.integer);
    double real = value.real;
    if (isnan(real))
        return (size_t)(stpcpy(text, "nan") - text);
    if (!signbit(real) && real < 1e15 && real == (double)(uint64_t)real)
        return format_integer(text, (uint64_t)real);
    return (size_t)strfromd(text, DM_NUMBER_SIZE, fits_15_digits(fabs(real)) ? "%.15g" : "%.17g", real);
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
