/* Collects new instructions by section. When memory runs out it sets `failed` and writes no more. */
#pragma once

#include "layer/spirv/module.h"

enum dm_spirv_section {
    DM_SECTION_PREAMBLE,
    DM_SECTION_DECORATIONS,
    DM_SECTION_BASIC_TYPES, /* They come first, since the module's own push block needs them. */
    DM_SECTION_OLD_GLOBALS,
    DM_SECTION_NEW_GLOBALS,
    DM_SECTION_CODE,
    DM_SECTION_COUNT
};

struct dm_spirv_writer {
    const struct dm_spirv_module *module;
    DM_ARRAY(uint32_t) sections[DM_SECTION_COUNT];
    DM_ARRAY(uint32_t) interface; /* Variables to add to the entry point. */
    uint32_t bound;
    bool failed;

    uint32_t bool_type, uint_type, uvec2_type, private_type;
    uint32_t float_type, position_type, position; /* FragCoord, from its first use on. */
    struct {
        uint32_t value, id;
    } constants[256];
};

#define DM_WORDS(...) (const uint32_t[]){__VA_ARGS__}, sizeof((uint32_t[]){__VA_ARGS__}) / sizeof(uint32_t)
#define DM_EMIT(writer, section, op, ...) \
    dm_spirv_emit(writer, DM_SECTION_##section, SpvOp##op, DM_WORDS(__VA_ARGS__))
/* These give the instruction a new result id, and return it. */
#define DM_VALUE(writer, op, type, ...) \
    dm_spirv_emit_result(writer, DM_SECTION_CODE, SpvOp##op, type, DM_WORDS(__VA_ARGS__))
#define DM_GLOBAL(writer, op, type, ...) \
    dm_spirv_emit_result(writer, DM_SECTION_NEW_GLOBALS, SpvOp##op, type, DM_WORDS(__VA_ARGS__))
#define DM_TYPE(writer, op, ...) DM_GLOBAL(writer, Type##op, 0, __VA_ARGS__)
#define DM_BASIC_TYPE(writer, op, ...) dm_spirv_basic_type(writer, SpvOpType##op, DM_WORDS(__VA_ARGS__))

void dm_spirv_writer_init(struct dm_spirv_writer *writer, const struct dm_spirv_module *module);
void dm_spirv_writer_finish(struct dm_spirv_writer *writer);

static inline uint32_t dm_spirv_new_id(struct dm_spirv_writer *writer)
{
    return writer->bound++;
}

void dm_spirv_append(struct dm_spirv_writer *writer, enum dm_spirv_section section, const uint32_t *words,
                     size_t count);
/* Starts an instruction. Append its `operand_count` operands next. */
void dm_spirv_begin(struct dm_spirv_writer *writer, enum dm_spirv_section section, uint32_t op,
                    size_t operand_count);
void dm_spirv_emit(struct dm_spirv_writer *writer, enum dm_spirv_section section, uint32_t op,
                   const uint32_t *operands, size_t count);
/* `type` is 0 for an instruction that has none. */
uint32_t dm_spirv_emit_result(struct dm_spirv_writer *writer, enum dm_spirv_section section, uint32_t op,
                              uint32_t type, const uint32_t *operands, size_t count);

/* A scalar or vector type may be declared only once, so this moves the module's own if it has one. */
uint32_t dm_spirv_basic_type(struct dm_spirv_writer *writer, uint32_t op, const uint32_t *operands,
                             size_t count);
bool dm_spirv_was_moved(const struct dm_spirv_writer *writer, const uint32_t *instruction);
uint32_t dm_spirv_uint(struct dm_spirv_writer *writer, uint32_t value);
/* A uint in each invocation, which starts at 0. */
uint32_t dm_spirv_private(struct dm_spirv_writer *writer);
/* Lists a new variable in the entry point, if this version of SPIR-V wants that. */
void dm_spirv_list(struct dm_spirv_writer *writer, uint32_t variable, uint32_t storage);

/* The whole module, to be freed by the caller, or NULL. */
uint32_t *dm_spirv_writer_join(struct dm_spirv_writer *writer, uint32_t version, size_t *word_count);
