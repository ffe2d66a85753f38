/*
 * Instruments the first entry point of each module, for trying the rewriter on a collection of them:
 *   spirv_rewrite [-s] [-t] FILE...
 * -s allows subgroup operations and -t adds hot-spot tallies. It writes FILE.out, or prints the reason.
 */
#include <stdio.h>
#include <unistd.h>

#include "tests/spirv/modules.h"

int main(int argc, char **argv)
{
    struct dm_spirv_options options = {.push_offset = 256, .early_tests = true};
    for (int option; (option = getopt(argc, argv, "st")) != -1;) {
        options.subgroups |= option == 's';
        if (option == 't')
            options.place_tallies = place_anywhere;
    }
    int instrumented = 0;
    for (int i = optind; i < argc; i++) {
        struct words module = read_words(argv[i]);
        choose_first_entry_point(module, &options);
        struct dm_spirv_result result;
        struct dm_error error;
        if (dm_spirv_instrument(module.items, module.count, &options, &result, &error)) {
            char path[4096];
            snprintf(path, sizeof(path), "%s.out", argv[i]);
            write_words(path, words_of(&result));
            instrumented++;
        } else {
            printf("%s: declined: %s\n", argv[i], error.message);
        }
        dm_spirv_result_finish(&result);
        free(module.items);
    }
    printf("%d of %d instrumented\n", instrumented, argc - optind);
    return 0;
}
