/*
 * An entry point may use only one push constant block, so the slot's address joins the shader's own. The
 * block's type may have other uses; the variable therefore gets a longer copy of it.
 */
#pragma once

#include "layer/spirv/plan.h"
#include "layer/spirv/writer.h"

struct dm_spirv_push_block {
    const uint32_t *old_variable, *old_type; /* NULL when the shader has no block. */
    uint32_t variable, type;
    uint32_t member; /* The one that holds the address. */
};

bool dm_spirv_push_block_init(struct dm_spirv_push_block *block, struct dm_spirv_writer *writer,
                              const struct dm_spirv_plan *plan, uint32_t offset, struct dm_error *error);
/* Declares the variable, in place of the old one if there is one. */
void dm_spirv_push_block_declare(const struct dm_spirv_push_block *block, struct dm_spirv_writer *writer);
/* Writes a load of the whole block anew, to yield the old type. False for any other instruction. */
bool dm_spirv_push_block_rewrite(const struct dm_spirv_push_block *block, struct dm_spirv_writer *writer,
                                 const uint32_t *instruction);
/* Loads the address, as a uvec2. */
uint32_t dm_spirv_push_block_load(const struct dm_spirv_push_block *block, struct dm_spirv_writer *writer);
