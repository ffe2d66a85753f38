/* What can be told about a capture without reading it. */
#pragma once

#include <stdbool.h>

/* Whether it is a regular file that starts as a capture does. */
bool dm_file_is_capture(const char *path);
/* Whether a writer holds it. An empty file is never tried, since that could turn a writer away. */
bool dm_file_is_being_written(const char *path);
bool dm_file_has_bytes(const char *path);
