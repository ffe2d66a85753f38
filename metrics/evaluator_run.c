#include <string.h>

#include "metrics/evaluator_layout.h"

__attribute__((always_inline)) static inline union dm_value add_terms(const struct operands *operands)
{
    uint64_t sum = 0;
    const struct term *term = operands->terms;
    do
        sum += term[0].value->integer * term[0].weight + term[1].value->integer * term[1].weight;
    while ((term += 2) != operands->end);
    return dm_integer(sum);
}

__attribute__((always_inline)) static inline union dm_value compute(uint32_t operation,
                                                                    const struct operands *operands)
{
    if (operation == FUSED_SUM)
        return add_terms(operands);
    union dm_value a = *operands->a, b = *operands->b, c = *operands->c;
    switch (operation) {
    case FUSED_QUOTIENT:
        return dm_operate(DM_OP_DIVIDE, dm_integer(a.integer * b.integer), c, c);
    case FUSED_SHIFT:
        return dm_integer(a.integer >> operands->shift);
    case FUSED_RATIO:
        /* Testing the bits for either zero is cheaper than comparing floats. */
        return dm_real(DM_UNLIKELY(!(c.integer << 1))
                           ? 0
                           : (double)((a.integer >> operands->shift) * b.integer) / c.real);
    default:
        return dm_operate(operation, a, b, c);
    }
}

/* With a constant operation, this is a loop of that operation alone. */
__attribute__((always_inline)) static inline void execute(uint32_t operation, const struct run *run)
{
    const struct operands *operands = run->operands, *end = run[1].operands;
    union dm_value *value = run->values;
    do
        *value++ = compute(operation, operands);
    while (++operands != end);
}

/* Apart, so that the common operations keep the registers to themselves. */
__attribute__((noinline)) static void execute_rare(const struct run *run)
{
    if (run->operation == DM_OP_REAL_ADD)
        execute(DM_OP_REAL_ADD, run);
    else if (run->operation == DM_OP_REAL_SUBTRACT)
        execute(DM_OP_REAL_SUBTRACT, run);
    else if (run->operation == DM_OP_REAL_DIVIDE)
        execute(DM_OP_REAL_DIVIDE, run);
    else if (run->operation == DM_OP_TO_INTEGER)
        execute(DM_OP_TO_INTEGER, run);
    else
        execute(run->operation, run);
}

uint8_t dm_evaluator_run(struct dm_evaluator *evaluator, union dm_value *results)
{
    for (const struct run *run = evaluator->runs; run->count; run++) {
        if (run->operation == FUSED_QUOTIENT)
            execute(FUSED_QUOTIENT, run);
        else if (run->operation == FUSED_SUM)
            execute(FUSED_SUM, run);
        else if (run->operation == FUSED_RATIO)
            execute(FUSED_RATIO, run);
        else if (run->operation == DM_OP_TO_REAL)
            execute(DM_OP_TO_REAL, run);
        else
            execute_rare(run);
    }

    const struct factors *output = evaluator->outputs;
    for (const struct dm_slice *span = evaluator->spans; span->count; span++) {
        union dm_value *result = results + span->first;
#pragma GCC unroll 2
        for (uint32_t left = span->count; left; left--, output++)
            *result++ = dm_integer(output->a->integer * output->b->integer);
    }

    uint64_t status = 0;
    for (const struct window *window = evaluator->windows; window->mask; window++) {
        uint64_t bytes;
        memcpy(&bytes, window->status, sizeof(bytes));
        status |= bytes & window->mask;
    }
    status |= status >> 32;
    status |= status >> 16;
    return (uint8_t)(status | status >> 8);
}
