#include "layer/gl/target.h"

GLint dm_gl_draw_framebuffer(const struct dm_gl_kind *kind)
{
    return kind->version >= (kind->is_es ? 20 : 30) ? dm_gl_integer(GL_DRAW_FRAMEBUFFER_BINDING) : 0;
}

static GLint attachment_fact(GLenum attachment, GLenum name)
{
    GLint value = 0;
    DM_NEXT(glGetFramebufferAttachmentParameteriv)(GL_DRAW_FRAMEBUFFER, attachment, name, &value);
    return value;
}

static GLint bits_of(GLenum buffer, GLint framebuffer)
{
    /* The window's buffers are asked for one by one, whichever group the draw buffer names. */
    GLenum attachment = framebuffer ? buffer : dm_gl_integer(GL_DOUBLEBUFFER) ? GL_BACK_LEFT : GL_FRONT_LEFT;
    if (buffer == GL_NONE || attachment_fact(attachment, GL_FRAMEBUFFER_ATTACHMENT_OBJECT_TYPE) == GL_NONE)
        return 0;
    GLint bits = 0;
    for (GLenum size = GL_FRAMEBUFFER_ATTACHMENT_RED_SIZE; size <= GL_FRAMEBUFFER_ATTACHMENT_ALPHA_SIZE;
         size++)
        bits += attachment_fact(attachment, size);
    return bits;
}

struct dm_gl_target dm_gl_describe_target(const struct dm_gl_kind *kind, GLint framebuffer)
{
    GLint viewport[4] = {0}, samples = dm_gl_integer(GL_SAMPLES);
    DM_NEXT(glGetIntegerv)(GL_VIEWPORT, viewport);
    struct dm_gl_target target = {(uint32_t)viewport[2] * (uint32_t)viewport[3], 0,
                                  (uint16_t)DM_MAX(samples, 1)};
    GLint buffers = kind->version >= 30 ? dm_gl_integer(GL_MAX_DRAW_BUFFERS) : 0;
    for (GLint i = 0; i < buffers; i++)
        target.color_bytes +=
            (uint16_t)((bits_of((GLenum)dm_gl_integer(GL_DRAW_BUFFER0 + (GLenum)i), framebuffer) + 7) / 8);
    return target;
}
