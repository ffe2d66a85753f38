/* One kind of recording that `drawmeter decode` reads. */
#pragma once

#include <stdio.h>

#include "base/error.h"

struct dm_decoder {
    const char *what; /* For messages: "an i915-perf-recorder file". */
    /* By the file's first bytes, up to 64. */
    bool (*recognises)(const void *start, size_t size);
    /* Reads from the start of the file, and writes CSV to stdout. */
    bool (*decode)(FILE *file, const char *path, struct dm_error *error);
};
