#include <string.h>
#include <unistd.h>

#include "base/thread.h"
#include "layer/session/notes.h"

#define TRIGGER_PERIOD (50 * DM_MILLISECOND)

static bool is_triggered(struct dm_session *session, uint64_t now)
{
    if (session->trigger && now - session->trigger_checked_at >= TRIGGER_PERIOD) {
        session->trigger_exists = !access(session->trigger, F_OK);
        session->trigger_checked_at = now;
    }
    return !session->trigger || session->trigger_exists;
}

static bool is_inspected(const struct dm_session *session, uint32_t number)
{
    return session->inspecting == DM_INSPECT_LISTED ? dm_frame_list_has(&session->inspected_frames, number)
                                                    : session->triggered_inspection == (uint64_t)number + 1;
}

static void choose_inspection(struct dm_session *session, uint32_t number)
{
    bool follows_trigger = session->inspecting == DM_INSPECT_ON_TRIGGER, is_soon = false;
    if (follows_trigger && session->triggered_frames == 1 && session->triggered_inspection <= number)
        session->triggered_inspection = (uint64_t)number + session->lead_frames + 1;
    for (uint32_t ahead = 0; ahead <= session->lead_frames; ahead++)
        is_soon |= is_inspected(session, number + ahead);
    session->inspects_soon = is_soon;
    session->inspects_later = follows_trigger || !dm_frame_list_is_past(&session->inspected_frames, number);
    session->frame_is_inspected = is_inspected(session, number);
    session->frame.stored.status = session->frame_is_inspected ? DM_STATUS_PERTURBED : 0;
}

void dm_session_begin_frame(struct dm_session *session, uint32_t number, uint64_t now)
{
    session->frame = (struct dm_pending_frame){.stored = {.frame = number, .begin = now}};
    if (session->is_over)
        return;
    session->triggered_frames = is_triggered(session, now) ? session->triggered_frames + 1 : 0;
    if (session->inspecting)
        choose_inspection(session, number);
    bool is_chosen_soon = false;
    for (uint32_t ahead = 0; ahead <= session->lead_frames; ahead++)
        is_chosen_soon |= dm_frame_list_has(&session->chosen_frames, number + ahead);
    session->is_armed = session->inspects_soon || (is_chosen_soon && session->triggered_frames);
    session->is_over = !session->inspects_later && dm_frame_list_is_past(&session->chosen_frames, number);
    session->frame_is_chosen =
        session->frame_is_inspected || (dm_frame_list_has(&session->chosen_frames, number) &&
                                        session->triggered_frames > DM_MIN(number, session->lead_frames));
}

static void write_frames(struct dm_session *session, bool even_unfinished)
{
    uint32_t written = 0;
    for (; written < session->ended_frames.count; written++) {
        if (session->ended_frames.items[written].unfinished && !even_unfinished)
            break;
        uint32_t number = session->ended_frames.items[written].stored.frame;
        if (session->flush_frame) {
            dm_unlock(&session->lock, DM_LOCK_SESSION);
            session->flush_frame(session, number);
            dm_lock(&session->lock, DM_LOCK_SESSION);
        }
        struct dm_pending_frame *frame = &session->ended_frames.items[written];
        if (frame->unfinished)
            dm_session_add_gap(session, frame,
                               (struct dm_gap){.reason = "it had not finished when capture ended"});
        if (session->is_spoiled)
            dm_session_add_gap(session, frame, (struct dm_gap){.reason = "memory ran out"});
        dm_session_write_gaps(session, number);
        dm_writer_frame(session->writer, &frame->stored);
        session->first_unwritten_frame = number + 1;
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

/* Asking keeps the watch awake, so it is also asked ahead of a captured frame. */
static void write_sensors(struct dm_session *session)
{
    struct dm_sensor_values latest = dm_sensor_watch_latest(session->is_armed ? session->sensors : NULL);
    for (int i = 0; session->frame_is_chosen && i < DM_SENSOR_COUNT; i++) {
        if (latest.known & 1U << i)
            dm_writer_sensor(session->writer,
                             &(struct dm_capture_sensor){session->frame.stored.frame,
                                                         dm_writer_string(session->writer, dm_sensor_id(i)),
                                                         latest.values[i]});
    }
}

void dm_session_end_frame(struct dm_session *session)
{
    struct dm_capture_frame *stored = &session->frame.stored;
    stored->end = dm_now();
    stored->submit_time = atomic_exchange(&session->submit_time, 0);
    dm_calls_end_frame(session);
    write_sensors(session);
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
    session->frame_is_inspected = session->inspects_soon = session->inspects_later = false;
    session->is_over = true;
    dm_sensor_watch_stop(session->sensors);
    session->sensors = NULL;
    write_frames(session, true);
}

struct dm_pending_frame *dm_session_find_frame(struct dm_session *session, uint32_t number)
{
    if (session->frame.stored.frame == number)
        return session->frame_is_chosen ? &session->frame : NULL;
    DM_EACH (frame, &session->ended_frames) {
        if (frame->stored.frame == number && number >= session->first_unwritten_frame)
            return frame;
    }
    return NULL;
}

bool dm_session_join(struct dm_session *session, uint32_t *frame)
{
    *frame = session->frame.stored.frame;
    session->frame.unfinished += session->frame_is_chosen;
    return session->frame_is_chosen;
}

void dm_session_leave(struct dm_session *session, uint32_t number)
{
    struct dm_pending_frame *frame = dm_session_find_frame(session, number);
    if (frame && !--frame->unfinished && !session->flush_frame)
        write_frames(session, false);
}

void dm_session_note_gpu_time(struct dm_session *session, uint32_t number, uint64_t time)
{
    struct dm_pending_frame *frame = dm_session_find_frame(session, number);
    if (frame)
        frame->stored.gpu_time = DM_MAX(frame->stored.gpu_time, time);
}
