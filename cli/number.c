#include "cli/number.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

size_t dm_format_value(char text[DM_NUMBER_SIZE], enum dm_type type, union dm_value value)
{
    if (type == DM_TYPE_UINT64)
        return (size_t)snprintf(text, DM_NUMBER_SIZE, "%" PRIu64, value.integer);
    int length = snprintf(text, DM_NUMBER_SIZE, "%.15g", value.real);
    return (size_t)(strtod(text, NULL) == value.real ? length
                                                     : snprintf(text, DM_NUMBER_SIZE, "%.17g", value.real));
}
