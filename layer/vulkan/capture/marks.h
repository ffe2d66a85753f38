/*
 * Cuts a captured command buffer into pieces, and notes what lies between them.
 *
 * A piece is a range that lies under any of the application's queries. Pieces follow each other without
 * gaps, and a piece has a timestamp only at its end, if at all: its time runs from the last timestamp
 * before it, wherever that was recorded. So time adds up across secondaries and suspended passes.
 */
#pragma once

#include "layer/vulkan/range.h"

#define DM_MEASURED_NEEDS (~(DM_INPUT(DM_IN_TIME) | DM_COMMAND_INPUTS))

/* All but the first are for a command buffer with `is_captured` set. */
void dm_marks_begin(struct dm_command_buffer *buffer, uint32_t family, VkCommandBufferUsageFlags usage);
void dm_marks_end(struct dm_command_buffer *buffer);

/* A command that gets a record of its own under capture per draw. */
static inline bool dm_is_action(enum dm_command_class class)
{
    return class != DM_CLASS_BARRIER && class != DM_CLASS_OTHER;
}

/* These two are for capture per draw alone. */
void dm_marks_cut_before_action(struct dm_command_buffer *buffer, enum dm_command_class class);
void dm_marks_after_action(struct dm_command_buffer *buffer, enum dm_command_class class,
                           enum dm_command_index command);

static DM_ALWAYS_INLINE void dm_marks_before_command(struct dm_command_buffer *buffer,
                                                     enum dm_command_class class)
{
    if (buffer->is_captured_per_draw && dm_is_action(class)) {
        if (buffer->follows_action && buffer->timestamp_is_fresh)
            dm_piece_add_needs(buffer, buffer->capture_needs & DM_MEASURED_NEEDS);
        else
            dm_marks_cut_before_action(buffer, class);
    }
    buffer->follows_action = false;
    buffer->piece_has_work = true;
    if (DM_UNLIKELY(buffer->capture_misses) && dm_is_action(class))
        dm_piece(buffer)->partial |=
            buffer->capture_misses & (buffer->is_captured_per_draw ? ~0U : DM_MEASURED_NEEDS);
}

void dm_marks_before_pass(struct dm_command_buffer *buffer, uint32_t name, VkExtent2D area, bool resumes);
void dm_marks_after_pass(struct dm_command_buffer *buffer);

/* Before a secondary's tally and recording are adopted. */
void dm_marks_before_secondary(struct dm_command_buffer *buffer, const struct dm_command_buffer *secondary);

/* NULL text ends the innermost label. */
void dm_marks_label(struct dm_command_buffer *buffer, const char *text);
