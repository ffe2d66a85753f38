/* A shader's text, with the work that it executed beside its lines or functions. */
#pragma once

#include "base/arena.h"
#include "base/array.h"
#include "base/error.h"

/* Over the whole capture. */
struct dm_shader_work {
    uint64_t alu_ops, texture_ops, buffer_bytes;
};

/* A hot spot. `line` is 0 when the module has no line information. */
struct dm_shader_place {
    const char *function, *file;
    uint32_t line;
    struct dm_shader_work work;
};

struct dm_source_line {
    const char *text; /* The application's raw bytes, with tabs expanded and no line ending. */
    uint32_t number;  /* As the compiler counted, after any #line. */
    struct dm_shader_work work;
    const struct dm_shader_place *place; /* One of the caller's whose work stands here, or NULL. */
};

struct dm_source_file {
    const char *name; /* May be empty. */
    DM_ARRAY(struct dm_source_line) lines;
};

struct dm_source_function {
    const char *name;
    struct dm_shader_work work;
    const struct dm_shader_place *place; /* Its first. */
};

enum dm_source_origin {
    DM_SOURCE_NONE,
    DM_SOURCE_OWN,
    DM_SOURCE_DECOMPILED,
};

struct dm_source {
    enum dm_source_origin origin;
    struct dm_error absence; /* Why the origin is DM_SOURCE_NONE. */
    DM_ARRAY(struct dm_source_file) files;
    /* When false, a function's whole work stands on the line that starts it, if that was found. */
    bool has_work_by_line;
    DM_ARRAY(struct dm_source_function) functions; /* Costliest first. Empty without shader counters. */
    struct dm_shader_work total;
    struct dm_arena arena;
};

struct dm_shader_code {
    const char *id;    /* Such as "fs=0123456789abcdef". */
    bool is_spirv;     /* Else GLSL. */
    const void *bytes; /* Aligned for words. NULL when the capture does not hold the code. */
    size_t size;
};

/* Always leaves a source to finish: for missing or damaged code, one that has only `absence` and functions.
 */
void dm_source_init(struct dm_source *source, const struct dm_shader_code *code,
                    const struct dm_shader_place *places, uint32_t place_count);
void dm_source_finish(struct dm_source *source);

/* In arithmetic operations. A desktop GPU's compute unit does 16 of those for each texture operation. */
static inline double dm_shader_work_cost(struct dm_shader_work work)
{
    return (double)work.alu_ops + 16 * (double)work.texture_ops + (double)work.buffer_bytes;
}

static inline void dm_shader_work_add(struct dm_shader_work *sum, struct dm_shader_work part)
{
    sum->alu_ops += part.alu_ops;
    sum->texture_ops += part.texture_ops;
    sum->buffer_bytes += part.buffer_bytes;
}
