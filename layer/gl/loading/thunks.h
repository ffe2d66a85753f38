/*
 * What a program gets in place of a GL function. A command has several thunks, each of which stands for one
 * library's function: it notes that as the thread's target, and jumps to the command's hook. Thread-safe.
 */
#pragma once

#include "layer/gl/loading/functions.h"

extern DM_THREAD_LOCAL dm_function dm_gl_target;
/* Set while a hook runs. Calls that come back to a thunk then, from a library below, go straight through. */
extern DM_THREAD_LOCAL bool dm_gl_is_inside;

static inline void dm_gl_leave(const bool *was_inside)
{
    dm_gl_is_inside = *was_inside;
}

/* Until the end of the block. */
#define DM_GL_ENTER() \
    __attribute__((cleanup(dm_gl_leave), unused)) const bool was_inside = dm_gl_is_inside; \
    dm_gl_is_inside = true

#define DM_GL_HOOKED(result, name, parameters, ...) \
    __attribute__((visibility("hidden"))) result dm_hook_##name parameters;
#include "layer/gl/loading/each_command.inc"

/* Gives `target` itself if that is a thunk, the command is not hooked, or all of its thunks are taken. */
dm_function dm_gl_thunk(enum dm_gl_function function, dm_function target);
/* What a thunk stands for. Any other function stands for itself. */
dm_function dm_gl_thunk_target(enum dm_gl_function function, dm_function thunk);
/* Frees the thunks of a library that was unloaded from these addresses. */
void dm_gl_thunks_release(uintptr_t begin, uintptr_t end);
/* Whether dm_gl_thunk has ever found none left. */
bool dm_gl_thunks_ran_out(void);
