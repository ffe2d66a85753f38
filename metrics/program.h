/*
 * Straight-line code for chosen equations on one device: device variables are folded in, branches
 * that they rule out are dropped, and what several equations share is computed once.
 *
 * A zeroed program is empty and valid. metrics/evaluator.h runs it.
 */
#pragma once

#include "base/array.h"
#include "base/map.h"
#include "metrics/table.h"

/* A table on one device. */
struct dm_binding {
    const struct dm_table *table;
    const union dm_value *variables; /* NULL lists a table without a device: every condition holds. */
    uint32_t first_input;            /* Where the table's inputs begin among its source's. */
};

struct dm_instruction {
    uint32_t operation, target, operands[3];
};

struct dm_load {
    uint32_t target, input;
};

struct dm_program {
    DM_ARRAY(struct dm_load) loads;
    DM_ARRAY(struct dm_instruction) instructions;
    DM_ARRAY(union dm_value) registers;
    DM_ARRAY(uint8_t) status; /* Per register: see dm_program_spread_status. */
    DM_ARRAY(bool) is_constant;
    struct dm_map known; /* A hash of how a value is computed, to its register plus one. */
    bool failed;         /* Memory ran out; the program must not be run. */
};

/* Each of these returns the register that will hold the value. */
uint32_t dm_program_add_node(struct dm_program *program, const struct dm_binding *binding, uint32_t node);
uint32_t dm_program_add_input(struct dm_program *program, uint32_t input);
uint32_t dm_program_add_scaled_input(struct dm_program *program, uint32_t input, double scale);

/* Gives each register the dm_status bits of the inputs that it depends on. */
void dm_program_spread_status(struct dm_program *program, const uint8_t *input_status);
void dm_program_finish(struct dm_program *program);

/* Evaluates an availability condition; DM_NO_NODE holds. False when memory ran out. */
bool dm_binding_test(const struct dm_binding *binding, uint32_t condition, bool *holds);
