#include <string.h>
#include <unistd.h>

#include "base/thread.h"
#include "layer/session/session.h"

#define TRIGGER_PERIOD (50 * DM_MILLISECOND)

static bool is_triggered(struct dm_session *session, uint64_t now)
{
    if (session->trigger && now - session->trigger_checked_at >= TRIGGER_PERIOD) {
        session->trigger_exists = !access(session->trigger, F_OK);
        session->trigger_checked_at = now;
    }
    return !session->trigger || session->trigger_exists;
}

void dm_session_begin_frame(struct dm_session *session, uint32_t number, uint64_t now)
{
    session->frame = (struct dm_pending_frame){.stored = {.frame = number, .begin = now}};
    session->triggered_frames = is_triggered(session, now) ? session->triggered_frames + 1 : 0;
    bool is_chosen_soon = false;
    for (uint32_t ahead = 0; ahead <= session->lead_frames; ahead++)
        is_chosen_soon |= dm_frame_list_has(&session->chosen_frames, number + ahead);
    session->is_armed = !session->is_over && is_chosen_soon && session->triggered_frames;
    session->is_over |= dm_frame_list_is_past(&session->chosen_frames, number);
    session->frame_is_chosen = !session->is_over && dm_frame_list_has(&session->chosen_frames, number) &&
                               session->triggered_frames > DM_MIN(number, session->lead_frames);
}

static void write_frames(struct dm_session *session, bool even_unfinished)
{
    uint32_t written = 0;
    for (; written < session->ended_frames.count; written++) {
        struct dm_pending_frame frame = session->ended_frames.items[written];
        if (frame.unfinished && !even_unfinished)
            break;
        if (session->flush_frame) {
            dm_unlock(&session->lock, DM_LOCK_SESSION);
            session->flush_frame(session, frame.stored.frame);
            dm_lock(&session->lock, DM_LOCK_SESSION);
        }
        dm_writer_frame(session->writer, &frame.stored);
    }
    session->ended_frames.count -= written;
    if (written)
        memmove(session->ended_frames.items, session->ended_frames.items + written,
                session->ended_frames.count * sizeof(struct dm_pending_frame));
}

void dm_session_write_frames(struct dm_session *session)
{
    write_frames(session, false);
}

void dm_session_end_frame(struct dm_session *session)
{
    struct dm_capture_frame *stored = &session->frame.stored;
    stored->end = dm_now();
    stored->submit_time = atomic_exchange(&session->submit_time, 0);
    stored->present_time = atomic_exchange(&session->present_time, 0);
    stored->wait_time = atomic_exchange(&session->wait_time, 0);
    /* Without memory the frame goes on, and takes in the next. */
    if (!session->frame_is_chosen || DM_PUSH(&session->ended_frames, session->frame))
        dm_session_begin_frame(session, stored->frame + 1, stored->end);
    else
        dm_session_spoil(session);
    if (!session->flush_frame)
        write_frames(session, false);
}

void dm_session_end_all_frames(struct dm_session *session)
{
    if (session->frame.stored.submits)
        dm_session_end_frame(session);
    session->frame_is_chosen = session->is_armed = false;
    session->is_over = true;
    write_frames(session, true);
}

static struct dm_pending_frame *find_frame(struct dm_session *session, uint32_t number)
{
    DM_EACH (frame, &session->ended_frames) {
        if (frame->stored.frame == number)
            return frame;
    }
    return session->frame.stored.frame == number ? &session->frame : NULL;
}

bool dm_session_join(struct dm_session *session, uint32_t *frame)
{
    *frame = session->frame.stored.frame;
    session->frame.unfinished += session->frame_is_chosen;
    return session->frame_is_chosen;
}

void dm_session_leave(struct dm_session *session, uint32_t number)
{
    struct dm_pending_frame *frame = find_frame(session, number);
    if (frame && !--frame->unfinished && !session->flush_frame)
        write_frames(session, false);
}

void dm_session_note_gpu_time(struct dm_session *session, uint32_t number, uint64_t time)
{
    struct dm_pending_frame *frame = find_frame(session, number);
    if (frame)
        frame->stored.gpu_time = DM_MAX(frame->stored.gpu_time, time);
}
