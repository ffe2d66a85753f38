#include "cli/run/counters.h"

#include <ctype.h>
#include <fnmatch.h>
#include <string.h>

#include "cli/command.h"
#include "cli/inventory/inventory.h"
#include "metrics/store.h"

static bool is_listed(const struct dm_inventory *inventory, const char *glob)
{
    DM_EACH (device, &inventory->devices) {
        DM_EACH (counter, &device->counters) {
            if (!fnmatch(glob, counter->info.id, 0))
                return true;
        }
    }
    return false;
}

static bool table_defines(const struct dm_table *table, const char *id)
{
    static const struct dm_source_ops no_limits = {0};
    struct dm_source source = {.ops = &no_limits};
    struct dm_binding binding = {.table = table};
    struct dm_catalog catalog = {0};
    dm_cli_need_memory(dm_catalog_add_table(&catalog, &source, &binding));
    bool found = dm_catalog_find(&catalog, id);
    dm_catalog_finish(&catalog);
    return found;
}

static void warn(const char *message)
{
    dm_cli_warn("%s", message);
}

/* prefix.Set.Symbol is accepted without being listed, wherever prefix.Symbol is. */
static bool is_long_id(struct dm_inventory *inventory, const char *id)
{
    const char *set = strchr(id, '.'), *symbol = set ? strchr(set + 1, '.') : NULL;
    if (!symbol)
        return false;
    if (!is_listed(inventory,
                   dm_cli_need(dm_arena_printf(&inventory->arena, "%.*s%s", (int)(set - id), id, symbol))))
        return false;
    struct dm_store store = {0};
    dm_cli_need_memory(dm_store_load(&store, NULL, warn));
    bool found = false;
    DM_EACH (table, &store.tables)
        found = found || table_defines(*table, id);
    dm_store_finish(&store);
    return found;
}

/* Edits between the two, ignoring case. */
static size_t distance(const char *typed, const char *id)
{
    size_t row[DM_TEXT_LIMIT + 1], length = strnlen(id, DM_TEXT_LIMIT);
    for (size_t j = 0; j <= length; j++)
        row[j] = j;
    for (; *typed; typed++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= length; j++) {
            size_t replaced =
                diagonal + (tolower((unsigned char)*typed) != tolower((unsigned char)id[j - 1]));
            diagonal = row[j];
            row[j] = DM_MIN(replaced, DM_MIN(row[j], row[j - 1]) + 1);
        }
    }
    return row[length];
}

/* NULL if no ID holds what was typed, and each differs in over a third of it. */
static const char *nearest(const struct dm_inventory *inventory, const char *typed)
{
    const char *best = NULL;
    size_t least = DM_TEXT_LIMIT + strlen(typed) / 3 + 1;
    DM_EACH (device, &inventory->devices) {
        DM_EACH (counter, &device->counters) {
            const char *id = counter->info.id;
            /* A part of an ID, such as "overdraw", is nearer to it than any misspelling of another. */
            size_t edits = distance(typed, id) + (strcasestr(id, typed) ? 0 : DM_TEXT_LIMIT);
            if (edits < least) {
                least = edits;
                best = id;
            }
        }
    }
    return best;
}

static bool needs_shaders(const char *glob)
{
    struct dm_inventory inventory = {0};
    struct dm_error unused;
    setenv("DRAWMETER_SHADERS", "1", 1);
    bool found = dm_inventory_add_vulkan(&inventory, &unused) && is_listed(&inventory, glob);
    dm_inventory_finish(&inventory);
    return found;
}

/* Spaces separate globs too, except in the names of a driver's counters. */
static const char *take_glob(struct dm_inventory *inventory, const char **rest)
{
    const char *glob =
        dm_cli_need(dm_arena_printf(&inventory->arena, "%.*s", (int)strcspn(*rest, ","), *rest));
    if (!is_listed(inventory, glob))
        glob = dm_cli_need(dm_arena_printf(&inventory->arena, "%.*s", (int)strcspn(glob, " "), glob));
    *rest += strlen(glob);
    return glob;
}

static bool check_each(struct dm_inventory *inventory, const char *globs, struct dm_error *error)
{
    const char *rest = globs;
    while (*(rest += strspn(rest, ", "))) {
        const char *glob = take_glob(inventory, &rest);
        if (is_listed(inventory, glob) || is_long_id(inventory, glob))
            continue;
        if (needs_shaders(glob))
            return DM_FAIL(error, "the counter \"%s\" needs --shaders", glob);
        const char *meant = nearest(inventory, glob);
        if (meant)
            return DM_FAIL(error,
                           "unknown counter \"%s\"; did you mean %s? \"drawmeter list\" shows this machine's",
                           glob, meant);
        return DM_FAIL(error,
                       "unknown counter \"%s\"; \"drawmeter list\" shows this machine's, and "
                       "\"drawmeter doctor\" says why a source is missing",
                       glob);
    }
    return true;
}

bool dm_check_counters(const char *globs, bool has_gl, struct dm_error *error)
{
    struct dm_inventory inventory = {0};
    /* The program may bring a driver of its own. */
    bool can_check = dm_inventory_add_vulkan(&inventory, error);
    if (has_gl)
        can_check |= dm_inventory_add_gl(&inventory, error);
    if (!can_check)
        dm_cli_warn("the counters were not checked: %s", error->message);
    bool known = !can_check || check_each(&inventory, globs, error);
    dm_inventory_finish(&inventory);
    return known;
}
