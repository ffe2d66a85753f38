/* What the readers of the four kinds of Mali file share. */
#pragma once

#include "base/array.h"
#include "metrics/import/xml.h"
#include "metrics/sources/mali/inputs.h"

/* A file's top-level elements are the children of `top`. */
struct dm_mali_document {
    const char *path;
    const struct dm_xml_element *top;
};

typedef DM_ARRAY(struct dm_mali_document) dm_mali_documents;

struct dm_mali_import {
    struct dm_import_job *job;
    struct dm_error *error;
    struct dm_arena arena;
};

/* These give "" when there is none. */
const char *dm_mali_child_text(const struct dm_xml_element *element, const char *name);
const char *dm_mali_attribute(const struct dm_xml_element *element, const char *name);
/* A whole decimal number, or -1. The second gives `absent` without the attribute. */
long dm_mali_whole_number(const char *text);
long dm_mali_number(const struct dm_xml_element *element, const char *name, long absent);

bool dm_mali_import_gator(struct dm_mali_import *import, const struct dm_mali_document *document);
bool dm_mali_import_mesa(struct dm_mali_import *import, const struct dm_mali_document *document);
bool dm_mali_is_hwcpipe(const struct dm_import_file *file);
bool dm_mali_import_hwcpipe(struct dm_mali_import *import, const struct dm_import_file *file);
/* Adds the rest of the database that lies around these files to `documents`. */
bool dm_mali_import_database(struct dm_mali_import *import, dm_mali_documents *documents);

struct dm_mali_product {
    const char *name, *code, *ids;
};

/* By either of Arm's names, such as G71 or TMIx. NULL when there is none. */
const struct dm_mali_product *dm_mali_find_product(const char *name);
/* From the title of a block or category. DM_MALI_BLOCK_COUNT when it names none. */
enum dm_mali_block dm_mali_find_block(const char *title);

/* A definition that is being put together. */
struct dm_mali_table {
    struct dm_mali_import *import;
    const char *gpu, *origin; /* These make its name. `origin` may be NULL. */
    const char *products;
    json_t *counters; /* By ID. */
};

/* Text that is empty is made up from the rest. */
struct dm_mali_counter {
    const char *block, *symbol;
    const char *name, *category, *description, *unit;
    const char *equation;
    bool is_real;
};

/* printf into the arena. When memory runs out it gives "", and the table is refused at the end. */
#define DM_MALI_FORMAT(import, ...) dm_mali_or_empty(dm_arena_printf(&(import)->arena, __VA_ARGS__))

static inline const char *dm_mali_or_empty(const char *text)
{
    return text ? text : "";
}

bool dm_mali_is_symbol(const char *text);
const char *dm_mali_slot_equation(struct dm_mali_import *import, enum dm_mali_block block, long slot,
                                  long shift);
/* Warns, and returns false, if the symbol or the slot cannot be used. */
bool dm_mali_check_slot(struct dm_mali_import *import, const char *path, unsigned long line,
                        const char *symbol, long slot);
/* An <event> of gator's or Mesa's, without its equation. */
struct dm_mali_counter dm_mali_describe_event(const struct dm_xml_element *event, enum dm_mali_block block,
                                              const char *symbol);
/* Takes the text, unit and type of the built-in table's counter with this ID, if it has one. */
void dm_mali_describe_as_built_in(const char *id, struct dm_mali_counter *counter);
/* Returns the ID. A later counter with the same ID replaces it. */
const char *dm_mali_table_add(struct dm_mali_table *table, const struct dm_mali_counter *counter);
/* Adds the Hardware family, hands the definition to the job, and releases the table. */
bool dm_mali_table_finish(struct dm_mali_table *table, const char *path);
/* A definition with the banks and variables of every Mali table. Takes over `counters`. */
json_t *dm_mali_definition(const char *name, const char *products, json_t *counters);

/* One of libGPUCounters' definitions, for one GPU. */
struct dm_mali_entry {
    const struct dm_xml_element *element;
    const char *path, *name;
    const char *id; /* NULL until it is in the table. */
    unsigned depth; /* Of its equation, with the references expanded. */
    bool is_real, is_visited;
};

typedef DM_ARRAY(struct dm_mali_entry) dm_mali_entries;

/* The text and unit of a <CounterInfo>. */
struct dm_mali_counter dm_mali_describe(const struct dm_xml_element *info);
/* Adds the entries that have equations. One that cannot be computed is skipped by name. */
void dm_mali_add_equations(struct dm_mali_table *table, dm_mali_entries *entries);
