#include "layer/spirv/early_tests.h"

static bool has_mode(const struct dm_spirv_module *module, uint32_t mode)
{
    DM_SPIRV_EACH (instruction, module->preamble, module->globals)
        if (dm_spirv_op(instruction) == SpvOpExecutionMode &&
            dm_spirv_word(instruction, 1) == module->entry_point[2] && dm_spirv_word(instruction, 2) == mode)
            return true;
    return false;
}

static bool writes_test_inputs(const struct dm_spirv_module *module)
{
    DM_SPIRV_EACH (note, module->preamble, module->globals) {
        bool is_member = dm_spirv_op(note) == SpvOpMemberDecorate;
        if ((!is_member && dm_spirv_op(note) != SpvOpDecorate) ||
            dm_spirv_word(note, 2 + is_member) != SpvDecorationBuiltIn)
            continue;
        uint32_t built_in = dm_spirv_word(note, 3 + is_member);
        if (built_in != SpvBuiltInFragDepth && built_in != SpvBuiltInFragStencilRefEXT &&
            built_in != SpvBuiltInSampleMask)
            continue;
        if (is_member || (dm_spirv_in_interface(module, note[1]) &&
                          dm_spirv_word(dm_spirv_definition(module, note[1]), 3) == SpvStorageClassOutput))
            return true;
    }
    return false;
}

/*
 * Early tests also write depth and stencil early. Without a feedback loop, which the caller rules out, only
 * an input attachment can show that. Instructions that read tile images are declined altogether.
 */
static bool reads_attachments(const struct dm_spirv_module *module)
{
    DM_SPIRV_EACH (type, module->globals, module->code)
        if (dm_spirv_op(type) == SpvOpTypeImage && dm_spirv_word(type, 3) == SpvDimSubpassData)
            return true;
    return false;
}

bool dm_spirv_choose_early_tests(const struct dm_spirv_module *module, const struct dm_spirv_plan *plan,
                                 const struct dm_spirv_options *options, bool *extra_fragments)
{
    if (options->stage != DM_SPIRV_FRAGMENT || plan->has_side_effects ||
        has_mode(module, SpvExecutionModeEarlyFragmentTests))
        return false;
    *extra_fragments = !options->early_tests || plan->discards || writes_test_inputs(module) ||
                       reads_attachments(module) ||
                       has_mode(module, SpvExecutionModeEarlyAndLateFragmentTestsAMD);
    return !*extra_fragments;
}
