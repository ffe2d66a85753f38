#include "metrics/compiler/builder.h"

#include <string.h>

#include "base/hash.h"

enum hash_seed {
    SEED_TEXT,
    SEED_COUNTER,
    SEED_NODE,
    SEED_REGISTERS,
};

void dm_builder_init(struct dm_builder *builder)
{
    *builder = (struct dm_builder){.header = {.magic = DM_TABLE_MAGIC, .version = DM_TABLE_VERSION}};
    dm_builder_text(builder, "");
}

void dm_builder_finish(struct dm_builder *builder)
{
#define X(section, type) free(builder->section.items);
    DM_TABLE_SECTIONS(X)
#undef X
    free(builder->facts.items);
    dm_map_finish(&builder->known, NULL);
}

/* Gives the index that content with this key has. True when it is new, and `next` has become its index. */
static bool claim(struct dm_builder *builder, uint64_t key, uint32_t next, uint32_t *index)
{
    uintptr_t known = dm_map_get(&builder->known, key);
    builder->failed |= !known && !dm_map_insert(&builder->known, key, (uintptr_t)next + 1);
    *index = builder->failed ? 0 : known ? (uint32_t)known - 1 : next;
    return !known && !builder->failed;
}

uint32_t dm_builder_text(struct dm_builder *builder, const char *text)
{
    size_t size = strlen(text) + 1;
    uint32_t offset;
    builder->failed |= !DM_RESERVE(&builder->strings, size);
    if (claim(builder, dm_hash(text, size, SEED_TEXT), builder->strings.count, &offset)) {
        memcpy(builder->strings.items + offset, text, size);
        builder->strings.count += (uint32_t)size;
    }
    return offset;
}

uint32_t dm_builder_counter(struct dm_builder *builder, const struct dm_table_counter *counter)
{
    uint32_t index;
    if (claim(builder, dm_hash(counter, sizeof(*counter), SEED_COUNTER), builder->counters.count, &index))
        builder->failed |= !DM_PUSH(&builder->counters, *counter);
    return index;
}

static uint32_t add_node(struct dm_builder *builder, struct dm_table_node node, struct dm_node_facts facts)
{
    uint64_t kind[] = {node.operation, facts.type, facts.fingerprint};
    facts.fingerprint = dm_hash(kind, sizeof(kind), SEED_NODE);
    uint32_t index;
    if (claim(builder, facts.fingerprint, builder->nodes.count, &index))
        builder->failed |= !DM_PUSH(&builder->nodes, node) || !DM_PUSH(&builder->facts, facts);
    return index;
}

uint32_t dm_builder_constant(struct dm_builder *builder, enum dm_type type, union dm_value value)
{
    struct dm_table_node node = {
        DM_OP_CONSTANT, 0, {(uint32_t)value.integer, (uint32_t)(value.integer >> 32)}};
    return add_node(builder, node, (struct dm_node_facts){value.integer, type, false});
}

uint32_t dm_builder_input(struct dm_builder *builder, const struct dm_table_bank *bank, uint32_t index)
{
    const char *name = builder->strings.items + bank->name;
    return add_node(builder, (struct dm_table_node){DM_OP_INPUT, 0, {bank->inputs.first + index}},
                    (struct dm_node_facts){dm_hash(name, strlen(name), index), DM_TYPE_UINT64, true});
}

uint32_t dm_builder_variable(struct dm_builder *builder, uint32_t variable)
{
    const struct dm_table_variable *declared = &builder->variables.items[variable];
    uint64_t name = dm_hash_text(builder->strings.items + declared->name);
    return add_node(builder, (struct dm_table_node){DM_OP_VARIABLE, 0, {variable}},
                    (struct dm_node_facts){name, declared->type, false});
}

uint32_t dm_builder_operation(struct dm_builder *builder, enum dm_operation operation, enum dm_type type,
                              uint32_t a, uint32_t b, uint32_t c)
{
    struct dm_table_node node = {operation, 0, {a, b, c}};
    struct dm_node_facts facts = {.type = type};
    for (unsigned i = 0; !builder->failed && i < dm_operation_arity(operation); i++) {
        const struct dm_node_facts *operand = &builder->facts.items[node.operands[i]];
        unsigned depth = builder->nodes.items[node.operands[i]].depth + 1U;
        node.depth = (uint16_t)DM_MIN(DM_MAX(node.depth, depth), UINT16_MAX);
        facts.fingerprint = dm_hash(&operand->fingerprint, sizeof(operand->fingerprint), facts.fingerprint);
        facts.reads_inputs |= operand->reads_inputs;
    }
    return add_node(builder, node, facts);
}

uint32_t dm_builder_convert(struct dm_builder *builder, uint32_t node, enum dm_type type)
{
    if (dm_builder_type(builder, node) == type)
        return node;
    return dm_builder_operation(builder, type == DM_TYPE_FLOAT64 ? DM_OP_TO_REAL : DM_OP_TO_INTEGER, type,
                                node, 0, 0);
}

uint32_t dm_builder_truth(struct dm_builder *builder, uint32_t node)
{
    enum dm_type type = dm_builder_type(builder, node);
    uint32_t zero = dm_builder_constant(builder, type, dm_integer(0));
    if (type == DM_TYPE_UINT64)
        return dm_builder_operation(builder, DM_OP_LESS, DM_TYPE_UINT64, zero, node, 0);
    uint32_t is_zero = dm_builder_operation(builder, DM_OP_REAL_EQUAL, DM_TYPE_UINT64, node, zero, 0);
    return dm_builder_operation(builder, DM_OP_XOR, DM_TYPE_UINT64, is_zero,
                                dm_builder_constant(builder, DM_TYPE_UINT64, dm_integer(1)), 0);
}

struct dm_slice dm_builder_end_registers(struct dm_builder *builder, uint32_t first)
{
    struct dm_slice list = {first, builder->registers.count - first};
    if (!list.count)
        return list;
    uint64_t key = dm_hash(builder->registers.items + first, list.count * sizeof(struct dm_table_register),
                           SEED_REGISTERS);
    if (!claim(builder, key, first, &list.first))
        builder->registers.count = first;
    return list;
}

static uint64_t aligned(uint64_t size)
{
    return (size + DM_TABLE_ALIGNMENT - 1) / DM_TABLE_ALIGNMENT * DM_TABLE_ALIGNMENT;
}

struct dm_table *dm_builder_link(const struct dm_builder *builder, struct dm_error *error)
{
    struct dm_table header = builder->header;
    uint64_t size = aligned(sizeof(header));
#define X(section, type) \
    header.section = (struct dm_slice){(uint32_t)size, builder->section.count}; \
    size += aligned((uint64_t)builder->section.count * sizeof(type));
    DM_TABLE_SECTIONS(X)
#undef X

    struct dm_table *table = builder->failed || size > DM_IMAGE_LIMIT ? NULL : calloc(1, size);
    if (!table) {
        if (size > DM_IMAGE_LIMIT)
            dm_error_set(error, "its image would be larger than the limit of %d MiB", DM_IMAGE_LIMIT >> 20);
        else
            dm_error_set(error, "out of memory");
        return NULL;
    }
    *table = header;
    table->size = (uint32_t)size;
#define X(section, type) \
    if (header.section.count) \
        memcpy((char *)table + header.section.first, builder->section.items, \
               header.section.count * sizeof(type));
    DM_TABLE_SECTIONS(X)
#undef X
    table->checksum = dm_table_checksum(table);
    return table;
}
