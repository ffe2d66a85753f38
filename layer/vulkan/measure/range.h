/*
 * Measures ranges while a command buffer is recorded.
 *
 * Time is the distance between two bottom-of-pipe timestamps, and neighbouring ranges share one.
 * Everything else is a sum of segments: hidden queries that end wherever Vulkan forbids them to go on.
 * Statistics and occlusion open just before a draw or dispatch; a channel's opens before any work.
 */
#pragma once

#include "layer/vulkan/measure/segments.h"

#define DM_DRAW_STATISTICS (DM_STATISTICS_INPUTS & ~DM_INPUT(DM_IN_CS_INVOCATIONS))
#define DM_OPAQUE_INPUTS (DM_STATISTICS_INPUTS | DM_OCCLUSION_INPUTS | DM_COMMAND_INPUTS)

/* Once the meter has a recording. Ranges nest. */
void dm_range_begin(struct dm_meter *meter, uint32_t needs, void *owner, uint32_t number);
void dm_range_end(struct dm_meter *meter);

static inline struct dm_range *dm_innermost_range(const struct dm_meter *meter)
{
    return meter->open_count ? dm_open_range(meter, meter->open_count - 1) : NULL;
}

/*
 * A piece is a range that lies under all others. Pieces follow each other without gaps, have a timestamp only
 * at their end, and open their channels only before work. False when memory ran out.
 */
bool dm_piece_begin(struct dm_meter *meter, uint32_t needs);
/* Ends the piece, and begins the next. */
bool dm_piece_cut(struct dm_meter *meter, bool is_timed, uint32_t next_needs);

static inline struct dm_range *dm_piece(const struct dm_meter *meter)
{
    return dm_open_range(meter, 0);
}

static inline void dm_piece_add_needs(struct dm_meter *meter, uint32_t needs)
{
    meter->needs |= dm_piece(meter)->needs |= needs & ~meter->measure->disabled_inputs;
}

/* Ends the ranges that are still open, but for the piece. */
void dm_ranges_finish(struct dm_meter *meter);

/* The feature's answers to what it observes. */
void dm_ranges_command_coming(struct dm_command_buffer *buffer, enum dm_command_class class);
void dm_ranges_scope_ending(struct dm_command_buffer *buffer, bool next_is_barred);
void dm_ranges_scope_begun(struct dm_command_buffer *buffer, bool last_was_barred);
void dm_ranges_secondary_coming(struct dm_command_buffer *buffer, const struct dm_command_buffer *secondary);
