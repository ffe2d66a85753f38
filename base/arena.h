/* Many allocations with one lifetime. A zeroed arena is empty and valid. Not thread-safe. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct dm_arena {
    struct dm_arena_page *pages;
    bool failed; /* An allocation has returned NULL since the last finish. */
};

/* Zeroed memory, or NULL. */
void *dm_arena_alloc(struct dm_arena *arena, size_t size);
void *dm_arena_copy(struct dm_arena *arena, const void *source, size_t size);
char *dm_arena_printf(struct dm_arena *arena, const char *format, ...) __attribute__((format(printf, 2, 3)));
void dm_arena_finish(struct dm_arena *arena);
