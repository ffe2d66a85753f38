#include "cli/inventory.h"

#include <string.h>

#include "base/hash.h"
#include "cli/command.h"
#include "metrics/builtin.h"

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

static bool refuse_table(struct dm_inventory *inventory, const char *name, struct dm_error *error)
{
    const char *names = "";
    const struct dm_table *table;
    for (size_t i = 0; (table = dm_builtin_table_at(i)); i++)
        names = dm_cli_need(
            dm_arena_printf(&inventory->arena, "%s %s", names, dm_table_text(table, table->name)));
    return DM_FAIL(error, "no table is named \"%s\"; there are:%s", name, names);
}

bool dm_inventory_add_table(struct dm_inventory *inventory, const char *name, struct dm_error *error)
{
    const struct dm_table *table = dm_builtin_table(name);
    if (!table)
        return refuse_table(inventory, name, error);

    static const struct dm_source_ops no_limits = {0};
    struct dm_source source = {.ops = &no_limits};
    struct dm_binding binding = {.table = table};
    struct dm_catalog catalog = {0};
    dm_cli_need_memory(dm_catalog_add_table(&catalog, &source, &binding));
    dm_inventory_add_device(inventory, name, NULL);
    DM_EACH (counter, &catalog.listed)
        dm_inventory_add_counter(inventory, &(*counter)->info, dm_table_text(table, table->source));
    dm_catalog_finish(&catalog);
    return true;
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
