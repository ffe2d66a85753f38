/* Mesa's src/panfrost/perf: one GPU to a file, with the slot of each event. */
#include <ctype.h>

#include "metrics/import/mali/import.h"

/* The hardware's name keeps the hardware's count on every GPU, so a multiple of it is another counter. */
static void add_multiple(struct dm_mali_table *table, struct dm_mali_counter counter, long multiplier)
{
    struct dm_mali_import *import = table->import;
    struct dm_mali_counter plain = counter;
    plain.name = plain.description = plain.unit = "";
    if (!json_object_get(table->counters, DM_MALI_FORMAT(import, "mali.%s.%s", plain.block, plain.symbol)))
        dm_mali_table_add(table, &plain);

    char *symbol = dm_arena_printf(&import->arena, "%s_%s", counter.symbol,
                                   dm_mali_is_symbol(counter.unit) ? counter.unit : "scaled");
    for (char *at = symbol; at && *at; at++)
        *at = (char)toupper((unsigned char)*at);
    counter.block = "derived";
    counter.symbol = dm_mali_or_empty(symbol);
    counter.equation = DM_MALI_FORMAT(import, "%s * %ld", counter.equation, multiplier);
    dm_mali_table_add(table, &counter);
}

static void add_event(struct dm_mali_table *table, const char *path, enum dm_mali_block block,
                      const struct dm_xml_element *event)
{
    const char *symbol = dm_mali_attribute(event, "counter");
    long slot = block == DM_MALI_BLOCK_COUNT ? -1 : dm_mali_number(event, "offset", -1);
    if (!dm_mali_check_slot(table->import, path, event->line, symbol, slot))
        return;
    struct dm_mali_counter counter = dm_mali_describe_event(event, block, symbol);
    counter.equation = dm_mali_slot_equation(table->import, block, slot, 0);
    long multiplier = dm_mali_number(event, "multiplier", 1);
    if (multiplier < 1)
        table->import->job->warn("%s:%lu: skipping \"%s\": its multiplier is not a positive whole number",
                                 path, event->line, symbol);
    else if (multiplier > 1)
        add_multiple(table, counter, multiplier);
    else
        dm_mali_table_add(table, &counter);
}

static bool import_metrics(struct dm_mali_import *import, const char *path,
                           const struct dm_xml_element *metrics)
{
    const char *id = dm_mali_attribute(metrics, "id");
    const struct dm_mali_product *product = dm_mali_find_product(id);
    if (!product)
        return DM_FAIL(import->error, "%s:%lu: \"%s\" is not a Mali GPU that this version knows", path,
                       metrics->line, id);
    struct dm_mali_table table = {import, product->name, "mesa", product->ids, json_object()};
    DM_XML_EACH (category, metrics, "category") {
        enum dm_mali_block block = dm_mali_find_block(dm_mali_attribute(category, "name"));
        DM_XML_EACH (event, category, "event")
            add_event(&table, path, block, event);
    }
    return dm_mali_table_finish(&table, path);
}

bool dm_mali_import_mesa(struct dm_mali_import *import, const struct dm_mali_document *document)
{
    DM_XML_EACH (metrics, document->top, "metrics") {
        if (!import_metrics(import, document->path, metrics))
            return false;
    }
    return true;
}
