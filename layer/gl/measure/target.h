/* What the bound draw framebuffer is like, for the derived counters. */
#pragma once

#include "layer/gl/measure/context.h"

struct dm_gl_target {
    uint32_t pixels; /* Of the first attachment where GL tells its size, else of the viewport. */
    uint16_t color_bytes, samples;
    bool has_depth; /* Or stencil. */
};

/* 0 for the window's, and on a context too old to have others. */
GLint dm_gl_draw_framebuffer(const struct dm_gl_kind *kind);
/* For desktop GL. */
struct dm_gl_target dm_gl_describe_target(const struct dm_gl_kind *kind, GLint framebuffer);

/* The attachment of the draw framebuffer behind that draw buffer, or GL_NONE. Needs version 3.0. */
GLenum dm_gl_color_attachment(const struct dm_gl_kind *kind, GLint framebuffer, GLuint index);
GLenum dm_gl_depth_attachment(GLint framebuffer);
GLint dm_gl_attachment_fact(GLenum attachment, GLenum name);
/* Of a framebuffer object's attachment. False where that cannot be asked without risking an error. */
bool dm_gl_attachment_size(const struct dm_gl_kind *kind, GLenum attachment, GLint size[2]);
