/* The process's contexts, and which one is current on this thread. */
#pragma once

#include <stdbool.h>

/* Around a call that may change the thread's context. `handle` is NULL for none. */
void dm_gl_before_switch(void *handle);
void dm_gl_after_switch(void *display, void *handle, bool is_egl);
/* A NULL handle stands for all of the display's. One that is current goes when it is released. */
void dm_gl_destroyed(void *display, void *handle);
