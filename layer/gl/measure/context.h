/* A GL context. All but its registry entry belongs to the thread on which it is current. */
#pragma once

#include "layer/gl/loading/libraries.h"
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
    bool has_query_buffers, has_labels, has_viewport_arrays, has_direct_access, has_disjoint;
    GLenum reversed_packing; /* The pixel store that turns a read-back upside down, or GL_NONE. */
    bool needs_flushed_timestamps, timestamps_end_passes, deleting_ends_queries;
    int clock_bits;
    uint32_t
        pipeline_stages; /* That a program pipeline can be asked about, as bits in the order of naming.h. */
    bool is_native[DM_GL_EXTENSION_COUNT];
    uint32_t supplied; /* DM_INPUT bits. */

    struct dm_portable_source portable;
    struct dm_catalog catalog;
};

/* The query commands under the names that this context has. */
struct dm_gl_queries {
    glGenQueries_function generate;
    glDeleteQueries_function delete;
    glBeginQuery_function begin;
    glEndQuery_function end;
    glQueryCounter_function stamp;
    glGetQueryiv_function get;
    glGetQueryObjectuiv_function get_word;
    glGetQueryObjectui64v_function get_result;
    glGetInteger64v_function get_clock; /* Or NULL. */
};

struct dm_gl_context {
    /* Guarded by dm_process_lock. */
    struct dm_gl_context *next;
    void *display, *handle;
    bool is_egl, is_current, is_destroyed;

    dm_gl_library library;
    dm_function functions[DM_FUNCTION_COUNT]; /* The library's, once we have needed them. */
    uintptr_t drawable;
    GLint window_size[2], window_viewport[2]; /* The viewport is that of the latest pass into the window. */
    bool window_may_have_changed;

    bool is_examined;
    const struct dm_gl_kind *kind; /* NULL until examined, and if memory ran out. */
    struct dm_gl_queries queries;
    char *extensions;
    GLenum error;
    bool saw_disjoint;
    bool is_compiling, is_inside_begin; /* No command of ours may be issued. */
    bool is_executing_list;             /* The one that it compiles. */
    struct dm_gl_list *list;
    GLuint list_base;

    /* The application's query names, which ours must not displace. */
    struct dm_map real_names, application_names;
    GLuint last_name;
    bool has_listed_queries, queries_may_have_changed, may_render_conditionally;

    bool is_captured;
    uint64_t flush_time; /* Spent after our timestamps, and not yet noted by capture. */
    struct dm_gl_meter *meter;
    struct dm_gl_capture *capture;
    struct dm_gl_intel *intel;
    struct dm_gl_amd *amd;
};

extern DM_THREAD_LOCAL struct dm_gl_context *dm_gl_current;
/* The current context while it measures or captures, else NULL: all that an idle draw looks at. */
extern DM_THREAD_LOCAL struct dm_gl_context *dm_gl_watched;

static inline dm_function dm_gl_next(enum dm_gl_function function)
{
    struct dm_gl_context *context = dm_gl_current;
    if (DM_UNLIKELY(!context->functions[function]))
        context->functions[function] = dm_gl_library_function(context->library, context->is_egl, function);
    return context->functions[function];
}

/* The current context's function of that name. Call it inside a hook. */
#define DM_NEXT(name) ((name##_function)dm_gl_next(DM_FUNCTION_##name))

/* How many of the process's contexts exist and have been current. */
extern _Atomic uint32_t dm_gl_context_count;

const struct dm_settings *dm_gl_settings(void);
/* In nanoseconds. */
uint64_t dm_gl_wait_limit(void);

/* Keeps the error for glGetError, unless an earlier one is waiting. */
void dm_gl_raise(struct dm_gl_context *context, GLenum error);
/* Sets the driver's error aside for glGetError, and returns it. */
GLenum dm_gl_take_error(struct dm_gl_context *context);
GLint dm_gl_integer(GLenum name);

const char *dm_gl_string(GLenum name);
