#include "layer/spirv/instrument.h"

#include "layer/spirv/code.h"
#include "layer/spirv/early_tests.h"
#include "layer/spirv/flush.h"
#include "layer/spirv/footprint.h"
#include "layer/spirv/sites.h"

struct rewriting {
    struct dm_spirv_writer *writer;
    struct dm_spirv_memory memory;
    struct dm_spirv_counting counting; /* Its flush function is 0 in a shader that counts nothing. */
    bool marks_footprint;
    uint32_t entry_function;
};

static void require_capability(struct dm_spirv_writer *writer, uint32_t capability)
{
    if (!dm_spirv_find(writer->module, SpvOpCapability, capability))
        DM_EMIT(writer, PREAMBLE, Capability, capability);
}

static void require_buffer_addresses(struct dm_spirv_writer *writer)
{
    static const union {
        char text[32];
        uint32_t words[8];
    } name = {"SPV_KHR_physical_storage_buffer"};
    const struct dm_spirv_module *module = writer->module;
    DM_SPIRV_EACH (instruction, module->preamble, module->globals)
        if (dm_spirv_op(instruction) == SpvOpExtension && !strcmp(dm_spirv_string(instruction, 1), name.text))
            return;
    if (module->version < DM_SPIRV_VERSION(1, 5))
        dm_spirv_emit(writer, DM_SECTION_PREAMBLE, SpvOpExtension, name.words, DM_COUNT_OF(name.words));
}

static void write_entry_point(const struct rewriting *rewriting, bool early_tests)
{
    struct dm_spirv_writer *writer = rewriting->writer;
    const uint32_t *old = writer->module->entry_point;
    dm_spirv_begin(writer, DM_SECTION_PREAMBLE, SpvOpEntryPoint,
                   dm_spirv_length(old) - 1 + writer->interface.count);
    dm_spirv_append(writer, DM_SECTION_PREAMBLE, DM_WORDS(old[1], rewriting->entry_function));
    dm_spirv_append(writer, DM_SECTION_PREAMBLE, old + 3, dm_spirv_length(old) - 3);
    dm_spirv_append(writer, DM_SECTION_PREAMBLE, writer->interface.items, writer->interface.count);
    if (early_tests)
        DM_EMIT(writer, PREAMBLE, ExecutionMode, rewriting->entry_function,
                SpvExecutionModeEarlyFragmentTests);
}

static void write_preamble(const struct rewriting *rewriting, bool early_tests)
{
    struct dm_spirv_writer *writer = rewriting->writer;
    const struct dm_spirv_module *module = writer->module;
    require_capability(writer, SpvCapabilityPhysicalStorageBufferAddresses);
    if (rewriting->counting.uses_subgroups) {
        require_capability(writer, SpvCapabilityGroupNonUniform);
        require_capability(writer, SpvCapabilityGroupNonUniformArithmetic);
    }
    const uint32_t *rest = module->preamble;
    while (rest < module->globals && dm_spirv_op(rest) == SpvOpCapability)
        rest += dm_spirv_length(rest);
    dm_spirv_append(writer, DM_SECTION_PREAMBLE, module->preamble, rest - module->preamble);
    require_buffer_addresses(writer);

    DM_SPIRV_EACH (instruction, rest, module->globals) {
        uint32_t op = dm_spirv_op(instruction), length = dm_spirv_length(instruction);
        if (op == SpvOpMemoryModel) {
            DM_EMIT(writer, PREAMBLE, MemoryModel, SpvAddressingModelPhysicalStorageBuffer64,
                    dm_spirv_word(instruction, 2));
        } else if (instruction == module->entry_point) {
            write_entry_point(rewriting, early_tests);
        } else if (op == SpvOpExecutionMode || op == SpvOpExecutionModeId) {
            if (dm_spirv_word(instruction, 1) != module->entry_point[2])
                continue;
            dm_spirv_append(writer, DM_SECTION_PREAMBLE, DM_WORDS(instruction[0], rewriting->entry_function));
            dm_spirv_append(writer, DM_SECTION_PREAMBLE, instruction + 2, length - 2);
        } else if (op != SpvOpEntryPoint) {
            dm_spirv_append(writer, DM_SECTION_PREAMBLE, instruction, length);
        }
    }
}

static void write_globals(const struct rewriting *rewriting)
{
    struct dm_spirv_writer *writer = rewriting->writer;
    DM_SPIRV_EACH (instruction, writer->module->globals, writer->module->code) {
        if (instruction == rewriting->memory.push_block.old_variable)
            dm_spirv_push_block_declare(&rewriting->memory.push_block, writer);
        else if (!dm_spirv_was_moved(writer, instruction))
            dm_spirv_append(writer, DM_SECTION_OLD_GLOBALS, instruction, dm_spirv_length(instruction));
    }
}

static void copy_code(const struct rewriting *rewriting, const uint32_t *first, const uint32_t *end)
{
    DM_SPIRV_EACH (instruction, first, end)
        if (!dm_spirv_push_block_rewrite(&rewriting->memory.push_block, rewriting->writer, instruction))
            dm_spirv_append(rewriting->writer, DM_SECTION_CODE, instruction, dm_spirv_length(instruction));
}

static void write_old_code(const struct rewriting *rewriting)
{
    const struct dm_spirv_counting *counting = &rewriting->counting;
    const uint32_t *copied = rewriting->writer->module->code;
    if (counting->flush_function) {
        DM_EACH (span, &counting->plan->spans) {
            copy_code(rewriting, copied, span->counted_before);
            copied = span->counted_before;
            dm_spirv_count_group(counting, span);
            if (dm_spirv_is_stop(dm_spirv_op(copied)))
                dm_spirv_call(rewriting->writer, counting->flush_function);
        }
    }
    copy_code(rewriting, copied, rewriting->writer->module->end);
}

/* The pixel is marked first, since a fragment that will be discarded is shaded all the same. */
static void write_new_code(const struct rewriting *rewriting)
{
    struct dm_spirv_writer *writer = rewriting->writer;
    const struct dm_spirv_counting *counting = &rewriting->counting;
    uint32_t marking = rewriting->marks_footprint ? dm_spirv_define_marking(&rewriting->memory) : 0;
    if (counting->flush_function)
        dm_spirv_define_flush(counting);

    dm_spirv_begin_function(writer, rewriting->entry_function);
    dm_spirv_counting_begin(counting);
    if (marking)
        dm_spirv_call(writer, marking);
    dm_spirv_call(writer, writer->module->entry_point[2]);
    if (counting->flush_function)
        dm_spirv_call(writer, counting->flush_function);
    dm_spirv_end_function(writer);
}

/* False when memory ran out. */
static bool start_counting(struct dm_spirv_counting *counting, struct dm_spirv_result *result)
{
    const struct dm_spirv_options *options = counting->options;
    if (options->place_tallies && dm_spirv_can_tally(counting->plan))
        counting->tally_address = options->place_tallies(options->context, counting->plan->tally_count);
    dm_spirv_counting_declare(counting);
    if (!counting->tally_address)
        return true;
    result->tally_count = counting->plan->tally_count;
    return dm_spirv_list_sites(counting->writer->module, counting->plan, result);
}

static bool rewrite(struct dm_spirv_writer *writer, struct dm_spirv_plan *plan,
                    const struct dm_spirv_options *options, struct dm_spirv_result *result,
                    struct dm_error *error)
{
    struct rewriting rewriting = {
        .writer = writer,
        .counting = {.writer = writer, .options = options, .plan = plan, .memory = &rewriting.memory},
        .marks_footprint = options->purpose != DM_SPIRV_COUNTS && options->stage == DM_SPIRV_FRAGMENT,
        .entry_function = dm_spirv_new_id(writer),
    };
    if (rewriting.marks_footprint && !dm_spirv_can_load_built_in(writer->module, SpvBuiltInFragCoord))
        return DM_FAIL(error, "its FragCoord lies inside a block");
    if (!dm_spirv_memory_init(&rewriting.memory, writer, plan, options, error))
        return false;
    if (options->purpose != DM_SPIRV_FOOTPRINTS && !start_counting(&rewriting.counting, result))
        return DM_FAIL_MEMORY(error);

    /* The code comes first, since it decides which types and variables the other sections need. */
    write_old_code(&rewriting);
    write_new_code(&rewriting);
    write_globals(&rewriting);
    write_preamble(&rewriting,
                   dm_spirv_choose_early_tests(writer->module, plan, options, &result->extra_fragments));
    if (writer->bound > DM_SPIRV_MAX_BOUND)
        return DM_FAIL(error, "counting would take it past the limit on ids");

    uint32_t version =
        DM_MAX(writer->module->version, rewriting.counting.uses_subgroups ? DM_SPIRV_VERSION(1, 3) : 0);
    result->words = dm_spirv_writer_join(writer, version, &result->word_count);
    return result->words || DM_FAIL(error, "out of memory, or an instruction would grow too long");
}

bool dm_spirv_instrument(const uint32_t *words, size_t word_count, const struct dm_spirv_options *options,
                         struct dm_spirv_result *result, struct dm_error *error)
{
    *result = (struct dm_spirv_result){0};
    struct dm_spirv_module module;
    struct dm_spirv_plan plan = {0};
    bool is_done = dm_spirv_module_read(&module, words, word_count, options, error) &&
                   dm_spirv_plan_init(&plan, &module, error);
    if (is_done) {
        struct dm_spirv_writer writer;
        dm_spirv_writer_init(&writer, &module);
        is_done = rewrite(&writer, &plan, options, result, error);
        dm_spirv_writer_finish(&writer);
    }
    dm_spirv_plan_finish(&plan);
    dm_spirv_module_finish(&module);
    if (!is_done)
        dm_spirv_result_finish(result);
    return is_done;
}

void dm_spirv_result_finish(struct dm_spirv_result *result)
{
    free(result->words);
    dm_arena_finish(&result->arena);
    *result = (struct dm_spirv_result){0};
}
