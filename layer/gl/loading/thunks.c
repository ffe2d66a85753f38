#include "layer/gl/loading/thunks.h"

/* Enough for libGL, libOpenGL, both GLES libraries, GetProcAddress and some interposers at once. */
#define EACH_COPY(X, ...) \
    X(0, __VA_ARGS__) \
    X(1, __VA_ARGS__) \
    X(2, __VA_ARGS__) \
    X(3, __VA_ARGS__) X(4, __VA_ARGS__) X(5, __VA_ARGS__) X(6, __VA_ARGS__) X(7, __VA_ARGS__)
enum {
    COPIES = 8
};

DM_THREAD_LOCAL dm_function dm_gl_target;
DM_THREAD_LOCAL bool dm_gl_is_inside;

static _Atomic dm_function targets[DM_FUNCTION_COUNT][COPIES];
static _Atomic bool has_run_out;

#define THUNK(copy, result, name, parameters, arguments) \
    static result name##_##copy parameters \
    { \
        dm_gl_target = atomic_load_explicit(&targets[DM_FUNCTION_##name][copy], memory_order_relaxed); \
        return dm_hook_##name arguments; \
    }
#define DM_GL_HOOKED(result, name, parameters, arguments, ...) \
    EACH_COPY(THUNK, result, name, parameters, arguments)
#include "layer/gl/loading/each_command.inc"

static const dm_function thunks[DM_FUNCTION_COUNT][COPIES] = {
#define ADDRESS(copy, name) (dm_function) name##_##copy,
#define DM_GL_HOOKED(result, name, ...) [DM_FUNCTION_##name] = {EACH_COPY(ADDRESS, name)},
#include "layer/gl/loading/each_command.inc"
};

dm_function dm_gl_thunk(enum dm_gl_function function, dm_function target)
{
    if (!thunks[function][0])
        return target;
    for (int copy = 0; copy < COPIES; copy++) {
        if (targets[function][copy] == target || thunks[function][copy] == target)
            return thunks[function][copy];
    }
    for (int copy = 0; copy < COPIES; copy++) {
        dm_function found = 0;
        if (atomic_compare_exchange_strong(&targets[function][copy], &found, target) || found == target)
            return thunks[function][copy];
    }
    has_run_out = true;
    return target;
}

dm_function dm_gl_thunk_target(enum dm_gl_function function, dm_function thunk)
{
    for (int copy = 0; thunk && copy < COPIES; copy++) {
        if (thunks[function][copy] == thunk)
            return targets[function][copy];
    }
    return thunk;
}

void dm_gl_thunks_release(uintptr_t begin, uintptr_t end)
{
    for (int function = 0; function < DM_FUNCTION_COUNT; function++) {
        for (int copy = 0; copy < COPIES; copy++) {
            if ((uintptr_t)targets[function][copy] - begin < end - begin)
                targets[function][copy] = (dm_function)0;
        }
    }
}

bool dm_gl_thunks_ran_out(void)
{
    return has_run_out;
}
