/*
 * An index of a module. Reading checks its structure, not its meaning: an operand may be missing or name
 * anything, so use dm_spirv_word and dm_spirv_id, which answer with zeros where there is nothing.
 */
#pragma once

#include <string.h>

#include "base/array.h"
#include "layer/spirv/interface.h"
#include "layer/spirv/opcodes.h"

#define DM_SPIRV_VERSION(major, minor) ((uint32_t)(major) << 16 | (uint32_t)(minor) << 8)

enum {
    DM_SPIRV_HEADER_WORDS = 5,
    DM_SPIRV_MAX_BOUND = 4194303, /* The specification's universal limit. */
};

enum dm_spirv_set {
    DM_SET_GLSL = 1,
    DM_SET_ARITHMETIC,
    DM_SET_SHADER_DEBUG,
    DM_SET_NON_SEMANTIC,
};

struct dm_spirv_id {
    uint32_t offset; /* Of its definition, or 0. */
    uint32_t type;
    /* A label's block, a function's index, an import's dm_spirv_set, or the scalars in a type. */
    uint32_t number;
    uint32_t bytes; /* Of a type, without padding. 0 when only specialization decides it. */
};

struct dm_spirv_block {
    const uint32_t *label, *merge, *terminator; /* `merge` may be NULL. */
};

struct dm_spirv_function {
    const uint32_t *start;
    uint32_t first_block, end_block;
};

struct dm_spirv_module {
    /* The sections: preamble, then types and variables, then functions. */
    const uint32_t *words, *preamble, *globals, *code, *end;
    uint32_t version, bound;
    bool has_vulkan_memory_model;
    const uint32_t *entry_point, *interface;
    struct dm_spirv_id *ids;
    DM_ARRAY(struct dm_spirv_block) blocks;
    DM_ARRAY(struct dm_spirv_function) functions;
};

/* The words must outlive the module. Finish it even after a failure. */
bool dm_spirv_module_read(struct dm_spirv_module *module, const uint32_t *words, size_t word_count,
                          const struct dm_spirv_options *options, struct dm_error *error);
void dm_spirv_module_finish(struct dm_spirv_module *module);

static inline uint32_t dm_spirv_op(const uint32_t *instruction)
{
    return *instruction & SpvOpCodeMask;
}

static inline uint32_t dm_spirv_length(const uint32_t *instruction)
{
    return *instruction >> SpvWordCountShift;
}

static inline uint32_t dm_spirv_word(const uint32_t *instruction, uint32_t index)
{
    return index < dm_spirv_length(instruction) ? instruction[index] : 0;
}

#define DM_SPIRV_EACH(instruction, first, end) \
    for (const uint32_t *instruction = (first); instruction < (end); \
         instruction += dm_spirv_length(instruction))

static inline const struct dm_spirv_id *dm_spirv_id(const struct dm_spirv_module *module, uint32_t id)
{
    return &module->ids[id < module->bound ? id : 0];
}

/* An OpNop when there is none. */
const uint32_t *dm_spirv_definition(const struct dm_spirv_module *module, uint32_t id);
/* The literal that starts at a word of the instruction, or "" when it does not end there. */
const char *dm_spirv_string(const uint32_t *instruction, uint32_t index);
/* The value of an OpConstant, or 0. */
uint32_t dm_spirv_constant_value(const struct dm_spirv_module *module, uint32_t id);
/* The instruction that declares a value's type. */
const uint32_t *dm_spirv_type_of(const struct dm_spirv_module *module, uint32_t id);
/* The first instruction of the preamble that has this opcode and first operand, or NULL. */
const uint32_t *dm_spirv_find(const struct dm_spirv_module *module, uint32_t opcode, uint32_t operand);
bool dm_spirv_in_interface(const struct dm_spirv_module *module, uint32_t id);

/* The label of a terminator's successor, counting from 0, or 0 after the last. */
uint32_t dm_spirv_successor(const struct dm_spirv_module *module, const uint32_t *terminator, uint32_t index);
