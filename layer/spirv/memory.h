/* How the added code finds and reaches the layer's memory, which it sees as arrays of uints. */
#pragma once

#include "layer/spirv/push_block.h"

struct dm_spirv_memory {
    struct dm_spirv_writer *writer;
    const struct dm_spirv_options *options;
    struct dm_spirv_push_block push_block;
    uint32_t uniform; /* The variable of the spare set. */
    uint32_t array_type, cell_type;
};

/* The ids of two uints. */
struct dm_spirv_address {
    uint32_t halves[2];
};

bool dm_spirv_memory_init(struct dm_spirv_memory *memory, struct dm_spirv_writer *writer,
                          const struct dm_spirv_plan *plan, const struct dm_spirv_options *options,
                          struct dm_error *error);

/* What was pushed, posted or bound for this draw: a slot's address, or a ticket's. */
struct dm_spirv_address dm_spirv_handed_address(const struct dm_spirv_memory *memory);
struct dm_spirv_address dm_spirv_slot_address(const struct dm_spirv_memory *memory);
struct dm_spirv_address dm_spirv_fixed_address(const struct dm_spirv_memory *memory, uint64_t address);

/* The others take this as `array`. Offsets are plain numbers of bytes, and cells are the ids of indices. */
uint32_t dm_spirv_array_at(const struct dm_spirv_memory *memory, struct dm_spirv_address address);
uint32_t dm_spirv_read_word(const struct dm_spirv_memory *memory, uint32_t array, size_t offset);
struct dm_spirv_address dm_spirv_read_address(const struct dm_spirv_memory *memory, uint32_t array,
                                              size_t offset);
/* These give what the cell held before. The second stores only over 0. */
uint32_t dm_spirv_atomic(const struct dm_spirv_memory *memory, SpvOp op, uint32_t array, uint32_t cell,
                         uint32_t value);
uint32_t dm_spirv_claim(const struct dm_spirv_memory *memory, uint32_t array, uint32_t cell, uint32_t value);
