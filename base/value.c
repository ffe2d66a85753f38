#include "base/value.h"

#include <string.h>

const char *dm_unit_name(enum dm_unit unit)
{
    static const char *const names[DM_UNIT_END] = {
        [DM_UNIT_COUNT] = "count",    [DM_UNIT_RATIO] = "ratio",     [DM_UNIT_PERCENT] = "percent",
        [DM_UNIT_NANOSECONDS] = "ns", [DM_UNIT_BYTES] = "bytes",     [DM_UNIT_BYTES_PER_SECOND] = "bytes/s",
        [DM_UNIT_KELVIN] = "kelvin",  [DM_UNIT_WATTS] = "watts",     [DM_UNIT_VOLTS] = "volts",
        [DM_UNIT_AMPS] = "amps",      [DM_UNIT_HERTZ] = "Hz",        [DM_UNIT_CYCLES] = "cycles",
        [DM_UNIT_JOULES] = "joules",  [DM_UNIT_BITMASK] = "bitmask",
    };
    return names[unit];
}

const char *dm_type_name(enum dm_type type)
{
    return type == DM_TYPE_FLOAT64 ? "float64" : "uint64";
}

bool dm_is_id(const char *text)
{
    return *text && !text[strspn(text, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-")];
}

size_t dm_fitting_length(const char *text)
{
    size_t length = strnlen(text, DM_TEXT_LIMIT);
    while (length && (text[length] & 0xc0) == 0x80)
        length--;
    return length;
}
