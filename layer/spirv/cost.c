#include "layer/spirv/cost.h"

#include <spirv/unified1/GLSL.std.450.h>

static void add(uint32_t *sum, uint64_t amount)
{
    *sum = (uint32_t)DM_MIN(*sum + amount, UINT32_MAX);
}

static uint32_t scalars_in(const struct dm_spirv_module *module, const uint32_t *instruction, uint32_t index)
{
    return dm_spirv_id(module, dm_spirv_id(module, dm_spirv_word(instruction, index))->type)->number;
}

static bool add_access(const struct dm_spirv_module *module, uint32_t pointer, uint32_t *sum)
{
    const uint32_t *type = dm_spirv_type_of(module, pointer);
    uint32_t storage = dm_spirv_word(type, 2);
    if (storage != SpvStorageClassUniform && storage != SpvStorageClassStorageBuffer &&
        storage != SpvStorageClassPhysicalStorageBuffer)
        return true;
    uint32_t bytes = dm_spirv_id(module, dm_spirv_word(type, 3))->bytes;
    add(sum, bytes);
    return bytes != 0;
}

static bool add_memory(const struct dm_spirv_module *module, const uint32_t *instruction, uint32_t *cost)
{
    if (dm_spirv_op(instruction) == SpvOpLoad)
        return add_access(module, dm_spirv_word(instruction, 3), &cost[DM_SPIRV_BYTES_READ]);
    if (dm_spirv_op(instruction) == SpvOpCopyMemory &&
        !add_access(module, dm_spirv_word(instruction, 2), &cost[DM_SPIRV_BYTES_READ]))
        return false;
    return add_access(module, dm_spirv_word(instruction, 1), &cost[DM_SPIRV_BYTES_WRITTEN]);
}

static bool add_extended(const struct dm_spirv_module *module, const uint32_t *instruction, uint32_t *cost)
{
    uint32_t set = dm_spirv_id(module, dm_spirv_word(instruction, 3))->number;
    if (set != DM_SET_GLSL && set != DM_SET_ARITHMETIC)
        return true;
    uint32_t number = set == DM_SET_GLSL ? dm_spirv_word(instruction, 4) : GLSLstd450Bad;
    bool returns_pair = number == GLSLstd450ModfStruct || number == GLSLstd450FrexpStruct;
    uint32_t result = returns_pair ? 0 : scalars_in(module, instruction, 2);
    add(&cost[DM_SPIRV_ALU_OPS], DM_MAX(result, scalars_in(module, instruction, 5)));
    if (number == GLSLstd450Modf || number == GLSLstd450Frexp)
        return add_access(module, dm_spirv_word(instruction, 6), &cost[DM_SPIRV_BYTES_WRITTEN]);
    return true;
}

/* A product of matrices weighs as much as the multiplications in it. */
static uint64_t arithmetic_weight(const struct dm_spirv_module *module, const uint32_t *instruction)
{
    switch (dm_spirv_op(instruction)) {
    case SpvOpVectorTimesMatrix:
        return scalars_in(module, instruction, 4);
    case SpvOpMatrixTimesVector:
        return scalars_in(module, instruction, 3);
    case SpvOpMatrixTimesMatrix: {
        uint32_t columns = dm_spirv_word(dm_spirv_definition(module, instruction[1]), 3);
        return (uint64_t)scalars_in(module, instruction, 3) * columns;
    }
    default:
        return DM_MAX(scalars_in(module, instruction, 2), 1);
    }
}

bool dm_spirv_add_cost(const struct dm_spirv_module *module, const uint32_t *instruction,
                       uint32_t cost[DM_SPIRV_COUNTER_COUNT])
{
    uint32_t op = dm_spirv_op(instruction);
    switch (dm_spirv_describe(op).kind) {
    case DM_OP_MEMORY:
        return add_memory(module, instruction, cost);
    case DM_OP_ALU:
        add(&cost[DM_SPIRV_ALU_OPS], arithmetic_weight(module, instruction));
        return true;
    case DM_OP_ALU_OPERAND:
        add(&cost[DM_SPIRV_ALU_OPS], scalars_in(module, instruction, 3));
        return true;
    case DM_OP_TEXTURE:
        add(&cost[DM_SPIRV_TEXTURE_OPS], 1);
        return true;
    case DM_OP_ATOMIC:
        add(&cost[DM_SPIRV_ATOMICS], 1);
        return true;
    default:
        add(&cost[DM_SPIRV_BRANCHES], op == SpvOpBranchConditional || op == SpvOpSwitch);
        add(&cost[DM_SPIRV_DISCARDS], dm_spirv_is_discard(op));
        return op != SpvOpExtInst || add_extended(module, instruction, cost);
    }
}
