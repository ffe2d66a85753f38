/* GetProcAddress, and the drawing commands that are newer than our list. */
#include <string.h>

#include "base/lock.h"
#include "layer/gl/commands.h"
#include "layer/gl/handlers.h"
#include "layer/gl/loading/thunks.h"

/*
 * On every ABI that we run on, a function with these parameters receives the arguments of any GL command and
 * can pass them on: each kind of register is covered, and the rest is more of the stack than any takes.
 */
#define WORDS(X, row) X row##0, X row##1, X row##2, X row##3, X row##4, X row##5, X row##6, X row##7
#define ANY_PARAMETERS WORDS(uintptr_t, a), WORDS(uintptr_t, b), WORDS(double, c)
#define ANY_ARGUMENTS WORDS(, a), WORDS(, b), WORDS(, c)
typedef uintptr_t (*any_function)(ANY_PARAMETERS);

#define EACH_SPARE(X) X(0) X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8) X(9) X(10) X(11) X(12) X(13) X(14) X(15)

static struct unknown {
    char name[96];
    _Atomic dm_function target;
} unknowns[16];

static uintptr_t call_unknown(const struct unknown *unknown, ANY_PARAMETERS)
{
    DM_GL_ENTER();
    const struct dm_gl_call call = {.class = strstr(unknown->name, "Dispatch") ? DM_GL_DISPATCH : DM_GL_DRAW,
                                    .function = DM_FUNCTION_COUNT,
                                    .name = unknown->name};
    struct dm_gl_context *context = was_inside ? NULL : dm_gl_before(&call);
    uintptr_t result = ((any_function)unknown->target)(ANY_ARGUMENTS);
    dm_gl_after(context, call.class);
    return result;
}

#define SPARE(index) \
    static uintptr_t spare_##index(ANY_PARAMETERS) \
    { \
        return call_unknown(&unknowns[index], ANY_ARGUMENTS); \
    }
EACH_SPARE(SPARE)

static bool may_draw(const char *name)
{
    const char *verb = name + (strncmp(name, "glMulti", 7) ? 2 : 7);
    return !strncmp(name, "gl", 2) && strlen(name) < sizeof(unknowns[0].name) &&
           (!strncmp(verb, "Draw", 4) || !strncmp(verb, "Dispatch", 8)) &&
           strncmp(verb, "DrawBuffer", 10) != 0;
}

static dm_function wrap_unknown(const char *name, dm_function target)
{
#define ADDRESS(index) (dm_function) spare_##index,
    static const dm_function spares[DM_COUNT_OF(unknowns)] = {EACH_SPARE(ADDRESS)};
    size_t i = 0;
    dm_lock(&dm_process_lock, DM_LOCK_PROCESS);
    while (i < DM_COUNT_OF(unknowns) && unknowns[i].target &&
           (unknowns[i].target != target || strcmp(unknowns[i].name, name) != 0))
        i++;
    if (i < DM_COUNT_OF(unknowns) && !unknowns[i].target) {
        memcpy(unknowns[i].name, name, strlen(name) + 1);
        unknowns[i].target = target;
    }
    dm_unlock(&dm_process_lock, DM_LOCK_PROCESS);
    return i < DM_COUNT_OF(unknowns) ? spares[i] : target;
}

/* Stands behind a command of our extensions that the library lacks. */
static void do_nothing(void)
{
}

dm_function dm_gl_look_up(eglGetProcAddress_function real, const char *name)
{
    dm_function found = real(name);
    if (!name)
        return found;
    enum dm_gl_function function = dm_gl_find_function(name);
    if (function == DM_FUNCTION_COUNT)
        return found && may_draw(name) ? wrap_unknown(name, found) : found;
    if (!found && dm_gl_function_is_own(function))
        found = do_nothing;
    return found ? dm_gl_thunk(function, found) : NULL;
}
