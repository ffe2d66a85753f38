#include "metrics/import/pmu/table.h"

#include <ctype.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

const char *dm_pmu_print(struct dm_arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text;
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0) {
        arena->failed = true;
        return "";
    }
    const char *kept = dm_arena_copy(arena, text, (size_t)length + 1);
    free(text);
    return kept ? kept : "";
}

const char *dm_pmu_lower(struct dm_arena *arena, const char *text)
{
    char *lower = dm_arena_printf(arena, "%s", text);
    for (char *at = lower; at && *at; at++)
        *at = (char)tolower((unsigned char)*at);
    return lower ? lower : "";
}

/* One line, with no space at either end. */
static const char *tidy(struct dm_arena *arena, const char *text)
{
    char *line = dm_arena_printf(arena, "%s", text + strspn(text, " \t\r\n"));
    if (!line)
        return "";
    for (char *at = line; (at = strpbrk(at, "\t\r\n"));)
        *at = ' ';
    for (size_t length = strlen(line); length && line[length - 1] == ' ';)
        line[--length] = '\0';
    return line;
}

const char *dm_pmu_field(struct dm_arena *arena, const json_t *entry, const char *key)
{
    const json_t *value = json_object_get(entry, key);
    if (json_is_string(value))
        return strcmp(json_string_value(value), "null") ? tidy(arena, json_string_value(value)) : "";
    if (!value || json_is_null(value))
        return "";
    /* A number reads as its text. Anything else is then refused by whoever wanted a number. */
    char *text = json_dumps(value, JSON_ENCODE_ANY | JSON_COMPACT);
    const char *kept = dm_pmu_print(arena, "%s", text ? text : "?");
    free(text);
    return kept;
}

void dm_pmu_set(struct dm_arena *arena, json_t *object, const char *key, json_t *value)
{
    arena->failed |= json_object_set_new(object, key, value) != 0;
}

const char *dm_pmu_symbol(struct dm_arena *arena, const char *unit, const char *name)
{
    bool is_small_core = !strcmp(unit, "cpu_atom") || !strcmp(unit, "cpu_lowpower");
    char *symbol =
        dm_arena_printf(arena, "%s%s%s", is_small_core ? unit : "", is_small_core ? "." : "", name);
    for (char *at = symbol; at && *at; at++) {
        if (!isalnum((unsigned char)*at) && *at != '.')
            *at = '_';
    }
    return symbol ? symbol : "";
}

void dm_pmu_table_init(struct dm_pmu_table *table)
{
    table->inputs = json_pack("{si}", DM_PMU_TIME_INPUT, 1);
    table->variables = json_object();
    table->counters = json_object();
    table->events = json_object();
    table->metrics = json_object();
}

json_t *dm_pmu_table_finish(struct dm_pmu_table *table)
{
    json_t *counters = json_array(), *counter;
    const char *id;
    json_object_foreach (table->counters, id, counter)
        table->arena->failed |= json_array_append(counters, counter) != 0;
    json_decref(table->counters);
    json_decref(table->events);
    json_decref(table->metrics);
    return json_pack("{ss ss s{ss*} so so so}", "table", table->name, "source", "pmu", "properties", "cpu",
                     table->cpu, "variables", table->variables, "inputs", table->inputs, "counters",
                     counters);
}

void dm_pmu_table_add_input(struct dm_pmu_table *table, const char *symbol, const char *pmu,
                            const char *terms, const char *counters)
{
    dm_pmu_set(table->arena, table->inputs, symbol,
               json_pack("{s{ss ss ss*}}", "properties", "pmu", pmu, "terms", terms, "counters", counters));
    dm_pmu_set(table->arena, table->events, dm_pmu_lower(table->arena, symbol), json_string(symbol));
}

static const char *borrow_event(struct dm_pmu_table *table, const struct dm_table *other, const char *symbol)
{
    for (uint32_t i = 0; i < other->banks.count; i++) {
        const struct dm_table_bank *bank = &dm_table_banks(other)[i];
        const char *name = dm_table_text(other, bank->name);
        if (strcasecmp(name, symbol) != 0)
            continue;
        const char *pmu = dm_table_property(other, bank->properties, "pmu");
        const char *terms = dm_table_property(other, bank->properties, "terms");
        if (!pmu || !terms)
            return NULL;
        dm_pmu_table_add_input(table, name, pmu, terms,
                               dm_table_property(other, bank->properties, "counters"));
        return name;
    }
    return NULL;
}

static const char *borrow_new_event(struct dm_pmu_table *table, const struct dm_pmu_table *other,
                                    const char *symbol)
{
    const char *name = json_string_value(json_object_get(other->events, dm_pmu_lower(table->arena, symbol)));
    if (name && other != table)
        dm_pmu_set(table->arena, table->inputs, name, json_incref(json_object_get(other->inputs, name)));
    return name;
}

/* perfmon lists models one by one, and an uncore's file may be for more of them than a core's. */
static bool covers(struct dm_arena *arena, const char *wide, const char *narrow)
{
    if (!wide || !narrow || !strcmp(wide, narrow))
        return wide && narrow;
    const char *models = dm_pmu_print(arena, "|%s|", wide);
    for (size_t length; *narrow; narrow += length + (narrow[length] == '|')) {
        length = strcspn(narrow, "|");
        if (!strstr(models, dm_pmu_print(arena, "|%.*s|", (int)length, narrow)))
            return false;
    }
    return true;
}

const char *dm_pmu_table_find_event(struct dm_pmu_table *table, const char *symbol)
{
    const char *input = borrow_new_event(table, table, symbol);
    DM_EACH (other, table->siblings) {
        if (!input && covers(table->arena, (*other)->cpu, table->cpu))
            input = borrow_new_event(table, *other, symbol);
    }
    DM_EACH (other, &table->earlier->tables) {
        if (!input &&
            covers(table->arena, dm_table_property(*other, (*other)->own_properties, "cpu"), table->cpu))
            input = borrow_event(table, *other, symbol);
    }
    return input;
}

struct unit {
    const char *theirs, *ours;
    double factor;
    bool is_rate;
};

/* NULL for a unit that we have no name for. */
static const struct unit *find_unit(const char *name, bool is_metric)
{
    static const struct unit units[] = {
        {"Bytes", "bytes", 1, false},    {"B", "bytes", 1, false},         {"KB", "bytes", 1e3, false},
        {"MB", "bytes", 1e6, false},     {"GB", "bytes", 1e9, false},      {"KiB", "bytes", 0x1p10, false},
        {"MiB", "bytes", 0x1p20, false}, {"GiB", "bytes", 0x1p30, false},  {"MB/s", "bytes/s", 1e6, true},
        {"GB/s", "bytes/s", 1e9, true},  {"MB/sec", "bytes/s", 1e6, true}, {"GB/sec", "bytes/s", 1e9, true},
        {"%", "percent", 1, false},      {"percent", "percent", 1, false}, {"ns", "ns", 1, false},
        {"us", "ns", 1e3, false},        {"ms", "ns", 1e6, false},         {"s", "ns", 1e9, false},
        {"MHz", "Hz", 1e6, true},        {"GHz", "Hz", 1e9, true},         {"Joules", "joules", 1, false},
        {"Watts", "watts", 1, true},     {"cycles", "cycles", 1, false},
    };
    /* A scaled event is an amount, whatever its file calls it. */
    for (size_t i = 0; i < DM_COUNT_OF(units); i++) {
        if (!strcasecmp(name, units[i].theirs) && (is_metric || !units[i].is_rate))
            return &units[i];
    }
    return NULL;
}

/* Cuts between UTF-8 characters. */
static json_t *short_text(const char *text)
{
    size_t length = strnlen(text, DM_TEXT_LIMIT);
    while (length && (text[length] & 0xc0) == 0x80)
        length--;
    return json_stringn(text, length);
}

bool dm_pmu_table_add_counter(struct dm_pmu_table *table, const struct dm_pmu_counter *counter,
                              struct dm_error *error)
{
    struct dm_arena *arena = table->arena;
    const char *id = dm_pmu_print(arena, "pmu.%s", counter->symbol);
    char *unit_name;
    double scale = strtod(counter->scale_unit, &unit_name);
    if (unit_name == counter->scale_unit)
        scale = 1;
    unit_name += strspn(unit_name, " ");
    const struct unit *unit = find_unit(unit_name, counter->is_metric);
    scale *= unit ? unit->factor : 1;
    if (!isnormal(scale) || scale < 0)
        return DM_FAIL(error, "its ScaleUnit \"%s\" has no positive factor", counter->scale_unit);

    bool is_whole = !counter->is_metric && scale < 0x1p32 && scale == (double)(uint32_t)scale;
    const char *equation = dm_pmu_print(arena, is_whole ? "%s * %.0f" : "%s * %.17e", counter->value, scale);
    const char *description = *counter->description ? counter->description : counter->name;
    if (!unit && *unit_name)
        description = dm_pmu_print(arena, "[%s] %s", unit_name, description);
    const char *plain_unit = is_whole ? "count" : "ratio";
    dm_pmu_set(arena, table->counters, id,
               json_pack("{ss so so so ss ss ss s[s*]}", "id", id, "name", short_text(counter->name),
                         "category", short_text(counter->category), "description", short_text(description),
                         "unit", unit ? unit->ours : plain_unit, "type", is_whole ? "uint64" : "float64",
                         "equation", scale == 1 ? counter->value : equation, "flags",
                         counter->is_hidden ? "hidden" : NULL));
    return true;
}
