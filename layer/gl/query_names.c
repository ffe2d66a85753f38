/*
 * The application's queries. Ours come from the same supply of names, so the application is given names of
 * its own, counted from 1 as a driver would, and never meets one of ours. Our segments close before each of
 * its query commands, so its queries always win, and its mistakes still raise their errors.
 */
#include "layer/gl/handlers.h"

/* No driver hands this out, so it raises whatever an unknown name raises. */
#define UNKNOWN_QUERY 0xfffffff0U

bool dm_gl_names_a_query(GLenum identifier)
{
    return identifier == GL_QUERY || identifier == GL_QUERY_OBJECT_EXT;
}

GLuint dm_gl_real_query(GLuint name)
{
    if (!dm_gl_current || !name)
        return name;
    GLuint real = (GLuint)dm_map_get(&dm_gl_current->real_names, name);
    return real ? real : UNKNOWN_QUERY;
}

static bool link_names(struct dm_gl_context *context, GLuint name, GLuint real)
{
    if (dm_map_insert(&context->real_names, name, real) &&
        dm_map_insert(&context->application_names, real, name))
        return true;
    dm_map_remove(&context->real_names, name);
    dm_gl_raise(context, GL_OUT_OF_MEMORY);
    return false;
}

static void rename_new(struct dm_gl_context *context, GLsizei count, GLuint *names)
{
    for (GLsizei i = 0; i < count && names[i]; i++) {
        do
            context->last_name++;
        while (!context->last_name || dm_map_get(&context->real_names, context->last_name));
        names[i] = link_names(context, context->last_name, names[i]) ? context->last_name : 0;
    }
}

/* Tells a call that failed, and wrote nothing, from one that worked. */
#define GENERATE(call) \
    struct dm_gl_context *context = count > 0 && names ? dm_gl_current : NULL; \
    GLuint first = context ? names[0] : 0; \
    if (context) \
        names[0] = 0; \
    call; \
    if (context && names[0]) \
        rename_new(context, count, names); \
    else if (context) \
        names[0] = first;

void dm_gl_GenQueries(glGenQueries_function real, GLsizei count, GLuint *names)
{
    GENERATE(real(count, names))
}

void dm_gl_CreateQueries(glCreateQueries_function real, GLenum target, GLsizei count, GLuint *names)
{
    GENERATE(real(target, count, names))
}

static struct dm_gl_context *give_way(void)
{
    struct dm_gl_context *context = dm_gl_current;
    if (context && !context->is_inside_begin) {
        dm_gl_close_segments(context);
        context->queries_may_have_changed = true;
        context->has_listed_queries |= context->is_compiling;
    }
    return context;
}

void dm_gl_DeleteQueries(glDeleteQueries_function real, GLsizei count, const GLuint *names)
{
    struct dm_gl_context *context = give_way();
    if (!context || count <= 0 || context->is_inside_begin) {
        real(count, names);
        return;
    }
    for (GLsizei i = 0; i < count; i++) {
        GLuint query = (GLuint)dm_map_remove(&context->real_names, names[i]);
        if (dm_map_remove(&context->application_names, query))
            real(1, &query);
    }
}

GLboolean dm_gl_IsQuery(glIsQuery_function real, GLuint name)
{
    return real(dm_gl_real_query(name));
}

void dm_gl_BeginConditionalRender(glBeginConditionalRender_function real, GLuint name, GLenum mode)
{
    real(dm_gl_real_query(name), mode);
    if (dm_gl_current)
        dm_gl_current->may_render_conditionally = true;
}

void dm_gl_EndConditionalRender(glEndConditionalRender_function real)
{
    real();
    if (dm_gl_current)
        dm_gl_current->may_render_conditionally = false;
}

/* The compatibility profile lets a program use a name that it never generated. */
static GLuint query_to_begin(GLuint name)
{
    give_way();
    GLuint real = dm_gl_real_query(name);
    struct dm_gl_context *context = real == UNKNOWN_QUERY ? dm_gl_context() : NULL;
    if (context && !context->kind->is_core) {
        context->queries.generate(1, &real);
        link_names(context, name, real);
    }
    return real;
}

void dm_gl_BeginQuery(glBeginQuery_function real, GLenum target, GLuint name)
{
    real(target, query_to_begin(name));
}

void dm_gl_BeginQueryIndexed(glBeginQueryIndexed_function real, GLenum target, GLuint index, GLuint name)
{
    real(target, index, query_to_begin(name));
}

void dm_gl_BeginOcclusionQuery(glBeginOcclusionQueryNV_function real, GLuint name)
{
    real(query_to_begin(name));
}

void dm_gl_EndOcclusionQuery(glEndOcclusionQueryNV_function real)
{
    give_way();
    real();
}

void dm_gl_QueryCounter(glQueryCounter_function real, GLuint name, GLenum target)
{
    real(query_to_begin(name), target);
}

void dm_gl_EndQuery(glEndQuery_function real, GLenum target)
{
    give_way();
    real(target);
}

void dm_gl_EndQueryIndexed(glEndQueryIndexed_function real, GLenum target, GLuint index)
{
    give_way();
    real(target, index);
}

/* `found` starts negative, and stays so if the call fails. */
static void report_query(GLint found, GLint *value)
{
    if (found >= 0)
        *value = (GLint)dm_map_get(&dm_gl_current->application_names, (GLuint)found);
}

void dm_gl_GetQueryiv(glGetQueryiv_function real, GLenum target, GLenum fact, GLint *value)
{
    GLint found = -1;
    real(target, fact, dm_gl_current && fact == GL_CURRENT_QUERY ? &found : value);
    report_query(found, value);
}

void dm_gl_GetQueryIndexediv(glGetQueryIndexediv_function real, GLenum target, GLuint index, GLenum fact,
                             GLint *value)
{
    GLint found = -1;
    real(target, index, fact, dm_gl_current && fact == GL_CURRENT_QUERY ? &found : value);
    report_query(found, value);
}
