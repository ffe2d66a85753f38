#include "cli/installation.h"

#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/arena.h"
#include "base/array.h"
#include "cli/command.h"

#define MANIFESTS "/vulkan/explicit_layer.d"

const char *dm_data_directory(void)
{
    static const char *const places[] = {DM_DATA_FROM_BIN, "../share"};
    static char found[PATH_MAX];
    char command[PATH_MAX];
    if (!realpath("/proc/self/exe", command))
        return NULL;

    const char *bin = dirname(command);
    struct dm_arena arena = {0};
    bool exists = false;
    for (size_t i = 0; !exists && i < DM_COUNT_OF(places); i++) {
        const char *data = dm_cli_need(dm_arena_printf(&arena, "%s/%s", bin, places[i]));
        const char *manifest =
            dm_cli_need(dm_arena_printf(&arena, "%s" MANIFESTS "/VkLayer_DRAWMETER_perf.json", data));
        exists = !access(manifest, R_OK) && realpath(data, found);
    }
    dm_arena_finish(&arena);
    return exists ? found : NULL;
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
