#include "layer/gl/measure/target.h"

#include <string.h>

#include "base/hash.h"

GLint dm_gl_draw_framebuffer(const struct dm_gl_kind *kind)
{
    return kind->version >= (kind->is_es ? 20 : 30) ? dm_gl_integer(GL_DRAW_FRAMEBUFFER_BINDING) : 0;
}

uint64_t dm_gl_draw_buffers(const struct dm_gl_context *context, GLint framebuffer)
{
    const struct dm_gl_kind *kind = context->kind;
    GLint buffers[8] = {0};
    GLint count = framebuffer && kind->version >= 30 ? dm_gl_integer(GL_MAX_DRAW_BUFFERS) : 0;
    for (GLenum i = 0; i < DM_MIN((GLenum)count, DM_COUNT_OF(buffers)); i++)
        buffers[i] = dm_gl_integer(GL_DRAW_BUFFER0 + i);
    if (!count && !kind->is_es)
        buffers[0] = dm_gl_integer(GL_DRAW_BUFFER);
    return dm_hash(buffers, sizeof(buffers), framebuffer ? 0 : context->drawable);
}

void dm_gl_measure_window(struct dm_gl_context *context)
{
    enum {
        EGL_HEIGHT = 0x3056,
        EGL_WIDTH,
        GLX_WIDTH = 0x801d,
        GLX_HEIGHT
    };
    eglQuerySurface_function ask_egl = context->is_egl ? DM_NEXT(eglQuerySurface) : NULL;
    glXQueryDrawable_function ask_glx = context->is_egl ? NULL : DM_NEXT(glXQueryDrawable);
    GLint *size = context->window_size;
    size[0] = size[1] = 0;
    for (int axis = 0; context->drawable && axis < 2; axis++) {
        /* A surface that was destroyed stays current, but cannot be asked. */
        if (ask_egl &&
            !ask_egl(context->display, (void *)context->drawable, axis ? EGL_HEIGHT : EGL_WIDTH, &size[axis]))
            DM_NEXT(eglGetError)();
        if (ask_glx)
            ask_glx(context->display, context->drawable, axis ? GLX_HEIGHT : GLX_WIDTH,
                    (unsigned *)&size[axis]);
    }
    context->window_may_have_changed = false;
}

/* Asking the X server takes a round trip, and a program answers a new size with a new viewport. */
static void replace_by_window(struct dm_gl_context *context, GLint viewport[2])
{
    context->window_may_have_changed |= memcmp(context->window_viewport, viewport, 2 * sizeof(GLint)) != 0;
    memcpy(context->window_viewport, viewport, 2 * sizeof(GLint));
    if (context->window_size[0] > 0 && context->window_size[1] > 0)
        memcpy(viewport, context->window_size, 2 * sizeof(GLint));
}

GLint dm_gl_attachment_fact(GLenum attachment, GLenum name)
{
    GLint value = 0;
    DM_NEXT(glGetFramebufferAttachmentParameteriv)(GL_DRAW_FRAMEBUFFER, attachment, name, &value);
    return value;
}

static GLenum if_attached(GLenum attachment)
{
    return attachment && dm_gl_attachment_fact(attachment, GL_FRAMEBUFFER_ATTACHMENT_OBJECT_TYPE) ? attachment
                                                                                                  : GL_NONE;
}

GLenum dm_gl_color_attachment(const struct dm_gl_kind *kind, GLint framebuffer, GLuint index)
{
    GLenum buffer = (GLenum)dm_gl_integer(GL_DRAW_BUFFER0 + index);
    if (framebuffer || buffer == GL_NONE || kind->is_es)
        return if_attached(buffer);
    /* The window's buffers are asked for one by one, whichever group the draw buffer names. */
    return if_attached(dm_gl_integer(GL_DOUBLEBUFFER) ? GL_BACK_LEFT : GL_FRONT_LEFT);
}

GLenum dm_gl_depth_attachment(GLint framebuffer)
{
    return if_attached(framebuffer ? GL_DEPTH_ATTACHMENT : GL_DEPTH);
}

bool dm_gl_attachment_size(const struct dm_gl_kind *kind, GLenum attachment, GLint size[2])
{
    if (!attachment || !kind->has_direct_access)
        return false;
    GLuint object = (GLuint)dm_gl_attachment_fact(attachment, GL_FRAMEBUFFER_ATTACHMENT_OBJECT_NAME);
    /* An object that was deleted stays attached to framebuffers that were not bound, but has no name. */
    if (dm_gl_attachment_fact(attachment, GL_FRAMEBUFFER_ATTACHMENT_OBJECT_TYPE) == GL_RENDERBUFFER) {
        if (!DM_NEXT(glIsRenderbuffer)(object))
            return false;
        for (GLenum i = 0; i < 2; i++)
            DM_NEXT(glGetNamedRenderbufferParameteriv)(object, GL_RENDERBUFFER_WIDTH + i, &size[i]);
        return true;
    }
    if (!DM_NEXT(glIsTexture)(object))
        return false;
    GLint level = dm_gl_attachment_fact(attachment, GL_FRAMEBUFFER_ATTACHMENT_TEXTURE_LEVEL);
    for (GLenum i = 0; i < 2; i++)
        DM_NEXT(glGetTextureLevelParameteriv)(object, level, GL_TEXTURE_WIDTH + i, &size[i]);
    return true;
}

static GLint bytes_of(GLenum attachment)
{
    GLint bits = 0;
    for (GLenum size = GL_FRAMEBUFFER_ATTACHMENT_RED_SIZE;
         attachment && size <= GL_FRAMEBUFFER_ATTACHMENT_ALPHA_SIZE; size++)
        bits += dm_gl_attachment_fact(attachment, size);
    return (bits + 7) / 8;
}

struct dm_gl_target dm_gl_describe_target(struct dm_gl_context *context, GLint framebuffer)
{
    enum {
        DEPTH_BITS = 0x0d56,
        STENCIL_BITS
    };
    const struct dm_gl_kind *kind = context->kind;
    GLint viewport[4] = {0}, samples = dm_gl_integer(GL_SAMPLES), *size = &viewport[2];
    DM_NEXT(glGetIntegerv)(GL_VIEWPORT, viewport);
    struct dm_gl_target target = {.samples = (uint16_t)DM_MAX(samples, 1)};
    /* On an old context, only the draw buffer gives a framebuffer object away. */
    if (!framebuffer && (kind->version >= 30 || dm_gl_integer(GL_DRAW_BUFFER) < GL_COLOR_ATTACHMENT0))
        replace_by_window(context, size);
    if (kind->version < 30) {
        target.has_depth = dm_gl_integer(DEPTH_BITS) || dm_gl_integer(STENCIL_BITS);
    } else {
        GLenum depth = dm_gl_depth_attachment(framebuffer), first = depth;
        for (GLuint i = (GLuint)dm_gl_integer(GL_MAX_DRAW_BUFFERS); i--;) {
            GLenum attachment = dm_gl_color_attachment(kind, framebuffer, i);
            target.color_bytes += (uint16_t)bytes_of(attachment);
            first = attachment ? attachment : first;
        }
        target.has_depth = depth || if_attached(framebuffer ? GL_STENCIL_ATTACHMENT : GL_STENCIL);
        if (framebuffer)
            dm_gl_attachment_size(kind, first, size);
    }
    target.pixels = (uint32_t)size[0] * (uint32_t)size[1];
    return target;
}
