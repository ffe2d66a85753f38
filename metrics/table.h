/*
 * A compiled table: one little-endian, position-independent image that is used where it lies.
 * Text is an offset into the strings, an equation is an index into the nodes. docs/reference/tables.md has
 * the definition format.
 */
#pragma once

#include <stddef.h>

#include "base/error.h"
#include "metrics/operation.h"

#define DM_TABLE_MAGIC "DMTABLE"
#define DM_NO_NODE UINT32_MAX

enum {
    DM_TABLE_VERSION = 1,
    DM_TABLE_ALIGNMENT = 8,
    DM_DEPTH_LIMIT = 512, /* Of an equation with its references expanded; bounds recursion. */
    DM_INPUT_LIMIT = 1 << 16,
    DM_SET_LIMIT = 1 << 12,
    DM_IMAGE_LIMIT = 32 << 20,
};

struct dm_slice {
    uint32_t first, count;
};

/* A fact that only the table's source understands, such as PCI IDs or an event's encoding. */
struct dm_table_property {
    uint32_t key, value;
};

struct dm_table_variable {
    uint32_t name, type;
};

/* A named run of raw inputs. */
struct dm_table_bank {
    uint32_t name;
    struct dm_slice inputs, properties;
};

/* Equal subexpressions are one node. A node's operands come before it and have a lower depth. */
struct dm_table_node {
    uint16_t operation, depth;
    uint32_t operands[3];
};

struct dm_table_counter {
    uint32_t id, name, category, description;
    uint8_t unit, type;
    uint16_t flags;
};

/* A counter as one set measures it. */
struct dm_table_member {
    uint32_t counter;
    uint32_t value, available, maximum; /* The last two may be DM_NO_NODE. */
    uint64_t fingerprint;               /* Equal, also across tables, where the definitions are. */
};

struct dm_table_register {
    uint32_t address, value;
};

struct dm_table_register_list {
    uint32_t kind, available;
    struct dm_slice registers;
};

/* Counters that the hardware measures together. A table without sets has one with no symbol. */
struct dm_table_set {
    uint32_t symbol, name, available;
    struct dm_slice members, register_lists, properties;
};

#define DM_TABLE_SECTIONS(X) \
    X(strings, char) \
    X(properties, struct dm_table_property) \
    X(variables, struct dm_table_variable) \
    X(banks, struct dm_table_bank) \
    X(nodes, struct dm_table_node) \
    X(counters, struct dm_table_counter) \
    X(members, struct dm_table_member) \
    X(registers, struct dm_table_register) \
    X(register_lists, struct dm_table_register_list) \
    X(sets, struct dm_table_set)

/* The start of the image. */
struct dm_table {
    char magic[8];
    uint32_t version, size;
    uint64_t checksum; /* Of everything after this field. */
    uint32_t name, source, prefix, input_count;
    struct dm_slice own_properties;
/* Here `first` is a byte offset from the start of the image. */
#define X(section, type) struct dm_slice section;
    DM_TABLE_SECTIONS(X)
#undef X
};

#define X(section, type) \
    static inline const type *dm_table_##section(const struct dm_table *table) \
    { \
        return (const type *)(const void *)((const char *)table + table->section.first); \
    }
DM_TABLE_SECTIONS(X)
#undef X

static inline const char *dm_table_text(const struct dm_table *table, uint32_t offset)
{
    return dm_table_strings(table) + offset;
}

uint64_t dm_table_checksum(const struct dm_table *table);

/* Checks an image from outside the build, so that no later use can leave it. NULL if it is refused. */
const struct dm_table *dm_table_open(const void *image, size_t size, struct dm_error *error);

/* These give NULL when there is none. */
const char *dm_table_property(const struct dm_table *table, struct dm_slice properties, const char *key);
const struct dm_table_bank *dm_table_bank(const struct dm_table *table, const char *name);
const struct dm_table_set *dm_table_set(const struct dm_table *table, const char *symbol);

/* Compares the symbols of sets that were merged from several files: RenderBasic first, then by name. */
int dm_set_order(const char *left, const char *right);
