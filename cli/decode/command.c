#include "cli/command.h"

#include <errno.h>
#include <string.h>

#include "base/array.h"
#include "cli/decode/decoder.h"

extern const struct dm_decoder dm_i915_decoder;
extern const struct dm_decoder dm_samples_decoder;

static const struct dm_decoder *const decoders[] = {&dm_i915_decoder, &dm_samples_decoder};

static bool decode(FILE *file, const char *path, struct dm_error *error)
{
    char start[64], kinds[256] = "";
    size_t size = fread(start, 1, sizeof(start), file);
    if (ferror(file))
        return DM_FAIL(error, "%s", strerror(errno));
    if (!size)
        return DM_FAIL(error, "it is empty");
    if (fseek(file, 0, SEEK_SET))
        return DM_FAIL(error, "it is a pipe; save the recording to a file first");
    for (size_t i = 0; i < DM_COUNT_OF(decoders); i++) {
        if (decoders[i]->recognises(start, size))
            return decoders[i]->decode(file, path, error);
        size_t length = strlen(kinds);
        snprintf(kinds + length, sizeof(kinds) - length, "%s%s", i ? " or " : "", decoders[i]->what);
    }
    return DM_FAIL(error, "it is not %s", kinds);
}

static int run(const struct dm_command *command, int argc, char **argv)
{
    static const struct option options[] = {DM_HELP_OPTION, {0}};
    dm_cli_next_option(command, argc, argv, "", options);
    if (argc - optind != 1)
        return dm_cli_misuse(command, "give one recording");

    const char *path = argv[optind];
    FILE *file = fopen(path, "rbe");
    if (!file)
        return dm_cli_fail("cannot open %s: %s", path, strerror(errno));
    struct dm_error error;
    bool decoded = decode(file, path, &error);
    fclose(file);
    return decoded ? DM_EXIT_OK : dm_cli_fail("cannot decode %s: %s", path, error.message);
}

const struct dm_command dm_decode_command = {
    .name = "decode",
    .usage = "FILE",
    .summary = "Print an i915-perf-recorder file or a raw source recording as CSV.",
    .details =
        "Each row is a pair of neighbouring samples. A file that is cut short is decoded up to the cut.\n"
        "\n"
        "Example:\n"
        "  drawmeter decode i915_perf.record > counters.csv\n",
    .run = run,
};
