/* The build's table compiler: writes a C file that holds the images of the given definitions. */
#include <stdio.h>

#include "metrics/compiler/compiler.h"
#include "metrics/compiler/embedding.h"

int main(int argc, char **argv)
{
    if (argc < 4) {
        fprintf(stderr, "usage: %s OUTPUT.c SYMBOL TABLE.json...\n", argv[0]);
        return 2;
    }
    struct dm_error error;
    struct dm_embedding embedding = {0};
    bool written = true;
    for (int i = 3; written && i < argc; i++) {
        struct dm_table *table = dm_table_compile_file(argv[i], &error);
        written = table && dm_embedding_add(&embedding, table, &error);
        free(table);
    }
    written = written && dm_embedding_write(&embedding, argv[1], argv[2], &error);
    free(embedding.words.items);
    if (!written)
        fprintf(stderr, "error: %s\n", error.message);
    return written ? 0 : 2;
}
