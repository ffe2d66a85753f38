/* Files that the user names for output. */
#pragma once

#include <stddef.h>

#include "base/error.h"

/* Refuses to overwrite a capture. */
bool dm_output_file_save(const char *path, const void *bytes, size_t size, struct dm_error *error);
