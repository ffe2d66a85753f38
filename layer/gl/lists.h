#pragma once

#include "layer/gl/measure/context.h"

/* Drops the list that it was compiling. Its finished ones stay, for the contexts that share them. */
void dm_gl_lists_forget(struct dm_gl_context *context);
