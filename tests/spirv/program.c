#include "tests/spirv/program.h"

#include "base/array.h"

const struct work program_works[] = {
    {"%r$ = OpFAdd %vec4 %v4 %v4", DM_SPIRV_ALU_OPS, 4},
    {"%r$ = OpDot %float %v2 %v2", DM_SPIRV_ALU_OPS, 2},
    {"%r$ = OpMatrixTimesVector %vec4 %m %v2", DM_SPIRV_ALU_OPS, 8},
    {"%r$ = OpVectorTimesMatrix %vec2 %v4 %m", DM_SPIRV_ALU_OPS, 8},
    {"%r$ = OpExtInst %float %glsl Length %v4", DM_SPIRV_ALU_OPS, 4},
    {"%r$ = OpVectorShuffle %vec2 %v4 %v4 1 0", DM_SPIRV_ALU_OPS, 0},
    {"%r$ = OpAccessChain %cell %data %u0 %u7\n%s$ = OpLoad %uint %r$", DM_SPIRV_BYTES_READ, 4},
    {"%r$ = OpAccessChain %cell %data %u0 %spare\n%s$ = OpAtomicUMax %uint %r$ %u1 %u0 %u0", DM_SPIRV_ATOMICS,
     1},
    {"%r$ = OpLoad %sampled %texture\n%s$ = OpImageSampleExplicitLod %vec4 %r$ %v2 Lod %f1",
     DM_SPIRV_TEXTURE_OPS, 1},
};

struct generator {
    struct program *program;
    uint64_t state;
    uint32_t function, budget;
};

static enum statement_kind choose_kind(struct generator *generator, uint32_t depth, uint32_t loops)
{
    static const enum statement_kind kinds[] = {STEP,     STEP,  STEP,     WORK,   WORK,   WORK,  STORE,
                                                CALL,     IF,    IF,       IF,     SWITCH, WHILE, WHILE,
                                                DO_WHILE, BREAK, CONTINUE, RETURN, KILL,   DEMOTE};
    enum statement_kind kind = kinds[random_below(&generator->state, DM_COUNT_OF(kinds))];
    bool is_allowed = true;
    if (kind == CALL)
        is_allowed = generator->function + 1 < PROGRAM_FUNCTIONS;
    else if (kind >= IF && kind <= DO_WHILE)
        is_allowed = depth < 4 && (kind < WHILE || loops < 2);
    else if (kind == BREAK || kind == CONTINUE)
        is_allowed = loops;
    else if (kind >= KILL)
        is_allowed = generator->program->stage == DM_SPIRV_FRAGMENT;
    return is_allowed ? kind : STEP;
}

static uint32_t generate_list(struct generator *generator, uint32_t depth, uint32_t loops)
{
    uint32_t first = 0, *link = &first;
    for (uint32_t length = depth ? random_below(&generator->state, 5) : UINT32_MAX;
         length && generator->budget; length--) {
        generator->budget--;
        *link = ++generator->program->statement_count;
        struct statement *statement = &generator->program->statements[*link];
        enum statement_kind kind = statement->kind = choose_kind(generator, depth, loops);
        statement->shift = 8 + random_below(&generator->state, 22);
        statement->value = random_below(&generator->state, kind == WORK ? DM_COUNT_OF(program_works) : 32);
        if (kind == CALL)
            statement->value =
                generator->function + 1 + statement->value % (PROGRAM_FUNCTIONS - 1 - generator->function);
        if (kind >= IF && kind <= DO_WHILE)
            statement->body = generate_list(generator, depth + 1, loops + (kind >= WHILE));
        if (kind == IF || kind == SWITCH)
            statement->other = generate_list(generator, depth + 1, loops);
        link = &statement->next;
    }
    return first;
}

void program_generate(struct program *program, uint64_t seed)
{
    *program =
        (struct program){.stage = seed % 2 ? DM_SPIRV_FRAGMENT : DM_SPIRV_COMPUTE, .minor_version = seed % 7};
    struct generator generator = {.program = program, .state = seed * 0x9e3779b97f4a7c15U};
    program->push_block = random_below(&generator.state, 3);
    /* A few are long enough to have more blocks in loops than get a count of their own. */
    uint32_t size = seed % 5 ? 24 : program->stage == DM_SPIRV_COMPUTE ? 140 : 50;
    size = seed % 4 == 3 || seed % 8 == 4 ? 6 : size; /* So few tallies go along with the counters. */
    for (; generator.function < PROGRAM_FUNCTIONS; generator.function++) {
        generator.budget = generator.function ? random_below(&generator.state, DM_MIN(size, 10)) : size;
        program->functions[generator.function] = generate_list(&generator, 0, 0);
    }
}

struct invocation {
    const struct program *program;
    uint64_t (*lines)[DM_SPIRV_COUNTER_COUNT];
    uint32_t x, *stored;
};

/* Returns the jump that left the list, or STEP when it ran to its end. */
static enum statement_kind run_list(struct invocation *invocation, uint32_t line);

static enum statement_kind run_loop(struct invocation *invocation, uint32_t line, uint32_t count)
{
    const struct statement *loop = &invocation->program->statements[line];
    uint64_t *work = invocation->lines[line];
    for (uint32_t i = 0;; i++) {
        if (loop->kind == WHILE || i) {
            work[DM_SPIRV_ALU_OPS]++;
            work[DM_SPIRV_BRANCHES]++;
            if (i >= count)
                return STEP;
        }
        enum statement_kind jump = run_list(invocation, loop->body);
        if (jump != STEP && jump != CONTINUE)
            return jump == BREAK ? STEP : jump;
        work[DM_SPIRV_ALU_OPS]++;
    }
}

/* Each of these takes two bits of x, which costs a shift and a mask. */
static enum statement_kind run_decision(struct invocation *invocation, uint32_t line)
{
    const struct statement *statement = &invocation->program->statements[line];
    uint64_t *work = invocation->lines[line];
    uint32_t bits = invocation->x >> statement->shift & 3;
    work[DM_SPIRV_ALU_OPS] += 2;
    if (statement->kind == WHILE || statement->kind == DO_WHILE)
        return run_loop(invocation, line, bits);

    work[DM_SPIRV_BRANCHES]++;
    if (statement->kind == SWITCH) { /* Case 0 falls through to case 1. */
        enum statement_kind jump = bits == 0 ? run_list(invocation, statement->body) : STEP;
        return bits <= 1 && jump == STEP ? run_list(invocation, statement->other) : jump;
    }
    work[DM_SPIRV_ALU_OPS]++;
    if (statement->kind != IF) {
        work[DM_SPIRV_DISCARDS] += statement->kind >= KILL && bits == 0;
        return bits == 0 ? statement->kind : STEP;
    }
    enum statement_kind jump = run_list(invocation, bits < 2 ? statement->body : statement->other);
    if (jump == STEP) {
        invocation->x ^= bits < 2 ? statement->value : 1;
        work[DM_SPIRV_ALU_OPS]++;
    }
    return jump;
}

static enum statement_kind run_list(struct invocation *invocation, uint32_t line)
{
    enum statement_kind jump = STEP;
    for (; line && jump == STEP; line = invocation->program->statements[line].next) {
        const struct statement *statement = &invocation->program->statements[line];
        uint64_t *work = invocation->lines[line];
        if (statement->kind == STEP) {
            invocation->x = invocation->x * 1664525 + statement->value;
            work[DM_SPIRV_ALU_OPS] += 2;
        } else if (statement->kind == WORK) {
            work[program_works[statement->value].counter] += program_works[statement->value].amount;
        } else if (statement->kind == STORE) {
            *invocation->stored = invocation->x;
            work[DM_SPIRV_BYTES_WRITTEN] += 4;
        } else if (statement->kind == CALL) {
            jump = run_list(invocation, invocation->program->functions[statement->value]);
            jump = jump == RETURN ? STEP : jump;
        } else {
            jump = run_decision(invocation, line);
        }
    }
    return jump;
}

void program_evaluate(const struct program *program, uint64_t lines[][DM_SPIRV_COUNTER_COUNT], uint32_t *data)
{
    bool is_fragment = program->stage == DM_SPIRV_FRAGMENT;
    for (uint32_t y = 0; y < PROGRAM_HEIGHT; y++) {
        for (uint32_t x = 0; x < PROGRAM_WIDTH * (is_fragment ? 1 : PROGRAM_LOCAL_SIZE); x++) {
            uint32_t index = y * 2048 + x, pushed = program->push_block == NO_PUSH_BLOCK ? 0 : 3;
            struct invocation invocation = {program, lines, (index + pushed) * 2654435761U, &data[index]};
            lines[0][DM_SPIRV_INVOCATIONS]++;
            lines[0][DM_SPIRV_ALU_OPS] += is_fragment ? 8 : 4; /* The position is a vec4 to convert. */
            run_list(&invocation, program->functions[0]);
        }
    }
}
