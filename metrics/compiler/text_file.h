/* Reads a whole file of definitions, ours or a vendor's. Each error names the file. */
#pragma once

#include <jansson.h>

#include "base/error.h"

enum {
    DM_TEXT_FILE_LIMIT = 32 << 20
};

/* For free(), or NULL. A NUL follows the bytes. The file may be a pipe. */
char *dm_text_file_read(const char *path, size_t *size, struct dm_error *error);
/* Whether it exists, and reading it cannot block. For files that the user did not name. */
bool dm_text_file_is_regular(const char *path);
/* Past the byte-order mark, if there is one. */
const char *dm_text_start(const char *bytes);
/* Refuses a NUL, at which a reader of C strings would stop without a word. UTF-16 is full of them. */
bool dm_text_check(const char *path, const char *bytes, size_t size, struct dm_error *error);

/* `flags` are Jansson's. NULL on failure. */
json_t *dm_json_parse(const char *path, const char *bytes, size_t size, size_t flags, struct dm_error *error);
json_t *dm_json_read(const char *path, size_t flags, struct dm_error *error);
