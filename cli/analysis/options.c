#include "cli/analysis/options.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

struct dm_frame_list dm_frames_option(const struct dm_command *command, const char *text)
{
    struct dm_frame_list frames;
    struct dm_error error;
    if (!dm_frame_list_parse(&frames, text, &error))
        exit(dm_cli_misuse(command, "--frames needs a list of frames: %s", error.message));
    return frames;
}

uint32_t dm_top_option(const struct dm_command *command, const char *text)
{
    char *end;
    unsigned long long top = strtoull(text, &end, 10);
    if (!isdigit((unsigned char)*text) || *end || !top || top > UINT32_MAX)
        exit(dm_cli_misuse(command, "--top needs a positive number, not \"%s\"", text));
    return (uint32_t)top;
}

enum dm_format dm_format_option(const struct dm_command *command, const char *text)
{
    static const char *const names[] = {"text", "markdown", "json"};
    for (enum dm_format format = DM_FORMAT_TEXT; format <= DM_FORMAT_JSON; format++) {
        if (!strcmp(text, names[format]))
            return format;
    }
    exit(dm_cli_misuse(command, "--format needs text, markdown or json, not \"%s\"", text));
}
