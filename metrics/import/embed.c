/* For DRAWMETER_VENDOR_TABLES: imports vendors' files during the build, and writes their images as a C file.
 */
#include <stdarg.h>
#include <stdio.h>

#include "metrics/compiler/embedding.h"
#include "metrics/import/import.h"

__attribute__((format(printf, 1, 2))) static void warn(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fputs("warning: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
}

int main(int argc, char **argv)
{
    if (argc < 4) {
        fprintf(stderr, "usage: %s OUTPUT.c SYMBOL FILE...\n", argv[0]);
        return 2;
    }
    struct dm_error error;
    struct dm_embedding embedding = {0};
    struct dm_import import = {.options.warn = warn, .skips_foreign_files = true};
    bool written = dm_import_files(&import, argv + 3, (size_t)argc - 3, &error) &&
                   (import.tables.count || DM_FAIL(&error, "none of the files defines a table"));
    DM_EACH (table, &import.tables)
        written = written && dm_embedding_add(&embedding, table->image, &error);
    written = written && dm_embedding_write(&embedding, argv[1], argv[2], &error);
    free(embedding.words.items);
    dm_import_finish(&import);
    if (!written)
        fprintf(stderr, "error: %s\n", error.message);
    return written ? 0 : 2;
}
