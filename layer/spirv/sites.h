/* Says which functions and source lines the cost of each group comes from. */
#pragma once

#include "layer/spirv/plan.h"

/* Fills the result's sites. False when memory ran out. */
bool dm_spirv_list_sites(const struct dm_spirv_module *module, const struct dm_spirv_plan *plan,
                         struct dm_spirv_result *result);
