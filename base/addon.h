/*
 * State that a feature keeps beside an object that knows nothing of it. The state is a structure that starts
 * with a dm_addon. One thread at a time may add to a list, while others look in it.
 */
#pragma once

#include <stddef.h>

/* Its address tells one feature's state from another's. Either function may be NULL. */
struct dm_addon_type {
    size_t size;
    void (*clear)(void *addon);  /* The object will be used again. */
    void (*finish)(void *addon); /* The object goes. */
};

struct dm_addon {
    struct dm_addon *next;
    const struct dm_addon_type *type;
};

/* A zeroed list is empty and valid. */
struct dm_addons {
    struct dm_addon *_Atomic first;
};

/* NULL when absent. */
static inline void *dm_addon_find(const struct dm_addons *addons, const struct dm_addon_type *type)
{
    struct dm_addon *addon = addons->first;
    while (addon && addon->type != type)
        addon = addon->next;
    return addon;
}

/* Adds a zeroed one when absent. NULL when memory ran out. */
void *dm_addon_get(struct dm_addons *addons, const struct dm_addon_type *type);
void dm_addons_clear(const struct dm_addons *addons);
void dm_addons_finish(struct dm_addons *addons);
