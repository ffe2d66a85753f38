#include "metrics/compiler/compiler.h"

#include <ctype.h>
#include <string.h>

#include "base/arena.h"
#include "base/hash.h"
#include "metrics/compiler/fields.h"
#include "metrics/compiler/members.h"
#include "metrics/compiler/text_file.h"

struct compilation {
    struct dm_builder builder;
    struct dm_arena arena;
    const char *prefix;
    DM_ARRAY(const struct dm_definition *) definitions;
    struct dm_map by_key;
    struct dm_map used; /* The definitions that some set has. */
};

typedef bool read_function(struct compilation *compilation, json_t *json, struct dm_error *error);

/* Reads each entry of an array; an error names the entry by its field `identity`, or by its position. */
static bool read_each(struct compilation *compilation, json_t *array, const char *field, const char *noun,
                      const char *identity, read_function *read, struct dm_error *error)
{
    size_t i;
    json_t *entry;
    json_array_foreach (array, i, entry) {
        if (read(compilation, entry, error))
            continue;
        const char *name = json_string_value(json_object_get(entry, identity));
        return name ? DM_FAIL_IN(error, "%s \"%.255s\"", noun, name)
                    : DM_FAIL_IN(error, "%s %zu", noun, i + 1);
    }
    return dm_fields_check_type(field, array, JSON_ARRAY, error);
}

static bool read_properties(struct dm_builder *builder, json_t *object, struct dm_slice *slice,
                            struct dm_error *error)
{
    *slice = (struct dm_slice){builder->properties.count, (uint32_t)json_object_size(object)};
    const char *key;
    json_t *value;
    json_object_foreach (object, key, value) {
        if (!json_is_string(value))
            return DM_FAIL(error, "property \"%s\" must be a string", key);
        struct dm_table_property property = {.key = dm_builder_text(builder, key)};
        property.value = dm_builder_text(builder, json_string_value(value));
        builder->failed |= !DM_PUSH(&builder->properties, property);
    }
    return dm_fields_check_type("properties", object, JSON_OBJECT, error);
}

static bool read_variables(struct dm_builder *builder, json_t *object, struct dm_error *error)
{
    const char *name;
    json_t *type;
    json_object_foreach (object, name, type) {
        struct dm_table_variable variable = {.name = dm_builder_text(builder, name)};
        if (!dm_definition_type(json_string_value(type), &variable.type, error))
            return DM_FAIL_IN(error, "variable \"%s\"", name);
        builder->failed |= !DM_PUSH(&builder->variables, variable);
    }
    return dm_fields_check_type("variables", object, JSON_OBJECT, error);
}

static bool read_bank(struct dm_builder *builder, const char *name, json_t *json, struct dm_error *error)
{
    json_int_t count = json_is_integer(json) ? json_integer_value(json) : 1;
    json_t *properties = NULL;
    if (!json_is_integer(json) &&
        !dm_fields_unpack(json, error, "{s?I s?o}", "count", &count, "properties", &properties))
        return false;
    if (count < 1 || count > DM_INPUT_LIMIT - builder->header.input_count)
        return DM_FAIL(error, "its count must be at least 1, and a table has at most %d inputs",
                       DM_INPUT_LIMIT);

    struct dm_table_bank bank = {.name = dm_builder_text(builder, name),
                                 .inputs = {builder->header.input_count, (uint32_t)count}};
    builder->header.input_count += bank.inputs.count;
    return read_properties(builder, properties, &bank.properties, error) &&
           (DM_PUSH(&builder->banks, bank) || DM_FAIL_MEMORY(error));
}

static bool read_inputs(struct dm_builder *builder, json_t *object, struct dm_error *error)
{
    const char *name;
    json_t *bank;
    json_object_foreach (object, name, bank) {
        if (!read_bank(builder, name, bank, error))
            return DM_FAIL_IN(error, "input \"%s\"", name);
    }
    return dm_fields_check_type("inputs", object, JSON_OBJECT, error);
}

static bool read_definition(struct compilation *compilation, json_t *json, struct dm_error *error)
{
    struct dm_definition *definition = dm_arena_alloc(&compilation->arena, sizeof(*definition));
    if (!definition)
        return DM_FAIL_MEMORY(error);
    if (!dm_definition_read(definition, json, &compilation->builder, error))
        return false;
    uint64_t key = dm_hash_text(definition->key);
    if (dm_map_get(&compilation->by_key, key))
        return DM_FAIL(error, "it is defined twice; definitions that share an ID each need a \"key\"");
    return (dm_map_insert(&compilation->by_key, key, (uintptr_t)definition) &&
            DM_PUSH(&compilation->definitions, definition)) ||
           DM_FAIL_MEMORY(error);
}

static bool parse_word(const char **text, uint32_t *word)
{
    if (!isxdigit((unsigned char)**text))
        return false;
    char *end;
    unsigned long long value = strtoull(*text, &end, 16);
    *text = end;
    *word = (uint32_t)value;
    return value <= UINT32_MAX;
}

/* "address=value" pairs in hexadecimal, separated by spaces. */
static bool parse_writes(struct dm_builder *builder, const char *text, struct dm_error *error)
{
    while (*(text += strspn(text, " "))) {
        const char *pair = text;
        struct dm_table_register entry;
        if (!parse_word(&text, &entry.address) || *text++ != '=' || !parse_word(&text, &entry.value) ||
            entry.address % sizeof(uint32_t))
            return DM_FAIL(error, "\"%.*s\" is not a 32-bit register's address=value in hexadecimal",
                           (int)strcspn(pair, " "), pair);
        builder->failed |= !DM_PUSH(&builder->registers, entry);
    }
    return true;
}

static bool read_register_list(struct compilation *compilation, json_t *json, struct dm_error *error)
{
    struct dm_builder *builder = &compilation->builder;
    const char *kind, *writes, *available = NULL;
    struct dm_table_register_list list;
    uint32_t first = builder->registers.count;
    if (!dm_fields_unpack(json, error, "{s:s s?s s:s}", "kind", &kind, "available", &available, "writes",
                          &writes) ||
        !dm_condition_compile(builder, available, &list.available, error) ||
        !parse_writes(builder, writes, error))
        return false;
    list.kind = dm_builder_text(builder, kind);
    list.registers = dm_builder_end_registers(builder, first);
    return DM_PUSH(&builder->register_lists, list) || DM_FAIL_MEMORY(error);
}

static bool add_set(struct compilation *compilation, struct dm_table_set set,
                    const struct dm_definition *const *definitions, uint32_t count, struct dm_error *error)
{
    struct dm_builder *builder = &compilation->builder;
    set.members.first = builder->members.count;
    if (!dm_members_compile(builder, definitions, count, compilation->prefix, error))
        return false;
    set.members.count = builder->members.count - set.members.first;
    return DM_PUSH(&builder->sets, set) || DM_FAIL_MEMORY(error);
}

static bool find_definitions(struct compilation *compilation, json_t *keys,
                             const struct dm_definition **definitions, struct dm_error *error)
{
    size_t i;
    json_t *entry;
    json_array_foreach (keys, i, entry) {
        const char *key = json_is_string(entry) ? json_string_value(entry) : "";
        definitions[i] = dm_map_pointer(&compilation->by_key, dm_hash_text(key));
        if (!definitions[i])
            return DM_FAIL(error, "unknown counter \"%s\"", key);
        uintptr_t identity = (uintptr_t)definitions[i];
        if (!dm_map_get(&compilation->used, identity) && !dm_map_insert(&compilation->used, identity, true))
            return DM_FAIL_MEMORY(error);
    }
    return dm_fields_check_type("counters", keys, JSON_ARRAY, error);
}

static bool read_set(struct compilation *compilation, json_t *json, struct dm_error *error)
{
    struct dm_builder *builder = &compilation->builder;
    const char *symbol, *name, *available = NULL;
    json_t *keys, *registers = NULL, *properties = NULL;
    struct dm_table_set set = {.register_lists.first = builder->register_lists.count};
    if (!dm_fields_unpack(json, error, "{s:s s:s s?s s?o s:o s?o}", "symbol", &symbol, "name", &name,
                          "available", &available, "properties", &properties, "counters", &keys, "registers",
                          &registers) ||
        !dm_fields_check_length("symbol", symbol, error) || !dm_fields_check_length("name", name, error) ||
        !dm_condition_compile(builder, available, &set.available, error) ||
        !read_properties(builder, properties, &set.properties, error) ||
        !read_each(compilation, registers, "registers", "register list", "kind", read_register_list, error))
        return false;

    set.register_lists.count = builder->register_lists.count - set.register_lists.first;
    set.symbol = dm_builder_text(builder, symbol);
    set.name = dm_builder_text(builder, name);
    if (!*symbol)
        return DM_FAIL(error, "its symbol is empty");
    DM_EACH (other, &builder->sets) {
        if (other->symbol == set.symbol)
            return DM_FAIL(error, "it is defined twice");
    }
    uint32_t count = (uint32_t)json_array_size(keys);
    const struct dm_definition **definitions =
        dm_arena_alloc(&compilation->arena, count * sizeof(struct dm_definition *));
    if (!definitions)
        return DM_FAIL_MEMORY(error);
    return find_definitions(compilation, keys, definitions, error) &&
           add_set(compilation, set, definitions, count, error);
}

static bool read_sets(struct compilation *compilation, json_t *sets, struct dm_error *error)
{
    if (!sets)
        return add_set(compilation, (struct dm_table_set){.available = DM_NO_NODE},
                       compilation->definitions.items, compilation->definitions.count, error);
    if (json_array_size(sets) > DM_SET_LIMIT)
        return DM_FAIL(error, "it has more than %d sets", DM_SET_LIMIT);
    if (!read_each(compilation, sets, "sets", "set", "symbol", read_set, error))
        return false;
    DM_EACH (definition, &compilation->definitions) {
        if (!dm_map_get(&compilation->used, (uintptr_t)*definition))
            return DM_FAIL(error, "counter \"%s\": it is in no set", (*definition)->key);
    }
    return true;
}

static bool read_table(struct compilation *compilation, json_t *json, struct dm_error *error)
{
    struct dm_builder *builder = &compilation->builder;
    const char *name, *source;
    json_t *inputs, *counters, *properties = NULL, *variables = NULL, *sets = NULL;
    if (!dm_fields_unpack(json, error, "{s:s s:s s?s s?o s?o s:o s:o s?o}", "table", &name, "source", &source,
                          "prefix", &compilation->prefix, "properties", &properties, "variables", &variables,
                          "inputs", &inputs, "counters", &counters, "sets", &sets) ||
        !dm_fields_check_length("name", name, error) || !dm_fields_check_length("source", source, error) ||
        !dm_fields_check_length("prefix", compilation->prefix, error))
        return false;

    builder->header.name = dm_builder_text(builder, name);
    builder->header.source = dm_builder_text(builder, source);
    builder->header.prefix = dm_builder_text(builder, compilation->prefix);
    return read_properties(builder, properties, &builder->header.own_properties, error) &&
           read_variables(builder, variables, error) && read_inputs(builder, inputs, error) &&
           read_each(compilation, counters, "counters", "counter", "id", read_definition, error) &&
           read_sets(compilation, sets, error);
}

struct dm_table *dm_table_compile(json_t *definition, struct dm_error *error)
{
    struct compilation compilation = {.prefix = ""};
    dm_builder_init(&compilation.builder);
    struct dm_table *table = NULL;
    if (read_table(&compilation, definition, error))
        table = dm_builder_link(&compilation.builder, error);

    dm_builder_finish(&compilation.builder);
    dm_arena_finish(&compilation.arena);
    dm_map_finish(&compilation.by_key, NULL);
    dm_map_finish(&compilation.used, NULL);
    free(compilation.definitions.items);
    return table;
}

struct dm_table *dm_table_compile_file(const char *path, struct dm_error *error)
{
    json_t *definition = dm_json_read(path, JSON_REJECT_DUPLICATES, error);
    if (!definition)
        return NULL;
    struct dm_table *table = dm_table_compile(definition, error);
    json_decref(definition);
    if (!table)
        dm_error_prefix(error, "%s", path);
    return table;
}
