/*
 * Chosen counters, planned into passes and compiled. Sources run side by side, so the selection takes as
 * many passes as its most demanding source. One thread evaluates a selection at a time.
 */
#pragma once

#include "metrics/catalog.h"
#include "metrics/evaluator.h"

/* What one source contributes in one pass. */
struct dm_step {
    struct dm_source *source;
    uint32_t pass;
    struct dm_config config;
    struct dm_program program;
    DM_ARRAY(struct dm_output) outputs;
    struct dm_deltas deltas; /* For the front end to fill before each evaluation. */
    struct dm_evaluator *evaluator;
};

struct dm_selection {
    uint32_t counter_count;
    uint32_t pass_count; /* At least 1. */
    DM_ARRAY(struct dm_step *) steps;
    DM_ARRAY(uint32_t) status_positions;
};

/* Counters may come in any order, and more than once. NULL when memory ran out. */
struct dm_selection *dm_selection_create(const struct dm_counter *const *counters, uint32_t count);
void dm_selection_destroy(struct dm_selection *selection);

/* Zeroes the step's deltas and gives each the dm_status bits in `status`. */
void dm_step_clear(struct dm_step *step, uint8_t status);
/* Writes the step's counters to their positions in `results`, and returns their dm_status. */
uint8_t dm_step_evaluate(struct dm_step *step, union dm_value *results);
/* Writes the `status` counter, once every step has been evaluated. */
void dm_selection_set_status(const struct dm_selection *selection, union dm_value *results, uint8_t status);
