/* One command of the application's, as far as measuring cares. */
#pragma once

#include "layer/gl/loading/functions.h"

enum dm_gl_class {
    DM_GL_DRAW,
    DM_GL_CALL_LIST,
    DM_GL_NEW_LIST, /* One that is executed while it is compiled, up to its glEndList. */
    DM_GL_DISPATCH,
    DM_GL_CLEAR,
    DM_GL_TRANSFER,
    DM_GL_BARRIER, /* This and what follows is no work to measure. */
    DM_GL_BIND_PROGRAM,
    DM_GL_BIND_FRAMEBUFFER, /* Or anything else that may choose other buffers to draw into. */
    DM_GL_ATTACH,
};

struct dm_gl_call {
    enum dm_gl_class class;
    enum dm_gl_function function; /* DM_FUNCTION_COUNT for a drawing command that we do not know. */
    const char *name;

    /* Its arguments, where it has them. */
    bool has_mode, is_indexed, is_instanced, is_indirect, is_mesh;
    GLenum mode, index_type; /* `mode` is the topology, or the binding that is attached to, if any. */
    int64_t count, first, instances, base_vertex, base_instance, draws;
    const GLsizei *counts; /* One for each of `draws`. */
    uintptr_t offset;      /* Of its indices or indirect arguments; a display list's or framebuffer's name. */
    GLuint groups[3];
};
