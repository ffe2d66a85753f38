#include "metrics/evaluator_layout.h"

/* One register of the program, while the evaluator is made. */
struct cell {
    const struct dm_instruction *producer; /* NULL for a constant or an input. */
    const union dm_value *address;
    bool is_constant, is_needed;
    uint32_t operation, run, shift;
    struct cell *operands[3];
};

struct arrangement {
    const struct dm_program *program;
    struct cell *cells;
    struct cell numbers[2]; /* 0 and 1. */
};

static const union dm_value numbers[] = {{0}, {1}};

static struct cell *operand_of(const struct arrangement *arrangement, const struct cell *cell, size_t index)
{
    return &arrangement->cells[cell->producer->operands[index]];
}

static bool comes_from(const struct cell *cell, enum dm_operation operation)
{
    return cell->producer && cell->producer->operation == operation;
}

/* The operands of a product or a sum. Anything else is paired with 1 or 0. */
static void split(struct arrangement *arrangement, struct cell *whole, enum dm_operation operation,
                  struct cell **parts)
{
    bool splits = comes_from(whole, operation);
    parts[0] = splits ? operand_of(arrangement, whole, 0) : whole;
    parts[1] =
        splits ? operand_of(arrangement, whole, 1) : &arrangement->numbers[operation == DM_OP_MULTIPLY];
}

static void absorb(struct arrangement *arrangement, struct cell *cell, uint32_t operation, struct cell *left)
{
    cell->operation = operation;
    cell->operands[2] = cell->operands[1];
    split(arrangement, left, operation == FUSED_SUM ? DM_OP_ADD : DM_OP_MULTIPLY, cell->operands);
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
    struct cell *left = cell->operands[0], *right = cell->operands[1];
    if (is_shift(arrangement, cell, &cell->shift)) {
        cell->operation = FUSED_SHIFT;
    } else if (cell->operation == DM_OP_DIVIDE) {
        absorb(arrangement, cell, FUSED_QUOTIENT, left);
    } else if (cell->operation == DM_OP_ADD && comes_from(right, DM_OP_MULTIPLY)) {
        cell->operands[1] = left;
        absorb(arrangement, cell, FUSED_MULTIPLY_ADD, right);
    } else if (cell->operation == DM_OP_ADD) {
        absorb(arrangement, cell, FUSED_SUM, left);
    } else if (cell->operation == DM_OP_REAL_DIVIDE && comes_from(left, DM_OP_TO_REAL)) {
        absorb(arrangement, cell, FUSED_RATIO, operand_of(arrangement, left, 0));
        if (is_shift(arrangement, cell->operands[0], &cell->shift))
            cell->operands[0] = operand_of(arrangement, cell->operands[0], 0);
    }
}

static void find_cells(struct arrangement *arrangement, const uint64_t *inputs)
{
    const struct dm_program *program = arrangement->program;
    for (size_t i = 0; i < DM_COUNT_OF(numbers); i++)
        arrangement->numbers[i].address = &numbers[i];
    for (uint32_t i = 0; i < program->registers.count; i++) {
        arrangement->cells[i].address = &program->registers.items[i];
        arrangement->cells[i].is_constant = program->is_constant.items[i];
    }
    DM_EACH (load, &program->loads)
        arrangement->cells[load->target].address = (const union dm_value *)&inputs[load->input];
    DM_EACH (instruction, &program->instructions)
        arrangement->cells[instruction->target].producer = instruction;
}

/* A register's operands come before it. What fusing leaves unread is not needed. */
static void fuse_needed(struct arrangement *arrangement, const struct dm_output *outputs, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        struct cell *factors[2];
        split(arrangement, &arrangement->cells[outputs[i].value], DM_OP_MULTIPLY, factors);
        factors[0]->is_needed = factors[1]->is_needed = true;
    }
    for (uint32_t i = arrangement->program->registers.count; i--;) {
        struct cell *cell = &arrangement->cells[i];
        if (!cell->is_needed || !cell->producer)
            continue;
        fuse(arrangement, cell);
        for (size_t n = 0; n < DM_COUNT_OF(cell->operands); n++)
            cell->operands[n]->is_needed = true;
    }
}

/* Each instruction joins the first run of its operation that is not before its operands' runs. */
static void form_runs(const struct arrangement *arrangement, struct run *runs)
{
    uint32_t run_count = 0;
    DM_EACH (instruction, &arrangement->program->instructions) {
        struct cell *cell = &arrangement->cells[instruction->target];
        if (!cell->is_needed)
            continue;
        cell->run = DM_MAX(cell->operands[0]->run, DM_MAX(cell->operands[1]->run, cell->operands[2]->run));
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
        bool continues = cell->operation == FUSED_MULTIPLY_ADD &&
                         cell->address != evaluator->runs[cell->run].values &&
                         operands[2]->address == cell->address - 1;
        evaluator->operands[index] =
            (struct operands){operands[0]->address, operands[1]->address,
                              continues ? &numbers[0] : operands[2]->address, cell->shift, -continues};
    }
}

static void place_outputs(struct dm_evaluator *evaluator, struct arrangement *arrangement,
                          const struct dm_output *outputs, uint32_t count)
{
    struct dm_slice *span = evaluator->spans;
    for (uint32_t i = 0; i < count; i++) {
        struct cell *factors[2];
        split(arrangement, &arrangement->cells[outputs[i].value], DM_OP_MULTIPLY, factors);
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
    if (evaluator && ALLOCATE(arena, evaluator->runs, count) && ALLOCATE(arena, evaluator->operands, count) &&
        ALLOCATE(arena, evaluator->values, count) && ALLOCATE(arena, evaluator->spans, output_count) &&
        ALLOCATE(arena, evaluator->outputs, output_count) &&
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
