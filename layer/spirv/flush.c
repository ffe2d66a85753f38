#include "layer/spirv/flush.h"

/* These expect `writer` in scope. */
#define UINT(op, ...) DM_VALUE(writer, op, writer->uint_type, __VA_ARGS__)
#define BOOL(op, ...) DM_VALUE(writer, op, writer->bool_type, __VA_ARGS__)
#define CODE(op, ...) DM_EMIT(writer, CODE, op, __VA_ARGS__)
#define NUMBER(value) dm_spirv_uint(writer, value)

enum {
    TILE_SHIFT = 6, /* Fragments of one 64x64 tile share a shard. */
    NARROW_MASK = (1 << DM_SPIRV_NARROW_BITS) - 1,
};

/* A count in a shader. Without a high half, it is at most `limit`. */
struct sum {
    uint32_t low, high;
    uint32_t limit;
};

static uint32_t begin_if(struct dm_spirv_writer *writer, uint32_t condition)
{
    uint32_t then = dm_spirv_new_id(writer), merge = dm_spirv_new_id(writer);
    CODE(SelectionMerge, merge, SpvSelectionControlMaskNone);
    CODE(BranchConditional, condition, then, merge);
    CODE(Label, then);
    return merge;
}

static void end_if(struct dm_spirv_writer *writer, uint32_t merge)
{
    if (merge) {
        CODE(Branch, merge);
        CODE(Label, merge);
    }
}

static uint32_t one_if(struct dm_spirv_writer *writer, uint32_t condition)
{
    return UINT(Select, condition, NUMBER(1), NUMBER(0));
}

static struct sum add_sums(struct dm_spirv_writer *writer, struct sum a, struct sum b)
{
    struct sum sum = {.low = UINT(IAdd, a.low, b.low)};
    sum.high = one_if(writer, BOOL(ULessThan, sum.low, b.low));
    if (a.high)
        sum.high = UINT(IAdd, sum.high, a.high);
    if (b.high)
        sum.high = UINT(IAdd, sum.high, b.high);
    return sum;
}

static void add_to_variable(struct dm_spirv_writer *writer, uint32_t variable, uint32_t amount)
{
    CODE(Store, variable, UINT(IAdd, UINT(Load, variable), NUMBER(amount)));
}

static struct sum load_wide(const struct dm_spirv_counting *counting, int counter)
{
    struct dm_spirv_writer *writer = counting->writer;
    return (struct sum){.low = UINT(Load, counting->low[counter]),
                        .high = UINT(Load, counting->high[counter])};
}

void dm_spirv_count_group(const struct dm_spirv_counting *counting, const struct dm_spirv_span *group)
{
    struct dm_spirv_writer *writer = counting->writer;
    if (group->executions)
        add_to_variable(writer, group->executions, 1);
    for (int counter = 0; counter < DM_SPIRV_COUNTER_COUNT; counter++) {
        if (group->cost[counter] && group->method == DM_COUNT_NARROW) {
            add_to_variable(writer, counting->narrow[counter], group->cost[counter]);
        } else if (group->cost[counter] && group->method == DM_COUNT_WIDE) {
            struct sum cost = {.low = NUMBER(group->cost[counter])};
            struct sum sum = add_sums(writer, load_wide(counting, counter), cost);
            CODE(Store, counting->low[counter], sum.low);
            CODE(Store, counting->high[counter], sum.high);
        }
    }
}

/* One invocation's total. Its low half is 0 when the shader never adds to this counter. */
static struct sum total_of(const struct dm_spirv_counting *counting, int counter)
{
    struct dm_spirv_writer *writer = counting->writer;
    if (counter == DM_SPIRV_INVOCATIONS)
        return (struct sum){.low = NUMBER(1), .limit = 1};
    if (!counting->narrow[counter])
        return (struct sum){0};
    struct sum total = {.low = UINT(Load, counting->narrow[counter]),
                        .limit = counting->plan->narrow_limit[counter]};
    if (counting->low[counter])
        total = add_sums(writer, total, load_wide(counting, counter));
    DM_EACH (group, &counting->plan->spans) {
        if (group->method != DM_COUNT_EXECUTIONS || !group->cost[counter])
            continue;
        uint32_t pair = DM_VALUE(writer, UMulExtended, counting->pair_type, UINT(Load, group->executions),
                                 NUMBER(group->cost[counter]));
        struct sum product = {.low = UINT(CompositeExtract, pair, 0),
                              .high = UINT(CompositeExtract, pair, 1)};
        total = add_sums(writer, total, product);
    }
    return total;
}

static uint32_t reduce(struct dm_spirv_writer *writer, uint32_t value)
{
    return UINT(GroupNonUniformIAdd, NUMBER(SpvScopeSubgroup), SpvGroupOperationReduce, value);
}

/* Two parts of 24 bits, which is more than one invocation can count in days. */
static struct sum reduce_wide(struct dm_spirv_writer *writer, struct sum sum)
{
    uint32_t shift = NUMBER(DM_SPIRV_NARROW_BITS), rest = NUMBER(32 - DM_SPIRV_NARROW_BITS);
    uint32_t upper = UINT(ShiftRightLogical, sum.low, shift);
    if (sum.high)
        upper = UINT(BitwiseOr, upper, UINT(ShiftLeftLogical, sum.high, rest));
    upper = reduce(writer, upper);
    struct sum lower = {.low = reduce(writer, UINT(BitwiseAnd, sum.low, NUMBER(NARROW_MASK)))};
    struct sum shifted = {.low = UINT(ShiftLeftLogical, upper, shift),
                          .high = UINT(ShiftRightLogical, upper, rest)};
    return add_sums(writer, lower, shifted);
}

static uint32_t reduced_bits(struct sum sum)
{
    return sum.low && !sum.high ? 32 - __builtin_clz(sum.limit) + DM_SPIRV_SUBGROUP_BITS : 0;
}

/* Sums over the subgroup. Small counts share a word, and so a reduction. */
static void reduce_all(struct dm_spirv_writer *writer, struct sum *sums, uint32_t count)
{
    for (uint32_t first = 0, end = 0; first < count; first = end) {
        uint32_t word = NUMBER(0), used = 0;
        for (; end < count && used + reduced_bits(sums[end]) <= 32; used += reduced_bits(sums[end++]))
            if (reduced_bits(sums[end]))
                word = UINT(BitwiseOr, word, UINT(ShiftLeftLogical, sums[end].low, NUMBER(used)));
        word = used ? reduce(writer, word) : 0;

        for (uint32_t i = first, shift = 0; i < end; i++) {
            uint32_t bits = reduced_bits(sums[i]);
            if (bits)
                sums[i].low = UINT(BitFieldUExtract, word, NUMBER(shift), NUMBER(bits));
            else if (sums[i].low)
                sums[i] = reduce_wide(writer, sums[i]);
            shift += bits;
        }
    }
}

static uint32_t atomic_add(const struct dm_spirv_counting *counting, uint32_t memory, uint32_t cell,
                           uint32_t value)
{
    struct dm_spirv_writer *writer = counting->writer;
    /* Under the Vulkan memory model, the device scope is an optional feature. */
    uint32_t scope = writer->module->has_vulkan_memory_model ? SpvScopeQueueFamily : SpvScopeDevice;
    uint32_t pointer = DM_VALUE(writer, AccessChain, counting->cell_type, memory, NUMBER(0), cell);
    return UINT(AtomicIAdd, pointer, NUMBER(scope), NUMBER(SpvMemorySemanticsMaskNone), value);
}

/* Adds to the 64-bit count whose low half is `cell`. */
static void publish(const struct dm_spirv_counting *counting, uint32_t memory, uint32_t cell, struct sum sum)
{
    struct dm_spirv_writer *writer = counting->writer;
    uint32_t any = sum.high ? UINT(BitwiseOr, sum.low, sum.high) : sum.low;
    uint32_t skip = begin_if(writer, BOOL(INotEqual, any, NUMBER(0)));
    struct sum before = {.low = atomic_add(counting, memory, cell, sum.low)};
    uint32_t high = add_sums(writer, before, sum).high;
    uint32_t no_carry = begin_if(writer, BOOL(INotEqual, high, NUMBER(0)));
    atomic_add(counting, memory, UINT(IAdd, cell, NUMBER(1)), high);
    end_if(writer, no_carry);
    end_if(writer, skip);
}

static uint32_t begin_elected(const struct dm_spirv_counting *counting)
{
    struct dm_spirv_writer *writer = counting->writer;
    return counting->uses_subgroups ? begin_if(writer, BOOL(GroupNonUniformElect, NUMBER(SpvScopeSubgroup)))
                                    : 0;
}

/* A second variable for a built-in is invalid, and one inside a block is not worth reaching. */
static bool can_load_built_in(const struct dm_spirv_module *module, uint32_t built_in)
{
    DM_SPIRV_EACH (note, module->preamble, module->globals)
        if (dm_spirv_op(note) == SpvOpMemberDecorate && dm_spirv_word(note, 3) == SpvDecorationBuiltIn &&
            dm_spirv_word(note, 4) == built_in)
            return false;
    return true;
}

/* Uses the entry point's own variable, and that one's type, if it has one. */
static uint32_t load_built_in(struct dm_spirv_writer *writer, uint32_t built_in, uint32_t *type)
{
    const struct dm_spirv_module *module = writer->module;
    DM_SPIRV_EACH (note, module->preamble, module->globals) {
        if (dm_spirv_op(note) == SpvOpDecorate && dm_spirv_word(note, 2) == SpvDecorationBuiltIn &&
            dm_spirv_word(note, 3) == built_in && dm_spirv_in_interface(module, note[1])) {
            *type = dm_spirv_word(dm_spirv_type_of(module, note[1]), 3);
            return DM_VALUE(writer, Load, *type, note[1]);
        }
    }
    uint32_t variable = DM_GLOBAL(writer, Variable, DM_TYPE(writer, Pointer, SpvStorageClassInput, *type),
                                  SpvStorageClassInput);
    DM_EMIT(writer, DECORATIONS, Decorate, variable, SpvDecorationBuiltIn, built_in);
    dm_spirv_list(writer, variable, SpvStorageClassInput);
    return DM_VALUE(writer, Load, *type, variable);
}

/* A number that differs between neighbouring tiles or workgroups, or 0 when there is none. */
static uint32_t neighbourhood(const struct dm_spirv_counting *counting)
{
    struct dm_spirv_writer *writer = counting->writer;
    uint32_t x, y;
    if (counting->options->stage == DM_SPIRV_FRAGMENT &&
        can_load_built_in(writer->module, SpvBuiltInFragCoord)) {
        uint32_t real = DM_BASIC_TYPE(writer, Float, 32), type = DM_BASIC_TYPE(writer, Vector, real, 4);
        uint32_t position = load_built_in(writer, SpvBuiltInFragCoord, &type), shift = NUMBER(TILE_SHIFT);
        x = UINT(ShiftRightLogical, UINT(ConvertFToU, DM_VALUE(writer, CompositeExtract, real, position, 0)),
                 shift);
        y = UINT(ShiftRightLogical, UINT(ConvertFToU, DM_VALUE(writer, CompositeExtract, real, position, 1)),
                 shift);
    } else if (counting->options->stage == DM_SPIRV_COMPUTE &&
               can_load_built_in(writer->module, SpvBuiltInWorkgroupId)) {
        uint32_t uvec3 = DM_BASIC_TYPE(writer, Vector, writer->uint_type, 3), type = uvec3;
        uint32_t group = load_built_in(writer, SpvBuiltInWorkgroupId, &type);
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

static void flush_counters(const struct dm_spirv_counting *counting)
{
    struct dm_spirv_writer *writer = counting->writer;
    struct sum sums[DM_SPIRV_COUNTER_COUNT];
    for (int counter = 0; counter < DM_SPIRV_COUNTER_COUNT; counter++)
        sums[counter] = total_of(counting, counter);
    if (counting->uses_subgroups)
        reduce_all(writer, sums, DM_SPIRV_COUNTER_COUNT);

    uint32_t others = begin_elected(counting);
    uint32_t address = dm_spirv_push_block_load(counting->push_block, writer);
    uint32_t memory = DM_VALUE(writer, Bitcast, counting->memory_type, address), row = first_cell(counting);
    for (int counter = 0; counter < DM_SPIRV_COUNTER_COUNT; counter++)
        if (sums[counter].low)
            publish(counting, memory, UINT(IAdd, row, NUMBER(2 * counter)), sums[counter]);
    end_if(writer, others);
}

/* A loop over a copy of the tallies, so that the driver has little to compile however many there are. */
static void flush_tallies(const struct dm_spirv_counting *counting, uint32_t copy, uint32_t index)
{
    struct dm_spirv_writer *writer = counting->writer;
    uint32_t element = DM_TYPE(writer, Pointer, SpvStorageClassFunction, writer->uint_type);
    DM_EACH (group, &counting->plan->spans)
        if (group->executions)
            CODE(Store, DM_VALUE(writer, AccessChain, element, copy, NUMBER(group->tally)),
                 UINT(Load, group->executions));
    uint32_t address =
        DM_GLOBAL(writer, ConstantComposite, writer->uvec2_type, NUMBER((uint32_t)counting->tally_address),
                  NUMBER(counting->tally_address >> 32));
    uint32_t memory = DM_VALUE(writer, Bitcast, counting->memory_type, address);

    uint32_t header = dm_spirv_new_id(writer), body = dm_spirv_new_id(writer);
    uint32_t next = dm_spirv_new_id(writer), done = dm_spirv_new_id(writer);
    CODE(Branch, header);
    CODE(Label, header);
    uint32_t tally = UINT(Load, index), remains = BOOL(ULessThan, tally, NUMBER(counting->plan->tally_count));
    CODE(LoopMerge, done, next, SpvLoopControlDontUnrollMask);
    CODE(BranchConditional, remains, body, done);

    CODE(Label, body);
    struct sum sum = {.low = UINT(Load, DM_VALUE(writer, AccessChain, element, copy, tally))};
    if (counting->uses_subgroups)
        sum = reduce_wide(writer, sum);
    uint32_t others = begin_elected(counting);
    publish(counting, memory, UINT(IAdd, tally, tally), sum);
    end_if(writer, others);
    CODE(Branch, next);

    CODE(Label, next);
    add_to_variable(writer, index, 1);
    CODE(Branch, header);
    CODE(Label, done);
}

static const uint32_t *old_entry(const struct dm_spirv_writer *writer)
{
    return dm_spirv_definition(writer->module, writer->module->entry_point[2]);
}

static void begin_function(struct dm_spirv_writer *writer, uint32_t id)
{
    CODE(Function, old_entry(writer)[1], id, SpvFunctionControlMaskNone, old_entry(writer)[4]);
    CODE(Label, dm_spirv_new_id(writer));
}

static void end_function(struct dm_spirv_writer *writer)
{
    dm_spirv_begin(writer, DM_SECTION_CODE, SpvOpReturn, 0);
    dm_spirv_begin(writer, DM_SECTION_CODE, SpvOpFunctionEnd, 0);
}

static uint32_t local_variable(struct dm_spirv_writer *writer, uint32_t type)
{
    return DM_VALUE(writer, Variable, DM_TYPE(writer, Pointer, SpvStorageClassFunction, type),
                    SpvStorageClassFunction);
}

static void define_flush(const struct dm_spirv_counting *counting)
{
    struct dm_spirv_writer *writer = counting->writer;
    begin_function(writer, counting->flush_function);
    uint32_t copy = 0, index = 0, silent = 0;
    if (counting->tally_address) {
        copy = local_variable(writer,
                              DM_TYPE(writer, Array, writer->uint_type, NUMBER(counting->plan->tally_count)));
        index = local_variable(writer, writer->uint_type);
        CODE(Store, index, NUMBER(0));
    }
    /* A helper's atomics have no effect, so it must not be the one elected. */
    if (counting->is_silent) {
        silent = begin_if(writer, BOOL(IEqual, UINT(Load, counting->is_silent), NUMBER(0)));
        CODE(Store, counting->is_silent, NUMBER(1));
    }
    flush_counters(counting);
    if (counting->tally_address)
        flush_tallies(counting, copy, index);
    end_if(writer, silent);
    end_function(writer);
}

void dm_spirv_call_flush(const struct dm_spirv_counting *counting)
{
    DM_VALUE(counting->writer, FunctionCall, old_entry(counting->writer)[1], counting->flush_function);
}

void dm_spirv_counting_define(const struct dm_spirv_counting *counting)
{
    struct dm_spirv_writer *writer = counting->writer;
    define_flush(counting);

    begin_function(writer, counting->entry_function);
    if (counting->is_silent && counting->uses_subgroups) {
        uint32_t type = writer->bool_type;
        CODE(Store, counting->is_silent,
             one_if(writer, load_built_in(writer, SpvBuiltInHelperInvocation, &type)));
    }
    DM_VALUE(writer, FunctionCall, old_entry(writer)[1], old_entry(writer)[2]);
    dm_spirv_call_flush(counting);
    end_function(writer);
}

static void declare_memory(struct dm_spirv_counting *counting)
{
    struct dm_spirv_writer *writer = counting->writer;
    uint32_t cells = DM_TYPE(writer, RuntimeArray, writer->uint_type), block = DM_TYPE(writer, Struct, cells);
    DM_EMIT(writer, DECORATIONS, Decorate, cells, SpvDecorationArrayStride, sizeof(uint32_t));
    DM_EMIT(writer, DECORATIONS, Decorate, block, SpvDecorationBlock);
    DM_EMIT(writer, DECORATIONS, MemberDecorate, block, 0, SpvDecorationOffset, 0);
    counting->memory_type = DM_TYPE(writer, Pointer, SpvStorageClassPhysicalStorageBuffer, block);
    counting->cell_type = DM_TYPE(writer, Pointer, SpvStorageClassPhysicalStorageBuffer, writer->uint_type);
}

void dm_spirv_counting_declare(struct dm_spirv_counting *counting)
{
    struct dm_spirv_writer *writer = counting->writer;
    bool is_fragment = counting->options->stage == DM_SPIRV_FRAGMENT;
    counting->uses_subgroups =
        counting->options->subgroups &&
        (!is_fragment || can_load_built_in(writer->module, SpvBuiltInHelperInvocation));
    counting->entry_function = dm_spirv_new_id(writer);
    counting->flush_function = dm_spirv_new_id(writer);
    counting->is_silent = is_fragment ? dm_spirv_private(writer) : 0;
    counting->pair_type = DM_TYPE(writer, Struct, writer->uint_type, writer->uint_type);
    declare_memory(counting);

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
