/* Linked into the test builds of the libraries with --wrap. */
#include <errno.h>
#include <pthread.h>
#include <stddef.h>

#include "tests/fakes/faults.h"

void *__real_malloc(size_t size);
void *__real_calloc(size_t count, size_t size);
void *__real_aligned_alloc(size_t alignment, size_t size);
void *__real_realloc(void *memory, size_t size);
char *__real_strdup(const char *text);
void __real_free(void *memory);
int __real_pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
                          void *argument);

static void *counted(void *memory)
{
    ADD_RELAXED(faults.allocations, memory != NULL);
    ADD_RELAXED(faults.total, 1);
    return memory;
}

void *__wrap_malloc(size_t size)
{
    return fault_is_due(FAULT_ALLOCATION) ? NULL : counted(__real_malloc(size));
}

void *__wrap_calloc(size_t count, size_t size)
{
    return fault_is_due(FAULT_ALLOCATION) ? NULL : counted(__real_calloc(count, size));
}

void *__wrap_aligned_alloc(size_t alignment, size_t size)
{
    return fault_is_due(FAULT_ALLOCATION) ? NULL : counted(__real_aligned_alloc(alignment, size));
}

void *__wrap_realloc(void *memory, size_t size)
{
    if (fault_is_due(FAULT_ALLOCATION))
        return NULL;
    ADD_RELAXED(faults.allocations, -(memory != NULL));
    return counted(__real_realloc(memory, size));
}

char *__wrap_strdup(const char *text)
{
    return fault_is_due(FAULT_ALLOCATION) ? NULL : counted(__real_strdup(text));
}

void __wrap_free(void *memory)
{
    ADD_RELAXED(faults.allocations, -(memory != NULL));
    __real_free(memory);
}

int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
                          void *argument)
{
    return fault_is_due(FAULT_ALLOCATION) ? EAGAIN : __real_pthread_create(thread, attributes, run, argument);
}
