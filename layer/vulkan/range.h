/*
 * Measures ranges while a command buffer is recorded.
 *
 * Time is the distance between two bottom-of-pipe timestamps, and neighbouring ranges share one.
 * Everything else is a sum of segments: hidden queries that end wherever Vulkan forbids them to go on.
 * Statistics and occlusion open just before a draw or dispatch; a channel's opens before any work.
 */
#pragma once

#include "layer/vulkan/segments.h"

#define DM_DRAW_STATISTICS (DM_STATISTICS_INPUTS & ~DM_INPUT(DM_IN_CS_INVOCATIONS))
#define DM_OPAQUE_INPUTS (DM_STATISTICS_INPUTS | DM_OCCLUSION_INPUTS | DM_COMMAND_INPUTS)

/* For the application's query, once the command buffer has a recording. Ranges nest. */
void dm_range_begin(struct dm_command_buffer *buffer, struct dm_query_pool *pool, uint32_t query);
void dm_range_end(struct dm_command_buffer *buffer);

static inline struct dm_range *dm_innermost_range(const struct dm_command_buffer *buffer)
{
    return buffer->open_count ? dm_open_range(buffer, buffer->open_count - 1) : NULL;
}

/* Capture's pieces (capture/marks.h), whose channels open only before work. False when memory ran out. */
bool dm_piece_begin(struct dm_command_buffer *buffer, uint32_t needs);
/* Ends the piece, and begins the next. */
bool dm_piece_cut(struct dm_command_buffer *buffer, bool is_timed, uint32_t next_needs);

static inline struct dm_range *dm_piece(const struct dm_command_buffer *buffer)
{
    return dm_open_range(buffer, 0);
}

static inline void dm_piece_add_needs(struct dm_command_buffer *buffer, uint32_t needs)
{
    buffer->needs |= dm_piece(buffer)->needs |= needs & ~buffer->device->disabled_inputs;
}

/* Around a command that takes the GPU's time. Needed only while the command buffer is watched. */
void dm_ranges_before_command(struct dm_command_buffer *buffer, enum dm_command_class class);
/* The same for DM_CLASS_DRAW, but quicker for a range's first draw. */
void dm_ranges_before_draw(struct dm_command_buffer *buffer);

static inline void dm_ranges_after_command(struct dm_command_buffer *buffer)
{
    if (DM_UNLIKELY(buffer->device->has_unknown_commands))
        dm_tracks_close(buffer, DM_DRAW_TRACKS);
}

/* Around a boundary of a subpass or a like scope. In a barred one the layer may record nothing. */
void dm_ranges_leave_scope(struct dm_command_buffer *buffer, bool next_is_barred);
void dm_ranges_enter_scope(struct dm_command_buffer *buffer, bool is_barred);
/* Open queries become partial in the `missed` inputs and channels. */
void dm_ranges_before_secondaries(struct dm_command_buffer *buffer);
void dm_ranges_after_secondaries(struct dm_command_buffer *buffer, uint32_t missed, bool is_barred);

/* The application's own query always wins its track. */
void dm_ranges_yield_track(struct dm_command_buffer *buffer, enum dm_track track);
/* At the end of the recording: ends queries that are still open. */
void dm_ranges_finish(struct dm_command_buffer *buffer);
