/* Brackets the application's commands with what the meter and capture do for them. */
#pragma once

#include "layer/gl/measure/call.h"
#include "layer/gl/measure/context.h"

/* NULL when the command is not measured. */
struct dm_gl_context *dm_gl_before(const struct dm_gl_call *call);
/* Takes NULL too. */
void dm_gl_after(struct dm_gl_context *context, enum dm_gl_class class);

#define DM_GL_CALL(command, kind, ...) \
    (&(struct dm_gl_call){ \
        .class = DM_GL_##kind, .function = DM_FUNCTION_##command, .name = #command, __VA_ARGS__})
