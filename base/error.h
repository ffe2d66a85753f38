/* The cause of a failure, in words for the user. */
#pragma once

#include <stdbool.h>

struct dm_error {
    char message[768];
};

void dm_error_set(struct dm_error *error, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* Puts "<text>: " before the message, to say where the failure lies. */
void dm_error_prefix(struct dm_error *error, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Expressions that are false, for `return DM_FAIL(...)`. */
#define DM_FAIL(error, ...) (dm_error_set(error, __VA_ARGS__), false)
#define DM_FAIL_IN(error, ...) (dm_error_prefix(error, __VA_ARGS__), false)
#define DM_FAIL_MEMORY(error) DM_FAIL(error, "out of memory")
