/* The calls that hold a thread up: compiles, allocations, waits, uploads and read-backs. */
#include <string.h>

#include "base/thread.h"
#include "layer/gl/capture/identity.h"
#include "layer/gl/capture/state.h"

static struct dm_session *const session = &dm_gl_session;

struct dm_gl_event dm_gl_event_begin(struct dm_gl_event event)
{
    struct dm_gl_context *context =
        event.name && dm_gl_watched && dm_gl_watched->is_captured ? dm_gl_context() : NULL;
    if (!context)
        return event;
    /* A compile opens the file, so that those before the first draw are kept. */
    bool compiles = event.kind == DM_EVENT_COMPILE && !event.only_if_slow;
    if (compiles && !dm_gl_capture_started(context))
        return event;
    if (compiles && strstr(event.name, "LinkProgram")) {
        if (context->kind->version >= 20 && event.program)
            dm_gl_note_link(context, event.program);
        context->capture->program_is_current = false;
    }
    /* What follows a swap belongs to the next frame, but a read-back may be of the one that was shown. */
    if (event.kind != DM_EVENT_READBACK && !context->is_compiling)
        dm_gl_frames_settle(context);
    event.began = session->frame_is_chosen ? dm_now() : 0;
    return event;
}

void dm_gl_event_end(const struct dm_gl_event *event)
{
    if (!event->began)
        return;
    struct dm_call call = {.kind = event->kind,
                           .name = event->name,
                           .begin = event->began,
                           .end = dm_now(),
                           .bytes = event->bytes};
    if (event->only_if_slow && call.end - call.begin < DM_MILLISECOND)
        return;
    /* The compile itself has been counted. */
    call.kind = event->only_if_slow ? DM_EVENT_WAIT : call.kind;
    if (event->program)
        call.shaders = dm_gl_name_program(dm_gl_current, session->writer, event->program);
    else if (event->shader && dm_gl_current->kind->version >= 20)
        call.shaders = dm_gl_name_shader(session->writer, event->shader);
    dm_session_note_call(session, call);
    if ((event->kind == DM_EVENT_READBACK || event->waits_for_work) && dm_gl_current->capture &&
        !dm_gl_current->capture->has_swapped)
        dm_gl_capture_save(dm_gl_current);
}

GLuint dm_gl_CreateShaderProgramv(glCreateShaderProgramv_function real, GLenum type, GLsizei count,
                                  const GLchar *const *strings)
{
    struct dm_gl_event event =
        dm_gl_event_begin((struct dm_gl_event){.kind = DM_EVENT_COMPILE, .name = "glCreateShaderProgramv"});
    event.program = real(type, count, strings);
    if (event.program && dm_gl_watched && dm_gl_watched->is_captured)
        dm_gl_note_shader_program(dm_gl_watched, event.program, type, count, strings);
    dm_gl_event_end(&event);
    return event.program;
}

static uint64_t components_of(GLenum format)
{
    enum {
        LUMINANCE_ALPHA = 0x190a
    };
    switch (format) {
    case GL_RGBA:
    case GL_BGRA:
    case GL_RGBA_INTEGER:
    case GL_BGRA_INTEGER:
        return 4;
    case GL_RGB:
    case GL_BGR:
    case GL_RGB_INTEGER:
    case GL_BGR_INTEGER:
        return 3;
    case GL_RG:
    case GL_RG_INTEGER:
    case LUMINANCE_ALPHA:
        return 2;
    default:
        return 1;
    }
}

static uint64_t bytes_per_pixel(GLenum format, GLenum type)
{
    enum {
        HALF_FLOAT_OES = 0x8d61
    };
    switch (type) {
    case GL_BYTE:
    case GL_UNSIGNED_BYTE:
        return components_of(format);
    case GL_SHORT:
    case GL_UNSIGNED_SHORT:
    case GL_HALF_FLOAT:
    case HALF_FLOAT_OES:
        return 2 * components_of(format);
    case GL_INT:
    case GL_UNSIGNED_INT:
    case GL_FLOAT:
        return 4 * components_of(format);
    case GL_UNSIGNED_BYTE_3_3_2:
    case GL_UNSIGNED_BYTE_2_3_3_REV:
        return 1;
    case GL_UNSIGNED_SHORT_5_6_5:
    case GL_UNSIGNED_SHORT_5_6_5_REV:
    case GL_UNSIGNED_SHORT_4_4_4_4:
    case GL_UNSIGNED_SHORT_4_4_4_4_REV:
    case GL_UNSIGNED_SHORT_5_5_5_1:
    case GL_UNSIGNED_SHORT_1_5_5_5_REV:
        return 2;
    case GL_FLOAT_32_UNSIGNED_INT_24_8_REV:
        return 8;
    default:
        /* The other packed types. */
        return 4;
    }
}

uint64_t dm_gl_pixel_bytes(GLenum format, GLenum type, int64_t width, int64_t height, int64_t depth)
{
    bool is_valid = width > 0 && height > 0 && depth > 0;
    return is_valid ? bytes_per_pixel(format, type) * (uint64_t)width * (uint64_t)height * (uint64_t)depth
                    : 0;
}
