/*
 * Where each draw of an inspected frame shaded. A recording that may run in such a frame gets twins whose
 * tickets are blank. The prologue of an inspected execution fills them in, and its epilogue blanks them
 * again.
 */
#pragma once

#include "layer/vulkan/sources/shaders/tickets.h"

/* A draw or dispatch that has been recorded. */
struct dm_noted_action {
    uint32_t index; /* Among the recording's. */
    bool is_draw;
    struct dm_ticket ticket; /* Without one, a draw leaves no footprint, */
    uint32_t reason;         /* for this reason: a string of the capture. */
    const char *caveat;      /* As in dm_marked_draw. */
};

/*
 * `perturbs` says that a twin runs in other frames too. A draw that is not noted is taken to have been
 * recorded too early. False when memory ran out.
 */
bool dm_footprints_note(struct dm_recording *recording, struct dm_noted_action action, bool perturbs);

/* False when memory ran out. */
bool dm_footprints_submitted(struct dm_easel *easel, struct dm_execution *execution);
void dm_footprints_prologue_recorded(struct dm_device *device, const struct dm_execution *execution);
void dm_footprints_epilogue_recorded(struct dm_device *device, const struct dm_execution *execution);
void dm_footprints_action_harvested(struct dm_reading *reading, const struct dm_part *part, uint32_t index,
                                    struct dm_record_place place);
void dm_footprints_inspection_harvested(struct dm_reading *reading);
