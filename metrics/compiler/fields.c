#include "metrics/compiler/fields.h"

#include <string.h>

#include "base/value.h"

bool dm_fields_unpack(json_t *object, struct dm_error *error, const char *format, ...)
{
    json_error_t cause;
    va_list arguments;
    va_start(arguments, format);
    int failed = json_vunpack_ex(object, &cause, JSON_STRICT, format, arguments);
    va_end(arguments);
    if (!failed)
        return true;

    /* Jansson calls a field that the format does not name "left unpacked". */
    static const char unknown[] = "left unpacked: ";
    const char *names = strstr(cause.text, unknown);
    if (names)
        return DM_FAIL(error, "unknown field \"%s\"", names + strlen(unknown));
    return DM_FAIL(error, "%s", cause.text);
}

bool dm_fields_check_length(const char *field, const char *text, struct dm_error *error)
{
    return strlen(text) <= DM_TEXT_LIMIT ||
           DM_FAIL(error, "its %s has %zu bytes; the limit is %d", field, strlen(text), DM_TEXT_LIMIT);
}

bool dm_fields_check_type(const char *field, const json_t *value, json_type type, struct dm_error *error)
{
    return !value || json_typeof(value) == type ||
           DM_FAIL(error, "\"%s\" must be %s", field, type == JSON_ARRAY ? "an array" : "an object");
}
