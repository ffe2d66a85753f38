/* Writes the picture of each inspected pass, or why there is none. */
#pragma once

#include "layer/session/session.h"
#include "layer/vulkan/submit/deltas.h"

void dm_pictures_pass_harvested(struct dm_reading *reading, const struct dm_part *part, uint32_t index,
                                struct dm_record_place place);
