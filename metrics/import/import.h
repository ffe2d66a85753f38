/* Runs the importers over a list of files. */
#pragma once

#include "base/array.h"
#include "metrics/import/importer.h"
#include "metrics/table.h"

struct dm_imported_table {
    const struct dm_importer *importer;
    const char *name, *source;
    json_t *definition;
    struct dm_table *image; /* Of the definition. */
};

struct dm_import {
    struct dm_import_job options; /* Its files and definitions are not used. */
    bool skips_foreign_files;     /* With a warning, where they would be refused. */
    DM_ARRAY(struct dm_imported_table) tables;
};

/* Gives one table per source and name; where files overlap, the later one wins. */
bool dm_import_files(struct dm_import *import, char *const *paths, size_t count, struct dm_error *error);
/* Adds what an earlier definition has and this one does not replace. */
bool dm_import_keep(struct dm_imported_table *table, json_t *earlier, struct dm_error *error);
void dm_import_finish(struct dm_import *import);
