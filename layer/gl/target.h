/* What the bound draw framebuffer is like, for the derived counters. */
#pragma once

#include "layer/gl/context.h"

struct dm_gl_target {
    uint32_t pixels; /* Of the viewport, since GL has no render area. */
    uint16_t color_bytes, samples;
};

/* 0 for the window's, and on a context too old to have others. */
GLint dm_gl_draw_framebuffer(const struct dm_gl_kind *kind);
/* For desktop GL. */
struct dm_gl_target dm_gl_describe_target(const struct dm_gl_kind *kind, GLint framebuffer);
