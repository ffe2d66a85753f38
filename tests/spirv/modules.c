#include "tests/spirv/modules.h"

#include <err.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/stat.h>

#include "layer/spirv/module.h"

struct words read_words(const char *path)
{
    FILE *file = fopen(path, "rb");
    struct stat status;
    if (!file || fstat(fileno(file), &status))
        err(2, "%s", path);
    struct words words = {malloc(status.st_size + 1), status.st_size / sizeof(uint32_t)};
    if (!words.items || fread(words.items, sizeof(uint32_t), words.count, file) != words.count)
        err(2, "%s", path);
    fclose(file);
    return words;
}

void write_words(const char *path, struct words words)
{
    FILE *file = fopen(path, "wb");
    if (!file || fwrite(words.items, sizeof(uint32_t), words.count, file) != words.count || fclose(file))
        err(2, "%s", path);
}

/* Pipes the input through a command. It writes to $OUT. No words come back if it fails. */
__attribute__((format(printf, 3, 4))) static struct words filter(const void *input, size_t size,
                                                                 const char *format, ...)
{
    FILE *from = tmpfile(), *to = tmpfile();
    if (!from || !to || fwrite(input, 1, size, from) != size || fflush(from))
        err(2, "a temporary file");
    char tool[1024], command[1200], output[32];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(tool, sizeof(tool), format, arguments);
    va_end(arguments);
    snprintf(output, sizeof(output), "/dev/fd/%d", fileno(to));
    snprintf(command, sizeof(command), "OUT=%s; LD_LIBRARY_PATH= LD_PRELOAD= %s </dev/fd/%d >&2", output,
             tool, fileno(from));
    struct words words = system(command) ? (struct words){0} : read_words(output);
    fclose(from);
    fclose(to);
    return words;
}

struct words assemble(const char *text, const char *environment)
{
    struct words words = filter(text, strlen(text), SPIRV_AS " --target-env %s -o $OUT -", environment);
    if (!words.items)
        errx(2, "cannot assemble:\n%s", text);
    return words;
}

struct words compile(const char *text, const char *stage, const char *flags)
{
    struct words words =
        filter(text, strlen(text), GLSLANG " --quiet -V --stdin -S %s %s -o $OUT", stage, flags);
    if (!words.items)
        errx(2, "cannot compile:\n%s", text);
    return words;
}

bool is_valid(struct words words, const char *environment)
{
    struct words output =
        filter(words.items, words.count * sizeof(uint32_t), SPIRV_VAL " --target-env %s -", environment);
    bool has_passed = output.items;
    free(output.items);
    return has_passed;
}

bool disassembly_has(struct words words, const char *text)
{
    struct words output = filter(words.items, words.count * sizeof(uint32_t), SPIRV_DIS " -o $OUT -");
    if (!output.items)
        errx(2, "cannot disassemble");
    bool has = memmem(output.items, output.count * sizeof(uint32_t), text, strlen(text));
    free(output.items);
    return has;
}

void choose_first_entry_point(struct words words, struct dm_spirv_options *options)
{
    options->entry_point = "main";
    for (size_t at = DM_SPIRV_HEADER_WORDS, length; at < words.count; at += length) {
        const uint32_t *instruction = &words.items[at];
        length = dm_spirv_length(instruction);
        if (!length || length > words.count - at)
            return;
        if (dm_spirv_op(instruction) == SpvOpEntryPoint) {
            uint32_t model = dm_spirv_word(instruction, 1);
            bool is_task = model == SpvExecutionModelTaskEXT || model == SpvExecutionModelTaskNV;
            options->stage = model <= SpvExecutionModelGLCompute ? model
                             : is_task                           ? DM_SPIRV_TASK
                                                                 : DM_SPIRV_MESH;
            options->entry_point = dm_spirv_string(instruction, 3);
            return;
        }
    }
}

uint64_t place_anywhere(void *context, uint32_t count)
{
    return UINT64_C(0x123456789000);
}
