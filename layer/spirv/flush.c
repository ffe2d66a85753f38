#include "layer/spirv/flush.h"

#include "layer/spirv/code.h"

enum {
    TILE_SHIFT = 6,            /* Fragments of one 64x64 tile share a shard. */
    MAX_REDUCING_DISCARDS = 4, /* LLVM's compile time grows steeply with the number of reductions. */
    MAX_BATCHED_TALLIES = 12,
    NARROW_MASK = (1 << DM_SPIRV_NARROW_BITS) - 1,
};

static struct dm_spirv_sum load_wide(const struct dm_spirv_counting *counting, int counter)
{
    struct dm_spirv_writer *writer = counting->writer;
    return (struct dm_spirv_sum){.low = UINT(Load, counting->low[counter]),
                                 .high = UINT(Load, counting->high[counter])};
}

void dm_spirv_count_group(const struct dm_spirv_counting *counting, const struct dm_spirv_span *group)
{
    struct dm_spirv_writer *writer = counting->writer;
    if (group->executions)
        dm_spirv_add_to_variable(writer, group->executions, 1);
    for (int counter = 0; counter < DM_SPIRV_COUNTER_COUNT; counter++) {
        if (group->cost[counter] && group->method == DM_COUNT_NARROW) {
            dm_spirv_add_to_variable(writer, counting->narrow[counter], group->cost[counter]);
        } else if (group->cost[counter] && group->method == DM_COUNT_WIDE) {
            struct dm_spirv_sum cost = {.low = NUMBER(group->cost[counter])};
            struct dm_spirv_sum sum = dm_spirv_add_sums(writer, load_wide(counting, counter), cost);
            CODE(Store, counting->low[counter], sum.low);
            CODE(Store, counting->high[counter], sum.high);
        }
    }
}

static struct dm_spirv_sum total_of(const struct dm_spirv_counting *counting, int counter)
{
    struct dm_spirv_writer *writer = counting->writer;
    if (counter == DM_SPIRV_INVOCATIONS)
        return (struct dm_spirv_sum){.low = NUMBER(1), .limit = 1};
    struct dm_spirv_sum total = {.low = UINT(Load, counting->narrow[counter]),
                                 .limit = counting->plan->narrow_limit[counter]};
    if (counting->low[counter])
        total = dm_spirv_add_sums(writer, total, load_wide(counting, counter));
    DM_EACH (group, &counting->plan->spans) {
        if (group->method != DM_COUNT_EXECUTIONS || !group->cost[counter])
            continue;
        uint32_t pair = DM_VALUE(writer, UMulExtended, counting->pair_type, UINT(Load, group->executions),
                                 NUMBER(group->cost[counter]));
        struct dm_spirv_sum product = {.low = UINT(CompositeExtract, pair, 0),
                                       .high = UINT(CompositeExtract, pair, 1)};
        total = dm_spirv_add_sums(writer, total, product);
    }
    return total;
}

static uint32_t reduce(struct dm_spirv_writer *writer, uint32_t value)
{
    return UINT(GroupNonUniformIAdd, NUMBER(SpvScopeSubgroup), SpvGroupOperationReduce, value);
}

static uint32_t reduced_bits(const struct dm_spirv_sum *sum)
{
    return 32 - __builtin_clz(sum->high ? NARROW_MASK : sum->limit) + DM_SPIRV_SUBGROUP_BITS;
}

/* Replaces the low halves with their sums over the subgroup. Small ones share a word, and so a reduction. */
static void reduce_all(struct dm_spirv_writer *writer, struct dm_spirv_sum *sums, uint32_t count,
                       uint32_t is_alone)
{
    for (uint32_t first = 0, end = 0; first < count; first = end) {
        uint32_t word = sums[first].low, used = reduced_bits(&sums[end++]);
        for (; end < count && used + reduced_bits(&sums[end]) <= 32; used += reduced_bits(&sums[end++]))
            word = UINT(BitwiseOr, word, UINT(ShiftLeftLogical, sums[end].low, NUMBER(used)));
        word = reduce(writer, dm_spirv_choose(writer, is_alone, NUMBER(0), word));

        for (uint32_t i = first, shift = 0; i < end; shift += reduced_bits(&sums[i++])) {
            uint32_t mask = NUMBER((1U << reduced_bits(&sums[i])) - 1);
            uint32_t reduced = UINT(BitwiseAnd, UINT(ShiftRightLogical, word, NUMBER(shift)), mask);
            sums[i].low = dm_spirv_choose(writer, is_alone, sums[i].low, reduced);
        }
    }
}

/* Whether the invocation counted too much to join a reduction, or 0 when it cannot have. */
static uint32_t exceeds_narrow(struct dm_spirv_writer *writer, const struct dm_spirv_sum *sums,
                               uint32_t count)
{
    uint32_t excess = 0;
    for (const struct dm_spirv_sum *sum = sums; sum < sums + count; sum++) {
        if (!sum->high)
            continue;
        uint32_t own =
            UINT(BitwiseOr, sum->high, UINT(ShiftRightLogical, sum->low, NUMBER(DM_SPIRV_NARROW_BITS)));
        excess = excess ? UINT(BitwiseOr, excess, own) : own;
    }
    return excess ? BOOL(INotEqual, excess, NUMBER(0)) : 0;
}

/* The flush function's own. */
struct locals {
    uint32_t index, half, amount;
    uint32_t tallies; /* 0 without a loop over them. */
};

/*
 * Adds to the 64-bit count whose low half is `cell`. The carry is a second round of one atomic instruction:
 * lavapipe pays for an instruction that no invocation reaches.
 */
static void publish(const struct dm_spirv_counting *counting, const struct locals *locals, uint32_t array,
                    uint32_t cell, struct dm_spirv_sum sum)
{
    struct dm_spirv_writer *writer = counting->writer;
    uint32_t any = sum.high ? UINT(BitwiseOr, sum.low, sum.high) : sum.low;
    uint32_t skip = dm_spirv_begin_if(writer, BOOL(INotEqual, any, NUMBER(0)));
    CODE(Store, locals->amount, sum.low);
    struct dm_spirv_loop half = dm_spirv_begin_loop(writer, locals->half, NUMBER(0));
    struct dm_spirv_sum before = {.low = dm_spirv_atomic(counting->memory, SpvOpAtomicIAdd, array,
                                                         UINT(IAdd, cell, half.index),
                                                         UINT(Load, locals->amount))};
    uint32_t high = dm_spirv_add_sums(writer, before, sum).high;
    CODE(Store, locals->amount, high);
    dm_spirv_end_loop(writer, half, UINT(Select, BOOL(IEqual, high, NUMBER(0)), NUMBER(2), NUMBER(1)), 2);
    dm_spirv_continue_at(writer, skip);
}

/* A number that differs between neighbouring tiles or workgroups, or 0 when there is none. */
static uint32_t neighbourhood(const struct dm_spirv_counting *counting)
{
    struct dm_spirv_writer *writer = counting->writer;
    uint32_t x, y;
    if (counting->options->stage == DM_SPIRV_FRAGMENT &&
        dm_spirv_can_load_built_in(writer->module, SpvBuiltInFragCoord)) {
        struct dm_spirv_pixel pixel = dm_spirv_load_pixel(writer);
        x = UINT(ShiftRightLogical, pixel.x, NUMBER(TILE_SHIFT));
        y = UINT(ShiftRightLogical, pixel.y, NUMBER(TILE_SHIFT));
    } else if (counting->options->stage == DM_SPIRV_COMPUTE &&
               dm_spirv_can_load_built_in(writer->module, SpvBuiltInWorkgroupId)) {
        uint32_t uvec3 = DM_BASIC_TYPE(writer, Vector, writer->uint_type, 3), type = uvec3;
        uint32_t group = dm_spirv_load_built_in(writer, SpvBuiltInWorkgroupId, &type);
        if (type != uvec3)
            group = DM_VALUE(writer, Bitcast, uvec3, group);
        x = UINT(CompositeExtract, group, 0);
        y = UINT(CompositeExtract, group, 1);
    } else {
        return 0;
    }
    return UINT(IAdd, x, UINT(IAdd, y, y));
}

static uint32_t first_cell(const struct dm_spirv_counting *counting)
{
    struct dm_spirv_writer *writer = counting->writer;
    enum dm_spirv_stage stage = counting->options->stage;
    uint32_t cells_per_row = 2 * DM_SPIRV_COUNTER_COUNT;
    uint32_t cell = NUMBER(dm_spirv_row(stage, 0) * cells_per_row), place = neighbourhood(counting);
    if (!place)
        return cell;
    uint32_t chosen = UINT(BitwiseAnd, place, NUMBER(DM_SPIRV_SHARDS - 1));
    for (uint32_t shard = 1; shard < DM_SPIRV_SHARDS; shard++)
        cell = UINT(Select, BOOL(IEqual, chosen, NUMBER(shard)),
                    NUMBER(dm_spirv_row(stage, shard) * cells_per_row), cell);
    return cell;
}

/* What a flush adds to memory: the counters that the shader can change, then perhaps its tallies. */
struct batch {
    struct dm_spirv_sum sums[DM_SPIRV_COUNTER_COUNT + MAX_BATCHED_TALLIES];
    uint32_t indices[DM_SPIRV_COUNTER_COUNT + MAX_BATCHED_TALLIES];
    uint32_t counter_count, count;
};

/* Several copies of the loop over the tallies keep lavapipe 22.3 compiling for a very long time. */
bool dm_spirv_can_tally(const struct dm_spirv_plan *plan)
{
    uint32_t limit = plan->discards == 0 ? 1024 : plan->discards == 1 ? 64 : MAX_BATCHED_TALLIES;
    return plan->tally_count && plan->tally_count <= limit;
}

static bool has_tally_loop(const struct dm_spirv_counting *counting)
{
    return counting->tally_address && counting->plan->tally_count > MAX_BATCHED_TALLIES;
}

static void gather(const struct dm_spirv_counting *counting, struct batch *batch)
{
    struct dm_spirv_writer *writer = counting->writer;
    for (int counter = 0; counter < DM_SPIRV_COUNTER_COUNT; counter++) {
        if (counter == DM_SPIRV_INVOCATIONS || counting->narrow[counter]) {
            batch->indices[batch->count] = counter;
            batch->sums[batch->count++] = total_of(counting, counter);
        }
    }
    batch->counter_count = batch->count;
    if (!counting->tally_address || has_tally_loop(counting))
        return;
    DM_EACH (group, &counting->plan->spans) {
        if (!group->executions)
            continue;
        batch->indices[batch->count] = group->tally;
        batch->sums[batch->count++] = (struct dm_spirv_sum){.low = UINT(Load, group->executions),
                                                            .high = group->most_runs ? 0 : NUMBER(0),
                                                            .limit = group->most_runs};
    }
}

/* The memory that an entry of the batch goes to. */
static uint32_t memory_for(const struct dm_spirv_counting *counting, uint32_t is_tally)
{
    struct dm_spirv_address address = dm_spirv_slot_address(counting->memory),
                            tallies = dm_spirv_fixed_address(counting->memory, counting->tally_address);
    for (uint32_t half = 0; half < 2; half++)
        address.halves[half] =
            dm_spirv_choose(counting->writer, is_tally, tallies.halves[half], address.halves[half]);
    return dm_spirv_array_at(counting->memory, address);
}

/*
 * Once every invocation of a subgroup knows the sums, the first adds the first of them, the second the next,
 * and so on. One atomic instruction thus serves them all, which is quick both to run and to compile.
 */
static void flush_batch(const struct dm_spirv_counting *counting, const struct locals *locals)
{
    struct dm_spirv_writer *writer = counting->writer;
    struct batch batch = {0};
    gather(counting, &batch);
    struct dm_spirv_sum *sums = batch.sums;
    uint32_t count = batch.count;
    uint32_t rank = NUMBER(0);
    if (counting->uses_subgroups) {
        uint32_t is_alone = exceeds_narrow(writer, sums, count);
        reduce_all(writer, sums, count, is_alone);
        rank = UINT(GroupNonUniformIAdd, NUMBER(SpvScopeSubgroup), SpvGroupOperationExclusiveScan,
                    dm_spirv_choose(writer, is_alone, NUMBER(0), NUMBER(1)));
        rank = dm_spirv_choose(writer, is_alone, NUMBER(0), rank);
    }
    uint32_t row = first_cell(counting);

    struct dm_spirv_loop loop = dm_spirv_begin_loop(writer, locals->index, rank);
    struct dm_spirv_sum chosen = {.low = NUMBER(0), .high = NUMBER(0)};
    uint32_t cell = NUMBER(0);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t is_mine = BOOL(IEqual, loop.index, NUMBER(i));
        cell = dm_spirv_choose(writer, is_mine, NUMBER(2 * batch.indices[i]), cell);
        chosen.low = dm_spirv_choose(writer, is_mine, sums[i].low, chosen.low);
        if (sums[i].high)
            chosen.high = dm_spirv_choose(writer, is_mine, sums[i].high, chosen.high);
    }
    uint32_t is_tally =
        count > batch.counter_count ? BOOL(UGreaterThanEqual, loop.index, NUMBER(batch.counter_count)) : 0;
    cell = UINT(IAdd, dm_spirv_choose(writer, is_tally, NUMBER(0), row), cell);
    publish(counting, locals, memory_for(counting, is_tally), cell, chosen);
    dm_spirv_end_loop(writer, loop, sums[DM_SPIRV_INVOCATIONS].low, count);
}

/* A loop over a copy of the tallies, so that the driver has little to compile however many there are. */
static void flush_tallies(const struct dm_spirv_counting *counting, const struct locals *locals)
{
    struct dm_spirv_writer *writer = counting->writer;
    uint32_t copy = locals->tallies;
    uint32_t element = DM_TYPE(writer, Pointer, SpvStorageClassFunction, writer->uint_type);
    DM_EACH (group, &counting->plan->spans)
        if (group->executions)
            CODE(Store, DM_VALUE(writer, AccessChain, element, copy, NUMBER(group->tally)),
                 UINT(Load, group->executions));
    uint32_t array = dm_spirv_array_at(counting->memory,
                                       dm_spirv_fixed_address(counting->memory, counting->tally_address));

    struct dm_spirv_loop loop = dm_spirv_begin_loop(writer, locals->index, NUMBER(0));
    struct dm_spirv_sum sum = {.low = UINT(Load, DM_VALUE(writer, AccessChain, element, copy, loop.index))};
    if (counting->uses_subgroups) {
        uint32_t shared = reduce(writer, UINT(BitwiseAnd, sum.low, NUMBER(NARROW_MASK)));
        uint32_t is_elected = BOOL(GroupNonUniformElect, NUMBER(SpvScopeSubgroup));
        sum.low = UINT(BitwiseAnd, sum.low, NUMBER(~(uint32_t)NARROW_MASK));
        sum = dm_spirv_add_sums(
            writer, sum,
            (struct dm_spirv_sum){.low = dm_spirv_choose(writer, is_elected, shared, NUMBER(0))});
    }
    publish(counting, locals, array, UINT(IAdd, loop.index, loop.index), sum);
    dm_spirv_end_loop(writer, loop, NUMBER(1), counting->plan->tally_count);
}

void dm_spirv_define_flush(const struct dm_spirv_counting *counting)
{
    struct dm_spirv_writer *writer = counting->writer;
    dm_spirv_begin_function(writer, counting->flush_function);
    struct locals locals = {.index = dm_spirv_local(writer, writer->uint_type)};
    locals.half = dm_spirv_local(writer, writer->uint_type);
    locals.amount = dm_spirv_local(writer, writer->uint_type);
    uint32_t silent = 0;
    if (has_tally_loop(counting))
        locals.tallies = dm_spirv_local(
            writer, DM_TYPE(writer, Array, writer->uint_type, NUMBER(counting->plan->tally_count)));
    /* A helper's atomics have no effect, so it must not take part. */
    if (counting->is_silent) {
        silent = dm_spirv_begin_if(writer, BOOL(IEqual, UINT(Load, counting->is_silent), NUMBER(0)));
        CODE(Store, counting->is_silent, NUMBER(1));
    }
    flush_batch(counting, &locals);
    if (has_tally_loop(counting))
        flush_tallies(counting, &locals);
    if (silent)
        dm_spirv_continue_at(writer, silent);
    dm_spirv_end_function(writer);
}

void dm_spirv_counting_begin(const struct dm_spirv_counting *counting)
{
    struct dm_spirv_writer *writer = counting->writer;
    if (counting->options->stage == DM_SPIRV_FRAGMENT && counting->uses_subgroups) {
        uint32_t type = writer->bool_type;
        CODE(Store, counting->is_silent,
             dm_spirv_one_if(writer, dm_spirv_load_built_in(writer, SpvBuiltInHelperInvocation, &type)));
    }
}

void dm_spirv_counting_declare(struct dm_spirv_counting *counting)
{
    struct dm_spirv_writer *writer = counting->writer;
    bool is_fragment = counting->options->stage == DM_SPIRV_FRAGMENT;
    counting->uses_subgroups =
        counting->options->subgroups && counting->plan->discards <= MAX_REDUCING_DISCARDS &&
        (!is_fragment || dm_spirv_can_load_built_in(writer->module, SpvBuiltInHelperInvocation));
    counting->flush_function = dm_spirv_new_id(writer);
    /* Where OpEmitMeshTasksEXT only returns from its function, the closing flush would count again. */
    bool may_flush_twice = is_fragment || counting->options->stage == DM_SPIRV_TASK;
    counting->is_silent = may_flush_twice ? dm_spirv_private(writer) : 0;
    counting->pair_type = DM_TYPE(writer, Struct, writer->uint_type, writer->uint_type);

    DM_EACH (group, &counting->plan->spans) {
        if (group->method == DM_COUNT_EXECUTIONS || (group->method && counting->tally_address))
            group->executions = dm_spirv_private(writer);
        for (int counter = 0; counter < DM_SPIRV_COUNTER_COUNT; counter++) {
            if (group->cost[counter] && !counting->narrow[counter])
                counting->narrow[counter] = dm_spirv_private(writer);
            if (group->cost[counter] && group->method == DM_COUNT_WIDE && !counting->low[counter]) {
                counting->low[counter] = dm_spirv_private(writer);
                counting->high[counter] = dm_spirv_private(writer);
            }
        }
    }
}
