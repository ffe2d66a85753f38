/*
 * Cuts a captured command buffer into pieces, and notes what lies between them.
 *
 * A piece is a range that lies under any of the application's queries. Pieces follow each other without
 * gaps, and a piece has a timestamp only at its end, if at all: its time runs from the last timestamp
 * before it, wherever that was recorded. So time adds up across secondaries and suspended passes.
 */
#pragma once

#include "layer/vulkan/command_buffer.h"

/* All but the first are for a command buffer with `is_captured` set. */
void dm_marks_begin(struct dm_command_buffer *buffer, uint32_t family, VkCommandBufferUsageFlags usage);
void dm_marks_end(struct dm_command_buffer *buffer);

void dm_marks_before_command(struct dm_command_buffer *buffer, enum dm_command_class class);
void dm_marks_after_command(struct dm_command_buffer *buffer, enum dm_command_class class,
                            enum dm_command_index command);

void dm_marks_before_pass(struct dm_command_buffer *buffer, uint32_t name, VkExtent2D area, bool resumes);
void dm_marks_after_pass(struct dm_command_buffer *buffer);

/* Before a secondary's tally and recording are adopted. */
void dm_marks_before_secondary(struct dm_command_buffer *buffer, const struct dm_command_buffer *secondary);

/* NULL text ends the innermost label. */
void dm_marks_label(struct dm_command_buffer *buffer, const char *text);
