#include "cli/installation.h"

#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/arena.h"
#include "base/array.h"
#include "cli/command.h"
#include "layer/gl/inspection.h"

#define MANIFESTS "/vulkan/explicit_layer.d"
#define PRELOADS "/drawmeter/preload/"

/* The first place is an installation's, and the second a build tree's. Gives the place, if it holds `file`.
 */
static bool find_beside_command(const char *installed, const char *built, const char *file,
                                char found[PATH_MAX])
{
    const char *const places[] = {installed, built};
    char command[PATH_MAX];
    if (!realpath("/proc/self/exe", command))
        return false;

    const char *bin = dirname(command);
    struct dm_arena arena = {0};
    bool exists = false;
    for (size_t i = 0; !exists && i < DM_COUNT_OF(places); i++) {
        const char *place = dm_cli_need(dm_arena_printf(&arena, "%s/%s", bin, places[i]));
        exists = !access(dm_cli_need(dm_arena_printf(&arena, "%s%s", place, file)), R_OK) &&
                 realpath(place, found);
    }
    dm_arena_finish(&arena);
    return exists;
}

const char *dm_data_directory(void)
{
    static char found[PATH_MAX];
    return find_beside_command(DM_DATA_FROM_BIN, "../share", MANIFESTS "/VkLayer_DRAWMETER_perf.json", found)
               ? found
               : NULL;
}

bool dm_lacks_32_bit_layer(void)
{
#ifdef __x86_64__
    char found[PATH_MAX];
    return !find_beside_command(DM_DATA_FROM_BIN, "../share", MANIFESTS "/VkLayer_DRAWMETER_perf_32.json",
                                found);
#else
    return false;
#endif
}

const char *dm_gl_library(struct dm_error *error)
{
    static char found[PATH_MAX];
    if (find_beside_command(DM_LIB_FROM_BIN "/" DM_GL_LIBRARY, "../lib/" DM_GL_LIBRARY, "", found))
        return found;
    dm_error_set(error, DM_GL_LIBRARY " was not found; install Drawmeter again, with lib beside bin");
    return NULL;
}

/* The dynamic linker expands $PLATFORM in each process. Of two plain paths, it would complain about one. */
const char *dm_gl_preload(struct dm_error *error)
{
    static char pattern[PATH_MAX + 64];
    char data[PATH_MAX];
    const char *library = dm_gl_library(error);
    if (!library || !find_beside_command(DM_DATA_FROM_BIN, "../share", PRELOADS "i686/" DM_GL_LIBRARY, data))
        return library;
    snprintf(pattern, sizeof(pattern), "%s" PRELOADS "$PLATFORM/" DM_GL_LIBRARY, data);
    return pattern;
}

void dm_prepend_path(const char *variable, const char *entry, const char *if_unset)
{
    const char *rest = getenv(variable);
    if (!rest || !*rest)
        rest = if_unset;
    struct dm_arena arena = {0};
    setenv(variable, dm_cli_need(dm_arena_printf(&arena, "%s%s%s", entry, *rest ? ":" : "", rest)), 1);
    dm_arena_finish(&arena);
}

void dm_expose_layer(void)
{
    const char *data = dm_data_directory();
    if (!data)
        return;
    dm_prepend_path("XDG_DATA_DIRS", data, "/usr/local/share:/usr/share");

    /* When this is set, the loader looks nowhere else for explicit layers. */
    if (getenv("VK_LAYER_PATH")) {
        struct dm_arena arena = {0};
        dm_prepend_path("VK_LAYER_PATH", dm_cli_need(dm_arena_printf(&arena, "%s" MANIFESTS, data)), "");
        dm_arena_finish(&arena);
    }
}
