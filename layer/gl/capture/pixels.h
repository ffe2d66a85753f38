/* Reads the draw framebuffer back, and leaves all state as it was. */
#pragma once

#include "layer/gl/measure/context.h"

enum {
    DM_GL_PIXEL_LIMIT = 1 << 24 /* A larger target is scaled down. */
};

struct dm_gl_format {
    char name[48]; /* Such as "R8G8B8A8_UNORM". */
};

/* What is drawn into. It has no padding, so that two can be compared. */
struct dm_gl_surface {
    GLint framebuffer, samples;
    GLint size[2];
    uint32_t scale;
    GLenum read_buffer;  /* Its first colour buffer, or GL_NONE. */
    GLenum color_type;   /* Such as GL_FLOAT. */
    GLenum depth_format; /* For a renderbuffer like it. GL_NONE if there is none that can be read. */
    struct dm_gl_format color, depth;
};

static inline uint32_t dm_gl_span(const struct dm_gl_surface *surface, int axis)
{
    return ((uint32_t)surface->size[axis] + surface->scale - 1) / surface->scale;
}

/* From the bits of red, green, blue, alpha, depth and stencil. */
struct dm_gl_format dm_gl_name_format(const GLint bits[6], GLenum type, bool is_srgb);
/* Of an attachment of the draw framebuffer. */
struct dm_gl_format dm_gl_attachment_format(GLenum attachment);
struct dm_gl_surface dm_gl_describe_surface(struct dm_gl_context *context);
/*
 * Fills `pixels`, row by row from the top, with 8-bit RGBA or with the bits of a float depth. Returns NULL,
 * or why it could not.
 */
const char *dm_gl_read_surface(struct dm_gl_context *context, const struct dm_gl_surface *surface,
                               bool of_depth, uint32_t *pixels);
