/* The operations of equation code, and what each computes. Every one is defined for all operands. */
#pragma once

#include "base/value.h"

/* Stored in table images: append only, and see dm_operation_arity. */
enum dm_operation {
    DM_OP_CONSTANT, /* Operands 0 and 1 are the low and high halves of the value. */
    DM_OP_INPUT,    /* Operand 0 is the input's index. */
    DM_OP_VARIABLE, /* Operand 0 is the device variable's index. */
    DM_OP_TO_REAL,
    DM_OP_TO_INTEGER,
    DM_OP_SELECT,
    DM_OP_ADD,
    DM_OP_SUBTRACT,
    DM_OP_MULTIPLY,
    DM_OP_DIVIDE,
    DM_OP_REMAINDER,
    DM_OP_MIN,
    DM_OP_MAX,
    DM_OP_LESS,
    DM_OP_LESS_EQUAL,
    DM_OP_EQUAL,
    DM_OP_AND,
    DM_OP_OR,
    DM_OP_XOR,
    DM_OP_SHIFT_LEFT,
    DM_OP_SHIFT_RIGHT,
    DM_OP_REAL_ADD,
    DM_OP_REAL_SUBTRACT,
    DM_OP_REAL_MULTIPLY,
    DM_OP_REAL_DIVIDE,
    DM_OP_REAL_MIN,
    DM_OP_REAL_MAX,
    DM_OP_REAL_LESS,
    DM_OP_REAL_LESS_EQUAL,
    DM_OP_REAL_EQUAL,
    DM_OP_COUNT
};

/* How many operands are other nodes. */
static inline unsigned dm_operation_arity(enum dm_operation operation)
{
    if (operation <= DM_OP_VARIABLE)
        return 0;
    if (operation <= DM_OP_TO_INTEGER)
        return 1;
    return operation == DM_OP_SELECT ? 3 : 2;
}

static inline union dm_value dm_integer(uint64_t integer)
{
    return (union dm_value){.integer = integer};
}

static inline union dm_value dm_real(double real)
{
    return (union dm_value){.real = real};
}

static inline uint64_t dm_truncate(double real)
{
    if (real >= 0x1p64)
        return UINT64_MAX;
    return real > 0 ? (uint64_t)real : 0;
}

__attribute__((always_inline)) static inline union dm_value
dm_operate(enum dm_operation operation, union dm_value a, union dm_value b, union dm_value c)
{
    switch (operation) {
    case DM_OP_TO_REAL:
        return dm_real((double)a.integer);
    case DM_OP_TO_INTEGER:
        return dm_integer(dm_truncate(a.real));
    case DM_OP_SELECT:
        return a.integer ? b : c;
    case DM_OP_ADD:
        return dm_integer(a.integer + b.integer);
    case DM_OP_SUBTRACT:
        return dm_integer(a.integer - b.integer);
    case DM_OP_MULTIPLY:
        return dm_integer(a.integer * b.integer);
    case DM_OP_DIVIDE:
        return dm_integer(b.integer ? a.integer / b.integer : 0);
    case DM_OP_REMAINDER:
        return dm_integer(b.integer ? a.integer % b.integer : 0);
    case DM_OP_MIN:
        return a.integer < b.integer ? a : b;
    case DM_OP_MAX:
        return a.integer > b.integer ? a : b;
    case DM_OP_LESS:
        return dm_integer(a.integer < b.integer);
    case DM_OP_LESS_EQUAL:
        return dm_integer(a.integer <= b.integer);
    case DM_OP_EQUAL:
        return dm_integer(a.integer == b.integer);
    case DM_OP_AND:
        return dm_integer(a.integer & b.integer);
    case DM_OP_OR:
        return dm_integer(a.integer | b.integer);
    case DM_OP_XOR:
        return dm_integer(a.integer ^ b.integer);
    case DM_OP_SHIFT_LEFT:
        return dm_integer(b.integer < 64 ? a.integer << b.integer : 0);
    case DM_OP_SHIFT_RIGHT:
        return dm_integer(b.integer < 64 ? a.integer >> b.integer : 0);
    case DM_OP_REAL_ADD:
        return dm_real(a.real + b.real);
    case DM_OP_REAL_SUBTRACT:
        return dm_real(a.real - b.real);
    case DM_OP_REAL_MULTIPLY:
        return dm_real(a.real * b.real);
    case DM_OP_REAL_DIVIDE:
        return dm_real(b.real != 0 ? a.real / b.real : 0);
    case DM_OP_REAL_MIN:
        return a.real < b.real ? a : b;
    case DM_OP_REAL_MAX:
        return a.real > b.real ? a : b;
    case DM_OP_REAL_LESS:
        return dm_integer(a.real < b.real);
    case DM_OP_REAL_LESS_EQUAL:
        return dm_integer(a.real <= b.real);
    case DM_OP_REAL_EQUAL:
        return dm_integer(a.real == b.real);
    default:
        return a;
    }
}
