#include "layer/gl/commands.h"

#include "layer/gl/capture/capture.h"

struct dm_gl_context *dm_gl_before(const struct dm_gl_call *call)
{
    struct dm_gl_context *context = dm_gl_watched ? dm_gl_context() : NULL;
    if (context && context->is_compiling) {
        if (context->is_executing_list)
            dm_gl_meter_listed_command(context, call->class);
        return NULL;
    }
    if (context) {
        dm_gl_capture_before(context, call);
        dm_gl_meter_command(context, call);
    }
    return context;
}

void dm_gl_after(struct dm_gl_context *context, enum dm_gl_class class)
{
    if (context && !context->is_inside_begin && !context->is_compiling)
        dm_gl_capture_after(context, class);
}
