#include "layer/gl/capture.h"

#include <unistd.h>

#include "base/log.h"
#include "base/thread.h"
#include "layer/gl/handlers.h"
#include "layer/gl/identity.h"
#include "layer/session/label_stack.h"
#include "layer/session/session.h"

/* A program that never ends a frame still has its results read. */
enum {
    BACKLOG_LIMIT = 1 << 16
};

struct record {
    struct dm_gl_range range;
    struct dm_capture_record stored;
    struct record *next_idle, *next_made;
    union dm_value values[];
};

struct dm_gl_capture {
    struct dm_selection *selection; /* NULL until the context does any work. */
    uint16_t queue;
    struct record *open, *idle, *made;
    uint64_t waiting_barriers, waiting_binds; /* Counted with the next record. */
    bool has_work;                            /* In this frame. */

    struct dm_label_stack labels;
    uint32_t label, program, shaders, pass_name;
    bool label_is_current, program_is_current, pass_name_is_current;
    uint32_t passes, passes_frame;
    uint64_t busy_time;
    uint32_t busy_frame;
};

static struct dm_session session;
static pid_t process; /* This and the next are under the session's lock. */
static uint16_t queue_count;
static _Atomic bool has_failed, has_swapped;
static _Atomic uint32_t function_names[DM_FUNCTION_COUNT];

bool dm_gl_capture_is_wanted(void)
{
    return !has_failed && !session.is_over && dm_capture_is_set(dm_gl_settings());
}

static void finish_at_exit(void)
{
    struct dm_gl_context *context = dm_gl_current;
    if (process != getpid())
        return;
    /* Closing an X display takes its context away without a call that we see. */
    if (context && (context->is_egl ? DM_NEXT(eglGetCurrentContext) : DM_NEXT(glXGetCurrentContext))() ==
                       context->handle)
        dm_gl_capture_drain(context);
    if (dm_try_lock(&session.lock, DM_LOCK_SESSION, 0)) {
        dm_session_end_all_frames(&session);
        dm_unlock(&session.lock, DM_LOCK_SESSION);
    }
    dm_writer_close(session.writer);
}

/* With the session's lock held. The first context to do any work decides the columns. */
static bool join_session(struct dm_gl_context *context, struct dm_error *error)
{
    struct dm_gl_capture *capture = context->capture;
    if (!session.writer &&
        !dm_session_choose(&session, dm_gl_settings(), &context->kind->catalog, NULL, error))
        return false;
    capture->queue = queue_count++;
    capture->selection = dm_selection_create(session.columns.items, session.columns.count);
    if (!capture->selection || session.writer)
        return capture->selection || DM_FAIL_MEMORY(error);

    struct dm_session_device device = {context->kind->is_es ? "OpenGL ES" : "OpenGL",
                                       dm_gl_string(GL_RENDERER), dm_gl_string(GL_VERSION), true};
    if (!dm_session_open(&session, dm_gl_settings(), capture->selection, device, error))
        return false;
    dm_writer_fact(session.writer, "frames_from", has_swapped ? "present" : "submit");
    process = getpid();
    atexit(finish_at_exit);
    return true;
}

static struct dm_gl_capture *state_of(struct dm_gl_context *context)
{
    if (context && !context->capture && dm_gl_capture_is_wanted() &&
        !(context->capture = calloc(1, sizeof(*context->capture))))
        dm_session_spoil(&session);
    return context && !has_failed ? context->capture : NULL;
}

static bool start(struct dm_gl_context *context)
{
    struct dm_error error;
    dm_lock(&session.lock, DM_LOCK_SESSION);
    if (!has_failed && !join_session(context, &error)) {
        dm_warn("nothing more will be captured: %s", error.message);
        has_failed = true;
    }
    dm_unlock(&session.lock, DM_LOCK_SESSION);
    return !has_failed;
}

static void leave_frame(struct dm_gl_capture *capture, struct record *record)
{
    dm_lock(&session.lock, DM_LOCK_SESSION);
    dm_session_note_gpu_time(&session, capture->busy_frame, capture->busy_time);
    dm_session_leave(&session, record->stored.frame);
    dm_unlock(&session.lock, DM_LOCK_SESSION);
    record->next_idle = capture->idle;
    capture->idle = record;
}

static void write_record(struct dm_gl_context *context, struct dm_gl_range *range)
{
    struct dm_gl_capture *capture = context->capture;
    struct record *record = (struct record *)range;
    record->stored.begin = range->begin;
    record->stored.end = range->end;
    record->stored.status = range->status;
    dm_session_write_record(&session, capture->selection, &record->stored, record->values);
    capture->busy_time =
        (capture->busy_frame == range->frame ? capture->busy_time : 0) + range->inputs[DM_IN_TIME];
    capture->busy_frame = range->frame;
    leave_frame(capture, record);
}

static void end_record(struct dm_gl_context *context)
{
    if (context->capture && context->capture->open && !context->is_inside_begin) {
        dm_gl_range_end(context, &context->capture->open->range);
        context->capture->open = NULL;
    }
}

static struct record *take_record(struct dm_gl_capture *capture)
{
    struct record *record = capture->idle;
    if (record) {
        capture->idle = record->next_idle;
    } else if ((record = calloc(1, sizeof(*record) + session.columns.count * sizeof(record->values[0])))) {
        record->next_made = capture->made;
        capture->made = record;
    } else {
        dm_session_spoil(&session);
    }
    return record;
}

static void identify_action(struct dm_gl_context *context, struct dm_capture_record *stored,
                            enum dm_gl_class class, enum dm_gl_function function)
{
    struct dm_gl_capture *capture = context->capture;
    if (!function_names[function])
        function_names[function] = dm_writer_string(session.writer, dm_gl_function_name(function));
    stored->name = function_names[function];
    stored->kind = class <= DM_GL_CALL_LIST  ? DM_RECORD_DRAW
                   : class == DM_GL_DISPATCH ? DM_RECORD_DISPATCH
                                             : DM_RECORD_TRANSFER;
    if (stored->kind == DM_RECORD_TRANSFER)
        return;
    if (!capture->program_is_current)
        dm_gl_identify_program(context, session.writer, &capture->program, &capture->shaders);
    capture->program_is_current = true;
    stored->pipeline = capture->program;
    stored->shaders = capture->shaders;
}

static void identify(struct dm_gl_context *context, struct dm_capture_record *stored, bool is_in_pass)
{
    struct dm_gl_capture *capture = context->capture;
    stored->kind = DM_RECORD_FRAME;
    if (session.per == DM_PER_FRAME)
        return;
    if (!capture->label_is_current)
        capture->label = dm_writer_string(session.writer, capture->labels.path);
    if (is_in_pass && !capture->pass_name_is_current)
        capture->pass_name = dm_gl_identify_framebuffer(context, session.writer);
    capture->label_is_current = true;
    capture->pass_name_is_current |= is_in_pass;
    stored->label = capture->label;
    stored->pass = is_in_pass ? capture->passes : 0;
    stored->pass_name = is_in_pass ? capture->pass_name : 0;
    stored->kind = session.per == DM_PER_LABEL ? DM_RECORD_LABEL
                   : is_in_pass                ? DM_RECORD_PASS
                                               : DM_RECORD_OTHER;
    stored->name = session.per == DM_PER_LABEL
                       ? dm_writer_string(session.writer, dm_label_innermost(&capture->labels))
                       : stored->pass_name;
}

/* NULL when this frame is not captured. */
static struct record *begin_record(struct dm_gl_context *context)
{
    struct dm_gl_capture *capture = context->capture;
    uint32_t frame;
    struct record *record = session.frame_is_chosen ? take_record(capture) : NULL;
    dm_lock(&session.lock, DM_LOCK_SESSION);
    bool is_joined = record && dm_session_join(&session, &frame);
    dm_unlock(&session.lock, DM_LOCK_SESSION);
    if (!is_joined) {
        if (record) {
            record->next_idle = capture->idle;
            capture->idle = record;
        }
        return NULL;
    }
    memset(record->values, 0, session.columns.count * sizeof(record->values[0]));
    record->stored = (struct dm_capture_record){
        .frame = frame, .counter_pass = frame % capture->selection->pass_count, .queue = capture->queue};
    record->range = (struct dm_gl_range){
        .selection = capture->selection, .frame = frame, .values = record->values, .when_done = write_record};
    if (dm_gl_range_begin(context, &record->range, false) != GL_NO_ERROR) {
        dm_session_spoil(&session);
        leave_frame(capture, record);
        return NULL;
    }
    record->range.inputs[DM_IN_BARRIERS] = capture->waiting_barriers;
    record->range.inputs[DM_IN_PIPELINE_BINDS] = capture->waiting_binds;
    return capture->open = record;
}

static void note_work(struct dm_gl_context *context, bool is_in_pass)
{
    struct dm_gl_capture *capture = context->capture;
    if (!capture->has_work) {
        dm_lock(&session.lock, DM_LOCK_SESSION);
        session.frame.stored.submits++;
        capture->passes = capture->passes_frame == session.frame.stored.frame ? capture->passes : 0;
        capture->passes_frame = session.frame.stored.frame;
        dm_unlock(&session.lock, DM_LOCK_SESSION);
        capture->has_work = true;
    }
    bool is_new_pass = is_in_pass && dm_gl_pass_is_new(context);
    capture->passes += is_new_pass;
    capture->pass_name_is_current &= !is_new_pass;
    if (session.per == DM_PER_PASS && capture->open &&
        (is_new_pass || is_in_pass != (capture->open->stored.kind == DM_RECORD_PASS)))
        end_record(context);
    if (!is_in_pass && session.per == DM_PER_PASS)
        dm_gl_end_pass(context);
}

void dm_gl_capture_before(struct dm_gl_context *context, enum dm_gl_class class, enum dm_gl_function function)
{
    struct dm_gl_capture *capture = state_of(context);
    if (capture && class >= DM_GL_BARRIER) {
        capture->program_is_current &= class != DM_GL_BIND_PROGRAM;
        capture->waiting_barriers += !capture->open && class == DM_GL_BARRIER;
        capture->waiting_binds += !capture->open && class == DM_GL_BIND_PROGRAM;
    }
    if (!capture || class >= DM_GL_BARRIER ||
        (!capture->selection && !(start(context) && capture->selection)))
        return;

    bool is_in_pass = class != DM_GL_DISPATCH && class != DM_GL_TRANSFER;
    note_work(context, is_in_pass);
    struct record *record = capture->open ? NULL : begin_record(context);
    capture->waiting_barriers = capture->waiting_binds = 0;
    if (record)
        identify(context, &record->stored, is_in_pass);
    if (record && session.per == DM_PER_DRAW)
        identify_action(context, &record->stored, class, function);
}

void dm_gl_capture_after(struct dm_gl_context *context, enum dm_gl_class class)
{
    if (!context->capture || !context->capture->open || class >= DM_GL_BARRIER)
        return;
    if (session.per == DM_PER_DRAW)
        end_record(context);
    if (dm_gl_backlog(context) > BACKLOG_LIMIT)
        dm_gl_collect_all(context);
}

/* The context, if it has done work since its last frame ended. */
static struct dm_gl_context *close_frame(void)
{
    struct dm_gl_context *context = dm_gl_watched ? dm_gl_context() : NULL;
    if (!context || context->is_compiling)
        return NULL;
    end_record(context);
    dm_gl_end_pass(context);
    return context->capture && context->capture->has_work ? context : NULL;
}

static void end_frame(struct dm_gl_context *context)
{
    dm_lock(&session.lock, DM_LOCK_SESSION);
    if (session.writer)
        dm_session_end_frame(&session);
    dm_unlock(&session.lock, DM_LOCK_SESSION);
    if (!context)
        return;
    context->capture->has_work = false;
    if (session.is_over)
        dm_gl_collect_all(context);
    else
        dm_gl_collect(context, NULL);
    context->is_captured = dm_gl_capture_is_wanted();
    dm_gl_update_watch(context);
}

uint64_t dm_gl_before_swap(void)
{
    close_frame();
    return dm_gl_capture_is_wanted() ? dm_now() : 0;
}

void dm_gl_after_swap(uint64_t began)
{
    if (!began)
        return;
    session.present_time += dm_now() - began;
    dm_lock(&session.lock, DM_LOCK_SESSION);
    if (!atomic_exchange(&has_swapped, true) && session.writer)
        dm_writer_fact(session.writer, "frames_from", "present");
    dm_unlock(&session.lock, DM_LOCK_SESSION);
    end_frame(close_frame());
}

/* Until a program swaps buffers, flushing work ends a frame. */
static void flush(glFlush_function real, _Atomic uint64_t *total)
{
    if (!dm_gl_watched || !dm_gl_capture_is_wanted()) {
        real();
        return;
    }
    struct dm_gl_context *ended =
        has_swapped || !dm_gl_watched->capture || !dm_gl_watched->capture->has_work ? NULL : close_frame();
    uint64_t began = dm_now();
    real();
    *total += dm_now() - began;
    if (ended)
        end_frame(ended);
}

void dm_gl_Finish(glFinish_function real)
{
    flush(real, &session.wait_time);
}

void dm_gl_Flush(glFlush_function real)
{
    flush(real, &session.submit_time);
}

/* NULL text pops. */
static void change_label(const char *text, size_t length)
{
    struct dm_gl_context *context = dm_gl_watched ? dm_gl_context() : NULL;
    struct dm_gl_capture *capture = state_of(context);
    if (!capture)
        return;
    if (session.per == DM_PER_LABEL)
        end_record(context);
    capture->label_is_current = false;
    char label[DM_CAPTURE_TEXT_LIMIT + 1];
    snprintf(label, sizeof(label), "%.*s", (int)DM_MIN(length, DM_CAPTURE_TEXT_LIMIT), text ? text : "");
    dm_label_change(&capture->labels, text ? label : NULL);
}

void dm_gl_PushDebugGroup(glPushDebugGroup_function real, GLenum source, GLuint id, GLsizei length,
                          const GLchar *text)
{
    change_label(text ? text : "", length < 0 ? SIZE_MAX : (size_t)length);
    real(source, id, length, text);
}

void dm_gl_PushGroupMarker(glPushGroupMarkerEXT_function real, GLsizei length, const GLchar *text)
{
    change_label(text ? text : "", length <= 0 ? SIZE_MAX : (size_t)length);
    real(length, text);
}

void dm_gl_PopDebugGroup(glPopDebugGroup_function real)
{
    change_label(NULL, 0);
    real();
}

void dm_gl_PopGroupMarker(glPopGroupMarkerEXT_function real)
{
    dm_gl_PopDebugGroup(real);
}

void dm_gl_capture_drain(struct dm_gl_context *context)
{
    if (context->capture && context->capture->selection && !context->is_inside_begin) {
        end_record(context);
        dm_gl_collect_all(context);
        context->capture->has_work = false;
    }
}

void dm_gl_capture_forget(struct dm_gl_context *context)
{
    struct dm_gl_capture *capture = context->capture;
    if (!capture)
        return;
    while (capture->made) {
        struct record *record = capture->made;
        capture->made = record->next_made;
        free(record);
    }
    dm_selection_destroy(capture->selection);
    free(capture);
}
