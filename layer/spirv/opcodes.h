/* What each instruction means to us. One that is not listed might end an invocation, so it is refused. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include <spirv/unified1/spirv.h>

enum dm_spirv_kind {
    DM_OP_UNKNOWN,
    DM_OP_PREAMBLE,    /* Comes before the types. */
    DM_OP_DECLARATION, /* A type or a constant. */
    DM_OP_ANYWHERE,    /* Allowed both inside and outside functions. */
    DM_OP_FUNCTION,    /* Opens or closes a function or a block. */
    /* The rest lie inside blocks. */
    DM_OP_FREE,
    DM_OP_MEMORY,
    DM_OP_ALU,         /* Weighs as much as its result has components. */
    DM_OP_ALU_OPERAND, /* Weighs as much as its first operand has. */
    DM_OP_TEXTURE,
    DM_OP_ATOMIC,
    DM_OP_TERMINATOR,
};

struct dm_spirv_opcode {
    enum dm_spirv_kind kind;
    bool has_type, has_result;
};

struct dm_spirv_opcode dm_spirv_describe(uint32_t opcode);

/* Declares a cooperative matrix or its layout in memory. */
bool dm_spirv_is_cooperative(uint32_t opcode);

static inline bool dm_spirv_is_discard(uint32_t opcode)
{
    return opcode == SpvOpKill || opcode == SpvOpTerminateInvocation ||
           opcode == SpvOpDemoteToHelperInvocation;
}

/* Nothing that the invocation does afterwards can reach memory. */
static inline bool dm_spirv_is_stop(uint32_t opcode)
{
    return dm_spirv_is_discard(opcode) || opcode == SpvOpEmitMeshTasksEXT;
}
