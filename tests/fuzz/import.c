/* The input is a vendor's file, or two of them with a form feed between. */
#include <string.h>

#include "tests/fuzz/vendor_files.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const uint8_t *gap = memchr(data, '\f', size);
    size_t first = gap ? (size_t)(gap - data) : size;
    struct dm_error error;
    if (!import_and_evaluate(write_memory_file(FIRST_INPUT, data, first),
                             gap ? write_memory_file(SECOND_INPUT, gap + 1, size - first - 1) : NULL, &error))
        PROMISE_OR(!strstr(error.message, "out of memory") || memmem(data, size, "out of memory", 13), error);
    return 0;
}
