#include "base/log.h"

#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>

#include "base/array.h"
#include "base/hash.h"

static _Atomic enum dm_log_level threshold = DM_LOG_WARNING;

void dm_log_set_level(enum dm_log_level level)
{
    threshold = level;
}

/* Once the table is full the log falls silent, which bounds what a host can be flooded with. */
static bool is_new(const char *line)
{
    static _Atomic uint64_t printed[256];
    uint64_t hash = dm_hash_text(line);
    for (size_t i = 0; i < DM_COUNT_OF(printed); i++) {
        uint64_t seen = 0;
        if (atomic_compare_exchange_strong(&printed[i], &seen, hash))
            return true;
        if (seen == hash)
            return false;
    }
    return false;
}

void dm_log(enum dm_log_level level, const char *format, ...)
{
    if (level > threshold)
        return;

    char line[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof(line), format, arguments);
    va_end(arguments);

    /* A line may quote the user's text, which must not break it or steer the terminal. */
    for (char *character = line; *character; character++) {
        if ((unsigned char)*character < ' ' || *character == 0x7f)
            *character = '?';
    }
    if (is_new(line))
        fprintf(stderr, "drawmeter: %s\n", line);
}
