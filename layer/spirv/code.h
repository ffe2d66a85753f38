/* Pieces of shader code, written at the end of the code section. Values are ids, and numbers are uints. */
#pragma once

#include "layer/spirv/writer.h"

/* These expect `writer` in scope. */
#define UINT(op, ...) DM_VALUE(writer, op, writer->uint_type, __VA_ARGS__)
#define BOOL(op, ...) DM_VALUE(writer, op, writer->bool_type, __VA_ARGS__)
#define CODE(op, ...) DM_EMIT(writer, CODE, op, __VA_ARGS__)
#define NUMBER(value) dm_spirv_uint(writer, value)

/* A count in a shader. Without a high half, it is at most `limit`. */
struct dm_spirv_sum {
    uint32_t low, high;
    uint32_t limit;
};

/* Runs its body for `index` = first, first + step, and so on below the end, and at least once. */
struct dm_spirv_loop {
    uint32_t variable, index;
    uint32_t header, next, merge;
};

/* Returns the label to continue at. */
uint32_t dm_spirv_begin_if(struct dm_spirv_writer *writer, uint32_t condition);
void dm_spirv_continue_at(struct dm_spirv_writer *writer, uint32_t label);
uint32_t dm_spirv_one_if(struct dm_spirv_writer *writer, uint32_t condition);
/* A condition of 0 is false. */
uint32_t dm_spirv_choose(struct dm_spirv_writer *writer, uint32_t condition, uint32_t yes, uint32_t no);
struct dm_spirv_loop dm_spirv_begin_loop(struct dm_spirv_writer *writer, uint32_t variable, uint32_t first);
void dm_spirv_end_loop(struct dm_spirv_writer *writer, struct dm_spirv_loop loop, uint32_t step,
                       uint32_t end);
struct dm_spirv_sum dm_spirv_add_sums(struct dm_spirv_writer *writer, struct dm_spirv_sum a,
                                      struct dm_spirv_sum b);
void dm_spirv_add_to_variable(struct dm_spirv_writer *writer, uint32_t variable, uint32_t amount);
/* A second variable for a built-in is invalid, and one inside a block is not worth reaching. */
bool dm_spirv_can_load_built_in(const struct dm_spirv_module *module, uint32_t built_in);
/* Uses the entry point's own variable, and that one's type, if it has one. */
uint32_t dm_spirv_load_built_in(struct dm_spirv_writer *writer, uint32_t built_in, uint32_t *type);

/* The ids of a fragment's column and row. */
struct dm_spirv_pixel {
    uint32_t x, y;
};

struct dm_spirv_pixel dm_spirv_load_pixel(struct dm_spirv_writer *writer);

/* For functions that, like an entry point, take and give nothing. Local variables come first in one. */
void dm_spirv_begin_function(struct dm_spirv_writer *writer, uint32_t id);
uint32_t dm_spirv_local(struct dm_spirv_writer *writer, uint32_t type);
void dm_spirv_end_function(struct dm_spirv_writer *writer);
void dm_spirv_call(struct dm_spirv_writer *writer, uint32_t function);
