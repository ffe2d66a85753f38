/* The calls that hold the program's threads up, and the share of them that belongs to a frame. */
#include <sys/syscall.h>
#include <unistd.h>

#include "base/thread.h"
#include "layer/session/notes.h"

#define SLOW_CALL DM_MILLISECOND

/* The kernel is asked for a thread's ID once a frame. With too many threads, the last place is shared. */
static struct dm_thread_times *calling_thread(struct dm_session *session)
{
    pthread_t self = pthread_self();
    for (uint32_t i = 0; i < session->thread_count; i++) {
        if (pthread_equal(session->threads[i].handle, self))
            return &session->threads[i];
    }
    session->thread_count += session->thread_count < DM_COUNT_OF(session->threads);
    struct dm_thread_times *thread = &session->threads[session->thread_count - 1];
    *thread = (struct dm_thread_times){.handle = self, .id = (uint32_t)syscall(SYS_gettid)};
    return thread;
}

static uint64_t time_in_frame(const struct dm_session *session, uint64_t begin, uint64_t end)
{
    begin = DM_MAX(begin, session->frame.stored.begin);
    return end > begin ? end - begin : 0;
}

static void write_sums(struct dm_session *session)
{
    for (uint32_t i = 0; i < session->sum_count; i++) {
        session->sums[i].event.name = dm_writer_string(session->writer, session->sums[i].name);
        dm_writer_event(session->writer, &session->sums[i].event);
    }
    session->sum_count = 0;
}

static void add_to_sum(struct dm_session *session, const char *name, const struct dm_capture_event *event)
{
    for (struct dm_call_sum *sum = session->sums; sum < session->sums + session->sum_count; sum++) {
        if (sum->name == name && sum->event.thread == event->thread && sum->event.kind == event->kind) {
            sum->event.end += event->end - event->begin;
            sum->event.bytes += event->bytes;
            sum->event.calls++;
            sum->event.shaders = sum->event.shaders == event->shaders ? event->shaders : 0;
            return;
        }
    }
    if (session->sum_count == DM_COUNT_OF(session->sums))
        write_sums(session);
    session->sums[session->sum_count++] = (struct dm_call_sum){name, *event};
}

static void add_call(struct dm_session *session, const struct dm_call *call)
{
    struct dm_thread_times *thread = calling_thread(session);
    struct dm_capture_event event = {
        .begin = call->begin,
        .end = call->end,
        .bytes = call->bytes,
        .frame = session->frame.stored.frame,
        .thread = thread->id,
        .calls = 1,
        .kind = (uint16_t)call->kind,
        .flags = call->flags,
        .shaders = call->shaders,
    };
    if (call->kind == DM_EVENT_WAIT)
        thread->waiting += time_in_frame(session, call->begin, call->end);
    if (call->kind == DM_EVENT_COMPILE || call->end - call->begin >= SLOW_CALL) {
        event.name = dm_writer_string(session->writer, call->name);
        dm_writer_event(session->writer, &event);
    } else {
        add_to_sum(session, call->name, &event);
    }
}

void dm_session_note_call(struct dm_session *session, struct dm_call call)
{
    if (!session->frame_is_chosen)
        return;
    call.end = call.end ? call.end : dm_now();
    dm_lock(&session->lock, DM_LOCK_SESSION);
    if (session->frame_is_chosen)
        add_call(session, &call);
    dm_unlock(&session->lock, DM_LOCK_SESSION);
}

void dm_session_note_presenting(struct dm_session *session, uint64_t began)
{
    if (!session->frame_is_chosen)
        return;
    uint64_t now = dm_now();
    dm_lock(&session->lock, DM_LOCK_SESSION);
    calling_thread(session)->presenting += time_in_frame(session, began, now);
    dm_unlock(&session->lock, DM_LOCK_SESSION);
}

void dm_calls_end_frame(struct dm_session *session)
{
    const struct dm_thread_times *thread = calling_thread(session);
    struct dm_capture_frame *frame = &session->frame.stored;
    frame->thread = thread->id;
    frame->wait_time = thread->waiting;
    frame->present_time = thread->presenting;
    dm_thread_clocks_read(&session->clocks, frame);
    session->thread_count = 0;
    write_sums(session);
}
