#include "metrics/program.h"

#include "base/hash.h"

/* The analyzer cannot know that a register which the map recalls exists. */
/* NOLINTBEGIN(clang-analyzer-core.NullDereference) */

static uint64_t recipe(uint64_t operation, uint64_t a, uint64_t b, uint64_t c)
{
    uint64_t words[] = {operation, a, b, c};
    return dm_hash(words, sizeof(words), 0);
}

static bool recall(const struct dm_program *program, uint64_t key, uint32_t *target)
{
    uintptr_t known = dm_map_get(&program->known, key);
    *target = known ? (uint32_t)known - 1 : 0;
    return known || program->failed;
}

static uint32_t remember(struct dm_program *program, uint64_t key, uint32_t target)
{
    program->failed |= !dm_map_insert(&program->known, key, (uintptr_t)target + 1);
    return target;
}

static uint32_t add_register(struct dm_program *program, uint64_t key, union dm_value value, bool is_constant)
{
    program->failed |= !DM_PUSH(&program->registers, value) || !DM_PUSH(&program->status, 0) ||
                       !DM_PUSH(&program->is_constant, is_constant);
    return program->failed ? 0 : remember(program, key, program->registers.count - 1);
}

static uint32_t add_constant(struct dm_program *program, union dm_value value)
{
    uint64_t key = recipe(DM_OP_CONSTANT, value.integer, 0, 0);
    uint32_t target;
    return recall(program, key, &target) ? target : add_register(program, key, value, true);
}

uint32_t dm_program_add_input(struct dm_program *program, uint32_t input)
{
    uint64_t key = recipe(DM_OP_INPUT, input, 0, 0);
    uint32_t target;
    if (!recall(program, key, &target)) {
        target = add_register(program, key, dm_integer(0), false);
        program->failed |= !DM_PUSH(&program->loads, (struct dm_load){target, input});
    }
    return target;
}

/* An operand that the operation does not use repeats the first. */
static uint32_t add_operation(struct dm_program *program, enum dm_operation operation, uint32_t a, uint32_t b,
                              uint32_t c)
{
    uint64_t key = recipe(operation, a, b, c);
    uint32_t target;
    if (recall(program, key, &target))
        return target;

    const bool *is_constant = program->is_constant.items;
    const union dm_value *values = program->registers.items;
    if (is_constant[a] && is_constant[b] && is_constant[c])
        return add_constant(program, dm_operate(operation, values[a], values[b], values[c]));

    target = add_register(program, key, dm_integer(0), false);
    program->failed |=
        !DM_PUSH(&program->instructions, (struct dm_instruction){operation, target, {a, b, c}});
    return target;
}

uint32_t dm_program_add_scaled_input(struct dm_program *program, uint32_t input, double scale)
{
    uint32_t integer = dm_program_add_input(program, input);
    uint32_t real = add_operation(program, DM_OP_TO_REAL, integer, integer, integer);
    return add_operation(program, DM_OP_REAL_MULTIPLY, real, add_constant(program, dm_real(scale)), real);
}

static uint32_t translate(struct dm_program *program, const struct dm_binding *binding,
                          const struct dm_table_node *node)
{
    const uint32_t *operands = node->operands;
    if (node->operation == DM_OP_CONSTANT)
        return add_constant(program, dm_integer(operands[0] | (uint64_t)operands[1] << 32));
    if (node->operation == DM_OP_VARIABLE)
        return add_constant(program, binding->variables[operands[0]]);
    if (node->operation == DM_OP_INPUT)
        return dm_program_add_input(program, binding->first_input + operands[0]);

    uint32_t a = dm_program_add_node(program, binding, operands[0]);
    if (node->operation == DM_OP_SELECT && !program->failed && program->is_constant.items[a])
        return dm_program_add_node(program, binding, operands[program->registers.items[a].integer ? 1 : 2]);

    unsigned arity = dm_operation_arity(node->operation);
    uint32_t b = arity > 1 ? dm_program_add_node(program, binding, operands[1]) : a;
    uint32_t c = arity > 2 ? dm_program_add_node(program, binding, operands[2]) : a;
    return add_operation(program, node->operation, a, b, c);
}

uint32_t dm_program_add_node(struct dm_program *program, const struct dm_binding *binding, uint32_t node)
{
    uint64_t key = recipe(DM_OP_COUNT, (uintptr_t)binding, node, 0);
    uint32_t target;
    if (recall(program, key, &target))
        return target;
    return remember(program, key, translate(program, binding, &dm_table_nodes(binding->table)[node]));
}

void dm_program_spread_status(struct dm_program *program, const uint8_t *input_status)
{
    uint8_t *status = program->status.items;
    DM_EACH (load, &program->loads)
        status[load->target] = input_status[load->input];
    DM_EACH (instruction, &program->instructions) {
        const uint32_t *operands = instruction->operands;
        status[instruction->target] = status[operands[0]] | status[operands[1]] | status[operands[2]];
    }
}

void dm_program_finish(struct dm_program *program)
{
    free(program->loads.items);
    free(program->instructions.items);
    free(program->registers.items);
    free(program->status.items);
    free(program->is_constant.items);
    dm_map_finish(&program->known, NULL);
}

bool dm_binding_test(const struct dm_binding *binding, uint32_t condition, bool *holds)
{
    *holds = true;
    if (condition == DM_NO_NODE || !binding->variables)
        return true;

    struct dm_program program = {0};
    uint32_t target = dm_program_add_node(&program, binding, condition);
    bool evaluated = !program.failed;
    *holds = evaluated && program.registers.items[target].integer;
    dm_program_finish(&program);
    return evaluated;
}

/* NOLINTEND(clang-analyzer-core.NullDereference) */
