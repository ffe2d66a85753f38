#include "tests/fuzz/vendor_files.h"

#include <stdarg.h>
#include <stdio.h>

#include "metrics/import/import.h"
#include "tests/fuzz/evaluation.h"

__attribute__((format(printf, 1, 2))) static void read_warning(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    PROMISE(vsnprintf(NULL, 0, format, arguments) > 0);
    va_end(arguments);
}

bool import_and_evaluate(const char *first, const char *second, struct dm_error *error)
{
    struct dm_import import = {.options = {.cpu = "Maker-1-2", .warn = read_warning}};
    *error = (struct dm_error){""};
    bool imported =
        dm_import_files(&import, (char *[]){(char *)first, (char *)second}, second ? 2 : 1, error);
    PROMISE(imported || *error->message);
    for (uint32_t i = 0; imported && i < import.tables.count; i++) {
        const struct dm_table *image = import.tables.items[i].image;
        PROMISE_OR(evaluate_image(image, image->size, error), *error);
    }
    dm_import_finish(&import);
    return imported;
}
