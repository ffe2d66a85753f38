/* Rewrites Intel's postfix equations as infix ones that compute what IGT's generated C does. */
#pragma once

#include "metrics/import/xml.h"

/* The inputs of every OA table, in order, as a new object. */
json_t *dm_oa_import_inputs(void);

/* What an equation may name. */
struct dm_oa_scope {
    struct dm_arena *arena;
    json_t *inputs;
    json_t *variables; /* The table's. Each that an equation uses is added. */
    json_t *is_real;   /* By symbol, for each counter of the set: whether it is a float. */
};

/* Translates an attribute. `*infix` is NULL if there is none, and lives as long as the arena. */
bool dm_oa_translate(const struct dm_oa_scope *scope, const struct dm_xml_element *element,
                     const char *attribute, bool as_integer, const char **infix, struct dm_error *error);
