/* Modules as files, and the Khronos tools that make and judge them. A failure ends the program. */
#pragma once

#include <stdlib.h>

#include "layer/spirv/instrument.h"

struct words {
    uint32_t *items; /* The caller frees them. */
    size_t count;
};

struct words read_words(const char *path);
void write_words(const char *path, struct words words);

/* Leaves the options alone when the words have no entry point. */
void choose_first_entry_point(struct words words, struct dm_spirv_options *options);
/* For modules that never run. */
uint64_t place_anywhere(void *context, uint32_t count);
