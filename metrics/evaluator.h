/*
 * A finished program, rearranged for speed. The shapes that most equations have become one operation,
 * operations of one kind run together, inputs are read where they lie, and every store goes to the next
 * address.
 */
#pragma once

#include "metrics/program.h"

struct dm_output {
    uint32_t position; /* Among the chosen counters. */
    uint32_t value;    /* The program's register. */
    enum dm_type type;
};

enum {
    DM_STATUS_PADDING = 8 /* Status bytes are read eight at a time, so their array needs this many more. */
};

/* It points into the program and into the arrays of `deltas`, which must stay. NULL when memory ran out. */
struct dm_evaluator *dm_evaluator_create(const struct dm_program *program, const struct dm_deltas *deltas,
                                         const struct dm_output *outputs, uint32_t output_count);
void dm_evaluator_destroy(struct dm_evaluator *evaluator);

/* Writes each output to its position, and returns the dm_status bits of all the inputs that it read. */
uint8_t dm_evaluator_run(struct dm_evaluator *evaluator, union dm_value *results);
