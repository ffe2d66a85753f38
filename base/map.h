/*
 * A map from non-zero 64-bit keys to non-zero words. A zeroed map is empty and valid.
 *
 * Readers take no lock and may run beside writers of other keys. Writers lock among themselves.
 * Entries never move within a table, and a table that was outgrown stays readable until finish.
 */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/lock.h"

struct dm_map_entry {
    _Atomic uint64_t key;
    _Atomic uintptr_t value;
};

struct dm_map_table {
    struct dm_map_table *outgrown;
    uint32_t mask;
    /* Bounds the search for an absent key, so that removal needs no tombstone. */
    _Atomic uint32_t longest_probe;
    struct dm_map_entry entries[];
};

struct dm_map {
    uint32_t count;
    struct dm_map_table *_Atomic table;
    struct dm_lock lock;
};

static inline uint32_t dm_map_home(uint64_t key)
{
    return (uint32_t)((key * 0x9e3779b97f4a7c15U) >> 40);
}

static inline struct dm_map_entry *dm_map_find(const struct dm_map *map, uint64_t key)
{
    struct dm_map_table *table = atomic_load_explicit(&map->table, memory_order_acquire);
    if (!table || !key)
        return NULL;
    uint32_t home = dm_map_home(key);
    for (uint32_t probe = 0;; probe++) {
        struct dm_map_entry *entry = &table->entries[(home + probe) & table->mask];
        if (__builtin_expect(atomic_load_explicit(&entry->key, memory_order_acquire) == key, 1))
            return entry;
        /* A removed entry keeps its value, so no key lies beyond one that has none. */
        if (!atomic_load_explicit(&entry->value, memory_order_relaxed) ||
            probe >= atomic_load_explicit(&table->longest_probe, memory_order_relaxed))
            return NULL;
    }
}

/* The key's value, or 0. */
static inline uintptr_t dm_map_get(const struct dm_map *map, uint64_t key)
{
    struct dm_map_entry *entry = dm_map_find(map, key);
    return entry ? atomic_load_explicit(&entry->value, memory_order_relaxed) : 0;
}

static inline void *dm_map_pointer(const struct dm_map *map, uint64_t key)
{
    return (void *)dm_map_get(map, key);
}

/* Quicker, for a key that is certain to be there. */
static inline void *dm_map_existing(const struct dm_map *map, uint64_t key)
{
    struct dm_map_table *table = atomic_load_explicit(&map->table, memory_order_acquire);
    for (uint32_t place = dm_map_home(key);; place++) {
        struct dm_map_entry *entry = &table->entries[place & table->mask];
        if (__builtin_expect(atomic_load_explicit(&entry->key, memory_order_acquire) == key, 1))
            return (void *)atomic_load_explicit(&entry->value, memory_order_relaxed);
    }
}

/* False when memory ran out. A value of 0 is not stored. A key may be inserted twice, and must then be
 * removed twice. */
bool dm_map_insert(struct dm_map *map, uint64_t key, uintptr_t value);
/* Moves an entry that exists to another key, which needs no memory. */
void dm_map_rekey(struct dm_map *map, uint64_t key, uint64_t new_key);
/* Returns the value that the key had, or 0. */
uintptr_t dm_map_remove(struct dm_map *map, uint64_t key);
/* Empties the map. `release`, unless NULL, is given each value that was left, and may remove others. */
void dm_map_finish(struct dm_map *map, void (*release)(void *value));
