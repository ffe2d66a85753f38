#include "cli/profile/options.h"

#include <ctype.h>

static bool parse_number(const char **text, uint32_t *number)
{
    if (!isdigit((unsigned char)**text))
        return false;
    char *end;
    unsigned long long value = strtoull(*text, &end, 10);
    *text = end;
    *number = (uint32_t)value;
    return value <= UINT32_MAX;
}

static bool parse_range(const char *text, struct dm_frame_range *range)
{
    if (!parse_number(&text, &range->first))
        return false;
    if (!*text)
        range->last = range->first;
    else if (*text++ != '-' || (*text && !parse_number(&text, &range->last)))
        return false;
    return !*text && range->first <= range->last;
}

struct dm_frame_range dm_frames_option(const struct dm_command *command, const char *text)
{
    struct dm_frame_range range = {.last = UINT32_MAX, .is_given = true};
    if (!parse_range(text, &range))
        exit(dm_cli_misuse(command, "--frames needs a range such as 10-99, 10- or 10, not \"%s\"", text));
    return range;
}

uint32_t dm_top_option(const struct dm_command *command, const char *text)
{
    const char *rest = text;
    uint32_t top;
    if (!parse_number(&rest, &top) || *rest || !top)
        exit(dm_cli_misuse(command, "--top needs a positive number, not \"%s\"", text));
    return top;
}
