/* Our atomics oblige the driver to run every fragment, unless the shader asks for the tests first. */
#pragma once

#include "layer/spirv/plan.h"

/* Whether to ask. Sets `extra_fragments` where that would help, but the shader might see the difference. */
bool dm_spirv_choose_early_tests(const struct dm_spirv_module *module, const struct dm_spirv_plan *plan,
                                 const struct dm_spirv_options *options, bool *extra_fragments);
