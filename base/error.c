#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>

void dm_error_set(struct dm_error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof(error->message), format, arguments);
    va_end(arguments);
}

void dm_error_prefix(struct dm_error *error, const char *format, ...)
{
    struct dm_error cause = *error;
    char place[sizeof(error->message) / 2];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(place, sizeof(place), format, arguments);
    va_end(arguments);
    dm_error_set(error, "%s: %s", place, cause.message);
}
