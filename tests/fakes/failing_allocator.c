/* Linked into the test layer with --wrap. */
#include <stddef.h>

#include "tests/fakes/faults.h"

void *__real_malloc(size_t size);
void *__real_calloc(size_t count, size_t size);
void *__real_aligned_alloc(size_t alignment, size_t size);
void *__real_realloc(void *memory, size_t size);
void __real_free(void *memory);

static void *counted(void *memory)
{
    faults.allocations += memory != NULL;
    faults.total++;
    return memory;
}

void *__wrap_malloc(size_t size)
{
    return fault_is_due() ? NULL : counted(__real_malloc(size));
}

void *__wrap_calloc(size_t count, size_t size)
{
    return fault_is_due() ? NULL : counted(__real_calloc(count, size));
}

void *__wrap_aligned_alloc(size_t alignment, size_t size)
{
    return fault_is_due() ? NULL : counted(__real_aligned_alloc(alignment, size));
}

void *__wrap_realloc(void *memory, size_t size)
{
    if (fault_is_due())
        return NULL;
    faults.allocations -= memory != NULL;
    return counted(__real_realloc(memory, size));
}

void __wrap_free(void *memory)
{
    faults.allocations -= memory != NULL;
    __real_free(memory);
}
