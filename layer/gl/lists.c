/*
 * Immediate mode and display lists, in which we may issue no command: between glBegin and glEnd it would
 * raise an error, and while a list is compiled it would become part of it. GL cannot be asked whether it is
 * between the two, so we keep what each list does to that.
 */
#include "layer/gl/lists.h"

#include "base/hash.h"
#include "layer/gl/commands.h"
#include "layer/gl/handlers.h"

enum {
    LIST_BASE = 0x0b32,
    COMPILE = 0x1300,
    COMPILE_AND_EXECUTE,
    TWO_BYTES = 0x1407,
    FOUR_BYTES = 0x1409,
    NESTING_LIMIT = 64,
};

struct dm_gl_list {
    GLuint name;
    enum {
        CHANGES_NOTHING,
        BEGINS,
        ENDS
    } effect;
    DM_ARRAY(GLuint) later_calls; /* Of lists, after the last glBegin or glEnd. */
};

/* The lists that may change anything, by context and, for one that shares them, by name alone. */
static struct dm_map lists;
static _Atomic bool has_unpaired_lists;

static uint64_t key_of(const struct dm_gl_context *context, GLuint name)
{
    return dm_hash(&name, sizeof(name), (uintptr_t)context);
}

static void free_list(struct dm_gl_list *list)
{
    if (list)
        free(list->later_calls.items);
    free(list);
}

/* With dm_process_lock held. */
static void remove_list(const struct dm_gl_context *context, GLuint name)
{
    const struct dm_gl_context *owner = dm_map_pointer(&lists, key_of(NULL, name));
    if (owner == context)
        dm_map_remove(&lists, key_of(NULL, name));
    if (dm_map_get(&lists, key_of(context, name)))
        free_list((struct dm_gl_list *)dm_map_remove(&lists, key_of(context, name)));
}

static void keep_list(struct dm_gl_context *context)
{
    struct dm_gl_list *list = context->list;
    context->list = NULL;
    dm_lock(&dm_process_lock, DM_LOCK_PROCESS);
    remove_list(context, list->name);
    dm_map_remove(&lists, key_of(NULL, list->name));
    if ((list->effect || list->later_calls.count) &&
        dm_map_insert(&lists, key_of(context, list->name), (uintptr_t)list)) {
        dm_map_insert(&lists, key_of(NULL, list->name), (uintptr_t)context);
        has_unpaired_lists |= list->effect;
    } else {
        free_list(list);
    }
    dm_unlock(&dm_process_lock, DM_LOCK_PROCESS);
}

static void follow_list(struct dm_gl_context *context, GLuint name, int depth)
{
    const struct dm_gl_list *list = dm_map_pointer(&lists, key_of(context, name));
    const struct dm_gl_context *owner = dm_map_pointer(&lists, key_of(NULL, name));
    if (!list && owner)
        list = dm_map_pointer(&lists, key_of(owner, name));
    if (!list || depth == NESTING_LIMIT)
        return;
    if (list->effect)
        context->is_inside_begin = list->effect == BEGINS;
    DM_EACH (called, &list->later_calls)
        follow_list(context, *called, depth + 1);
}

static bool executes(const struct dm_gl_context *context)
{
    return !context->is_compiling || context->is_executing_list;
}

static void note_call(struct dm_gl_context *context, GLuint name)
{
    if (context->list)
        (void)DM_PUSH(&context->list->later_calls, name);
    if (has_unpaired_lists && executes(context)) {
        dm_lock(&dm_process_lock, DM_LOCK_PROCESS);
        follow_list(context, name, 0);
        dm_unlock(&dm_process_lock, DM_LOCK_PROCESS);
    }
}

/* A context of a profile without them has neither lists nor glBegin. */
static struct dm_gl_context *compatibility_context(void)
{
    dm_gl_context();
    struct dm_gl_context *context = dm_gl_current;
    return context && context->kind && !context->kind->is_core ? context : NULL;
}

void dm_gl_Begin(glBegin_function real, GLenum mode)
{
    struct dm_gl_context *context = compatibility_context();
    struct dm_gl_context *measured = dm_gl_before(DM_GL_CALL(glBegin, DRAW, .has_mode = true, .mode = mode));
    real(mode);
    /* A mode that does not exist begins nothing. */
    if (context && mode <= GL_PATCHES) {
        context->is_inside_begin |= executes(context);
        if (context->list) {
            context->list->effect = BEGINS;
            context->list->later_calls.count = 0;
        }
    }
    dm_gl_after(measured, DM_GL_DRAW);
}

void dm_gl_End(glEnd_function real)
{
    struct dm_gl_context *context = dm_gl_current;
    real();
    if (context && context->list) {
        context->list->effect = context->list->effect == BEGINS ? CHANGES_NOTHING : ENDS;
        context->list->later_calls.count = 0;
    }
    if (context && context->is_inside_begin && executes(context)) {
        context->is_inside_begin = false;
        dm_gl_after(dm_gl_watched, DM_GL_DRAW);
    }
}

void dm_gl_NewList(glNewList_function real, GLuint list, GLenum mode)
{
    struct dm_gl_context *context = compatibility_context();
    if (context && !context->is_inside_begin && !context->is_compiling && list &&
        (mode == COMPILE || mode == COMPILE_AND_EXECUTE)) {
        if (mode == COMPILE)
            dm_gl_close_segments(context);
        else
            dm_gl_before(DM_GL_CALL(glNewList, NEW_LIST, .offset = list));
        context->is_compiling = true;
        context->is_executing_list = mode == COMPILE_AND_EXECUTE;
        if ((context->list = calloc(1, sizeof(*context->list))))
            context->list->name = list;
    }
    real(list, mode);
}

void dm_gl_EndList(glEndList_function real)
{
    struct dm_gl_context *context = dm_gl_current;
    real();
    if (!context)
        return;
    if (context->list)
        keep_list(context);
    bool was_executed = context->is_executing_list;
    context->is_compiling = context->is_executing_list = false;
    dm_gl_after(was_executed ? dm_gl_watched : NULL, DM_GL_NEW_LIST);
}

void dm_gl_CallList(glCallList_function real, GLuint list)
{
    dm_gl_before(DM_GL_CALL(glCallList, CALL_LIST, .offset = list));
    real(list);
    if (dm_gl_current)
        note_call(dm_gl_current, list);
    dm_gl_after(dm_gl_watched, DM_GL_CALL_LIST);
}

static GLuint name_in(const void *names, GLenum type, GLsizei index)
{
    switch (type) {
    case GL_BYTE:
        return (GLuint)(int)((const GLbyte *)names)[index];
    case GL_UNSIGNED_BYTE:
        return ((const GLubyte *)names)[index];
    case GL_SHORT:
        return (GLuint)((const GLshort *)names)[index];
    case GL_UNSIGNED_SHORT:
        return ((const GLushort *)names)[index];
    case GL_INT:
    case GL_UNSIGNED_INT:
        return ((const GLuint *)names)[index];
    case GL_FLOAT:
        return (GLuint)(GLint)((const GLfloat *)names)[index];
    default:
        break;
    }
    GLuint name = 0;
    for (size_t size = type - TWO_BYTES + 2, i = 0; i < size; i++)
        name = name << 8 | ((const GLubyte *)names)[(size_t)index * size + i];
    return name;
}

void dm_gl_CallLists(glCallLists_function real, GLsizei count, GLenum type, const void *names)
{
    struct dm_gl_context *context = compatibility_context();
    bool matters =
        context && (context->list || has_unpaired_lists) && names && type >= GL_BYTE && type <= FOUR_BYTES;
    if (matters && !context->is_inside_begin)
        context->list_base = (GLuint)dm_gl_integer(LIST_BASE);
    dm_gl_before(DM_GL_CALL(glCallLists, CALL_LIST, .draws = count));
    real(count, type, names);
    for (GLsizei i = 0; matters && i < count; i++)
        note_call(context, context->list_base + name_in(names, type, i));
    dm_gl_after(dm_gl_watched, DM_GL_CALL_LIST);
}

void dm_gl_DeleteLists(glDeleteLists_function real, GLuint first, GLsizei count)
{
    real(first, count);
    if (!dm_gl_current || dm_gl_current->is_inside_begin)
        return;
    dm_lock(&dm_process_lock, DM_LOCK_PROCESS);
    for (GLsizei i = 0; lists.count && i < count; i++)
        remove_list(dm_gl_current, first + (GLuint)i);
    dm_unlock(&dm_process_lock, DM_LOCK_PROCESS);
}

void dm_gl_lists_forget(struct dm_gl_context *context)
{
    free_list(context->list);
}
