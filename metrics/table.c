#include "metrics/table.h"

#include <string.h>

#include "base/hash.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "table images are read in place");

uint64_t dm_table_checksum(const struct dm_table *table)
{
    size_t start = offsetof(struct dm_table, checksum) + sizeof(table->checksum);
    return dm_hash((const char *)table + start, table->size - start, 0);
}

static bool lies_within(struct dm_slice slice, uint32_t count)
{
    return (uint64_t)slice.first + slice.count <= count;
}

static bool is_text(const struct dm_table *table, uint32_t offset)
{
    return offset < table->strings.count;
}

static bool is_short_text(const struct dm_table *table, uint32_t offset)
{
    return is_text(table, offset) &&
           strnlen(dm_table_text(table, offset), DM_TEXT_LIMIT + 1) <= DM_TEXT_LIMIT;
}

static bool is_optional_node(const struct dm_table *table, uint32_t node)
{
    return node == DM_NO_NODE || node < table->nodes.count;
}

static bool valid_strings(const struct dm_table *table, const char *character)
{
    return character != dm_table_text(table, table->strings.count - 1) || !*character;
}

static bool valid_properties(const struct dm_table *table, const struct dm_table_property *property)
{
    return is_text(table, property->key) && is_text(table, property->value);
}

static bool valid_variables(const struct dm_table *table, const struct dm_table_variable *variable)
{
    return is_text(table, variable->name) && variable->type < DM_TYPE_COUNT;
}

static bool valid_banks(const struct dm_table *table, const struct dm_table_bank *bank)
{
    return is_text(table, bank->name) && bank->inputs.count &&
           lies_within(bank->inputs, table->input_count) &&
           lies_within(bank->properties, table->properties.count);
}

static bool valid_nodes(const struct dm_table *table, const struct dm_table_node *node)
{
    if (node->operation >= DM_OP_COUNT || node->depth > DM_DEPTH_LIMIT)
        return false;
    if (node->operation == DM_OP_INPUT)
        return node->operands[0] < table->input_count;
    if (node->operation == DM_OP_VARIABLE)
        return node->operands[0] < table->variables.count;

    const struct dm_table_node *nodes = dm_table_nodes(table);
    for (unsigned i = 0; i < dm_operation_arity(node->operation); i++) {
        if (node->operands[i] >= (uint32_t)(node - nodes) || nodes[node->operands[i]].depth >= node->depth)
            return false;
    }
    return true;
}

static bool valid_counters(const struct dm_table *table, const struct dm_table_counter *counter)
{
    return is_short_text(table, counter->id) && dm_is_id(dm_table_text(table, counter->id)) &&
           is_short_text(table, counter->name) && is_short_text(table, counter->category) &&
           is_short_text(table, counter->description) && counter->unit < DM_UNIT_END &&
           counter->type < DM_TYPE_COUNT;
}

static bool valid_members(const struct dm_table *table, const struct dm_table_member *member)
{
    return member->counter < table->counters.count && member->value < table->nodes.count &&
           is_optional_node(table, member->available) && is_optional_node(table, member->maximum);
}

static bool valid_registers(const struct dm_table *table, const struct dm_table_register *entry)
{
    return entry->address % sizeof(uint32_t) == 0;
}

static bool valid_register_lists(const struct dm_table *table, const struct dm_table_register_list *list)
{
    return is_text(table, list->kind) && is_optional_node(table, list->available) &&
           lies_within(list->registers, table->registers.count);
}

/* Sets share no members, so the work of listing them is bounded by the image's size. */
static bool valid_sets(const struct dm_table *table, const struct dm_table_set *set)
{
    bool follows =
        set == dm_table_sets(table) || set->members.first == set[-1].members.first + set[-1].members.count;
    return is_short_text(table, set->symbol) && is_short_text(table, set->name) &&
           is_optional_node(table, set->available) && follows &&
           lies_within(set->members, table->members.count) &&
           lies_within(set->register_lists, table->register_lists.count) &&
           lies_within(set->properties, table->properties.count);
}

static bool check_header(const struct dm_table *table, size_t size, struct dm_error *error)
{
    if (size < sizeof(table->magic) || memcmp(table->magic, DM_TABLE_MAGIC, sizeof(table->magic)) != 0)
        return DM_FAIL(error, "not a Drawmeter table");
    if (size < sizeof(*table))
        return DM_FAIL(error, "damaged table: it ends within its header, at byte %zu", size);
    if (table->version != DM_TABLE_VERSION)
        return DM_FAIL(error, "table format %u needs a newer Drawmeter; this one reads format %d",
                       table->version, DM_TABLE_VERSION);
    if (table->size != size)
        return DM_FAIL(error, "damaged table: it has %zu bytes but should have %u", size, table->size);
    if (table->sets.count > DM_SET_LIMIT || table->input_count > DM_INPUT_LIMIT)
        return DM_FAIL(error, "it has more than %d sets or %d inputs", DM_SET_LIMIT, DM_INPUT_LIMIT);
    if (table->checksum != dm_table_checksum(table))
        return DM_FAIL(error, "damaged table: its checksum does not match");
    return true;
}

static bool check_sections(const struct dm_table *table, struct dm_error *error)
{
#define X(section, type) \
    if (table->section.first % DM_TABLE_ALIGNMENT || \
        table->section.first + (uint64_t)table->section.count * sizeof(type) > table->size) \
        return DM_FAIL(error, "damaged table: its " #section " lie outside it"); \
    for (uint32_t i = 0; i < table->section.count; i++) { \
        if (!valid_##section(table, &dm_table_##section(table)[i])) \
            return DM_FAIL(error, "damaged table: entry %u of its " #section " is out of range", i); \
    }
    DM_TABLE_SECTIONS(X)
#undef X
    if (!is_short_text(table, table->name) || !is_short_text(table, table->source) ||
        !is_short_text(table, table->prefix) || !lies_within(table->own_properties, table->properties.count))
        return DM_FAIL(error, "damaged table: its header is out of range");
    return true;
}

const struct dm_table *dm_table_open(const void *image, size_t size, struct dm_error *error)
{
    return check_header(image, size, error) && check_sections(image, error) ? image : NULL;
}

const char *dm_table_property(const struct dm_table *table, struct dm_slice properties, const char *key)
{
    for (uint32_t i = 0; i < properties.count; i++) {
        const struct dm_table_property *property = &dm_table_properties(table)[properties.first + i];
        if (!strcmp(dm_table_text(table, property->key), key))
            return dm_table_text(table, property->value);
    }
    return NULL;
}

const struct dm_table_bank *dm_table_bank(const struct dm_table *table, const char *name)
{
    for (uint32_t i = 0; i < table->banks.count; i++) {
        if (!strcmp(dm_table_text(table, dm_table_banks(table)[i].name), name))
            return &dm_table_banks(table)[i];
    }
    return NULL;
}

const struct dm_table_set *dm_table_set(const struct dm_table *table, const char *symbol)
{
    for (uint32_t i = 0; i < table->sets.count; i++) {
        if (!strcmp(dm_table_text(table, dm_table_sets(table)[i].symbol), symbol))
            return &dm_table_sets(table)[i];
    }
    return NULL;
}

int dm_set_order(const char *left, const char *right)
{
    int precedence = !strcmp(right, "RenderBasic") - !strcmp(left, "RenderBasic");
    return precedence ? precedence : strcmp(left, right);
}
