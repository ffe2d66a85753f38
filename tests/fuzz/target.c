#include "tests/fuzz/target.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The user's own tables and settings must not decide what an input does. */
__attribute__((constructor)) static void leave_home(void)
{
    setenv("XDG_DATA_HOME", BUILD_DIRECTORY "/tests/no-user-data", true);
}

void break_promise(const char *file, int line, const char *what)
{
    dprintf(STDERR_FILENO, "%s:%d: broken promise: %s\n", file, line, what);
    abort();
}

void *copy_input(const uint8_t *data, size_t size)
{
    void *copy = malloc(size ? size : 1);
    PROMISE(copy);
    return memcpy(copy, data, size);
}
