/* The regular expressions that say which CPUs a table is for. */
#pragma once

#include "base/error.h"

enum {
    DM_CPU_PATTERN_LIMIT = 2000
};

/* Refuses the forms on which regcomp's time and memory multiply. Syntax is left to regcomp. */
bool dm_cpu_pattern_check(const char *pattern, struct dm_error *error);
