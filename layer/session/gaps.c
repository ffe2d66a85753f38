/* Work that was not measured. A frame's gaps are added up until the frame is written. */
#include "layer/session/notes.h"

/* Bounds memory and the search. Past it, each gap is written by itself. */
enum {
    PENDING_LIMIT = 256
};

static void add_gap(struct dm_session *session, uint32_t frame, struct dm_gap gap)
{
    struct dm_capture_gap stored = {
        .frame = frame,
        .count = 1,
        .reason = dm_writer_string(session->writer, gap.reason),
        .counters = dm_writer_string(session->writer, gap.counters),
        .subject = gap.subject,
    };
    DM_EACH (earlier, &session->gaps) {
        if (earlier->frame == frame && earlier->reason == stored.reason &&
            earlier->counters == stored.counters && earlier->subject == stored.subject) {
            earlier->count++;
            return;
        }
    }
    if (session->gaps.count == PENDING_LIMIT || !DM_PUSH(&session->gaps, stored) || frame == DM_EVERY_FRAME)
        dm_writer_gap(session->writer, &stored);
}

void dm_session_add_gap(struct dm_session *session, struct dm_pending_frame *frame, struct dm_gap gap)
{
    if (!gap.counters || !*gap.counters)
        frame->stored.status |= DM_STATUS_PARTIAL;
    add_gap(session, frame->stored.frame, gap);
}

void dm_session_note_gap(struct dm_session *session, uint32_t number, struct dm_gap gap)
{
    dm_lock(&session->lock, DM_LOCK_SESSION);
    struct dm_pending_frame *frame =
        dm_session_find_frame(session, number == DM_PRESENT_FRAME ? session->frame.stored.frame : number);
    if (number == DM_EVERY_FRAME)
        add_gap(session, number, gap);
    else if (frame)
        dm_session_add_gap(session, frame, gap);
    dm_unlock(&session->lock, DM_LOCK_SESSION);
}

void dm_session_write_gaps(struct dm_session *session, uint32_t frame)
{
    uint32_t kept = 0;
    DM_EACH (gap, &session->gaps) {
        if (gap->frame == frame)
            dm_writer_gap(session->writer, gap);
        else
            session->gaps.items[kept++] = *gap;
    }
    session->gaps.count = kept;
}
