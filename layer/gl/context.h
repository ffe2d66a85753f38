/* A GL context. All but its registry entry belongs to the thread on which it is current. */
#pragma once

#include "layer/gl/functions.h"
#include "metrics/portable.h"
#include "metrics/selection.h"

enum dm_gl_extension {
    DM_GL_INTEL,
    DM_GL_AMD,
    DM_GL_EXTENSION_COUNT
};

/* What a context can do, and what it counts. Found on first need, and kept for the life of the process. */
struct dm_gl_kind {
    struct dm_gl_kind *next;
    bool is_es, is_core;
    int version; /* 33 for 3.3. */
    bool has_query_buffers, has_labels, has_disjoint, needs_spare_timestamps;
    bool is_native[DM_GL_EXTENSION_COUNT];
    uint32_t supplied; /* DM_INPUT bits. */

    struct dm_portable_source portable;
    struct dm_catalog catalog;
};

/* The query commands under the names that this context has. */
struct dm_gl_queries {
    glGenQueries_function generate;
    glBeginQuery_function begin;
    glEndQuery_function end;
    glQueryCounter_function stamp;
    glGetQueryiv_function get;
    glGetQueryObjectuiv_function get_word;
    glGetQueryObjectui64v_function get_result;
    glGetInteger64v_function get_clock;
};

struct dm_gl_context {
    /* Guarded by dm_process_lock. */
    struct dm_gl_context *next;
    void *display, *handle;
    bool is_egl, is_current, is_destroyed;

    bool is_examined;
    const struct dm_gl_kind *kind; /* NULL until examined, and if memory ran out. */
    struct dm_gl_queries queries;
    char *extensions;
    GLenum error;
    bool saw_disjoint;
    bool is_compiling, is_inside_begin; /* No command of ours may be issued. */

    /* The application's query names, which ours must not displace. */
    struct dm_map real_names, application_names;
    GLuint last_name;
    bool has_listed_queries, queries_may_have_changed;

    bool is_captured;
    struct dm_gl_meter *meter;
    struct dm_gl_capture *capture;
    struct dm_gl_intel *intel;
    struct dm_gl_amd *amd;
};

#define DM_THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec"), visibility("hidden")))
extern DM_THREAD_LOCAL struct dm_gl_context *dm_gl_current;
/* The current context while it measures or captures, else NULL: all that an idle draw looks at. */
extern DM_THREAD_LOCAL struct dm_gl_context *dm_gl_watched;

const struct dm_settings *dm_gl_settings(void);

/* Keeps the error for glGetError, unless an earlier one is waiting. */
void dm_gl_raise(struct dm_gl_context *context, GLenum error);
/* Sets the driver's error aside for glGetError, and returns it. */
GLenum dm_gl_take_error(struct dm_gl_context *context);
GLint dm_gl_integer(GLenum name);

const char *dm_gl_string(GLenum name);
