#include "layer/spirv/push_block.h"

enum {
    MAX_NESTING = 64
};

/* Which operands may be a pointer to a whole block: the words from `first` up to `end`. */
static void pointer_operands(const uint32_t *instruction, uint32_t *first, uint32_t *end)
{
    *first = 3;
    *end = dm_spirv_length(instruction);
    switch (dm_spirv_op(instruction)) {
    case SpvOpStore:
    case SpvOpCopyMemory:
        *first = 2;
        *end = DM_MIN(*end, 3);
        break;
    case SpvOpLoad:
    case SpvOpAccessChain:
    case SpvOpInBoundsAccessChain:
    case SpvOpPtrAccessChain:
    case SpvOpCopyObject:
        *end = DM_MIN(*end, 4);
        break;
    case SpvOpFunctionCall:
    case SpvOpSelect:
    case SpvOpPhi:
        break;
    default:
        *end = 0;
    }
}

static const uint32_t *as_block(const struct dm_spirv_module *module, uint32_t id)
{
    const uint32_t *variable = dm_spirv_definition(module, id);
    bool is_block = dm_spirv_op(variable) == SpvOpVariable && variable < module->code &&
                    dm_spirv_word(variable, 3) == SpvStorageClassPushConstant;
    return is_block ? variable : NULL;
}

static const uint32_t *block_used_by(const struct dm_spirv_module *module, const uint32_t *instruction)
{
    const uint32_t *variable = NULL;
    uint32_t first, end;
    for (pointer_operands(instruction, &first, &end); first < end && !variable; first++)
        variable = as_block(module, instruction[first]);
    return variable;
}

static const uint32_t *find_block(const struct dm_spirv_module *module, const struct dm_spirv_plan *plan)
{
    const uint32_t *variable, *end = module->entry_point + dm_spirv_length(module->entry_point);
    for (const uint32_t *listed = module->interface; listed < end; listed++)
        if ((variable = as_block(module, *listed)))
            return variable;
    DM_EACH (span, &plan->spans)
        DM_SPIRV_EACH (instruction, span->start, span->end)
            if ((variable = block_used_by(module, instruction)))
                return variable;
    return NULL;
}

/* Whether some instruction would notice that the variable's type has changed. */
static bool pointer_escapes(const struct dm_spirv_module *module, const uint32_t *variable)
{
    DM_SPIRV_EACH (instruction, module->code, module->end) {
        uint32_t op = dm_spirv_op(instruction);
        bool selects_member =
            (op == SpvOpAccessChain || op == SpvOpInBoundsAccessChain) && dm_spirv_length(instruction) > 4;
        if (op != SpvOpLoad && !selects_member && block_used_by(module, instruction) == variable)
            return true;
    }
    return false;
}

struct member {
    uint32_t index, offset, matrix_stride;
    bool is_row_major;
};

static struct member last_member(const struct dm_spirv_module *module, uint32_t structure)
{
    struct member last = {0};
    DM_SPIRV_EACH (note, module->preamble, module->globals)
        if (dm_spirv_op(note) == SpvOpMemberDecorate && dm_spirv_word(note, 1) == structure &&
            dm_spirv_word(note, 3) == SpvDecorationOffset && dm_spirv_word(note, 4) >= last.offset)
            last = (struct member){.index = note[2], .offset = dm_spirv_word(note, 4)};
    DM_SPIRV_EACH (note, module->preamble, module->globals) {
        if (dm_spirv_op(note) != SpvOpMemberDecorate || dm_spirv_word(note, 1) != structure ||
            dm_spirv_word(note, 2) != last.index)
            continue;
        last.is_row_major |= dm_spirv_word(note, 3) == SpvDecorationRowMajor;
        if (dm_spirv_word(note, 3) == SpvDecorationMatrixStride)
            last.matrix_stride = dm_spirv_word(note, 4);
    }
    return last;
}

static uint32_t array_stride(const struct dm_spirv_module *module, uint32_t array)
{
    DM_SPIRV_EACH (note, module->preamble, module->globals)
        if (dm_spirv_op(note) == SpvOpDecorate && dm_spirv_word(note, 1) == array &&
            dm_spirv_word(note, 2) == SpvDecorationArrayStride)
            return dm_spirv_word(note, 3);
    return 0;
}

static uint64_t size_of_member(const struct dm_spirv_module *module, uint32_t id, struct member member)
{
    const uint32_t *type = dm_spirv_definition(module, id);
    if (dm_spirv_op(type) == SpvOpTypeArray) {
        /* The layout of a block follows the default value of a specialization constant. */
        const uint32_t *length = dm_spirv_definition(module, dm_spirv_word(type, 3));
        uint64_t count = dm_spirv_op(length) == SpvOpSpecConstantOp ? 1 : dm_spirv_word(length, 3);
        return count * array_stride(module, id);
    }
    if (dm_spirv_op(type) == SpvOpTypeMatrix) {
        const uint32_t *major =
            member.is_row_major ? dm_spirv_definition(module, dm_spirv_word(type, 2)) : type;
        return (uint64_t)dm_spirv_word(major, 3) * member.matrix_stride;
    }
    return dm_spirv_id(module, id)->bytes;
}

/* The first offset at which another member may follow those of a block. */
static uint64_t end_of_block(const struct dm_spirv_module *module, const uint32_t *type)
{
    uint64_t end = 0;
    for (int nesting = 0; nesting < MAX_NESTING; nesting++) {
        struct member last = last_member(module, type[1]);
        uint32_t id = dm_spirv_word(type, 2 + DM_MIN(last.index, UINT16_MAX));
        type = dm_spirv_definition(module, id);
        end += last.offset;
        if (dm_spirv_op(type) != SpvOpTypeStruct) {
            end += size_of_member(module, id, last);
            return nesting ? (end + 15) / 16 * 16 : end; /* Nothing may lie in a structure's padding. */
        }
    }
    return UINT64_MAX;
}

static void copy_decorations(const struct dm_spirv_push_block *block, struct dm_spirv_writer *writer)
{
    DM_SPIRV_EACH (note, writer->module->preamble, writer->module->globals) {
        if (dm_spirv_op(note) == SpvOpMemberDecorate && dm_spirv_word(note, 1) == block->old_type[1]) {
            dm_spirv_append(writer, DM_SECTION_DECORATIONS, DM_WORDS(note[0], block->type));
            dm_spirv_append(writer, DM_SECTION_DECORATIONS, note + 2, dm_spirv_length(note) - 2);
        }
    }
}

bool dm_spirv_push_block_init(struct dm_spirv_push_block *block, struct dm_spirv_writer *writer,
                              const struct dm_spirv_plan *plan, uint32_t offset, struct dm_error *error)
{
    const struct dm_spirv_module *module = writer->module;
    *block = (struct dm_spirv_push_block){.old_variable = find_block(module, plan),
                                          .type = dm_spirv_new_id(writer)};
    if (block->old_variable) {
        block->variable = block->old_variable[2];
        block->old_type =
            dm_spirv_definition(module, dm_spirv_word(dm_spirv_type_of(module, block->variable), 3));
        if (dm_spirv_op(block->old_type) != SpvOpTypeStruct)
            return DM_FAIL(error, "malformed SPIR-V: its push constants are not a structure");
        if (pointer_escapes(module, block->old_variable))
            return DM_FAIL(error, "it passes on a pointer to its whole push constant block");
        if (end_of_block(module, block->old_type) > offset)
            return DM_FAIL(error, "its push constants reach past byte %u, where the counters' address goes",
                           offset);
        block->member = dm_spirv_length(block->old_type) - 2;
        copy_decorations(block, writer);
    } else {
        block->variable = dm_spirv_new_id(writer);
        dm_spirv_list(writer, block->variable, SpvStorageClassPushConstant);
        dm_spirv_push_block_declare(block, writer);
    }
    DM_EMIT(writer, DECORATIONS, Decorate, block->type, SpvDecorationBlock);
    DM_EMIT(writer, DECORATIONS, MemberDecorate, block->type, block->member, SpvDecorationOffset, offset);
    return true;
}

void dm_spirv_push_block_declare(const struct dm_spirv_push_block *block, struct dm_spirv_writer *writer)
{
    dm_spirv_begin(writer, DM_SECTION_OLD_GLOBALS, SpvOpTypeStruct, block->member + 2);
    dm_spirv_append(writer, DM_SECTION_OLD_GLOBALS, &block->type, 1);
    if (block->old_type)
        dm_spirv_append(writer, DM_SECTION_OLD_GLOBALS, block->old_type + 2, block->member);
    dm_spirv_append(writer, DM_SECTION_OLD_GLOBALS, &writer->uvec2_type, 1);

    uint32_t pointer = dm_spirv_new_id(writer);
    DM_EMIT(writer, OLD_GLOBALS, TypePointer, pointer, SpvStorageClassPushConstant, block->type);
    DM_EMIT(writer, OLD_GLOBALS, Variable, pointer, block->variable, SpvStorageClassPushConstant);
}

bool dm_spirv_push_block_rewrite(const struct dm_spirv_push_block *block, struct dm_spirv_writer *writer,
                                 const uint32_t *instruction)
{
    if (dm_spirv_op(instruction) != SpvOpLoad || !block->old_type ||
        dm_spirv_word(instruction, 3) != block->variable)
        return false;
    uint32_t whole = DM_VALUE(writer, Load, block->type, block->variable);
    for (uint32_t member = 0; member < block->member; member++)
        DM_VALUE(writer, CompositeExtract, block->old_type[2 + member], whole, member);

    dm_spirv_begin(writer, DM_SECTION_CODE, SpvOpCompositeConstruct, block->member + 2);
    dm_spirv_append(writer, DM_SECTION_CODE, instruction + 1, 2);
    for (uint32_t member = 0; member < block->member; member++) /* Ids are given out in order. */
        dm_spirv_append(writer, DM_SECTION_CODE, DM_WORDS(whole + 1 + member));
    return true;
}

uint32_t dm_spirv_push_block_load(const struct dm_spirv_push_block *block, struct dm_spirv_writer *writer)
{
    uint32_t type = DM_TYPE(writer, Pointer, SpvStorageClassPushConstant, writer->uvec2_type);
    uint32_t pointer =
        DM_VALUE(writer, AccessChain, type, block->variable, dm_spirv_uint(writer, block->member));
    return DM_VALUE(writer, Load, writer->uvec2_type, pointer);
}
