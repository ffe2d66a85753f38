/* Numbers as text, the same in every output. */
#pragma once

#include <stddef.h>

#include "base/value.h"

enum {
    DM_NUMBER_SIZE = 32
};

/* A float gets the fewest digits that read back exactly. Returns the length; the text ends in a NUL. */
size_t dm_format_value(char text[DM_NUMBER_SIZE], enum dm_type type, union dm_value value);

/* Short text, returned by value so that it can be an argument: dm_quantity(...).text. */
struct dm_words {
    char text[96];
};

struct dm_words dm_words(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* To about three digits, such as "1.25 ms" or "3.40M". NaN is "-". */
struct dm_words dm_quantity(double value, enum dm_unit unit);
struct dm_words dm_share(double part, double whole);
/* Such as "partial, interpolated". */
struct dm_words dm_status_words(unsigned status);
