/*
 * The rewriter against spirv-opt reading and writing the same module with no passes and no validation.
 * Arguments name the modules; without any, three random programs stand in.
 */
#include <math.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "tests/spirv/modules.h"
#include "tests/spirv/program.h"

enum {
    RUNS = 9
};

static double time_tool(struct words module)
{
    FILE *file = tmpfile();
    if (!file)
        abort();
    char path[32];
    snprintf(path, sizeof(path), "/dev/fd/%d", fileno(file));
    write_words(path, module);
    char *arguments[] = {SPIRV_OPT, "--skip-validation", path, "-o", "/dev/null", NULL};
    double least = INFINITY;
    for (int run = 0; run < RUNS; run++) {
        pid_t child;
        int status;
        struct rusage usage;
        if (posix_spawn(&child, SPIRV_OPT, NULL, NULL, arguments, environ) ||
            wait4(child, &status, 0, &usage) < 0 || status)
            abort();
        double seconds = (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec);
        least = fmin(least, seconds * 1e6 + (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec));
    }
    fclose(file);
    return least;
}

static double time_rewriter(struct words module)
{
    struct dm_spirv_options options = {
        .push_offset = 256, .subgroups = true, .place_tallies = place_anywhere};
    choose_first_entry_point(module, &options);
    double least = INFINITY;
    for (int run = 0; run < RUNS; run++) {
        struct dm_spirv_result result;
        struct dm_error error;
        clock_t start = clock();
        if (!dm_spirv_instrument(module.items, module.count, &options, &result, &error))
            return NAN;
        dm_spirv_result_finish(&result);
        least = fmin(least, (double)(clock() - start) * 1e6 / CLOCKS_PER_SEC);
    }
    return least;
}

static void compare(struct words module, double start_up)
{
    double ours = time_rewriter(module), theirs = time_tool(module) - start_up;
    printf("%8zu words %9.0f us %9.0f us %8.2fx\n", module.count, ours, theirs, ours / theirs);
    free(module.items);
}

int main(int argc, char **argv)
{
    struct words empty = compile("#version 450\nvoid main() {}", "comp", "");
    double start_up = time_tool(empty);
    free(empty.items);
    printf("Rewriting with hot spots, against spirv-opt less its %.0f us for an empty shader\n", start_up);
    printf("%14s %12s %12s %9s\n", "module", "rewriter", "spirv-opt", "ratio");
    for (int i = 1; i < argc; i++)
        compare(read_words(argv[i]), start_up);
    for (int seed = 10; argc == 1 && seed <= 30; seed += 10) {
        static struct program program;
        program_generate(&program, seed);
        char *text = program_print(&program);
        compare(assemble(text, "spv1.3"), start_up);
        free(text);
    }
    return 0;
}
