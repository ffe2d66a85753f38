/* The exported GL commands. */
#include "layer/gl/capture.h"
#include "layer/gl/handlers.h"

/* NULL when the command is not measured. */
static struct dm_gl_context *before(enum dm_gl_class class, enum dm_gl_function function)
{
    struct dm_gl_context *context = dm_gl_context();
    if (!context || context->is_compiling)
        return NULL;
    dm_gl_capture_before(context, class, function);
    dm_gl_meter_command(context, class);
    return context;
}

static void after(struct dm_gl_context *context, enum dm_gl_class class)
{
    if (context)
        dm_gl_capture_after(context, class);
}

static void dm_gl_Begin(glBegin_function real, GLenum mode)
{
    struct dm_gl_context *context = dm_gl_watched ? before(DM_GL_DRAW, DM_FUNCTION_glBegin) : NULL;
    real(mode);
    /* A mode that does not exist begins nothing. */
    if (dm_gl_current && !dm_gl_current->is_compiling && mode <= GL_PATCHES)
        dm_gl_current->is_inside_begin = true;
    else
        after(context, DM_GL_DRAW);
}

static void dm_gl_End(glEnd_function real)
{
    real();
    if (dm_gl_current && dm_gl_current->is_inside_begin) {
        dm_gl_current->is_inside_begin = false;
        after(dm_gl_watched, DM_GL_DRAW);
    }
}

/* Our commands would be compiled into the list. */
static void dm_gl_NewList(glNewList_function real, GLuint list, GLenum mode)
{
    enum {
        COMPILE = 0x1300,
        COMPILE_AND_EXECUTE
    };
    struct dm_gl_context *context = dm_gl_current;
    if (context && !context->is_inside_begin && list && (mode == COMPILE || mode == COMPILE_AND_EXECUTE)) {
        dm_gl_close_segments(context);
        if (mode == COMPILE_AND_EXECUTE)
            dm_gl_miss_draws(context, "a display list is executed while it is compiled");
        context->is_compiling = true;
    }
    real(list, mode);
}

static void dm_gl_EndList(glEndList_function real)
{
    real();
    if (dm_gl_current)
        dm_gl_current->is_compiling = false;
}

/* The slow half stands apart, so that an idle hook is two loads and a jump. */
#define DM_GL_COUNTED(result, name, parameters, arguments, class) \
    __attribute__((noinline)) static void watch_##name parameters \
    { \
        struct dm_gl_context *context = dm_gl_watched ? before(DM_GL_##class, DM_FUNCTION_##name) : NULL; \
        DM_NEXT(name) arguments; \
        after(context, DM_GL_##class); \
    } \
    void name parameters \
    { \
        dm_function next = \
            atomic_load_explicit(&dm_gl_next_functions[DM_FUNCTION_##name], memory_order_relaxed); \
        if (DM_UNLIKELY(dm_gl_watched || !next)) \
            watch_##name arguments; \
        else \
            ((name##_function)next) arguments; \
    }
#define DM_GL_TAKES_QUERY(result, name, parameters, arguments, query) \
    void name parameters \
    { \
        query = dm_gl_real_query(query); \
        DM_NEXT(name) arguments; \
    }
#define DM_GL_HANDLED(result, name, parameters, arguments, handler) \
    result name parameters \
    { \
        name##_function real = DM_NEXT(name); \
        return dm_gl_##handler arguments; \
    }
#include "layer/gl/each_command.inc"
