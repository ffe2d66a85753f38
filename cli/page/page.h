/* The report as one HTML page. */
#pragma once

#include "cli/analysis/profile.h"

/* Reads the gathered profile's capture again, and writes as it reads, so that memory stays flat. */
bool dm_page_write(const char *path, struct dm_profile *profile, const json_t *document,
                   struct dm_error *error);
