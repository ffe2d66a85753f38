/*
 * Rewrites a SPIR-V module so that it counts the work that it executes, or marks the pixels that it shades.
 * Words in, words out, and no state between calls. docs/reference/shader-operations.md says what counts. The
 * new module needs bufferDeviceAddress and the stage's feature for stores and atomics.
 */
#pragma once

#include "layer/spirv/interface.h"

/* False when the module is declined: `error` then says why, and `result` is empty. */
bool dm_spirv_instrument(const uint32_t *words, size_t word_count, const struct dm_spirv_options *options,
                         struct dm_spirv_result *result, struct dm_error *error);
/* The caller may free `words` sooner, and set it to NULL. */
void dm_spirv_result_finish(struct dm_spirv_result *result);
