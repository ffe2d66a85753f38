/* Says in the capture which shaders ran uncounted, and why. */
#pragma once

#include "layer/vulkan/sources/shaders/bindings.h"

/* For the shaders bound at a point. `stages` has a bit for each dm_spirv_stage that lacks its counters. */
void dm_note_uncounted(const struct dm_bindings *bindings, enum dm_bind_point point, uint32_t stages,
                       uint32_t reason);
/* For work whose shaders are not known. */
void dm_note_all_uncounted(struct dm_counting *counting, const char *reason);
