#include "layer/spirv/module.h"

#define MALFORMED(error, ...) DM_FAIL(error, "malformed SPIR-V: " __VA_ARGS__)

enum place {
    IN_PREAMBLE,
    IN_GLOBALS,
    BETWEEN_FUNCTIONS,
    BETWEEN_BLOCKS,
    IN_BLOCK,
};

const uint32_t *dm_spirv_definition(const struct dm_spirv_module *module, uint32_t id)
{
    static const uint32_t nothing[8] = {1U << SpvWordCountShift | SpvOpNop};
    uint32_t offset = dm_spirv_id(module, id)->offset;
    return offset ? module->words + offset : nothing;
}

const char *dm_spirv_string(const uint32_t *instruction, uint32_t index)
{
    uint32_t length = dm_spirv_length(instruction);
    bool ends = index < length && memchr(instruction + index, 0, (length - index) * sizeof(uint32_t));
    return ends ? (const char *)(instruction + index) : "";
}

uint32_t dm_spirv_constant_value(const struct dm_spirv_module *module, uint32_t id)
{
    const uint32_t *definition = dm_spirv_definition(module, id);
    return dm_spirv_op(definition) == SpvOpConstant ? dm_spirv_word(definition, 3) : 0;
}

const uint32_t *dm_spirv_type_of(const struct dm_spirv_module *module, uint32_t id)
{
    return dm_spirv_definition(module, dm_spirv_id(module, id)->type);
}

const uint32_t *dm_spirv_find(const struct dm_spirv_module *module, uint32_t opcode, uint32_t operand)
{
    DM_SPIRV_EACH (instruction, module->preamble, module->globals)
        if (dm_spirv_op(instruction) == opcode && dm_spirv_word(instruction, 1) == operand)
            return instruction;
    return NULL;
}

bool dm_spirv_in_interface(const struct dm_spirv_module *module, uint32_t id)
{
    const uint32_t *end = module->entry_point + dm_spirv_length(module->entry_point);
    for (const uint32_t *listed = module->interface; listed < end; listed++)
        if (*listed == id)
            return true;
    return false;
}

uint32_t dm_spirv_successor(const struct dm_spirv_module *module, const uint32_t *terminator, uint32_t index)
{
    switch (dm_spirv_op(terminator)) {
    case SpvOpBranch:
        return index < 1 ? dm_spirv_word(terminator, 1) : 0;
    case SpvOpBranchConditional:
        return index < 2 ? dm_spirv_word(terminator, 2 + index) : 0;
    case SpvOpSwitch: {
        bool is_64_bits = dm_spirv_word(dm_spirv_type_of(module, dm_spirv_word(terminator, 1)), 2) == 64;
        return dm_spirv_word(terminator, 2 + index * (is_64_bits ? 3 : 2));
    }
    default:
        return 0;
    }
}

static uint32_t saturate(uint64_t value)
{
    return (uint32_t)DM_MIN(value, UINT32_MAX);
}

static void measure_type(const struct dm_spirv_module *module, const uint32_t *type, struct dm_spirv_id *id)
{
    uint64_t scalars = 1, bytes = 0;
    switch (dm_spirv_op(type)) {
    case SpvOpTypeInt:
    case SpvOpTypeFloat:
        bytes = dm_spirv_word(type, 2) / 8;
        break;
    case SpvOpTypePointer:
        bytes = sizeof(uint64_t);
        break;
    case SpvOpTypeVector:
    case SpvOpTypeMatrix:
    case SpvOpTypeArray: {
        const struct dm_spirv_id *element = dm_spirv_id(module, dm_spirv_word(type, 2));
        uint64_t count = dm_spirv_word(type, 3);
        if (dm_spirv_op(type) == SpvOpTypeArray)
            count = dm_spirv_constant_value(module, count);
        scalars = count * element->number;
        bytes = count * element->bytes;
        break;
    }
    case SpvOpTypeStruct: {
        bool is_known = true;
        scalars = 0;
        for (uint32_t i = 2; i < dm_spirv_length(type); i++) {
            scalars += dm_spirv_id(module, type[i])->number;
            bytes += dm_spirv_id(module, type[i])->bytes;
            is_known &= dm_spirv_id(module, type[i])->bytes != 0;
        }
        bytes = is_known ? bytes : 0;
        break;
    }
    default:
        break;
    }
    id->number = saturate(scalars);
    id->bytes = saturate(bytes);
}

static bool read_import(const uint32_t *import, struct dm_spirv_id *id, struct dm_error *error)
{
    static const struct {
        const char *prefix;
        enum dm_spirv_set set;
    } sets[] = {
        {"GLSL.std.450", DM_SET_GLSL},
        {"SPV_AMD_", DM_SET_ARITHMETIC},
        {"NonSemantic.Shader.DebugInfo.", DM_SET_SHADER_DEBUG},
        {"NonSemantic.", DM_SET_NON_SEMANTIC},
        {"OpenCL.DebugInfo.", DM_SET_NON_SEMANTIC},
    };
    const char *name = dm_spirv_string(import, 2);
    for (size_t i = 0; i < DM_COUNT_OF(sets); i++) {
        if (!strncmp(name, sets[i].prefix, strlen(sets[i].prefix))) {
            id->number = sets[i].set;
            return true;
        }
    }
    return DM_FAIL(error, "it imports an unknown instruction set");
}

static bool define(struct dm_spirv_module *module, const uint32_t *instruction, struct dm_spirv_opcode opcode,
                   struct dm_error *error)
{
    uint32_t offset = instruction - module->words;
    uint32_t result = dm_spirv_word(instruction, opcode.has_type ? 2 : 1);
    if (!result || result >= module->bound)
        return MALFORMED(error, "the result at word %u is missing or beyond the bound", offset);
    struct dm_spirv_id *id = &module->ids[result];
    if (id->offset)
        return MALFORMED(error, "%%%u is defined twice", result);

    if (opcode.has_type)
        id->type = instruction[1];
    else if (opcode.kind == DM_OP_DECLARATION)
        measure_type(module, instruction, id);
    id->offset = offset;

    if (dm_spirv_op(instruction) == SpvOpLabel)
        id->number = module->blocks.count;
    if (dm_spirv_op(instruction) == SpvOpFunction)
        id->number = module->functions.count;
    return dm_spirv_op(instruction) != SpvOpExtInstImport || read_import(instruction, id, error);
}

static bool is_in_place(uint32_t op, enum dm_spirv_kind kind, enum place place)
{
    switch (kind) {
    case DM_OP_PREAMBLE:
        return place == IN_PREAMBLE;
    case DM_OP_DECLARATION:
        return place <= IN_GLOBALS;
    case DM_OP_ANYWHERE:
        return true;
    case DM_OP_FUNCTION:
        return op == SpvOpFunction ? place <= BETWEEN_FUNCTIONS : place == BETWEEN_BLOCKS;
    default:
        return place == IN_BLOCK;
    }
}

/* Notes where sections, functions and blocks lie. False when memory ran out. */
static bool advance(struct dm_spirv_module *module, const uint32_t *instruction, enum dm_spirv_kind kind,
                    enum place *place)
{
    if (*place == IN_PREAMBLE && kind != DM_OP_PREAMBLE) {
        module->globals = instruction;
        *place = IN_GLOBALS;
    }
    switch (dm_spirv_op(instruction)) {
    case SpvOpFunction:
        if (*place == IN_GLOBALS)
            module->code = instruction;
        *place = BETWEEN_BLOCKS;
        return DM_PUSH(&module->functions, (struct dm_spirv_function){instruction, module->blocks.count, 0});
    case SpvOpFunctionEnd:
        module->functions.items[module->functions.count - 1].end_block = module->blocks.count;
        *place = BETWEEN_FUNCTIONS;
        return true;
    case SpvOpLabel:
        *place = IN_BLOCK;
        return DM_PUSH(&module->blocks, (struct dm_spirv_block){.label = instruction});
    case SpvOpLoopMerge:
    case SpvOpSelectionMerge:
        module->blocks.items[module->blocks.count - 1].merge = instruction;
        return true;
    case SpvOpTypeForwardPointer:
        if (dm_spirv_word(instruction, 1) && instruction[1] < module->bound)
            module->ids[instruction[1]].bytes = sizeof(uint64_t);
        return true;
    default:
        if (kind == DM_OP_TERMINATOR) {
            module->blocks.items[module->blocks.count - 1].terminator = instruction;
            *place = BETWEEN_BLOCKS;
        }
        return true;
    }
}

static bool read_instructions(struct dm_spirv_module *module, struct dm_error *error)
{
    enum place place = IN_PREAMBLE;
    DM_SPIRV_EACH (instruction, module->preamble, module->end) {
        uint32_t offset = instruction - module->words, op = dm_spirv_op(instruction);
        if (!dm_spirv_length(instruction) ||
            dm_spirv_length(instruction) > (size_t)(module->end - instruction))
            return MALFORMED(error, "the instruction at word %u has an impossible length", offset);
        struct dm_spirv_opcode opcode = dm_spirv_describe(op);
        if (opcode.kind == DM_OP_UNKNOWN && dm_spirv_is_cooperative(op))
            return DM_FAIL(error, "it uses cooperative matrices, whose work belongs to no one invocation");
        if (opcode.kind == DM_OP_UNKNOWN)
            return DM_FAIL(error, "it uses opcode %u, whose work cannot be counted", op);
        if (!is_in_place(op, opcode.kind, place))
            return MALFORMED(error, "opcode %u at word %u is out of place", op, offset);
        if (opcode.has_result && !define(module, instruction, opcode, error))
            return false;
        if (!advance(module, instruction, opcode.kind, &place))
            return DM_FAIL_MEMORY(error);
    }
    return place == BETWEEN_FUNCTIONS || MALFORMED(error, "it does not end with a whole function");
}

static bool is_block_of(const struct dm_spirv_module *module, const struct dm_spirv_function *function,
                        uint32_t label)
{
    uint32_t block = dm_spirv_id(module, label)->number;
    return dm_spirv_op(dm_spirv_definition(module, label)) == SpvOpLabel && block > function->first_block &&
           block < function->end_block;
}

static bool check_branches(const struct dm_spirv_module *module, const struct dm_spirv_function *function,
                           struct dm_error *error)
{
    if (function->first_block == function->end_block)
        return MALFORMED(error, "function %%%u has no body", function->start[2]);
    for (uint32_t b = function->first_block; b < function->end_block; b++) {
        const struct dm_spirv_block *block = &module->blocks.items[b];
        bool is_sound = !block->merge || is_block_of(module, function, dm_spirv_word(block->merge, 1));
        for (uint32_t i = 0, label; (label = dm_spirv_successor(module, block->terminator, i)); i++)
            is_sound &= is_block_of(module, function, label);
        if (!is_sound)
            return MALFORMED(error, "block %%%u branches to no block of its function", block->label[1]);
    }
    return true;
}

static bool is_model_of(uint32_t model, enum dm_spirv_stage stage)
{
    if (stage == DM_SPIRV_TASK)
        return model == SpvExecutionModelTaskEXT || model == SpvExecutionModelTaskNV;
    if (stage == DM_SPIRV_MESH)
        return model == SpvExecutionModelMeshEXT || model == SpvExecutionModelMeshNV;
    return model == (uint32_t)stage; /* The first six are numbered alike. */
}

static bool read_preamble(struct dm_spirv_module *module, const struct dm_spirv_options *options,
                          struct dm_error *error)
{
    bool has_memory_model = false;
    DM_SPIRV_EACH (instruction, module->preamble, module->globals) {
        uint32_t first = dm_spirv_word(instruction, 1);
        if (dm_spirv_op(instruction) == SpvOpMemoryModel && dm_spirv_length(instruction) == 3) {
            has_memory_model =
                first == SpvAddressingModelLogical || first == SpvAddressingModelPhysicalStorageBuffer64;
            module->has_vulkan_memory_model = instruction[2] == SpvMemoryModelVulkan;
        } else if (dm_spirv_op(instruction) == SpvOpEntryPoint && is_model_of(first, options->stage) &&
                   !strcmp(dm_spirv_string(instruction, 3), options->entry_point)) {
            module->entry_point = instruction;
        }
    }
    if (!has_memory_model)
        return MALFORMED(error, "it has no addressing model that Vulkan allows");
    uint32_t interface = 4 + strlen(options->entry_point) / sizeof(uint32_t);
    if (!module->entry_point || interface > dm_spirv_length(module->entry_point))
        return DM_FAIL(error, "it has no entry point \"%s\" for this stage", options->entry_point);
    module->interface = module->entry_point + interface;

    const uint32_t *function = dm_spirv_definition(module, module->entry_point[2]);
    if (dm_spirv_op(function) != SpvOpFunction || dm_spirv_length(function) != 5)
        return MALFORMED(error, "its entry point is not a function");
    return true;
}

bool dm_spirv_module_read(struct dm_spirv_module *module, const uint32_t *words, size_t word_count,
                          const struct dm_spirv_options *options, struct dm_error *error)
{
    *module = (struct dm_spirv_module){.words = words};
    if (word_count < DM_SPIRV_HEADER_WORDS || words[0] != SpvMagicNumber)
        return MALFORMED(error, "it lacks the header");
    if (word_count > INT32_MAX / sizeof(*words))
        return DM_FAIL(error, "it is larger than 2 GiB");
    module->preamble = words + DM_SPIRV_HEADER_WORDS;
    module->end = words + word_count;
    module->version = words[1];
    module->bound = words[3];
    if (module->version < DM_SPIRV_VERSION(1, 0) || module->version > DM_SPIRV_VERSION(1, 6))
        return DM_FAIL(error, "it is SPIR-V %u.%u, not 1.0 to 1.6", words[1] >> 16, words[1] >> 8 & 0xff);
    if (!module->bound || module->bound > DM_SPIRV_MAX_BOUND)
        return MALFORMED(error, "its bound of %u is 0, or past the limit of %d", module->bound,
                         DM_SPIRV_MAX_BOUND);

    module->ids = calloc(module->bound, sizeof(*module->ids));
    if (!module->ids)
        return DM_FAIL_MEMORY(error);
    if (!read_instructions(module, error))
        return false;
    DM_EACH (function, &module->functions)
        if (!check_branches(module, function, error))
            return false;
    return read_preamble(module, options, error);
}

void dm_spirv_module_finish(struct dm_spirv_module *module)
{
    free(module->ids);
    free(module->blocks.items);
    free(module->functions.items);
}
