#include "layer/spirv/plan.h"

#include "layer/spirv/cost.h"

enum {
    MAX_CALL_DEPTH = 256,
    MAX_LOOP_DEPTH = 8,
    MAX_EXECUTION_COUNTS = 24,   /* Each takes a register until the shader ends. */
    MAX_CONSTRUCT_BLOCKS = 1024, /* Keeps the search for groups linear. */
    NARROW_LIMIT = (1 << DM_SPIRV_NARROW_BITS) - 1,
};

struct routine {
    enum {
        UNREACHED,
        ON_THE_STACK,
        REACHED
    } state;
    bool may_stop;
    uint32_t depth;
    uint32_t runs; /* At most, in one invocation, unless a loop repeats it. */
};

struct node {
    uint32_t first_span, predecessors;
    uint32_t twin; /* 1 + an earlier block whose end executes as often as this block, or 0. */
    int32_t depth;
    bool may_stop;
};

struct planner {
    const struct dm_spirv_module *module;
    struct dm_spirv_plan *plan;
    struct dm_error *error;
    struct routine *routines;
    struct node *nodes;
    uint32_t *callees_first, reached;
};

static uint32_t number_of(const struct planner *planner, uint32_t id)
{
    return dm_spirv_id(planner->module, id)->number;
}

static bool may_stop(const struct planner *planner, const uint32_t *instruction)
{
    if (dm_spirv_op(instruction) == SpvOpFunctionCall)
        return planner->routines[number_of(planner, instruction[3])].may_stop;
    return dm_spirv_is_stop(dm_spirv_op(instruction));
}

static bool reach(struct planner *planner, uint32_t id, uint32_t call_depth)
{
    const struct dm_spirv_module *module = planner->module;
    if (dm_spirv_op(dm_spirv_definition(module, id)) != SpvOpFunction)
        return DM_FAIL(planner->error, "malformed SPIR-V: it calls %%%u, which is not a function", id);
    uint32_t index = number_of(planner, id);
    struct routine *routine = &planner->routines[index];
    if (routine->state == REACHED)
        return true;
    if (routine->state == ON_THE_STACK || call_depth > MAX_CALL_DEPTH)
        return DM_FAIL(planner->error, "its calls are recursive, or nest more than %d deep", MAX_CALL_DEPTH);

    routine->state = ON_THE_STACK;
    const struct dm_spirv_function *function = &module->functions.items[index];
    for (uint32_t b = function->first_block; b < function->end_block; b++) {
        DM_SPIRV_EACH (instruction, module->blocks.items[b].label, module->blocks.items[b].terminator + 1) {
            if (dm_spirv_op(instruction) == SpvOpFunctionCall &&
                !reach(planner, dm_spirv_word(instruction, 3), call_depth + 1))
                return false;
            planner->nodes[b].may_stop |= may_stop(planner, instruction);
        }
        routine->may_stop |= planner->nodes[b].may_stop;
    }
    routine->state = REACHED;
    planner->callees_first[planner->reached++] = index;
    return true;
}

/* Any cycle through a block has an edge that leads back over it, in whatever order the blocks come. */
static void follow_edges(struct planner *planner, const struct dm_spirv_function *function)
{
    struct node *nodes = planner->nodes;
    for (uint32_t b = function->first_block; b < function->end_block; b++) {
        const uint32_t *terminator = planner->module->blocks.items[b].terminator;
        for (uint32_t i = 0, label; (label = dm_spirv_successor(planner->module, terminator, i)); i++) {
            uint32_t target = number_of(planner, label);
            nodes[target].predecessors++;
            if (target <= b) {
                nodes[target].depth++;
                nodes[b + 1].depth -= b + 1 < function->end_block;
            }
        }
    }
    for (uint32_t b = function->first_block + 1; b < function->end_block; b++)
        nodes[b].depth += nodes[b - 1].depth;
}

/* Whether every path from the end of `first` stays among the blocks after it until it arrives at `last`. */
static bool always_arrives(const struct planner *planner, uint32_t first, uint32_t last)
{
    if (last <= first || last - first > MAX_CONSTRUCT_BLOCKS)
        return false;
    for (uint32_t b = first; b < last; b++) {
        const uint32_t *terminator = planner->module->blocks.items[b].terminator;
        uint32_t op = dm_spirv_op(terminator);
        if ((b > first && planner->nodes[b].may_stop) || op == SpvOpReturn || op == SpvOpReturnValue)
            return false;
        for (uint32_t i = 0, label; (label = dm_spirv_successor(planner->module, terminator, i)); i++)
            if (number_of(planner, label) <= first || number_of(planner, label) > last)
                return false;
    }
    return true;
}

static bool is_loop_header(const struct dm_spirv_block *block)
{
    return block->merge && dm_spirv_op(block->merge) == SpvOpLoopMerge;
}

/* Finds the later block, if any, that executes once for each time that this one ends. */
static void find_twin(struct planner *planner, uint32_t b)
{
    const struct dm_spirv_block *blocks = planner->module->blocks.items, *header = &blocks[b];
    if (dm_spirv_op(blocks[b].terminator) == SpvOpBranch && dm_spirv_word(blocks[b].terminator, 1)) {
        uint32_t next = number_of(planner, blocks[b].terminator[1]);
        if (next > b && planner->nodes[next].predecessors == 1) {
            planner->nodes[next].twin = b + 1;
            return;
        }
        /* A loop that is entered from here alone is left as often as it is entered. */
        header = &blocks[next];
        if (next != b + 1 || !is_loop_header(header) || planner->nodes[next].predecessors != 2 ||
            planner->nodes[next].depth <= planner->nodes[b].depth)
            return;
    } else if (!header->merge || is_loop_header(header)) {
        return;
    }
    uint32_t merge = number_of(planner, header->merge[1]);
    if (!is_loop_header(&blocks[merge]) && always_arrives(planner, b, merge))
        planner->nodes[merge].twin = b + 1;
}

static bool add_spans(struct planner *planner, uint32_t function, uint32_t b)
{
    struct dm_spirv_plan *plan = planner->plan;
    const struct dm_spirv_block *block = &planner->module->blocks.items[b];
    struct node *node = &planner->nodes[b];
    node->first_span = plan->spans.count;

    for (const uint32_t *start = block->label, *last; start <= block->terminator;
         start = last + dm_spirv_length(last)) {
        uint32_t leader = plan->spans.count;
        if (start == block->label && node->twin) /* The twin's spans end where the next block's begin. */
            leader = plan->spans.items[planner->nodes[node->twin].first_span - 1].leader;
        if (!DM_PUSH(&plan->spans, (struct dm_spirv_span){.start = start,
                                                          .function = function,
                                                          .leader = leader,
                                                          .depth = (uint32_t)node->depth}))
            return DM_FAIL_MEMORY(planner->error);

        for (last = start;; last += dm_spirv_length(last)) {
            plan->has_side_effects |= dm_spirv_op(last) == SpvOpImageWrite;
            if (!dm_spirv_add_cost(planner->module, last, plan->spans.items[leader].cost))
                return DM_FAIL(planner->error,
                               "the size of a buffer access is not known before specialization");
            if (last == block->terminator || (node->may_stop && may_stop(planner, last)))
                break;
        }
        struct dm_spirv_span *span = &plan->spans.items[plan->spans.count - 1];
        span->end = last + dm_spirv_length(last);
        span->counted_before =
            last == block->terminator && block->merge && block->merge >= start ? block->merge : last;
    }
    return true;
}

static bool add_function(struct planner *planner, uint32_t index)
{
    const struct dm_spirv_function *function = &planner->module->functions.items[index];
    follow_edges(planner, function);
    for (uint32_t b = function->first_block; b < function->end_block; b++) {
        find_twin(planner, b);
        if (!add_spans(planner, index, b))
            return false;
    }
    return true;
}

/* Passes loop depths and the number of runs from callers down to callees. */
static void follow_calls(struct planner *planner)
{
    struct dm_spirv_plan *plan = planner->plan;
    planner->routines[planner->callees_first[planner->reached - 1]].runs = 1;
    for (uint32_t order = planner->reached; order--;) {
        uint32_t index = planner->callees_first[order];
        const struct routine *caller = &planner->routines[index];
        uint32_t s = planner->nodes[planner->module->functions.items[index].first_block].first_span;
        for (; s < plan->spans.count && plan->spans.items[s].function == index; s++) {
            struct dm_spirv_span *span = &plan->spans.items[s];
            span->depth = DM_MIN(span->depth + caller->depth, MAX_LOOP_DEPTH);
            DM_SPIRV_EACH (instruction, span->start, span->end) {
                if (dm_spirv_is_discard(dm_spirv_op(instruction)))
                    plan->discards = DM_MIN(plan->discards + caller->runs, NARROW_LIMIT);
                if (dm_spirv_op(instruction) != SpvOpFunctionCall)
                    continue;
                struct routine *callee = &planner->routines[number_of(planner, instruction[3])];
                callee->depth = DM_MAX(callee->depth, span->depth);
                callee->runs = DM_MIN(callee->runs + caller->runs, NARROW_LIMIT + 1);
            }
        }
    }
}

static bool try_narrow(struct dm_spirv_plan *plan, const struct dm_spirv_span *group, uint64_t runs)
{
    for (int counter = 0; counter < DM_SPIRV_COUNTER_COUNT; counter++)
        if (plan->narrow_limit[counter] + runs * group->cost[counter] > NARROW_LIMIT)
            return false;
    for (int counter = 0; counter < DM_SPIRV_COUNTER_COUNT; counter++)
        plan->narrow_limit[counter] += runs * group->cost[counter];
    return true;
}

/* The innermost loops run most often, so they get the cheapest method first. */
static bool choose_methods(struct planner *planner)
{
    struct dm_spirv_plan *plan = planner->plan;
    /* The multiplications are repeated before every discard. */
    uint32_t execution_counts = 0, allowed = MAX_EXECUTION_COUNTS / (1 + plan->discards);
    for (uint32_t depth = MAX_LOOP_DEPTH + 1; depth--;) {
        DM_EACH (group, &plan->spans) {
            if (group->depth != depth || dm_spirv_is_free(group->cost))
                continue;
            group->tally = plan->tally_count++;
            plan->has_side_effects |= group->cost[DM_SPIRV_BYTES_WRITTEN] || group->cost[DM_SPIRV_ATOMICS];
            if (!depth && try_narrow(plan, group, planner->routines[group->function].runs)) {
                group->method = DM_COUNT_NARROW;
                group->most_runs = planner->routines[group->function].runs;
                continue;
            }
            group->method = execution_counts++ < allowed ? DM_COUNT_EXECUTIONS : DM_COUNT_WIDE;
            for (int counter = 0; counter < DM_SPIRV_COUNTER_COUNT; counter++)
                if (group->cost[counter] == UINT32_MAX)
                    return DM_FAIL(planner->error, "one of its blocks does too much work to count");
        }
    }
    return true;
}

static bool make_plan(struct planner *planner)
{
    if (!reach(planner, planner->module->entry_point[2], 0))
        return false;
    for (uint32_t index = 0; index < planner->module->functions.count; index++)
        if (planner->routines[index].state == REACHED && !add_function(planner, index))
            return false;
    follow_calls(planner);
    return choose_methods(planner);
}

bool dm_spirv_plan_init(struct dm_spirv_plan *plan, const struct dm_spirv_module *module,
                        struct dm_error *error)
{
    *plan = (struct dm_spirv_plan){0};
    struct planner planner = {
        .module = module,
        .plan = plan,
        .error = error,
        .routines = calloc(module->functions.count, sizeof(struct routine)),
        .nodes = calloc(module->blocks.count + 1, sizeof(struct node)),
        .callees_first = calloc(module->functions.count, sizeof(uint32_t)),
    };
    bool is_planned = planner.routines && planner.nodes && planner.callees_first ? make_plan(&planner)
                                                                                 : DM_FAIL_MEMORY(error);
    free(planner.routines);
    free(planner.nodes);
    free(planner.callees_first);
    return is_planned;
}

void dm_spirv_plan_finish(struct dm_spirv_plan *plan)
{
    free(plan->spans.items);
}
