#include "metrics/sources/oa/tables.h"

#include <string.h>

static const char xe_suffix[] = "-xe";

bool dm_oa_tables_load(struct dm_oa_tables *tables, void (*complain)(const char *message))
{
    return dm_store_load(&tables->store, "oa", complain);
}

/* A chip that is newer than this program: its report format follows from the counters that it reads. */
static const struct dm_oa_chip *describe_chip(struct dm_arena *arena, const struct dm_table *table,
                                              const char *name)
{
    struct dm_oa_chip chip = {.name = name, .generation = 125, .threads = 8, .pci_ids = ""};
    for (uint32_t i = 0; i < table->nodes.count; i++) {
        const struct dm_table_node *node = &dm_table_nodes(table)[i];
        if (node->operation == DM_OP_INPUT && node->operands[0] >= DM_OA_PEC)
            chip = (struct dm_oa_chip){.name = name, .generation = 300, .pci_ids = ""};
    }
    return dm_arena_copy(arena, &chip, sizeof(chip));
}

const struct dm_oa_chip *dm_oa_tables_chip(struct dm_oa_tables *tables, uint32_t pci_id)
{
    DM_EACH (table, &tables->store.tables) {
        const char *ids = dm_table_property(*table, (*table)->own_properties, "pci_ids");
        if (!ids || !dm_oa_ids_include(ids, pci_id))
            continue;
        const char *name = dm_table_text(*table, (*table)->name), *suffix = strrchr(name, '-');
        if (suffix && !strcmp(suffix, xe_suffix))
            name = dm_arena_printf(&tables->arena, "%.*s", (int)(suffix - name), name);
        if (!name)
            return NULL;
        const struct dm_oa_chip *known = dm_oa_chip_by_name(name);
        return known ? known : describe_chip(&tables->arena, *table, name);
    }
    return dm_oa_chip_by_id(pci_id);
}

const struct dm_oa_set *dm_oa_tables_set(const struct dm_oa_tables *tables, const char *symbol)
{
    DM_EACH (set, &tables->sets) {
        if (!strcmp(set->symbol, symbol))
            return set;
    }
    return NULL;
}

/* Media sets belong to another OA unit. */
static bool is_for_render_unit(const struct dm_table *table, const struct dm_table_set *set)
{
    const char *format = dm_table_property(table, set->properties, "oa_format");
    return !format || !strstr(format, "MPEC");
}

static bool add_sets(struct dm_oa_tables *tables, const struct dm_table *table,
                     const struct dm_oa_device *device)
{
    const struct dm_binding *binding =
        device ? dm_binding_create(&tables->arena, table, 0, dm_oa_variable, device)
               : dm_arena_copy(&tables->arena, &(struct dm_binding){.table = table}, sizeof(*binding));
    if (!binding || !DM_RESERVE(&tables->sets, table->sets.count))
        return false;
    for (uint32_t i = 0; i < table->sets.count; i++) {
        const struct dm_table_set *set = &dm_table_sets(table)[i];
        const char *symbol = dm_table_text(table, set->symbol);
        if (*symbol && is_for_render_unit(table, set) && !dm_oa_tables_set(tables, symbol))
            tables->sets.items[tables->sets.count++] = (struct dm_oa_set){symbol, binding, set};
    }
    return true;
}

static bool add_tables(struct dm_oa_tables *tables, const char *chip, const char *suffix,
                       const struct dm_oa_device *device)
{
    size_t length = strlen(chip);
    DM_EACH (table, &tables->store.tables) {
        const char *name = dm_table_text(*table, (*table)->name);
        if (!strncmp(name, chip, length) && !strcmp(name + length, suffix) &&
            (*table)->input_count == DM_OA_INPUT_COUNT && !add_sets(tables, *table, device))
            return false;
    }
    return true;
}

static int compare_sets(const void *left, const void *right)
{
    return dm_set_order(((const struct dm_oa_set *)left)->symbol, ((const struct dm_oa_set *)right)->symbol);
}

bool dm_oa_tables_bind(struct dm_oa_tables *tables, const struct dm_oa_chip *chip, enum dm_oa_kernel kernel,
                       const struct dm_oa_device *device)
{
    tables->sets.count = 0;
    if ((kernel == DM_OA_KERNEL_XE && !add_tables(tables, chip->name, xe_suffix, device)) ||
        !add_tables(tables, chip->name, "", device))
        return false;
    if (tables->sets.count)
        qsort(tables->sets.items, tables->sets.count, sizeof(*tables->sets.items), compare_sets);
    return true;
}

bool dm_oa_tables_list(const struct dm_oa_tables *tables, struct dm_source *source,
                       struct dm_catalog *catalog)
{
    DM_EACH (set, &tables->sets) {
        if (!dm_catalog_add_set(catalog, source, set->binding, set->set))
            return false;
    }
    return true;
}

void dm_oa_tables_finish(struct dm_oa_tables *tables)
{
    dm_store_finish(&tables->store);
    free(tables->sets.items);
    dm_arena_finish(&tables->arena);
    *tables = (struct dm_oa_tables){0};
}
