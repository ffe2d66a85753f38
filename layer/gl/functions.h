/* Our exports, and the functions behind them. */
#pragma once

#include <GL/glcorearb.h>
#include <stdatomic.h>
#include <stdbool.h>

#define DM_EXPORT __attribute__((visibility("default")))

typedef void (*dm_function)(void);
typedef unsigned int GLhandleARB;

/* clang-format off */
/* Window-system types are all pointers or XIDs, so these need neither X11's headers nor EGL's. */
#define DM_WINDOW_SYSTEM_HOOKS(X) \
    X(dm_function, glXGetProcAddress, (const char *name)) \
    X(dm_function, glXGetProcAddressARB, (const char *name)) \
    X(dm_function, eglGetProcAddress, (const char *name)) \
    X(int, glXMakeCurrent, (void *display, unsigned long drawable, void *handle)) \
    X(int, glXMakeContextCurrent, (void *display, unsigned long draw, unsigned long read, void *handle)) \
    X(void, glXDestroyContext, (void *display, void *handle)) \
    X(void, glXSwapBuffers, (void *display, unsigned long drawable)) \
    X(unsigned, eglMakeCurrent, (void *display, void *draw, void *read, void *handle)) \
    X(unsigned, eglReleaseThread, (void)) \
    X(unsigned, eglDestroyContext, (void *display, void *handle)) \
    X(unsigned, eglTerminate, (void *display)) \
    X(unsigned, eglSwapBuffers, (void *display, void *surface)) \
    X(unsigned, eglSwapBuffersWithDamageKHR, (void *display, void *surface, const int *damage, int count)) \
    X(unsigned, eglSwapBuffersWithDamageEXT, (void *display, void *surface, const int *damage, int count))
#define DM_WINDOW_SYSTEM_CALLS(X) \
    X(void *, glXGetCurrentContext, (void)) \
    X(void *, eglGetCurrentContext, (void))
/* clang-format on */

#define DM_DECLARE(result, name, parameters) \
    typedef result(*name##_function) parameters; \
    DM_EXPORT result name parameters;
#define DM_GL_HOOKED DM_DECLARE
#define DM_GL_CALLED DM_DECLARE
#include "layer/gl/each_command.inc"
DM_WINDOW_SYSTEM_HOOKS(DM_DECLARE)
DM_WINDOW_SYSTEM_CALLS(DM_DECLARE)

enum dm_gl_function {
#define DM_NUMBER(result, name, parameters) DM_FUNCTION_##name,
#define DM_GL_HOOKED DM_NUMBER
#define DM_GL_CALLED DM_NUMBER
#include "layer/gl/each_command.inc"
    DM_WINDOW_SYSTEM_HOOKS(DM_NUMBER) DM_WINDOW_SYSTEM_CALLS(DM_NUMBER) DM_FUNCTION_COUNT
};

extern _Atomic dm_function dm_gl_next_functions[DM_FUNCTION_COUNT] __attribute__((visibility("hidden")));

/* NULL when no loaded library has it. */
dm_function dm_gl_find_next(enum dm_gl_function function);
const char *dm_gl_function_name(enum dm_gl_function function);

static inline dm_function dm_gl_next(enum dm_gl_function function)
{
    dm_function next = atomic_load_explicit(&dm_gl_next_functions[function], memory_order_relaxed);
    return __builtin_expect(next != 0, 1) ? next : dm_gl_find_next(function);
}

/* The function of that name in the next library. */
#define DM_NEXT(name) ((name##_function)dm_gl_next(DM_FUNCTION_##name))
