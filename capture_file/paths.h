/* The files of one capture: name.ext, then name.2.ext, name.3.ext and so on. */
#pragma once

#include <limits.h>

#include "base/error.h"

/* `number` counts from 1. False when the name is too long. */
bool dm_capture_name(char name[PATH_MAX], const char *path, unsigned number);
/* Opens the first that is new or empty, and locks it for as long as it is open. -1 on failure. */
int dm_capture_claim(char name[PATH_MAX], const char *path, struct dm_error *error);

/* A launcher backdates its empty file, and the layer touches it when Vulkan starts: a device may never
 * follow. */
void dm_capture_await_visit(const char *path);
void dm_capture_visit(const char *path);
bool dm_capture_was_visited(const char *path);
