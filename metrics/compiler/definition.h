/* One entry of a table's "counters", checked but with its equations still text. */
#pragma once

#include <jansson.h>

#include "metrics/compiler/builder.h"

struct dm_definition {
    const char *key; /* What sets call it: its ID, unless several definitions share that. */
    const char *id;
    const char *equation, *available, *maximum; /* The last two may be NULL. */
    struct dm_table_counter counter;
    uint64_t factor; /* From the written unit to the stored one. */
    bool is_hidden;  /* It only serves other equations. */
};

/* The text stays owned by `json`. */
bool dm_definition_read(struct dm_definition *definition, json_t *json, struct dm_builder *builder,
                        struct dm_error *error);
/* Reads the name of a dm_type. */
bool dm_definition_type(const char *name, uint32_t *type, struct dm_error *error);
