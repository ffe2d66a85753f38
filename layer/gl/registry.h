/* The process's contexts, and which one is current on this thread. */
#pragma once

#include "layer/gl/loading/functions.h"

struct dm_gl_binding {
    void *display, *handle; /* `handle` is NULL for none. */
    uintptr_t drawable;
    dm_function make_current; /* The library's. */
    bool is_egl;
};

/* Around a call that may change the thread's context. */
void dm_gl_before_switch(void *handle);
void dm_gl_after_switch(struct dm_gl_binding binding);
/*
 * Forgets a context before the driver destroys it, since another thread may be given its handle at once. One
 * that is current goes when it is released. Returns `handle`.
 */
void *dm_gl_doomed(void *display, void *handle);

unsigned dm_gl_ReleaseThread(eglReleaseThread_function real);
unsigned dm_gl_Terminate(eglTerminate_function real, void *display);
