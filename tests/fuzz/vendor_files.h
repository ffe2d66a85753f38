#pragma once

#include "tests/fuzz/commands.h"

/* Imports one or two files in memory, and evaluates each table that comes of them. `second` may be NULL. */
bool import_and_evaluate(const char *first, const char *second, struct dm_error *error);
