#include "base/arena.h"

#include <stdalign.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"

enum {
    PAGE_BYTES = 4000
};

struct dm_arena_page {
    struct dm_arena_page *next;
    size_t used, size;
    alignas(max_align_t) char bytes[];
};

void *dm_arena_alloc(struct dm_arena *arena, size_t size)
{
    size = (size + alignof(max_align_t) - 1) & ~(alignof(max_align_t) - 1);
    struct dm_arena_page *page = arena->pages;
    if (!page || page->size - page->used < size) {
        size_t page_size = DM_MAX(size, PAGE_BYTES);
        page = malloc(sizeof(*page) + page_size);
        if (!page) {
            arena->failed = true;
            return NULL;
        }
        *page = (struct dm_arena_page){.next = arena->pages, .size = page_size};
        arena->pages = page;
    }
    page->used += size;
    return memset(page->bytes + page->used - size, 0, size);
}

void *dm_arena_copy(struct dm_arena *arena, const void *source, size_t size)
{
    void *copy = dm_arena_alloc(arena, size);
    if (copy && size)
        memcpy(copy, source, size);
    return copy;
}

char *dm_arena_printf(struct dm_arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);

    char *text = dm_arena_alloc(arena, size);
    if (text) {
        va_start(arguments, format);
        vsnprintf(text, size, format, arguments);
        va_end(arguments);
    }
    return text;
}

void dm_arena_finish(struct dm_arena *arena)
{
    while (arena->pages) {
        struct dm_arena_page *page = arena->pages;
        arena->pages = page->next;
        free(page);
    }
    arena->failed = false;
}
