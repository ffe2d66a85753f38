/* Stands in for libFuzzer with any compiler: runs a target once on each file that is named. */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "tests/fuzz/target.h"

int main(int argc, char **argv)
{
    if (argc < 2)
        errx(2, "name the inputs");
    for (int i = 1; i < argc; i++) {
        FILE *file = fopen(argv[i], "rbe");
        struct stat status;
        uint8_t *bytes = file && !fstat(fileno(file), &status) ? malloc(status.st_size + 1) : NULL;
        if (!bytes || fread(bytes, 1, status.st_size, file) != (size_t)status.st_size)
            err(2, "%s", argv[i]);
        fclose(file);
        fprintf(stderr, "%s\n", argv[i]);
        LLVMFuzzerTestOneInput(bytes, status.st_size);
        free(bytes);
    }
    return 0;
}
