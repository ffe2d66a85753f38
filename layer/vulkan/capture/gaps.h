/* Notes in the capture what was not measured, and which columns lack it. */
#pragma once

#include "layer/vulkan/capture/state.h"
#include "layer/vulkan/measure/recording.h"

#define DM_RECORDED_EARLY "it was recorded before capture began"

/* For work that every counter lacks. Also warns. */
void dm_gap_note(const struct dm_device *device, uint32_t frame, const char *reason);
/* With the results lock held. */
void dm_gap_note_piece(const struct dm_device *device, const struct dm_selection *selection, uint32_t frame,
                       const struct dm_recording *recording, const struct dm_range *piece);
