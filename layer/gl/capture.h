/* Capture under OpenGL. A process has one file, in which each context that does any work is a queue. */
#pragma once

#include "layer/gl/meter.h"

bool dm_gl_capture_is_wanted(void);

void dm_gl_capture_before(struct dm_gl_context *context, enum dm_gl_class class,
                          enum dm_gl_function function);
void dm_gl_capture_after(struct dm_gl_context *context, enum dm_gl_class class);
/* The first returns what the second takes. */
uint64_t dm_gl_before_swap(void);
void dm_gl_after_swap(uint64_t began);

/* Waits for the context's records: they can be read only while it is current, and it may never be again. */
void dm_gl_capture_drain(struct dm_gl_context *context);
/* After its meter is destroyed. */
void dm_gl_capture_forget(struct dm_gl_context *context);
