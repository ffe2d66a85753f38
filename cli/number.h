/* Counter values as text, the same in every output. */
#pragma once

#include <stddef.h>

#include "metrics/value.h"

enum {
    DM_NUMBER_SIZE = 32
};

/* A float gets enough digits to read back exactly. Returns the length; the text ends in a NUL. */
size_t dm_format_value(char text[DM_NUMBER_SIZE], enum dm_type type, union dm_value value);
