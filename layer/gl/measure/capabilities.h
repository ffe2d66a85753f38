/* Finds out what the current context can count, without raising an error in it. */
#pragma once

#include "layer/gl/measure/context.h"

extern const char *const dm_gl_extension_names[DM_GL_EXTENSION_COUNT];

/* NULL when memory ran out. */
const struct dm_gl_kind *dm_gl_examine(struct dm_gl_queries *queries);
