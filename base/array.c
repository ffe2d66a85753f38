#include "base/array.h"

#include <string.h>

bool dm_array_grow(void *items_pointer, uint32_t *capacity, uint64_t needed, size_t item_size)
{
    uint64_t grown = DM_MAX(DM_MAX(needed, (uint64_t)*capacity * 2), 4);
    if (grown > UINT32_MAX || grown > SIZE_MAX / item_size)
        return false;

    void *items;
    memcpy(&items, items_pointer, sizeof(items));
    items = realloc(items, grown * item_size);
    if (!items)
        return false;
    memcpy(items_pointer, &items, sizeof(items));
    *capacity = (uint32_t)grown;
    return true;
}
