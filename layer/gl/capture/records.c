/* Cuts a context's work into records, and says what each is. */
#include "base/thread.h"
#include "layer/gl/capture/identity.h"
#include "layer/gl/capture/inspector.h"
#include "layer/gl/capture/state.h"

enum {
    BACKLOG_LIMIT = 1 << 16, /* A program that never ends a frame still has its results read. */
    AWAITED_RECORDS = 8,
};

static struct dm_session *const session = &dm_gl_session;
static _Atomic uint32_t function_names[DM_FUNCTION_COUNT + 1];

static void leave_frame(struct dm_gl_capture *capture, struct dm_gl_record *record)
{
    dm_lock(&session->lock, DM_LOCK_SESSION);
    dm_session_note_gpu_time(session, capture->busy_frame, capture->busy_time);
    dm_session_leave(session, record->stored.frame);
    dm_unlock(&session->lock, DM_LOCK_SESSION);
    capture->unwritten--;
    record->next_idle = capture->idle;
    capture->idle = record;
}

/* The counters that depend on these inputs. */
static const char *counters_of(uint32_t inputs)
{
    if (inputs & DM_COMMAND_INPUTS)
        return "cmd.*,ia.*,vs.*,tcs.*,tes.*,gs.*,task.*,mesh.*,clip.*,fs.*,cs.*,depth.*";
    if (inputs && !(inputs & ~DM_INPUTS(DM_IN_CLIP_IN, DM_IN_CLIP_OUT)))
        return "clip.*,fs.per_primitive,depth.rejected_estimate";
    if (!(inputs & DM_STATISTICS_INPUTS))
        return "samples.passed,fs.overdraw,depth.*,color.*";
    return inputs & DM_OCCLUSION_INPUTS
               ? "ia.*,vs.*,tcs.*,tes.*,gs.*,task.*,mesh.*,clip.*,fs.*,samples.passed,depth.*,color.*"
               : "ia.*,vs.*,tcs.*,tes.*,gs.*,task.*,mesh.*,clip.*,fs.*,cs.*,depth.*";
}

static void note_gaps(const struct dm_gl_record *record)
{
    const struct dm_gl_range *range = &record->range;
    uint32_t subject = range->partial & DM_COMMAND_INPUTS ? record->stored.name : 0;
    if (range->partial)
        dm_session_note_gap(session, range->frame,
                            (struct dm_gap){range->cause, counters_of(range->partial), subject});
    if (range->invalid & DM_INPUT(DM_IN_TIME))
        dm_session_note_gap(session, range->frame,
                            (struct dm_gap){.reason = "the GPU's clock could not be read or was disturbed",
                                            .counters = "gpu.time"});
    if (range->invalid & ~DM_INPUT(DM_IN_TIME))
        dm_session_note_gap(session, range->frame,
                            (struct dm_gap){.reason = "its OpenGL context could not count that",
                                            .counters = counters_of(range->invalid)});
}

static void write_record(struct dm_gl_context *context, struct dm_gl_range *range)
{
    struct dm_gl_capture *capture = context->capture;
    struct dm_gl_record *record = (struct dm_gl_record *)range;
    record->stored.begin = range->begin;
    record->stored.end = range->end;
    record->stored.status = range->status;
    /* On a tiler, a timestamp between two draws makes the GPU store and reload the target. */
    if (context->kind->timestamps_end_passes && range->needs & DM_INPUT(DM_IN_TIME) &&
        (session->per == DM_PER_DRAW || session->per == DM_PER_LABEL))
        record->stored.status |= DM_STATUS_PERTURBED;
    record->position = dm_session_write_record(session, capture->selection, &record->stored, record->values);
    note_gaps(record);
    capture->has_unsaved_records = true;
    capture->busy_time =
        (capture->busy_frame == range->frame ? capture->busy_time : 0) + range->inputs[DM_IN_TIME];
    capture->busy_frame = range->frame;
    leave_frame(capture, record);
}

/* llvmpipe blocks there until it has caught up, as it would otherwise have done at the swap. */
static void note_flushes(struct dm_gl_context *context)
{
    if (!context->flush_time)
        return;
    uint64_t now = dm_now();
    dm_session_note_call(session, (struct dm_call){.kind = DM_EVENT_WAIT,
                                                   .name = "glFlush after a timestamp",
                                                   .begin = now - context->flush_time,
                                                   .end = now});
    context->flush_time = 0;
}

void dm_gl_end_record(struct dm_gl_context *context)
{
    if (context->capture && context->capture->open && !context->is_inside_begin) {
        struct dm_gl_record *record = context->capture->open;
        /* A list that was executed as it was compiled may have held no draw. */
        if (record->is_list && !record->range.inputs[DM_IN_DRAWS])
            record->stored.kind = DM_RECORD_OTHER;
        dm_gl_range_end(context, &record->range);
        context->capture->open = NULL;
        note_flushes(context);
    }
}

static struct dm_gl_record *take_record(struct dm_gl_capture *capture)
{
    struct dm_gl_record *record = capture->idle;
    if (record) {
        capture->idle = record->next_idle;
    } else if ((record = calloc(1, sizeof(*record) + session->columns.count * sizeof(record->values[0])))) {
        record->next_made = capture->made;
        capture->made = record;
    } else {
        dm_session_spoil(session);
    }
    return record;
}

static void identify_action(struct dm_gl_context *context, struct dm_capture_record *stored,
                            const struct dm_gl_call *call)
{
    struct dm_gl_capture *capture = context->capture;
    enum dm_gl_class class = call->class;
    if (!function_names[call->function] || call->function == DM_FUNCTION_COUNT)
        function_names[call->function] = dm_writer_string(session->writer, call->name);
    stored->name = function_names[call->function];
    stored->kind = class < DM_GL_DISPATCH    ? DM_RECORD_DRAW
                   : class == DM_GL_DISPATCH ? DM_RECORD_DISPATCH
                                             : DM_RECORD_TRANSFER;
    if (stored->kind == DM_RECORD_TRANSFER)
        return;
    if (!capture->program_is_current)
        dm_gl_identify_program(context, session->writer, &capture->program, &capture->shaders);
    capture->program_is_current = true;
    stored->pipeline = capture->program;
    stored->shaders = capture->shaders;
    dm_gl_identify_geometry(context, call, stored);
}

static void identify(struct dm_gl_context *context, struct dm_capture_record *stored, bool is_in_pass)
{
    struct dm_gl_capture *capture = context->capture;
    stored->kind = DM_RECORD_FRAME;
    if (session->per == DM_PER_FRAME)
        return;
    if (!capture->label_is_current)
        capture->label = dm_writer_string(session->writer, capture->labels.path);
    if (is_in_pass && !capture->pass_name_is_current)
        capture->pass_name = dm_gl_identify_framebuffer(context, session->writer);
    capture->label_is_current = true;
    capture->pass_name_is_current |= is_in_pass;
    stored->label = capture->label;
    stored->pass = is_in_pass ? capture->passes : 0;
    stored->pass_name = is_in_pass ? capture->pass_name : 0;
    stored->kind = session->per == DM_PER_LABEL ? DM_RECORD_LABEL
                   : is_in_pass                 ? DM_RECORD_PASS
                                                : DM_RECORD_OTHER;
    stored->name = session->per == DM_PER_LABEL
                       ? dm_writer_string(session->writer, dm_label_innermost(&capture->labels))
                       : stored->pass_name;
}

/* NULL when this frame is not captured. */
static struct dm_gl_record *begin_record(struct dm_gl_context *context)
{
    struct dm_gl_capture *capture = context->capture;
    uint32_t frame;
    struct dm_gl_record *record = session->frame_is_chosen ? take_record(capture) : NULL;
    dm_lock(&session->lock, DM_LOCK_SESSION);
    bool is_joined = record && dm_session_join(session, &frame);
    dm_unlock(&session->lock, DM_LOCK_SESSION);
    if (!is_joined) {
        if (record) {
            record->next_idle = capture->idle;
            capture->idle = record;
        }
        return NULL;
    }
    capture->unwritten++;
    record->is_list = false;
    memset(record->values, 0, session->columns.count * sizeof(record->values[0]));
    record->stored = (struct dm_capture_record){
        .frame = frame, .counter_pass = frame % capture->selection->pass_count, .queue = capture->queue};
    record->range = (struct dm_gl_range){
        .selection = capture->selection, .frame = frame, .values = record->values, .when_done = write_record};
    if (dm_gl_range_begin(context, &record->range, false) != GL_NO_ERROR) {
        dm_session_spoil(session);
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
    dm_gl_frames_settle(context);
    dm_lock(&session->lock, DM_LOCK_SESSION);
    bool is_new_frame = capture->frame != session->frame.stored.frame;
    session->frame.stored.submits += is_new_frame || !capture->has_work;
    capture->frame = session->frame.stored.frame;
    dm_unlock(&session->lock, DM_LOCK_SESSION);
    capture->has_work = true;
    /* Another context may have ended the frame. */
    if (is_new_frame) {
        dm_gl_end_record(context);
        dm_gl_end_pass(context);
        dm_gl_inspect_end(context);
        dm_gl_collect(context, NULL);
        capture->passes = 0;
    }
    bool is_new_pass = is_in_pass && dm_gl_pass_is_new(context);
    capture->passes += is_new_pass;
    capture->pass_name_is_current &= !is_new_pass;
    if (session->per == DM_PER_PASS && capture->open &&
        (is_new_pass || is_in_pass != (capture->open->stored.kind == DM_RECORD_PASS)))
        dm_gl_end_record(context);
    if (!is_in_pass && session->per == DM_PER_PASS)
        dm_gl_end_pass(context);
}

void dm_gl_capture_before(struct dm_gl_context *context, const struct dm_gl_call *call)
{
    enum dm_gl_class class = call->class;
    struct dm_gl_capture *capture = dm_gl_capture_of(context);
    if (capture && class >= DM_GL_BARRIER) {
        capture->program_is_current &= class != DM_GL_BIND_PROGRAM;
        capture->waiting_barriers += !capture->open && class == DM_GL_BARRIER;
        capture->waiting_binds += !capture->open && class == DM_GL_BIND_PROGRAM;
    }
    if (!capture || class >= DM_GL_BARRIER || !dm_gl_capture_started(context))
        return;

    bool is_in_pass = class != DM_GL_DISPATCH && class != DM_GL_TRANSFER;
    note_work(context, is_in_pass);
    if (session->frame_is_inspected)
        dm_gl_inspect_before(context, call);
    struct dm_gl_record *record = capture->open ? NULL : begin_record(context);
    capture->waiting_barriers = capture->waiting_binds = 0;
    if (record)
        identify(context, &record->stored, is_in_pass);
    if (record && session->per == DM_PER_DRAW) {
        record->is_list = class == DM_GL_NEW_LIST;
        identify_action(context, &record->stored, call);
    }
}

/* A context that only helps may do a little work, and then stay current on a thread that sleeps. */
static bool should_await(const struct dm_gl_context *context)
{
    struct dm_gl_capture *capture = context->capture;
    bool may_be_helper = !capture->has_swapped && dm_gl_context_count > 1 && session->per == DM_PER_DRAW;
    return dm_gl_is_exiting || (may_be_helper && capture->awaited_records++ < AWAITED_RECORDS) ||
           dm_gl_backlog(context) > BACKLOG_LIMIT;
}

void dm_gl_capture_after(struct dm_gl_context *context, enum dm_gl_class class)
{
    struct dm_gl_record *record = context->capture ? context->capture->open : NULL;
    if (context->capture && (class == DM_GL_CALL_LIST || class == DM_GL_NEW_LIST))
        context->capture->program_is_current = false;
    if (!record || class >= DM_GL_BARRIER)
        return;
    if (session->per == DM_PER_DRAW || dm_gl_is_exiting)
        dm_gl_end_record(context);
    if (context->capture->inspector || should_await(context))
        dm_gl_collect_all(context);
    if (context->capture->inspector)
        dm_gl_inspect_after(context, record);
}

/* NULL text pops. */
static void change_label(const char *text, size_t length)
{
    struct dm_gl_context *context = dm_gl_watched ? dm_gl_context() : NULL;
    struct dm_gl_capture *capture = context ? dm_gl_capture_of(context) : NULL;
    if (!capture)
        return;
    if (session->per == DM_PER_LABEL)
        dm_gl_end_record(context);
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
