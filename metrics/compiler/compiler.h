/* Turns a JSON table definition into an image. The layer does not link this. */
#pragma once

#include <jansson.h>

#include "metrics/table.h"

/* These return an image for free(), or NULL. An error names the set and the counter, and the file if any. */
struct dm_table *dm_table_compile(json_t *definition, struct dm_error *error);
struct dm_table *dm_table_compile_file(const char *path, struct dm_error *error);
