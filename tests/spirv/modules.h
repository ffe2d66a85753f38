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

/* `environment` is a value of the tools' --target-env. */
struct words assemble(const char *text, const char *environment);
/* `stage` is a file suffix, and `flags` are glslangValidator's. */
struct words compile(const char *text, const char *stage, const char *flags);
/* What spirv-val thinks. It prints its complaints. */
bool is_valid(struct words words, const char *environment);
bool disassembly_has(struct words words, const char *text);

/* Takes any words. Without an entry point, the name is "main". */
void choose_first_entry_point(struct words words, struct dm_spirv_options *options);
/* For modules that never run. */
uint64_t place_anywhere(void *context, uint32_t count);

static inline struct words words_of(const struct dm_spirv_result *result)
{
    return (struct words){result->words, result->word_count};
}
