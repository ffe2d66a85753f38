/* The input is either kind of recording. Chunks of raw samples get right checksums. */
#include <string.h>

#include "metrics/samples_format.h"
#include "tests/fuzz/commands.h"

extern const struct dm_command dm_decode_command;

static void seal(uint8_t *bytes, size_t size)
{
    struct dm_samples_chunk chunk;
    for (size_t at = DM_SAMPLES_MAGIC_SIZE + sizeof(uint32_t); at + sizeof(chunk) <= size;) {
        memcpy(&chunk, bytes + at, sizeof(chunk));
        if (chunk.size > size - at - sizeof(chunk))
            return;
        chunk.checksum = dm_samples_checksum(bytes + at + sizeof(chunk), chunk.size);
        memcpy(bytes + at, &chunk, sizeof(chunk));
        at += sizeof(chunk) + chunk.size;
    }
}

static size_t count_commas(const char *line)
{
    size_t count = 0;
    for (; *line != '\n'; line++) {
        PROMISE(*line && *line != '"');
        count += *line == ',';
    }
    return count;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    uint8_t *bytes = copy_input(data, size);
    if (size >= DM_SAMPLES_MAGIC_SIZE && !memcmp(bytes, DM_SAMPLES_MAGIC, DM_SAMPLES_MAGIC_SIZE))
        seal(bytes, size);
    int status = RUN(dm_decode_command, write_memory_file(FIRST_INPUT, bytes, size));
    free(bytes);

    char *output = read_memory_file(STANDARD_OUTPUT, &size);
    PROMISE(status == DM_EXIT_ERROR || (status == DM_EXIT_OK && size));
    PROMISE(is_safe_to_show(output, size));
    for (const char *line = output; *line; line = strchr(line, '\n') + 1)
        PROMISE(count_commas(line) == count_commas(output));
    free(output);
    return 0;
}
