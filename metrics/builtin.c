#include "metrics/builtin.h"

#include <string.h>

/* Images back to back, which needs no relocation. Written by the table compiler. */
extern const uint64_t dm_builtin_images[];
extern const size_t dm_builtin_images_count;

const struct dm_table *dm_builtin_table_at(size_t index)
{
    if (index >= dm_builtin_images_count)
        return NULL;
    const struct dm_table *table = (const void *)dm_builtin_images;
    while (index--)
        table = (const void *)((const char *)table + table->size);
    return table;
}

const struct dm_table *dm_builtin_table(const char *name)
{
    const struct dm_table *table;
    for (size_t i = 0; (table = dm_builtin_table_at(i)); i++) {
        if (!strcmp(dm_table_text(table, table->name), name))
            break;
    }
    return table;
}
