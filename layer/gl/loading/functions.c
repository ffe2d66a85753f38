#include "layer/gl/loading/functions.h"

#include <stdlib.h>
#include <string.h>

static const struct entry {
    const char *name;
    bool is_own;
} entries[DM_FUNCTION_COUNT] = {
#define DM_GL_HOOKED(result, name, ...) {#name, false},
#define DM_GL_CALLED DM_GL_HOOKED
#define DM_GL_OWN(result, name, ...) {#name, true},
#include "layer/gl/loading/each_command.inc"
};

const char *dm_gl_function_name(enum dm_gl_function function)
{
    return entries[function].name;
}

bool dm_gl_function_is_own(enum dm_gl_function function)
{
    return entries[function].is_own;
}

static int compare(const void *name, const void *entry)
{
    return strcmp(name, ((const struct entry *)entry)->name);
}

enum dm_gl_function dm_gl_find_function(const char *name)
{
    if (strncmp(name, "egl", 3) != 0 && strncmp(name, "glX", 3) != 0) {
        const struct entry *entry = bsearch(name, entries, DM_FIRST_WINDOW_FUNCTION, sizeof(*entry), compare);
        return entry ? (enum dm_gl_function)(entry - entries) : DM_FUNCTION_COUNT;
    }
    enum dm_gl_function function = DM_FIRST_WINDOW_FUNCTION;
    while (function < DM_FUNCTION_COUNT && strcmp(entries[function].name, name) != 0)
        function++;
    return function;
}
