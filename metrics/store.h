/* Every table that a source can use: those that were imported, and the built-in ones. */
#pragma once

#include "base/array.h"
#include "metrics/table.h"

/* A zeroed store is empty and valid. */
struct dm_store {
    /* Imported tables, by name, then those that a packager embedded, then the built-in ones. Names may
     * repeat. */
    DM_ARRAY(const struct dm_table *) tables;
    uint32_t imported_count;
};

/* $XDG_DATA_HOME/drawmeter/tables. False when there is no home directory. */
bool dm_store_directory(char *path, size_t size);

/*
 * Loads the tables of one source, or of all if `source` is NULL. An imported table is the file
 * <source>.<name>.dmtable; a damaged one is passed over, and `complain` told why. False when memory ran out.
 */
bool dm_store_load(struct dm_store *store, const char *source, void (*complain)(const char *message));
void dm_store_finish(struct dm_store *store);
