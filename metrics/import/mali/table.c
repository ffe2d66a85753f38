/* Puts a Mali table together, whichever file its counters come from. */
#include <ctype.h>
#include <string.h>

#include "metrics/builtin.h"
#include "metrics/import/mali/import.h"

enum {
    COUNTER_LIMIT = 1 << 12 /* Eight for each slot. */
};

/* The IDs are as dm_mali_product gives them. */
static const struct dm_mali_product products[] = {
    {"T6xx", "T6xx", "0x600 0x620"},   {"T60x", "T60x", "0x600"},
    {"T62x", "T62x", "0x620"},         {"T72x", "T720", "0x720"},
    {"T76x", "T760", "0x750"},         {"T82x", "T820", "0x820"},
    {"T83x", "T830", "0x830"},         {"T86x", "T860", "0x860"},
    {"T88x", "T880", "0x880"},         {"G71", "TMIx", "0x6000"},
    {"G72", "THEx", "0x6001"},         {"G51", "TSIx", "0x7000"},
    {"G76", "TNOx", "0x7001"},         {"G52", "TGOx", "0x7002"},
    {"G31", "TDVx", "0x7003"},         {"G77", "TTRx", "0x9000"},
    {"G57", "TNAx", "0x9001 0x9003"},  {"G78", "TBOx", "0x9002 0x9005"},
    {"G68", "TOTx", "0x9004"},         {"G710", "TODx", "0xa002 0xa003 0xa004 0xa007"},
    {"G715", "TTUx", "0xb002 0xb003"}, {"G720", "TTIx", "0xc000 0xc001"},
    {"G725", "TKRx", "0xd000 0xd001"}, {"G1", "G1", "0xe000 0xe001 0xe003"},
};

const struct dm_mali_product *dm_mali_find_product(const char *name)
{
    for (size_t i = 0; i < DM_COUNT_OF(products); i++) {
        if (!strcasecmp(name, products[i].name) || !strcasecmp(name, products[i].code))
            return &products[i];
    }
    return NULL;
}

enum dm_mali_block dm_mali_find_block(const char *title)
{
    static const struct {
        const char *word;
        enum dm_mali_block block;
    } words[] = {
        {"jm", DM_MALI_JM},  {"Job", DM_MALI_JM},      {"Front", DM_MALI_JM},
        {"CSF", DM_MALI_JM}, {"Tiler", DM_MALI_TILER}, {"Shader", DM_MALI_SHADER},
        {"L2", DM_MALI_L2},  {"Memory", DM_MALI_L2},   {"MMU", DM_MALI_L2},
    };
    for (size_t i = 0; i < DM_COUNT_OF(words); i++) {
        if (strcasestr(title, words[i].word))
            return words[i].block;
    }
    return DM_MALI_BLOCK_COUNT;
}

bool dm_mali_is_symbol(const char *text)
{
    size_t length = 0;
    while (isalnum((unsigned char)text[length]) || text[length] == '_')
        length++;
    return length && length < DM_TEXT_LIMIT / 2 && !text[length];
}

const char *dm_mali_slot_equation(struct dm_mali_import *import, enum dm_mali_block block, long slot,
                                  long shift)
{
    const char *input = DM_MALI_FORMAT(import, "@%s[%ld]", dm_mali_block_name(block), slot);
    return shift ? DM_MALI_FORMAT(import, "%s << %ld", input, shift) : input;
}

bool dm_mali_check_slot(struct dm_mali_import *import, const char *path, unsigned long line,
                        const char *symbol, long slot)
{
    const char *problem = NULL;
    if (!dm_mali_is_symbol(symbol))
        problem = "a name is made of letters, digits and \"_\"";
    else if (slot < 0 || slot >= DM_MALI_SLOTS)
        problem = "it has no known slot";
    else if (slot < DM_MALI_HEADER_SLOTS)
        problem = "its slot is in the block's header, which is not read";
    if (problem)
        import->job->warn("%s:%lu: skipping \"%s\": %s", path, line, symbol, problem);
    return !problem;
}

struct dm_mali_counter dm_mali_describe_event(const struct dm_xml_element *event, enum dm_mali_block block,
                                              const char *symbol)
{
    return (struct dm_mali_counter){
        .block = dm_mali_block_name(block),
        .symbol = symbol,
        .name = dm_mali_attribute(event, "name"),
        .category = dm_mali_attribute(event, "title"),
        .description = dm_mali_attribute(event, "description"),
        .unit = dm_mali_attribute(event, "units"),
    };
}

/* Arm counts many kinds of thing, and each is a count. */
static const char *unit_of(const struct dm_mali_counter *counter)
{
    const char *unit = counter->unit;
    if (!strcmp(unit, "bytes/second"))
        return "bytes/s";
    if (!strcmp(unit, "cycles") || !strcmp(unit, "bytes") || !strcmp(unit, "percent"))
        return unit;
    return counter->is_real ? "ratio" : "count";
}

/* Trimmed, and cut between UTF-8 characters to what a table holds. */
static json_t *fit(const char *text, const char *otherwise)
{
    text += strspn(text, " ");
    text = *text ? text : otherwise;
    size_t length = strnlen(text, DM_TEXT_LIMIT);
    while (length && ((text[length] & 0xc0) == 0x80 || text[length - 1] == ' '))
        length--;
    return json_stringn(text, length);
}

static void add_as(struct dm_mali_table *table, const char *id, const struct dm_mali_counter *counter,
                   const char *unit)
{
    const char *composed =
        DM_MALI_FORMAT(table->import, "The %s counter %s.", counter->block, counter->symbol);
    json_t *json = json_pack(
        "{s:s s:o s:o s:o s:s s:s s:s}", "id", id, "name", fit(counter->name, counter->symbol), "category",
        fit(counter->category, counter->block), "description", fit(counter->description, composed), "unit",
        unit, "type", counter->is_real ? "float64" : "uint64", "equation", counter->equation);
    if (json_object_set_new(table->counters, id, json))
        table->import->arena.failed = true;
}

const char *dm_mali_table_add(struct dm_mali_table *table, const struct dm_mali_counter *counter)
{
    const char *id = DM_MALI_FORMAT(table->import, "mali.%s.%s", counter->block, counter->symbol);
    if (json_object_size(table->counters) <= COUNTER_LIMIT)
        add_as(table, id, counter, unit_of(counter));
    return id;
}

/* The first of the names, which end in NULL, that the table has. */
static const char *first_of(const struct dm_mali_table *table, const char *const *ids)
{
    while (*ids && !json_object_get(table->counters, *ids))
        ids++;
    return *ids;
}

#define FIRST_OF(table, ...) first_of(table, (const char *const[]){__VA_ARGS__, NULL})

void dm_mali_describe_as_built_in(const char *id, struct dm_mali_counter *counter)
{
    const struct dm_table *model = dm_builtin_table("mali-t6xx");
    for (uint32_t i = 0; i < model->counters.count; i++) {
        const struct dm_table_counter *stored = &dm_table_counters(model)[i];
        if (strcmp(id, dm_table_text(model, stored->id)) != 0)
            continue;
        counter->name = dm_table_text(model, stored->name);
        counter->category = dm_table_text(model, stored->category);
        counter->description = dm_table_text(model, stored->description);
        counter->unit = dm_unit_name(stored->unit);
        counter->is_real = stored->type == DM_TYPE_FLOAT64;
    }
}

static void add_hardware(struct dm_mali_table *table, const char *id, const char *equation)
{
    struct dm_mali_counter counter = {"", id, "", "", "", "", .equation = equation};
    dm_mali_describe_as_built_in(id, &counter);
    add_as(table, id, &counter, counter.unit);
}

static void add_hardware_family(struct dm_mali_table *table)
{
    struct dm_mali_import *import = table->import;
    const char *active = FIRST_OF(table, "mali.jm.GPU_ACTIVE");
    const char *shading = FIRST_OF(table, "mali.shader.EXEC_CORE_ACTIVE", "mali.shader.TRIPIPE_ACTIVE");
    const char *read =
        FIRST_OF(table, "mali.l2.L2_EXT_READ_BEATS", "mali.l2.L2_EXT_READ_BEAT", "mali.l2.L2_READ_BEATS");
    const char *written =
        FIRST_OF(table, "mali.l2.L2_EXT_WRITE_BEATS", "mali.l2.L2_EXT_WRITE_BEAT", "mali.l2.L2_WRITE_BEATS");
    if (active) {
        add_hardware(table, "gpu.cycles", active);
        add_hardware(table, "gpu.busy", DM_MALI_FORMAT(import, "min(100, %s / @clock * 100)", active));
    }
    add_hardware(table, "gpu.frequency", "@clock / @time * 1e9");
    if (active && shading)
        add_hardware(table, "shader.busy",
                     DM_MALI_FORMAT(import, "min(100, %s / $Cores / %s * 100)", shading, active));
    if (read)
        add_hardware(table, "memory.bytes_read", DM_MALI_FORMAT(import, "%s * $BusBytes", read));
    if (written)
        add_hardware(table, "memory.bytes_written", DM_MALI_FORMAT(import, "%s * $BusBytes", written));
}

json_t *dm_mali_definition(const char *name, const char *product_ids, json_t *counters)
{
    return json_pack("{s:s s:s s:{s:s} s:{s:s s:s s:s} s:{s:i s:i s:i s:i s:i s:i} s:o}", "table", name,
                     "source", "mali", "properties", "products", product_ids, "variables", "Cores", "uint64",
                     "Slices", "uint64", "BusBytes", "uint64", "inputs", "jm", DM_MALI_SLOTS, "tiler",
                     DM_MALI_SLOTS, "shader", DM_MALI_SLOTS, "l2", DM_MALI_SLOTS, "time", 1, "clock", 1,
                     "counters", counters);
}

/* Tables are consulted by name, so mali-g52 (Arm's own) comes before -mesa, and that before -names. */
static const char *name_of(const struct dm_mali_table *table)
{
    char *name = dm_arena_printf(&table->import->arena, "mali-%.64s%s%s", table->gpu,
                                 table->origin ? "-" : "", dm_mali_or_empty(table->origin));
    for (char *at = name; at && *at; at++)
        *at = (char)(isalnum((unsigned char)*at) ? tolower((unsigned char)*at) : '-');
    return dm_mali_or_empty(name);
}

bool dm_mali_table_finish(struct dm_mali_table *table, const char *path)
{
    struct dm_mali_import *import = table->import;
    if (table->counters && !json_object_size(table->counters)) {
        json_decref(table->counters);
        return DM_FAIL(import->error, "%s: no counter of Mali-%s has a known slot", path, table->gpu);
    }
    if (json_object_size(table->counters) > COUNTER_LIMIT) {
        json_decref(table->counters);
        return DM_FAIL(import->error, "%s: Mali-%s has more than %d counters", path, table->gpu,
                       COUNTER_LIMIT);
    }
    add_hardware_family(table);
    json_t *counters = json_array();
    import->arena.failed |= !counters;
    for (void *at = json_object_iter(table->counters); at; at = json_object_iter_next(table->counters, at))
        import->arena.failed |= json_array_append(counters, json_object_iter_value(at)) != 0;
    json_decref(table->counters);
    json_t *definition = dm_mali_definition(name_of(table), table->products, counters);
    return (!json_array_append_new(import->job->definitions, definition) && !import->arena.failed) ||
           DM_FAIL_MEMORY(import->error);
}
