/* Runs a program one instruction at a time, as an oracle for the evaluator. */
#pragma once

#include "metrics/program.h"

/* Fills the registers. Returns the dm_status bits of all the inputs that it read. */
static inline uint8_t interpret(struct dm_program *program, const struct dm_deltas *deltas)
{
    union dm_value *values = program->registers.items;
    uint8_t status = 0;
    DM_EACH (load, &program->loads) {
        values[load->target].integer = deltas->values[load->input];
        status |= deltas->status[load->input];
    }
    DM_EACH (instruction, &program->instructions) {
        const uint32_t *operands = instruction->operands;
        values[instruction->target] =
            dm_operate(instruction->operation, values[operands[0]], values[operands[1]], values[operands[2]]);
    }
    return status;
}
