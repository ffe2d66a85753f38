#include "metrics/sources/pmu/pattern.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"

enum {
    REPEAT_LIMIT = 200, /* The sum of all counts in braces. */
    NESTING_LIMIT = 8,
};

static const char *last_of_brackets(const char *open)
{
    const char *at = open + 1 + (open[1] == '^');
    for (at += *at == ']'; *at && *at != ']'; at++) {
        const char *end =
            *at == '[' && at[1] && strchr(":.=", at[1]) ? strstr(at + 2, (char[]){at[1], ']', 0}) : NULL;
        at = end ? end + 1 : at;
    }
    return at - !*at;
}

static const char *last_of_braces(const char *open, unsigned long *repeats)
{
    char *end = (char *)open;
    do {
        unsigned long count = strtoul(end + 1, &end, 10);
        *repeats += DM_MIN(count, REPEAT_LIMIT + 1);
    } while (*end == ',');
    return *end == '}' ? end : open;
}

static bool is_plain(const char *pattern)
{
    unsigned long repeats = 0;
    int depth = 0;
    char previous = '|';
    for (const char *at = pattern; *at; at++) {
        char symbol = *at;
        bool is_repeated = strchr(")*+?{", previous) && strchr(previous == ')' ? "*+{" : "*+?{", symbol);
        bool is_misplaced = (symbol == '^' && (depth || previous != '|')) ||
                            (symbol == '$' && (depth || (at[1] && at[1] != '|')));
        depth += (symbol == '(') - (symbol == ')');
        if (is_repeated || is_misplaced || depth < 0 || depth > NESTING_LIMIT)
            return false;
        if (symbol == '\\' && (!*++at || isalnum((unsigned char)*at) || strchr("<>`'", *at)))
            return false;
        at = symbol == '[' ? last_of_brackets(at) : symbol == '{' ? last_of_braces(at, &repeats) : at;
        previous = symbol;
    }
    return repeats <= REPEAT_LIMIT;
}

bool dm_cpu_pattern_check(const char *pattern, struct dm_error *error)
{
    if (!*pattern || strlen(pattern) > DM_CPU_PATTERN_LIMIT)
        return DM_FAIL(error, "the CPU pattern is empty, or longer than %d bytes", DM_CPU_PATTERN_LIMIT);
    return is_plain(pattern) || DM_FAIL(error,
                                        "the CPU pattern \"%.200s\" is not a regular expression, or not a "
                                        "plain one: it may repeat single characters, "
                                        "%d times in all, and nest %d deep",
                                        pattern, REPEAT_LIMIT, NESTING_LIMIT);
}
