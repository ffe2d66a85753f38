/* What each hooked command does. A thunk has just set dm_gl_target. */
#include "base/thread.h"
#include "layer/gl/capture/capture.h"
#include "layer/gl/commands.h"
#include "layer/gl/handlers.h"
#include "layer/gl/loading/thunks.h"
#include "layer/gl/registry.h"

#define HOOK(result, name, parameters, arguments, is_idle, ...) \
    __attribute__((noinline)) static result handle_##name parameters \
    { \
        name##_function real = (name##_function)dm_gl_target; \
        DM_GL_ENTER(); \
        __VA_ARGS__ \
    } \
    result dm_hook_##name parameters \
    { \
        if ((is_idle) || dm_gl_is_inside) \
            return ((name##_function)dm_gl_target)arguments; \
        return handle_##name arguments; \
    }

/* The slow half stands apart, so that an idle draw is a few loads and jumps. */
#define DM_GL_COUNTED(result, name, parameters, arguments, class, ...) \
    HOOK(result, name, parameters, arguments, !DM_UNLIKELY(dm_gl_watched), \
         struct dm_gl_context *context = dm_gl_before(DM_GL_CALL(name, class, __VA_ARGS__)); \
         real arguments; dm_gl_after(context, DM_GL_##class);)

#define DM_GL_TAKES_QUERY(result, name, parameters, arguments, query, is_query, waits) \
    HOOK(result, name, parameters, arguments, !(is_query), query = dm_gl_real_query(query); \
         DM_GL_EVENT(waits ? #name : NULL, WAIT, .waits_for_work = true); real arguments;)

#define DM_EVENT_UPLOAD_OR_ALLOCATE(data) (data ? DM_EVENT_UPLOAD : DM_EVENT_ALLOCATE)
#define DM_GL_TIMED(result, name, parameters, arguments, class, ...) \
    HOOK(result, name, parameters, arguments, !DM_UNLIKELY(dm_gl_watched), \
         DM_GL_EVENT(#name, class, __VA_ARGS__); \
         return real arguments;)

#define DM_GL_HANDLED(result, name, parameters, arguments, call) \
    HOOK(result, name, parameters, arguments, false, return call;)

/* On a context that we have not seen, the command is the driver's affair. */
#define DM_GL_OWN(result, name, parameters, arguments) \
    HOOK(result, name, parameters, arguments, !dm_gl_current, (void)real; name arguments;)

#define DM_GL_SWITCHES(result, name, parameters, arguments, is_egl) \
    HOOK(result, name, parameters, arguments, false, dm_gl_before_switch(handle); \
         result switched = real arguments; if (switched) dm_gl_after_switch( \
             (struct dm_gl_binding){display, handle, (uintptr_t)drawable, (dm_function)real, is_egl}); \
         return switched;)

#define DM_GL_SWAPS(result, name, parameters, arguments, is_partial) \
    HOOK(result, name, parameters, arguments, false, \
         __attribute__((cleanup(dm_gl_after_swap), unused)) struct dm_gl_swap swap = \
             dm_gl_before_swap((uintptr_t)drawable, is_partial); \
         return real arguments;)

#define DM_GL_AWAITS_DISPLAY(result, name, parameters, arguments) \
    HOOK(result, name, parameters, arguments, !dm_gl_watched, \
         __attribute__((cleanup(dm_gl_after_display_wait), unused)) const uint64_t began = dm_now(); \
         return real arguments;)

#define DM_GL_FLUSHES(result, name, parameters, arguments, waits) \
    HOOK(result, name, parameters, arguments, !dm_gl_watched, \
         __attribute__((cleanup(dm_gl_after_flush), unused)) const struct dm_gl_flush flush = \
             dm_gl_before_flush(waits ? #name : NULL); \
         return real arguments;)

#include "layer/gl/loading/each_command.inc"
