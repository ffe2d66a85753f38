/* Checks --counters against this machine's devices. */
#pragma once

#include "base/error.h"

/* False when one of the comma-separated IDs or globs matches nothing; the error suggests the nearest. */
bool dm_check_counters(const char *globs, bool has_gl, struct dm_error *error);
