/* Writes what was noted of each inspected action, in words, and the shaders that it used. */
#pragma once

#include "layer/session/session.h"
#include "layer/vulkan/submit/deltas.h"

void dm_properties_action_harvested(struct dm_reading *reading, const struct dm_part *part, uint32_t index,
                                    struct dm_record_place place);
