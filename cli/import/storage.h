/* Writes imported tables where metrics/store.h finds them, each beside the definition that later imports add
 * to. */
#pragma once

#include "metrics/import/import.h"

/* Merges each table with its earlier import. No file is replaced before all have been written in full. */
bool dm_import_store(struct dm_import *import, const char *directory, struct dm_error *error);
