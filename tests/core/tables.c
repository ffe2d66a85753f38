#include "tests/core/tables.h"

#include "metrics/compiler/compiler.h"

struct dm_table *compile_text(const char *text, struct dm_error *error)
{
    char *json = strdup(text);
    for (char *quote = json; (quote = strchr(quote, '`'));)
        *quote = '"';
    json_error_t cause;
    json_t *definition = json_loads(json, 0, &cause);
    free(json);
    if (!definition)
        fail_msg("%s at %d", cause.text, cause.position);
    struct dm_table *table = dm_table_compile(definition, error);
    json_decref(definition);
    return table;
}

static union dm_value variable(const void *context, const char *name)
{
    if (!strcmp(name, "Half"))
        return dm_real(0.5);
    return dm_integer(!strcmp(name, "Units") ? 4 : !strcmp(name, "Mask") ? 5 : 0);
}

void load(struct loaded *loaded, const char *text, const struct dm_source_ops *ops)
{
    static const struct dm_source_ops unlimited = {0};
    struct dm_error error;
    *loaded = (struct loaded){.table = compile_text(text, &error)};
    if (!loaded->table || !dm_table_open(loaded->table, loaded->table->size, &error))
        fail_msg("%s", error.message);
    loaded->source =
        (struct dm_source){.ops = ops ? ops : &unlimited, .input_count = loaded->table->input_count};
    assert_true(
        dm_catalog_add_table(&loaded->catalog, &loaded->source,
                             dm_binding_create(&loaded->catalog.arena, loaded->table, 0, variable, NULL)));
}

void unload(struct loaded *loaded)
{
    dm_catalog_finish(&loaded->catalog);
    free(loaded->table);
}

struct dm_selection *select_ids(const struct loaded *loaded, const char *ids)
{
    const struct dm_counter *counters[32];
    uint32_t count = 0;
    char id[64];
    for (int length; sscanf(ids, "%63s%n", id, &length) == 1; ids += length) {
        counters[count] = dm_catalog_find(&loaded->catalog, id);
        assert_non_null(counters[count++]);
    }
    struct dm_selection *selection = dm_selection_create(counters, count);
    assert_non_null(selection);
    return selection;
}
