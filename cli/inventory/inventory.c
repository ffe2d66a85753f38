#include "cli/inventory/inventory.h"

#include <string.h>

#include "base/hash.h"
#include "cli/command.h"
#include "metrics/store.h"

static const char *keep(struct dm_inventory *inventory, const char *text)
{
    return text ? dm_cli_need(dm_arena_copy(&inventory->arena, text, strlen(text) + 1)) : NULL;
}

static struct dm_listed_device *newest(struct dm_inventory *inventory)
{
    return &inventory->devices.items[inventory->devices.count - 1];
}

void dm_inventory_add_device(struct dm_inventory *inventory, const char *name, const char *driver)
{
    struct dm_listed_device device = {.name = keep(inventory, name), .driver = keep(inventory, driver)};
    dm_cli_need_memory(DM_PUSH(&inventory->devices, device));
}

void dm_inventory_add_counter(void *context, const struct dm_counter_info *info, const char *source)
{
    struct dm_inventory *inventory = context;
    uint64_t key = dm_hash(info->id, strlen(info->id), inventory->devices.count);
    if (dm_map_get(&inventory->seen, key))
        return;

    struct dm_listed_counter counter = {*info, keep(inventory, source)};
    counter.info.id = keep(inventory, info->id);
    counter.info.name = keep(inventory, info->name);
    counter.info.category = keep(inventory, info->category);
    counter.info.description = keep(inventory, info->description);
    dm_cli_need_memory(dm_map_insert(&inventory->seen, key, true) &&
                       DM_PUSH(&newest(inventory)->counters, counter));
}

void dm_inventory_add_finding(void *context, const struct dm_finding *finding)
{
    struct dm_inventory *inventory = context;
    DM_EACH (other, &newest(inventory)->findings) {
        if (!strcmp(other->subject, finding->subject) && !strcmp(other->detail, finding->detail))
            return;
    }
    struct dm_finding kept = {keep(inventory, finding->subject), finding->works,
                              keep(inventory, finding->detail), keep(inventory, finding->fix)};
    dm_cli_need_memory(DM_PUSH(&newest(inventory)->findings, kept));
}

struct listed_set {
    struct dm_binding binding;
    const struct dm_table_set *set;
    const char *symbol;
    uint32_t position;
};

typedef DM_ARRAY(struct listed_set) set_list;

static bool has_set(const set_list *sets, const char *symbol)
{
    DM_EACH (entry, sets) {
        if (!strcmp(entry->symbol, symbol))
            return true;
    }
    return false;
}

/* Imported tables come first, so their sets replace built-in ones. Returns how many tables have the name. */
static unsigned gather_sets(set_list *sets, const struct dm_store *store, const char *name)
{
    unsigned found = 0;
    DM_EACH (entry, &store->tables) {
        const struct dm_table *table = *entry;
        if (strcasecmp(dm_table_text(table, table->name), name) != 0)
            continue;
        found++;
        for (uint32_t i = 0; i < table->sets.count; i++) {
            const struct dm_table_set *set = &dm_table_sets(table)[i];
            struct listed_set listed = {
                {.table = table}, set, dm_table_text(table, set->symbol), sets->count};
            if (!*listed.symbol || !has_set(sets, listed.symbol))
                dm_cli_need_memory(DM_PUSH(sets, listed));
        }
    }
    return found;
}

static int compare_sets(const void *left, const void *right)
{
    const struct listed_set *a = left, *b = right;
    int order = dm_set_order(a->symbol, b->symbol);
    return order ? order : (a->position > b->position) - (a->position < b->position);
}

static bool gather_table(set_list *sets, const struct dm_store *store, const char *name,
                         struct dm_arena *arena)
{
    unsigned found = gather_sets(sets, store, name);
    /* A chip that only the xe driver runs is known by its plain name too. */
    if (!found)
        found = gather_sets(sets, store, dm_cli_need(dm_arena_printf(arena, "%s-xe", name)));
    if (found > 1 && sets->count)
        qsort(sets->items, sets->count, sizeof(*sets->items), compare_sets);
    return found;
}

static bool refuse_table(const struct dm_store *store, const char *name, struct dm_arena *arena,
                         struct dm_error *error)
{
    const char *names = " ";
    DM_EACH (table, &store->tables) {
        const char *word = dm_cli_need(dm_arena_printf(arena, " %s ", dm_table_text(*table, (*table)->name)));
        if (!strstr(names, word))
            names = dm_cli_need(dm_arena_printf(arena, "%s%s", names, word + 1));
    }
    return DM_FAIL(error, "no table is named \"%s\"; there are:%.*s", name, (int)strlen(names) - 1, names);
}

static void list_sets(struct dm_inventory *inventory, const set_list *sets)
{
    static const struct dm_source_ops no_limits = {0};
    struct dm_source source = {.ops = &no_limits};
    struct dm_catalog catalog = {0};
    DM_EACH (entry, sets)
        dm_cli_need_memory(dm_catalog_add_set(&catalog, &source, &entry->binding, entry->set));
    DM_EACH (counter, &catalog.listed) {
        const struct dm_table *table = (*counter)->providers->binding->table;
        dm_inventory_add_counter(inventory, &(*counter)->info, dm_table_text(table, table->source));
    }
    dm_catalog_finish(&catalog);
}

static void warn(const char *message)
{
    dm_cli_warn("%s", message);
}

bool dm_inventory_add_table(struct dm_inventory *inventory, const char *name, struct dm_error *error)
{
    struct dm_store store = {0};
    set_list sets = {0};
    dm_cli_need_memory(dm_store_load(&store, NULL, warn));
    bool found = gather_table(&sets, &store, name, &inventory->arena) ||
                 refuse_table(&store, name, &inventory->arena, error);
    if (found) {
        dm_inventory_add_device(inventory, name, NULL);
        list_sets(inventory, &sets);
    }
    free(sets.items);
    dm_store_finish(&store);
    return found;
}

void dm_inventory_finish(struct dm_inventory *inventory)
{
    DM_EACH (device, &inventory->devices) {
        free(device->counters.items);
        free(device->findings.items);
    }
    free(inventory->devices.items);
    dm_map_finish(&inventory->seen, NULL);
    dm_arena_finish(&inventory->arena);
}
