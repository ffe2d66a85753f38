#include "metrics/evaluator_layout.h"

/* One register of the program, while the evaluator is made. */
struct cell {
    const struct dm_instruction *producer; /* NULL for a constant or an input. */
    const union dm_value *address;
    bool is_constant, is_needed;
    uint32_t operation, run, shift, readers;
    struct cell *operands[3];
    struct dm_slice addends; /* Of a sum, in place of operands. */
};

struct addend {
    struct cell *cell;
    uint64_t weight;
};

struct arrangement {
    const struct dm_program *program;
    struct cell *cells;
    struct cell one;
    struct addend *addends;
    uint32_t addend_count;
};

static const union dm_value one = {1};

static struct cell *operand_of(const struct arrangement *arrangement, const struct cell *cell, size_t index)
{
    return &arrangement->cells[cell->producer->operands[index]];
}

static bool comes_from(const struct cell *cell, enum dm_operation operation)
{
    return cell->producer && cell->producer->operation == operation;
}

/* The factors of a product. Anything else is paired with 1. */
static void split(struct arrangement *arrangement, struct cell *whole, struct cell **parts)
{
    bool splits = comes_from(whole, DM_OP_MULTIPLY);
    parts[0] = splits ? operand_of(arrangement, whole, 0) : whole;
    parts[1] = splits ? operand_of(arrangement, whole, 1) : &arrangement->one;
}

static void absorb(struct arrangement *arrangement, struct cell *cell, uint32_t operation, struct cell *left)
{
    cell->operation = operation;
    cell->operands[2] = cell->operands[1];
    split(arrangement, left, cell->operands);
}

/* Whether it adds, subtracts, or multiplies by a constant. These wrap, so any order gives the same bits. */
static bool is_linear(const struct arrangement *arrangement, const struct cell *cell)
{
    return comes_from(cell, DM_OP_ADD) || comes_from(cell, DM_OP_SUBTRACT) ||
           (comes_from(cell, DM_OP_MULTIPLY) &&
            (operand_of(arrangement, cell, 0)->is_constant || operand_of(arrangement, cell, 1)->is_constant));
}

/* What others read stays whole, so each instruction joins one sum at most. */
static void gather_addends(struct arrangement *arrangement, struct cell *cell, uint64_t weight, bool is_root)
{
    if (!is_root && (cell->is_needed || cell->readers > 1 || !is_linear(arrangement, cell))) {
        arrangement->addends[arrangement->addend_count++] = (struct addend){cell, weight};
        cell->is_needed = true;
        return;
    }
    struct cell *left = operand_of(arrangement, cell, 0), *right = operand_of(arrangement, cell, 1);
    if (comes_from(cell, DM_OP_MULTIPLY)) {
        gather_addends(arrangement, left->is_constant ? right : left,
                       weight * (left->is_constant ? left : right)->address->integer, false);
    } else {
        gather_addends(arrangement, left, weight, false);
        gather_addends(arrangement, right, comes_from(cell, DM_OP_ADD) ? weight : -weight, false);
    }
}

static void fuse_sum(struct arrangement *arrangement, struct cell *cell)
{
    cell->operation = FUSED_SUM;
    cell->addends.first = arrangement->addend_count;
    gather_addends(arrangement, cell, 1, true);
    if (arrangement->addend_count % 2)
        arrangement->addends[arrangement->addend_count++] = (struct addend){&arrangement->one, 0};
    cell->addends.count = arrangement->addend_count - cell->addends.first;
}

/* Whether it is a division by a constant power of two, as the number of execution units often is. */
static bool is_shift(const struct arrangement *arrangement, const struct cell *cell, uint32_t *shift)
{
    const struct cell *divisor = comes_from(cell, DM_OP_DIVIDE) ? operand_of(arrangement, cell, 1) : NULL;
    if (!divisor || !divisor->is_constant || __builtin_popcountll(divisor->address->integer) != 1)
        return false;
    *shift = (uint32_t)__builtin_ctzll(divisor->address->integer);
    return true;
}

static void fuse(struct arrangement *arrangement, struct cell *cell)
{
    cell->operation = cell->producer->operation;
    for (size_t i = 0; i < DM_COUNT_OF(cell->operands); i++)
        cell->operands[i] = operand_of(arrangement, cell, i);
    struct cell *left = cell->operands[0];
    if (is_shift(arrangement, cell, &cell->shift)) {
        cell->operation = FUSED_SHIFT;
    } else if (cell->operation == DM_OP_DIVIDE) {
        absorb(arrangement, cell, FUSED_QUOTIENT, left);
    } else if (cell->operation == DM_OP_REAL_DIVIDE && comes_from(left, DM_OP_TO_REAL)) {
        absorb(arrangement, cell, FUSED_RATIO, operand_of(arrangement, left, 0));
        if (is_shift(arrangement, cell->operands[0], &cell->shift))
            cell->operands[0] = operand_of(arrangement, cell->operands[0], 0);
    }
    for (size_t i = 0; i < DM_COUNT_OF(cell->operands); i++)
        cell->operands[i]->is_needed = true;
}

static void find_cells(struct arrangement *arrangement, const uint64_t *inputs)
{
    const struct dm_program *program = arrangement->program;
    arrangement->one.address = &one;
    for (uint32_t i = 0; i < program->registers.count; i++) {
        arrangement->cells[i].address = &program->registers.items[i];
        arrangement->cells[i].is_constant = program->is_constant.items[i];
    }
    DM_EACH (load, &program->loads)
        arrangement->cells[load->target].address = (const union dm_value *)&inputs[load->input];
    DM_EACH (instruction, &program->instructions) {
        arrangement->cells[instruction->target].producer = instruction;
        for (unsigned i = 0; i < dm_operation_arity(instruction->operation); i++)
            arrangement->cells[instruction->operands[i]].readers++;
    }
}

/* A register's operands come before it. What fusing leaves unread is not needed. */
static void fuse_needed(struct arrangement *arrangement, const struct dm_output *outputs, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        struct cell *factors[2];
        split(arrangement, &arrangement->cells[outputs[i].value], factors);
        factors[0]->is_needed = factors[1]->is_needed = true;
    }
    for (uint32_t i = arrangement->program->registers.count; i--;) {
        struct cell *cell = &arrangement->cells[i];
        if (!cell->is_needed || !cell->producer)
            continue;
        if (is_linear(arrangement, cell))
            fuse_sum(arrangement, cell);
        else
            fuse(arrangement, cell);
    }
}

static uint32_t last_run_read(const struct arrangement *arrangement, const struct cell *cell)
{
    if (cell->operation != FUSED_SUM)
        return DM_MAX(cell->operands[0]->run, DM_MAX(cell->operands[1]->run, cell->operands[2]->run));
    uint32_t run = 0;
    for (uint32_t i = 0; i < cell->addends.count; i++)
        run = DM_MAX(run, arrangement->addends[cell->addends.first + i].cell->run);
    return run;
}

/* Each instruction joins the first run of its operation that is not before its operands' runs. */
static void form_runs(const struct arrangement *arrangement, struct run *runs)
{
    uint32_t run_count = 0;
    DM_EACH (instruction, &arrangement->program->instructions) {
        struct cell *cell = &arrangement->cells[instruction->target];
        if (!cell->is_needed)
            continue;
        cell->run = last_run_read(arrangement, cell);
        /* The search is bounded, since a stored program may be anything. */
        for (int left = 256; runs[cell->run].count && runs[cell->run].operation != cell->operation; left--)
            cell->run = left ? cell->run + 1 : run_count;
        run_count = DM_MAX(run_count, cell->run + 1);
        runs[cell->run].operation = cell->operation;
        runs[cell->run].count++;
    }
}

/* `next` has room for an index per run. */
static void place_instructions(struct dm_evaluator *evaluator, const struct arrangement *arrangement,
                               uint32_t *next)
{
    for (uint32_t run = 0; evaluator->runs[run].count; run++)
        next[run + 1] = next[run] + evaluator->runs[run].count;
    for (uint32_t run = 0; !run || evaluator->runs[run - 1].count; run++) {
        evaluator->runs[run].operands = &evaluator->operands[next[run]];
        evaluator->runs[run].values = &evaluator->values[next[run]];
    }
    DM_EACH (instruction, &arrangement->program->instructions) {
        struct cell *cell = &arrangement->cells[instruction->target], **operands = cell->operands;
        if (!cell->is_needed)
            continue;
        uint32_t index = next[cell->run]++;
        cell->address = &evaluator->values[index];
        const struct term *terms = &evaluator->terms[cell->addends.first];
        evaluator->operands[index] =
            cell->operation == FUSED_SUM
                ? (struct operands){.terms = terms, .end = terms + cell->addends.count}
                : (struct operands){.a = operands[0]->address,
                                    .b = operands[1]->address,
                                    .c = operands[2]->address,
                                    .shift = cell->shift};
    }
    for (uint32_t i = 0; i < arrangement->addend_count; i++)
        evaluator->terms[i] =
            (struct term){arrangement->addends[i].cell->address, arrangement->addends[i].weight};
}

static void place_outputs(struct dm_evaluator *evaluator, struct arrangement *arrangement,
                          const struct dm_output *outputs, uint32_t count)
{
    struct dm_slice *span = evaluator->spans;
    for (uint32_t i = 0; i < count; i++) {
        struct cell *factors[2];
        split(arrangement, &arrangement->cells[outputs[i].value], factors);
        evaluator->outputs[i] = (struct factors){factors[0]->address, factors[1]->address};
        if (span->count && span->first + span->count != outputs[i].position)
            span++;
        if (!span->count++)
            span->first = outputs[i].position;
    }
}

static void place_windows(struct window *windows, const struct dm_program *program, const uint8_t *status)
{
    DM_EACH (load, &program->loads) {
        const uint8_t *first = status + (size_t)(load->input / WINDOW) * WINDOW;
        struct window *window = windows;
        while (window->mask && window->status != first)
            window++;
        *window = (struct window){first, window->mask | (uint64_t)UINT8_MAX << load->input % WINDOW * 8};
    }
}

#define ALLOCATE(arena, array, count) \
    ((array) = dm_arena_alloc(arena, ((size_t)(count) + 1) * sizeof((array)[0])))

struct dm_evaluator *dm_evaluator_create(const struct dm_program *program, const struct dm_deltas *deltas,
                                         const struct dm_output *outputs, uint32_t output_count)
{
    struct dm_evaluator *evaluator = calloc(1, sizeof(*evaluator));
    struct dm_arena scratch = {0}, *arena = evaluator ? &evaluator->arena : NULL;
    struct arrangement arrangement = {.program = program};
    uint32_t count = program->instructions.count, *next;
    size_t most_terms =
        2 * (size_t)count; /* A sum of n instructions has n + 1, and is padded to an even number. */
    if (evaluator && ALLOCATE(arena, evaluator->runs, count) && ALLOCATE(arena, evaluator->operands, count) &&
        ALLOCATE(arena, evaluator->values, count) && ALLOCATE(arena, evaluator->spans, output_count) &&
        ALLOCATE(arena, evaluator->outputs, output_count) &&
        ALLOCATE(&scratch, arrangement.addends, most_terms) &&
        ALLOCATE(arena, evaluator->terms, most_terms) &&
        ALLOCATE(arena, evaluator->windows, program->loads.count) &&
        ALLOCATE(&scratch, arrangement.cells, program->registers.count) && ALLOCATE(&scratch, next, count)) {
        find_cells(&arrangement, deltas->values);
        fuse_needed(&arrangement, outputs, output_count);
        form_runs(&arrangement, evaluator->runs);
        place_instructions(evaluator, &arrangement, next);
        place_outputs(evaluator, &arrangement, outputs, output_count);
        place_windows(evaluator->windows, program, deltas->status);
    } else {
        dm_evaluator_destroy(evaluator);
        evaluator = NULL;
    }
    dm_arena_finish(&scratch);
    return evaluator;
}

void dm_evaluator_destroy(struct dm_evaluator *evaluator)
{
    if (evaluator)
        dm_arena_finish(&evaluator->arena);
    free(evaluator);
}
