/* The life of the process's capture, and of each context's part in it. */
#include "base/log.h"
#include "base/thread.h"
#include "layer/gl/capture/inspector.h"
#include "layer/gl/capture/state.h"
#include "layer/gl/loading/thunks.h"
#include "layer/gl/measure/streams.h"

struct dm_session dm_gl_session;
_Atomic bool dm_gl_is_exiting;

static struct dm_session *const session = &dm_gl_session;
static uint16_t queue_count; /* Under the session's lock. */
static _Atomic bool is_off;

bool dm_gl_capture_is_wanted(void)
{
    return !is_off && !session->is_over && dm_capture_is_set(dm_gl_settings());
}

/* The file, its locks and the queries in flight are the parent's. */
static void stop_in_child(void)
{
    is_off = true;
    if (dm_gl_current)
        dm_gl_current->is_captured = false;
    dm_gl_watched = NULL;
}

static void drain_current(void *unused)
{
    struct dm_gl_context *context = dm_gl_current;
    /* An error handler may exit from inside a GL call. */
    if (is_off || !context || dm_gl_is_inside || !dm_gl_library_is_loaded(context->library))
        return;
    DM_GL_ENTER();
    /* Closing an X display takes its context away without a call that we see. */
    if ((context->is_egl ? DM_NEXT(eglGetCurrentContext) : DM_NEXT(glXGetCurrentContext))() ==
        context->handle)
        dm_gl_capture_drain(context);
}

/* Runs before the driver's own exit handlers, which were registered earlier. */
static void drain_at_exit(void)
{
    dm_gl_is_exiting = true;
    drain_current(NULL);
}

/* A thread may end with its context current. A key's destructor would come after those that release it. */
static void drain_at_thread_end(void)
{
    static _Thread_local __attribute__((tls_model("initial-exec"))) bool is_arranged;
    if (!is_arranged)
        dm_at_thread_end(drain_current);
    is_arranged = true;
}

/* Runs after the program's exit handlers, which may still draw, and before the writer's. It calls no GL. */
__attribute__((destructor)) static void finish_at_exit(void)
{
    const char *unseen = is_off || session->writer ? NULL : dm_gl_libraries_unseen();
    if (unseen && dm_gl_capture_is_wanted())
        dm_warn("%s", unseen);
    if (is_off || !session->writer)
        return;
    if (dm_gl_libraries_trouble())
        dm_session_note_gap(session, DM_EVERY_FRAME, (struct dm_gap){.reason = dm_gl_libraries_trouble()});
    if (dm_try_lock(&session->lock, DM_LOCK_SESSION, 100 * DM_MILLISECOND)) {
        dm_gl_frames_finish();
        dm_unlock(&session->lock, DM_LOCK_SESSION);
    }
    dm_writer_close(session->writer);
}

/* With the session's lock held. The first context to do any work decides the columns. */
static bool join_session(struct dm_gl_context *context, struct dm_error *error)
{
    struct dm_gl_capture *capture = context->capture;
    session->gpu = dm_gl_probe();
    if (!session->writer &&
        !dm_session_choose(session, dm_gl_settings(), &context->kind->catalog, NULL, error))
        return false;
    capture->queue = queue_count++;
    capture->selection = dm_selection_create(session->columns.items, session->columns.count);
    if (!capture->selection || session->writer)
        return capture->selection || DM_FAIL_MEMORY(error);

    struct dm_session_device device = {context->kind->is_es ? "OpenGL ES" : "OpenGL",
                                       dm_gl_string(GL_RENDERER), dm_gl_string(GL_VERSION), true};
    if (!dm_session_open(session, dm_gl_settings(), capture->selection, device, error))
        return false;
    dm_writer_fact(session->writer, "frames_from", dm_gl_frames_source());
    pthread_atfork(NULL, NULL, stop_in_child);
    return true;
}

struct dm_gl_capture *dm_gl_capture_of(struct dm_gl_context *context)
{
    if (!context->capture && dm_gl_capture_is_wanted() &&
        !(context->capture = calloc(1, sizeof(*context->capture))))
        dm_session_spoil(session);
    return is_off ? NULL : context->capture;
}

struct dm_gl_capture *dm_gl_capture_started(struct dm_gl_context *context)
{
    struct dm_gl_capture *capture = dm_gl_capture_of(context);
    drain_at_thread_end();
    if (!capture || capture->selection)
        return capture;
    struct dm_error error;
    dm_lock(&session->lock, DM_LOCK_SESSION);
    bool is_first = !session->writer;
    if (!is_off && !join_session(context, &error)) {
        dm_warn("nothing more will be captured: %s", error.message);
        is_off = true;
    }
    dm_unlock(&session->lock, DM_LOCK_SESSION);
    if (is_first)
        atexit(drain_at_exit);
    return is_off ? NULL : capture;
}

void dm_gl_capture_save(struct dm_gl_context *context)
{
    enum {
        EARLY_SAVES = 200
    };
    static _Atomic uint32_t saves;
    static _Atomic uint64_t spent;
    struct dm_gl_capture *capture = context->capture;
    if (is_off || !capture || !capture->selection || context->is_compiling)
        return;
    dm_gl_collect(context, NULL);
    uint64_t began = dm_now(), so_far = spent;
    if (!capture->has_unsaved_records || saves >= EARLY_SAVES || so_far >= DM_SECOND)
        return;
    capture->has_unsaved_records = false;
    saves++;
    dm_writer_flush(session->writer, DM_SECOND - so_far);
    spent += dm_now() - began;
    dm_session_note_call(session, (struct dm_call){.kind = DM_EVENT_OWN, .name = "saving", .begin = began});
}

void dm_gl_capture_drain(struct dm_gl_context *context)
{
    if (is_off || !context->capture || !context->capture->selection || context->is_inside_begin ||
        !dm_gl_library_is_known(context->library))
        return;
    dm_gl_end_record(context);
    dm_gl_inspect_end(context);
    if (dm_gl_backlog(context)) {
        struct dm_call call = {.kind = DM_EVENT_OWN, .name = "waiting for results", .begin = dm_now()};
        dm_gl_collect_all(context);
        dm_session_note_call(session, call);
    }
    dm_gl_capture_save(context);
}

void dm_gl_capture_forget(struct dm_gl_context *context)
{
    struct dm_gl_capture *capture = context->capture;
    if (!capture)
        return;
    dm_gl_inspect_end(context);
    while (capture->made) {
        struct dm_gl_record *record = capture->made;
        capture->made = record->next_made;
        free(record);
    }
    dm_selection_destroy(capture->selection);
    free(capture);
}
