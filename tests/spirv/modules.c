#include "tests/spirv/modules.h"

#include <err.h>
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
