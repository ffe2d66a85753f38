/* Parses infix equations into typed nodes. docs/reference/tables.md has the grammar. */
#pragma once

#include "metrics/compiler/builder.h"

enum {
    DM_NESTING_LIMIT = 200,
    DM_OPERATION_LIMIT = DM_DEPTH_LIMIT - 8, /* The margin is for the conversions that a definition adds. */
};

struct dm_equation_scope {
    struct dm_builder *builder; /* Also holds the inputs and variables that may be named. */
    /* Gives the node of another counter. */
    bool (*find_counter)(struct dm_equation_scope *scope, const char *name, uint32_t *node,
                         struct dm_error *error);
    unsigned nesting; /* Of parentheses and references together. */
};

bool dm_equation_parse(struct dm_equation_scope *scope, const char *text, uint32_t *node,
                       struct dm_error *error);
