#include "layer/spirv/code.h"

uint32_t dm_spirv_begin_if(struct dm_spirv_writer *writer, uint32_t condition)
{
    uint32_t then = dm_spirv_new_id(writer), merge = dm_spirv_new_id(writer);
    CODE(SelectionMerge, merge, SpvSelectionControlMaskNone);
    CODE(BranchConditional, condition, then, merge);
    CODE(Label, then);
    return merge;
}

void dm_spirv_continue_at(struct dm_spirv_writer *writer, uint32_t label)
{
    CODE(Branch, label);
    CODE(Label, label);
}

uint32_t dm_spirv_one_if(struct dm_spirv_writer *writer, uint32_t condition)
{
    return UINT(Select, condition, NUMBER(1), NUMBER(0));
}

uint32_t dm_spirv_choose(struct dm_spirv_writer *writer, uint32_t condition, uint32_t yes, uint32_t no)
{
    return condition ? UINT(Select, condition, yes, no) : no;
}

struct dm_spirv_loop dm_spirv_begin_loop(struct dm_spirv_writer *writer, uint32_t variable, uint32_t first)
{
    struct dm_spirv_loop loop = {.variable = variable, .header = dm_spirv_new_id(writer)};
    loop.next = dm_spirv_new_id(writer);
    loop.merge = dm_spirv_new_id(writer);
    CODE(Store, variable, first);
    dm_spirv_continue_at(writer, loop.header);
    loop.index = UINT(Load, variable);
    CODE(LoopMerge, loop.merge, loop.next, SpvLoopControlDontUnrollMask);
    dm_spirv_continue_at(writer, dm_spirv_new_id(writer));
    return loop;
}

void dm_spirv_end_loop(struct dm_spirv_writer *writer, struct dm_spirv_loop loop, uint32_t step, uint32_t end)
{
    dm_spirv_continue_at(writer, loop.next);
    uint32_t index = UINT(IAdd, loop.index, step);
    CODE(Store, loop.variable, index);
    CODE(BranchConditional, BOOL(ULessThan, index, NUMBER(end)), loop.header, loop.merge);
    CODE(Label, loop.merge);
}

struct dm_spirv_sum dm_spirv_add_sums(struct dm_spirv_writer *writer, struct dm_spirv_sum a,
                                      struct dm_spirv_sum b)
{
    struct dm_spirv_sum sum = {.low = UINT(IAdd, a.low, b.low)};
    sum.high = dm_spirv_one_if(writer, BOOL(ULessThan, sum.low, b.low));
    if (a.high)
        sum.high = UINT(IAdd, sum.high, a.high);
    if (b.high)
        sum.high = UINT(IAdd, sum.high, b.high);
    return sum;
}

void dm_spirv_add_to_variable(struct dm_spirv_writer *writer, uint32_t variable, uint32_t amount)
{
    CODE(Store, variable, UINT(IAdd, UINT(Load, variable), NUMBER(amount)));
}

bool dm_spirv_can_load_built_in(const struct dm_spirv_module *module, uint32_t built_in)
{
    DM_SPIRV_EACH (note, module->preamble, module->globals)
        if (dm_spirv_op(note) == SpvOpMemberDecorate && dm_spirv_word(note, 3) == SpvDecorationBuiltIn &&
            dm_spirv_word(note, 4) == built_in)
            return false;
    return true;
}

static uint32_t built_in_variable(struct dm_spirv_writer *writer, uint32_t built_in, uint32_t *type)
{
    const struct dm_spirv_module *module = writer->module;
    DM_SPIRV_EACH (note, module->preamble, module->globals) {
        if (dm_spirv_op(note) == SpvOpDecorate && dm_spirv_word(note, 2) == SpvDecorationBuiltIn &&
            dm_spirv_word(note, 3) == built_in && dm_spirv_in_interface(module, note[1])) {
            *type = dm_spirv_word(dm_spirv_type_of(module, note[1]), 3);
            return note[1];
        }
    }
    uint32_t variable = DM_GLOBAL(writer, Variable, DM_TYPE(writer, Pointer, SpvStorageClassInput, *type),
                                  SpvStorageClassInput);
    DM_EMIT(writer, DECORATIONS, Decorate, variable, SpvDecorationBuiltIn, built_in);
    dm_spirv_list(writer, variable, SpvStorageClassInput);
    return variable;
}

uint32_t dm_spirv_load_built_in(struct dm_spirv_writer *writer, uint32_t built_in, uint32_t *type)
{
    uint32_t variable = built_in_variable(writer, built_in, type);
    return DM_VALUE(writer, Load, *type, variable);
}

struct dm_spirv_pixel dm_spirv_load_pixel(struct dm_spirv_writer *writer)
{
    if (!writer->position) {
        writer->float_type = DM_BASIC_TYPE(writer, Float, 32);
        writer->position_type = DM_BASIC_TYPE(writer, Vector, writer->float_type, 4);
        writer->position = built_in_variable(writer, SpvBuiltInFragCoord, &writer->position_type);
    }
    uint32_t position = DM_VALUE(writer, Load, writer->position_type, writer->position);
    uint32_t x = UINT(ConvertFToU, DM_VALUE(writer, CompositeExtract, writer->float_type, position, 0));
    uint32_t y = UINT(ConvertFToU, DM_VALUE(writer, CompositeExtract, writer->float_type, position, 1));
    return (struct dm_spirv_pixel){x, y};
}

static const uint32_t *old_entry(const struct dm_spirv_writer *writer)
{
    return dm_spirv_definition(writer->module, writer->module->entry_point[2]);
}

void dm_spirv_begin_function(struct dm_spirv_writer *writer, uint32_t id)
{
    CODE(Function, old_entry(writer)[1], id, SpvFunctionControlMaskNone, old_entry(writer)[4]);
    CODE(Label, dm_spirv_new_id(writer));
}

uint32_t dm_spirv_local(struct dm_spirv_writer *writer, uint32_t type)
{
    return DM_VALUE(writer, Variable, DM_TYPE(writer, Pointer, SpvStorageClassFunction, type),
                    SpvStorageClassFunction);
}

void dm_spirv_end_function(struct dm_spirv_writer *writer)
{
    dm_spirv_begin(writer, DM_SECTION_CODE, SpvOpReturn, 0);
    dm_spirv_begin(writer, DM_SECTION_CODE, SpvOpFunctionEnd, 0);
}

void dm_spirv_call(struct dm_spirv_writer *writer, uint32_t function)
{
    DM_VALUE(writer, FunctionCall, old_entry(writer)[1], function);
}
