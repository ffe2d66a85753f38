#include "tests/fuzz/commands.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>
#include <wchar.h>

#include "base/arena.h"

static struct {
    FILE *stream;
    char path[32];
} files[MEMORY_FILE_COUNT];

const char *write_memory_file(enum memory_file file, const void *bytes, size_t size)
{
    if (!files[file].stream) {
        files[file].stream = fdopen(memfd_create("fuzz", MFD_CLOEXEC), "w");
        PROMISE(files[file].stream);
        snprintf(files[file].path, sizeof(files[file].path), "/proc/self/fd/%d", fileno(files[file].stream));
    }
    int descriptor = fileno(files[file].stream);
    rewind(files[file].stream);
    PROMISE(!ftruncate(descriptor, 0) && pwrite(descriptor, bytes, size, 0) == (ssize_t)size);
    return files[file].path;
}

char *read_memory_file(enum memory_file file, size_t *size)
{
    int descriptor = fileno(files[file].stream);
    *size = (size_t)lseek(descriptor, 0, SEEK_END);
    char *text = calloc(*size + 1, 1);
    PROMISE(text && pread(descriptor, text, *size, 0) == (ssize_t)*size);
    return text;
}

/* The descriptors 1 and 2 stay with the fuzzer and the sanitizers. */
int run_command(const struct dm_command *command, const char **arguments)
{
    struct dm_arena arena = {0};
    char *words[16] = {0};
    int count = 0;
    for (; arguments[count]; count++)
        words[count] = dm_cli_need(dm_arena_printf(&arena, "%s", arguments[count]));
    FILE *usual_output = stdout, *usual_error = stderr;
    write_memory_file(STANDARD_OUTPUT, "", 0);
    write_memory_file(STANDARD_ERROR, "", 0);
    stdout = files[STANDARD_OUTPUT].stream;
    stderr = files[STANDARD_ERROR].stream;
    optind = 0;
    int status = command->run(command, count, words);
    PROMISE(!fflush(stdout) && !fflush(stderr));
    stdout = usual_output;
    stderr = usual_error;
    dm_arena_finish(&arena);

    size_t size;
    char *complaints = read_memory_file(STANDARD_ERROR, &size);
    PROMISE(status != DM_EXIT_ERROR || size);
    PROMISE(is_safe_to_show(complaints, size));
    free(complaints);
    return status;
}

bool is_safe_to_show(const char *text, size_t size)
{
    for (size_t at = 0, length; at < size; at += length) {
        wchar_t character = (unsigned char)text[at];
        length = character < 0x80 ? 1 : mbrtowc(&character, text + at, size - at, &(mbstate_t){0});
        if (length > size || (character < ' ' && character != '\n') ||
            (character >= 0x7f && character < 0xa0))
            return false;
    }
    return true;
}
