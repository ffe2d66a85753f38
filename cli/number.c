#include "cli/number.h"

#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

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
