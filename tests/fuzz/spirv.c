/* The input is a module. Its generator word, which means nothing to the rewriter, chooses the options. */
#include "layer/spirv/module.h"
#include "tests/fuzz/target.h"
#include "tests/spirv/modules.h"

static void check_result(const struct dm_spirv_result *result)
{
    for (uint32_t i = 0; i < result->site_count; i++)
        PROMISE(result->sites[i].tally < result->tally_count && result->sites[i].file &&
                result->sites[i].function);
    /* Whatever the input meant, the output is a run of whole instructions. */
    size_t at = DM_SPIRV_HEADER_WORDS;
    while (at < result->word_count && dm_spirv_length(&result->words[at]))
        at += dm_spirv_length(&result->words[at]);
    PROMISE(at == result->word_count);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    size_t count = size / sizeof(uint32_t);
    struct words module = {copy_input(data, count * sizeof(uint32_t)), count};
    uint32_t choices = count > 2 ? module.items[2] : 0;
    struct dm_spirv_options options = {
        .push_offset = choices & 1 ? 8 : 128,
        .purpose = (choices >> 4 & 3) % (DM_SPIRV_FOOTPRINTS + 1),
        .uses_set = choices & 64,
        .set = 7,
        .subgroups = choices & 2,
        .early_tests = choices & 4,
        .place_tallies = choices & 8 ? place_anywhere : NULL,
    };
    choose_first_entry_point(module, &options);

    struct dm_spirv_result result;
    struct dm_error error = {""};
    if (dm_spirv_instrument(module.items, count, &options, &result, &error))
        check_result(&result);
    else
        PROMISE(*error.message && !result.words && !result.sites);
    dm_spirv_result_finish(&result);
    free(module.items);
    return 0;
}
