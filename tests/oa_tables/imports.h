/* Intel's files among the shared data. */
#pragma once

#include <unistd.h>

#include "metrics/import/import.h"
#include "tests/check.h"

#define INTEL_DATA SHARED_DIRECTORY "/data/intel/"
#define skip_without_intel_data() skip_unless(!access(INTEL_DATA, R_OK), "Intel's metric files are absent")

/* The table lives until dm_import_finish. */
const struct dm_table *import_file(struct dm_import *import, const char *path);
