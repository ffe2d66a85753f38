#include "base/map.h"

#include <stdlib.h>

enum {
    FIRST_SIZE = 32,
    ENTRIES_PER_KEY = 4
};

static void place(struct dm_map_table *table, uint64_t key, uintptr_t value)
{
    uint32_t home = dm_map_home(key);
    uint32_t probe = 0;
    while (table->entries[(home + probe) & table->mask].key)
        probe++;
    if (probe > table->longest_probe)
        table->longest_probe = probe;

    struct dm_map_entry *entry = &table->entries[(home + probe) & table->mask];
    atomic_store_explicit(&entry->value, value, memory_order_relaxed);
    atomic_store_explicit(&entry->key, key, memory_order_release);
}

static bool make_room(struct dm_map *map)
{
    struct dm_map_table *old = map->table;
    if (old && map->count < (old->mask + 1) / ENTRIES_PER_KEY)
        return true;

    size_t size = old ? ((size_t)old->mask + 1) * 2 : FIRST_SIZE;
    struct dm_map_table *table = calloc(1, sizeof(*table) + size * sizeof(table->entries[0]));
    if (!table)
        return false;
    table->outgrown = old;
    table->mask = (uint32_t)size - 1;
    for (uint32_t i = 0; old && i <= old->mask; i++) {
        if (old->entries[i].key)
            place(table, old->entries[i].key, old->entries[i].value);
    }
    map->table = table;
    return true;
}

bool dm_map_insert(struct dm_map *map, uint64_t key, uintptr_t value)
{
    if (!value)
        return true;
    dm_lock(&map->lock, DM_LOCK_MAP);
    bool has_room = make_room(map);
    if (has_room) {
        place(map->table, key, value);
        map->count++;
    }
    dm_unlock(&map->lock, DM_LOCK_MAP);
    return has_room;
}

void dm_map_rekey(struct dm_map *map, uint64_t key, uint64_t new_key)
{
    dm_lock(&map->lock, DM_LOCK_MAP);
    struct dm_map_entry *entry = dm_map_find(map, key);
    entry->key = 0;
    place(map->table, new_key, entry->value);
    dm_unlock(&map->lock, DM_LOCK_MAP);
}

uintptr_t dm_map_remove(struct dm_map *map, uint64_t key)
{
    uintptr_t value = 0;
    dm_lock(&map->lock, DM_LOCK_MAP);
    struct dm_map_entry *entry = dm_map_find(map, key);
    if (entry) {
        value = entry->value;
        entry->key = 0;
        map->count--;
    }
    dm_unlock(&map->lock, DM_LOCK_MAP);
    return value;
}

void dm_map_finish(struct dm_map *map, void (*release)(void *value))
{
    struct dm_map_table *table = map->table;
    for (uint32_t i = 0; release && table && i <= table->mask; i++) {
        if (atomic_exchange(&table->entries[i].key, 0))
            release((void *)table->entries[i].value);
    }
    while (table) {
        struct dm_map_table *outgrown = table->outgrown;
        free(table);
        table = outgrown;
    }
    map->table = NULL;
    map->count = 0;
}
