/*
 * Where frames end. A frame is a round of swaps, in which each of the program's windows swaps once. While
 * the rounds are alike, the last swap ends it. Otherwise the next work on a window that has swapped does.
 */
#include "base/thread.h"
#include "layer/gl/capture/inspector.h"
#include "layer/gl/capture/state.h"
#include "layer/gl/measure/target.h"

static struct dm_session *const session = &dm_gl_session;

struct round {
    uintptr_t drawables[16];
    uint32_t count;
};

/* Under the session's lock. */
static struct round present_round, last_round;
static bool has_flushed_frame;
static _Atomic bool has_swapped, is_round_open;

const char *dm_gl_frames_source(void)
{
    return has_swapped ? "present" : "submit";
}

static bool is_in(const struct round *round, uintptr_t drawable)
{
    for (uint32_t i = 0; i < round->count; i++) {
        if (round->drawables[i] == drawable)
            return true;
    }
    return false;
}

static bool is_round_complete(void)
{
    bool is_alike = present_round.count == last_round.count;
    for (uint32_t i = 0; is_alike && i < present_round.count; i++)
        is_alike = is_in(&last_round, present_round.drawables[i]);
    return is_alike || present_round.count == DM_COUNT_OF(present_round.drawables);
}

/* Another thread's results can be read only when that thread calls GL again, which it may never do. */
static void give_up_on_other_contexts(const struct dm_gl_capture *capture)
{
    for (;;) {
        dm_lock(&session->lock, DM_LOCK_SESSION);
        const struct dm_capture_frame oldest = session->ended_frames.count
                                                   ? session->ended_frames.items[0].stored
                                                   : (struct dm_capture_frame){0};
        dm_unlock(&session->lock, DM_LOCK_SESSION);
        if (!oldest.end || dm_now() - oldest.end < dm_gl_wait_limit() ||
            (capture->unwritten && capture->busy_frame <= oldest.frame))
            return;
        dm_session_note_gap(
            session, oldest.frame,
            (struct dm_gap){.reason = "the results of another OpenGL context could not be read"});
        dm_lock(&session->lock, DM_LOCK_SESSION);
        struct dm_pending_frame *frame = dm_session_find_frame(session, oldest.frame);
        if (frame)
            frame->unfinished = 0;
        dm_session_write_frames(session);
        dm_unlock(&session->lock, DM_LOCK_SESSION);
    }
}

/* The thread's context, if it can take our commands. */
static struct dm_gl_context *close_frame(void)
{
    struct dm_gl_context *context = dm_gl_watched ? dm_gl_context() : NULL;
    if (!context || context->is_compiling)
        return NULL;
    dm_gl_end_record(context);
    dm_gl_end_pass(context);
    dm_gl_inspect_end(context);
    return context;
}

static void collect(struct dm_gl_context *context)
{
    if (!context || !context->capture || !context->capture->selection)
        return;
    context->capture->has_work = false;
    if (session->is_over || dm_gl_is_exiting)
        dm_gl_collect_all(context);
    else
        dm_gl_collect(context, NULL);
    give_up_on_other_contexts(context->capture);
    context->is_captured = dm_gl_capture_is_wanted();
    dm_gl_update_watch(context);
}

/* With the lock held. */
static void end_frame(void)
{
    if (session->writer)
        dm_session_end_frame(session);
    last_round = present_round;
    present_round.count = 0;
    is_round_open = false;
}

void dm_gl_frames_settle(struct dm_gl_context *context)
{
    if (!is_round_open)
        return;
    dm_lock(&session->lock, DM_LOCK_SESSION);
    bool ends = is_in(&present_round, context->drawable);
    if (ends)
        end_frame();
    dm_unlock(&session->lock, DM_LOCK_SESSION);
    if (ends)
        collect(close_frame());
}

void dm_gl_frames_finish(void)
{
    if (is_round_open)
        end_frame();
    dm_session_end_all_frames(session);
}

struct dm_gl_swap dm_gl_before_swap(uintptr_t drawable, bool is_partial)
{
    if (dm_gl_current && dm_gl_current->window_may_have_changed && dm_gl_current->drawable == drawable)
        dm_gl_measure_window(dm_gl_current);
    if (!dm_gl_capture_is_wanted())
        return (struct dm_gl_swap){0};
    close_frame();
    dm_lock(&session->lock, DM_LOCK_SESSION);
    bool has_shown = is_in(&present_round, drawable);
    bool continues = is_partial && has_swapped && (has_shown || !session->frame.stored.submits);
    if (has_shown && !continues)
        end_frame();
    dm_unlock(&session->lock, DM_LOCK_SESSION);
    return (struct dm_gl_swap){drawable, dm_now(), continues};
}

void dm_gl_after_swap(const struct dm_gl_swap *swap)
{
    if (!swap->began)
        return;
    dm_session_note_presenting(session, swap->began);
    if (swap->continues)
        return;
    dm_lock(&session->lock, DM_LOCK_SESSION);
    bool is_first = !atomic_exchange(&has_swapped, true);
    if (is_first && session->writer)
        dm_writer_fact(session->writer, "frames_from", dm_gl_frames_source());
    /* The first swap may show a frame that glFinish has just ended. */
    if (session->writer && !(is_first && has_flushed_frame && !session->frame.stored.submits)) {
        present_round.drawables[present_round.count++] = swap->drawable;
        is_round_open = true;
        if (is_round_complete())
            end_frame();
    }
    dm_unlock(&session->lock, DM_LOCK_SESSION);
    struct dm_gl_context *context = close_frame();
    if (context && context->capture)
        context->capture->has_swapped = true;
    collect(context);
}

void dm_gl_after_display_wait(const uint64_t *began)
{
    if (dm_gl_capture_is_wanted())
        dm_session_note_presenting(session, *began);
}

/* Until a program swaps buffers, flushing work ends a frame. */
struct dm_gl_flush dm_gl_before_flush(const char *wait)
{
    struct dm_gl_context *context = dm_gl_capture_is_wanted() ? dm_gl_context() : NULL;
    struct dm_gl_capture *capture = context && !context->is_compiling ? context->capture : NULL;
    bool has_work = capture && capture->has_work, ends_frame = has_work && !has_swapped;
    /* A context that helps another hands its work over by flushing, and may then sleep for good. */
    bool is_helper = has_work && !capture->has_swapped && dm_gl_context_count > 1;
    if (ends_frame)
        close_frame();
    return (struct dm_gl_flush){context, wait, dm_now(), ends_frame, is_helper};
}

void dm_gl_after_flush(const struct dm_gl_flush *flush)
{
    struct dm_gl_context *context = flush->context;
    if (!context)
        return;
    if (flush->wait)
        dm_session_note_call(
            session, (struct dm_call){.kind = DM_EVENT_WAIT, .name = flush->wait, .begin = flush->began});
    else
        session->submit_time += dm_now() - flush->began;
    if (flush->is_helper)
        dm_gl_capture_drain(context);
    if (flush->ends_frame) {
        dm_lock(&session->lock, DM_LOCK_SESSION);
        has_flushed_frame = true;
        end_frame();
        dm_unlock(&session->lock, DM_LOCK_SESSION);
        collect(context);
    }
    if (flush->wait)
        dm_gl_capture_save(context);
}
