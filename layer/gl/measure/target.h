/* What the bound draw framebuffer is like, for the derived counters. */
#pragma once

#include "layer/gl/measure/context.h"

struct dm_gl_target {
    uint32_t pixels; /* Of the window or the first attachment where its size is told, else of the viewport. */
    uint16_t color_bytes, samples;
    bool has_depth; /* Or stencil. */
};

/* 0 for the window's, and on a context too old to have others. */
GLint dm_gl_draw_framebuffer(const struct dm_gl_kind *kind);
/* Differs when the draw buffers or the window behind that framebuffer do. */
uint64_t dm_gl_draw_buffers(const struct dm_gl_context *context, GLint framebuffer);
/* For desktop GL. */
struct dm_gl_target dm_gl_describe_target(struct dm_gl_context *context, GLint framebuffer);
/*
 * Sets `window_size`. Asking about a window that is gone is a fatal X error, and any EGL call resets EGL's
 * error, so outside inspected frames this goes next to a call in which the program names the window itself.
 */
void dm_gl_measure_window(struct dm_gl_context *context);

/* The attachment of the draw framebuffer behind that draw buffer, or GL_NONE. Needs version 3.0. */
GLenum dm_gl_color_attachment(const struct dm_gl_kind *kind, GLint framebuffer, GLuint index);
GLenum dm_gl_depth_attachment(GLint framebuffer);
GLint dm_gl_attachment_fact(GLenum attachment, GLenum name);
/* Of a framebuffer object's attachment. False where that cannot be asked without risking an error. */
bool dm_gl_attachment_size(const struct dm_gl_kind *kind, GLenum attachment, GLint size[2]);
