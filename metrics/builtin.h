/* The tables that the build compiled from json/tables/ and embedded as constant bytes. */
#pragma once

#include "metrics/table.h"

/* NULL past the last one. */
const struct dm_table *dm_builtin_table_at(size_t index);
const struct dm_table *dm_builtin_table(const char *name);
