/* Growable arrays. A zeroed array is empty and valid. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#define DM_COUNT_OF(fixed) (sizeof(fixed) / sizeof((fixed)[0]))
#define DM_MIN(a, b) ((a) < (b) ? (a) : (b))
#define DM_MAX(a, b) ((a) > (b) ? (a) : (b))
#define DM_UNLIKELY(condition) __builtin_expect(!!(condition), 0)

#define DM_ALWAYS_INLINE __attribute__((always_inline)) inline

#define DM_ARRAY(type) \
    struct { \
        type *items; \
        uint32_t count, capacity; \
    }

/* Makes room for `extra` more items. False when memory ran out; the array is then unchanged. */
#define DM_RESERVE(array, extra) \
    (((array)->items && (array)->capacity - (array)->count >= (extra)) || \
     dm_array_grow(&(array)->items, &(array)->capacity, (uint64_t)(array)->count + (extra), \
                   sizeof(*(array)->items)))

#define DM_RESERVE_ONE(array) (!DM_UNLIKELY((array)->count == (array)->capacity) || DM_RESERVE(array, 1))

/* Appends a value. False when memory ran out. */
#define DM_PUSH(array, ...) \
    (DM_RESERVE(array, 1) ? ((array)->items[(array)->count++] = (__VA_ARGS__), true) : false)

#define DM_EACH(item, array) \
    for (__typeof__(*(array)->items) *item = (array)->items; \
         item && item != (array)->items + (array)->count; item++)

bool dm_array_grow(void *items_pointer, uint32_t *capacity, uint64_t needed, size_t item_size);
