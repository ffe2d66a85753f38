/* Combines table definitions, as docs/reference/tables.md gives them. These fail only when memory ran out. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

/*
 * Adds a counter to `by_key`, an object of counters, unless an equal one is there, and gives the key by which
 * a set names it. Where its key is taken by a different definition, it gets a numbered one.
 */
const char *dm_merge_counter(json_t *by_key, json_t *counter);
/* Makes the counters of `by_key` the definition's. */
bool dm_merge_set_counters(json_t *definition, json_t *by_key);

/* Adds to `newer` each set of `older` that it does not replace, or each counter if there are no sets. */
bool dm_merge_definitions(json_t *newer, json_t *older);
