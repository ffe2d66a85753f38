#include "layer/spirv/memory.h"

#include "layer/spirv/code.h"

static uint32_t declare_block(struct dm_spirv_writer *writer, uint32_t member)
{
    uint32_t block = DM_TYPE(writer, Struct, member);
    DM_EMIT(writer, DECORATIONS, Decorate, block, SpvDecorationBlock);
    DM_EMIT(writer, DECORATIONS, MemberDecorate, block, 0, SpvDecorationOffset, 0);
    return block;
}

static uint32_t declare_uniform(struct dm_spirv_writer *writer, uint32_t set)
{
    uint32_t type =
        DM_TYPE(writer, Pointer, SpvStorageClassUniform, declare_block(writer, writer->uvec2_type));
    uint32_t variable = DM_GLOBAL(writer, Variable, type, SpvStorageClassUniform);
    DM_EMIT(writer, DECORATIONS, Decorate, variable, SpvDecorationDescriptorSet, set);
    DM_EMIT(writer, DECORATIONS, Decorate, variable, SpvDecorationBinding, 0);
    dm_spirv_list(writer, variable, SpvStorageClassUniform);
    return variable;
}

bool dm_spirv_memory_init(struct dm_spirv_memory *memory, struct dm_spirv_writer *writer,
                          const struct dm_spirv_plan *plan, const struct dm_spirv_options *options,
                          struct dm_error *error)
{
    *memory = (struct dm_spirv_memory){.writer = writer, .options = options};
    uint32_t cells = DM_TYPE(writer, RuntimeArray, writer->uint_type);
    DM_EMIT(writer, DECORATIONS, Decorate, cells, SpvDecorationArrayStride, sizeof(uint32_t));
    memory->array_type =
        DM_TYPE(writer, Pointer, SpvStorageClassPhysicalStorageBuffer, declare_block(writer, cells));
    memory->cell_type = DM_TYPE(writer, Pointer, SpvStorageClassPhysicalStorageBuffer, writer->uint_type);
    if (options->uses_set)
        memory->uniform = declare_uniform(writer, options->set);
    return options->uses_set || options->mailbox ||
           dm_spirv_push_block_init(&memory->push_block, writer, plan, options->push_offset, error);
}

struct dm_spirv_address dm_spirv_fixed_address(const struct dm_spirv_memory *memory, uint64_t address)
{
    struct dm_spirv_writer *writer = memory->writer;
    uint32_t low = NUMBER((uint32_t)address);
    return (struct dm_spirv_address){{low, NUMBER(address >> 32)}};
}

uint32_t dm_spirv_array_at(const struct dm_spirv_memory *memory, struct dm_spirv_address address)
{
    struct dm_spirv_writer *writer = memory->writer;
    return DM_VALUE(
        writer, Bitcast, memory->array_type,
        DM_VALUE(writer, CompositeConstruct, writer->uvec2_type, address.halves[0], address.halves[1]));
}

static uint32_t pointer_to(const struct dm_spirv_memory *memory, uint32_t array, uint32_t cell)
{
    struct dm_spirv_writer *writer = memory->writer;
    return DM_VALUE(writer, AccessChain, memory->cell_type, array, NUMBER(0), cell);
}

uint32_t dm_spirv_read_word(const struct dm_spirv_memory *memory, uint32_t array, size_t offset)
{
    struct dm_spirv_writer *writer = memory->writer;
    return UINT(Load, pointer_to(memory, array, NUMBER(offset / sizeof(uint32_t))),
                SpvMemoryAccessAlignedMask, sizeof(uint32_t));
}

struct dm_spirv_address dm_spirv_read_address(const struct dm_spirv_memory *memory, uint32_t array,
                                              size_t offset)
{
    uint32_t low = dm_spirv_read_word(memory, array, offset);
    return (struct dm_spirv_address){{low, dm_spirv_read_word(memory, array, offset + sizeof(uint32_t))}};
}

static uint32_t load_uniform(const struct dm_spirv_memory *memory)
{
    struct dm_spirv_writer *writer = memory->writer;
    uint32_t type = DM_TYPE(writer, Pointer, SpvStorageClassUniform, writer->uvec2_type);
    return DM_VALUE(writer, Load, writer->uvec2_type,
                    DM_VALUE(writer, AccessChain, type, memory->uniform, NUMBER(0)));
}

struct dm_spirv_address dm_spirv_handed_address(const struct dm_spirv_memory *memory)
{
    struct dm_spirv_writer *writer = memory->writer;
    if (memory->options->mailbox)
        return dm_spirv_read_address(
            memory, dm_spirv_array_at(memory, dm_spirv_fixed_address(memory, memory->options->mailbox)), 0);
    uint32_t pair =
        memory->uniform ? load_uniform(memory) : dm_spirv_push_block_load(&memory->push_block, writer);
    uint32_t low = UINT(CompositeExtract, pair, 0);
    return (struct dm_spirv_address){{low, UINT(CompositeExtract, pair, 1)}};
}

struct dm_spirv_address dm_spirv_slot_address(const struct dm_spirv_memory *memory)
{
    struct dm_spirv_address handed = dm_spirv_handed_address(memory);
    if (memory->options->purpose == DM_SPIRV_COUNTS)
        return handed;
    return dm_spirv_read_address(memory, dm_spirv_array_at(memory, handed),
                                 offsetof(struct dm_spirv_ticket, slot));
}

/* Under the Vulkan memory model, the device scope is an optional feature. */
static uint32_t widest_scope(struct dm_spirv_writer *writer)
{
    return NUMBER(writer->module->has_vulkan_memory_model ? SpvScopeQueueFamily : SpvScopeDevice);
}

uint32_t dm_spirv_atomic(const struct dm_spirv_memory *memory, SpvOp op, uint32_t array, uint32_t cell,
                         uint32_t value)
{
    struct dm_spirv_writer *writer = memory->writer;
    return dm_spirv_emit_result(writer, DM_SECTION_CODE, op, writer->uint_type,
                                DM_WORDS(pointer_to(memory, array, cell), widest_scope(writer),
                                         NUMBER(SpvMemorySemanticsMaskNone), value));
}

uint32_t dm_spirv_claim(const struct dm_spirv_memory *memory, uint32_t array, uint32_t cell, uint32_t value)
{
    struct dm_spirv_writer *writer = memory->writer;
    uint32_t relaxed = NUMBER(SpvMemorySemanticsMaskNone);
    return UINT(AtomicCompareExchange, pointer_to(memory, array, cell), widest_scope(writer), relaxed,
                relaxed, value, NUMBER(0));
}
