/* What gaps.c and calls.c add to a frame. The caller holds the session's lock. */
#pragma once

#include "layer/session/session.h"

void dm_session_add_gap(struct dm_session *session, struct dm_pending_frame *frame, struct dm_gap gap);
void dm_session_write_gaps(struct dm_session *session, uint32_t frame);

/* Gives the present frame the times of the calling thread, writes its sums, and starts both afresh. */
void dm_calls_end_frame(struct dm_session *session);
