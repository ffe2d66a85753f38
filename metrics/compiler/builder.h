/* Collects the sections of a table image, storing equal strings, nodes and lists once. */
#pragma once

#include "base/array.h"
#include "base/map.h"
#include "metrics/table.h"

struct dm_node_facts {
    uint64_t fingerprint; /* Of the expression, by names rather than by indices. */
    enum dm_type type;
    bool reads_inputs;
};

struct dm_builder {
    struct dm_table header;
#define X(section, type) DM_ARRAY(type) section;
    DM_TABLE_SECTIONS(X)
#undef X
    DM_ARRAY(struct dm_node_facts) facts; /* Per node. */
    struct dm_map known;                  /* A hash of content, to its index plus one. */
    bool failed;                          /* Memory ran out; what is returned from then on is 0. */
};

void dm_builder_init(struct dm_builder *builder);
void dm_builder_finish(struct dm_builder *builder);

/* Each returns an index or offset into its section. */
uint32_t dm_builder_text(struct dm_builder *builder, const char *text);
uint32_t dm_builder_counter(struct dm_builder *builder, const struct dm_table_counter *counter);
uint32_t dm_builder_constant(struct dm_builder *builder, enum dm_type type, union dm_value value);
uint32_t dm_builder_input(struct dm_builder *builder, const struct dm_table_bank *bank, uint32_t index);
uint32_t dm_builder_variable(struct dm_builder *builder, uint32_t variable);
/* The operands must already have the types that the operation takes. Unused ones are 0. */
uint32_t dm_builder_operation(struct dm_builder *builder, enum dm_operation operation, enum dm_type type,
                              uint32_t a, uint32_t b, uint32_t c);
uint32_t dm_builder_convert(struct dm_builder *builder, uint32_t node, enum dm_type type);
/* An integer node that is 1 where `node` is not zero. */
uint32_t dm_builder_truth(struct dm_builder *builder, uint32_t node);
/* Ends the list of registers pushed since `first`, dropping them if an earlier list has the same. */
struct dm_slice dm_builder_end_registers(struct dm_builder *builder, uint32_t first);

static inline enum dm_type dm_builder_type(const struct dm_builder *builder, uint32_t node)
{
    return builder->failed ? DM_TYPE_UINT64 : builder->facts.items[node].type;
}

/* The finished image, for free(). NULL on failure. */
struct dm_table *dm_builder_link(const struct dm_builder *builder, struct dm_error *error);
