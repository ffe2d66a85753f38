/* Table images, back to back, on their way into a C file. A zeroed embedding is empty and valid. */
#pragma once

#include "base/array.h"
#include "metrics/table.h"

struct dm_embedding {
    DM_ARRAY(uint64_t) words;
    size_t table_count;
};

bool dm_embedding_add(struct dm_embedding *embedding, const struct dm_table *table, struct dm_error *error);
/* The file defines `symbol` and `symbol`_count. */
bool dm_embedding_write(const struct dm_embedding *embedding, const char *path, const char *symbol,
                        struct dm_error *error);
