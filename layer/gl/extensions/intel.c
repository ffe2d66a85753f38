#include "layer/gl/extensions/intel.h"

#include <string.h>

#include "layer/gl/extensions/intel_types.h"
#include "layer/gl/measure/meter.h"

struct instance {
    GLuint type, native;
    struct dm_gl_range range;
    union dm_value values[];
};

void dm_gl_intel_forget(struct dm_gl_context *context)
{
    if (context->intel) {
        dm_map_finish(&context->intel->instances, free);
        dm_intel_types_destroy(context->intel);
    }
}

/* Raises GL_INVALID_VALUE for an unknown handle. */
static struct instance *find_instance(struct dm_gl_context *context, GLuint handle)
{
    struct instance *instance = context ? dm_map_pointer(&context->intel->instances, handle) : NULL;
    if (context && !instance)
        dm_gl_raise(context, GL_INVALID_VALUE);
    return instance;
}

void glCreatePerfQueryINTEL(GLuint queryId, GLuint *queryHandle)
{
    struct dm_gl_context *context = dm_intel_context();
    struct dm_intel_type *type = dm_intel_type(context, queryHandle ? queryId : 0);
    if (!type || !queryHandle)
        return;
    if (!type->native && !type->selection)
        type->selection = dm_selection_create(type->counters.items, type->counters.count);

    struct dm_gl_intel *intel = context->intel;
    struct instance *instance =
        calloc(1, sizeof(*instance) + type->counters.count * sizeof(instance->values[0]));
    if (instance && type->native)
        DM_NEXT(glCreatePerfQueryINTEL)(type->native, &instance->native);
    *queryHandle = 0;
    if (!instance || !(instance->native || type->selection) ||
        !dm_map_insert(&intel->instances, intel->last_handle + 1, (uintptr_t)instance)) {
        if (instance && instance->native)
            DM_NEXT(glDeletePerfQueryINTEL)(instance->native);
        free(instance);
        dm_gl_raise(context, GL_OUT_OF_MEMORY);
        return;
    }
    instance->type = queryId;
    instance->range = (struct dm_gl_range){.selection = type->selection, .values = instance->values};
    type->instances++;
    *queryHandle = ++intel->last_handle;
}

void glDeletePerfQueryINTEL(GLuint queryHandle)
{
    struct dm_gl_context *context = dm_intel_context();
    struct instance *instance = find_instance(context, queryHandle);
    if (!instance)
        return;
    if (instance->native)
        DM_NEXT(glDeletePerfQueryINTEL)(instance->native);
    dm_gl_range_cancel(context, &instance->range);
    dm_intel_type(context, instance->type)->instances--;
    free((void *)dm_map_remove(&context->intel->instances, queryHandle));
}

void glBeginPerfQueryINTEL(GLuint queryHandle)
{
    struct dm_gl_context *context = dm_intel_context();
    struct instance *instance = find_instance(context, queryHandle);
    GLenum error = GL_NO_ERROR;
    if (instance && instance->native)
        DM_NEXT(glBeginPerfQueryINTEL)(instance->native);
    else if (instance)
        error = instance->range.state == DM_GL_OPEN ? GL_INVALID_OPERATION
                                                    : dm_gl_range_begin(context, &instance->range, true);
    if (error)
        dm_gl_raise(context, error);
}

void glEndPerfQueryINTEL(GLuint queryHandle)
{
    struct dm_gl_context *context = dm_intel_context();
    struct instance *instance = find_instance(context, queryHandle);
    if (instance && instance->native)
        DM_NEXT(glEndPerfQueryINTEL)(instance->native);
    else if (instance && instance->range.state == DM_GL_OPEN)
        dm_gl_range_end(context, &instance->range);
    else if (instance)
        dm_gl_raise(context, GL_INVALID_OPERATION);
}

void glGetPerfQueryDataINTEL(GLuint queryHandle, GLuint flags, GLsizei dataSize, void *data,
                             GLuint *bytesWritten)
{
    struct dm_gl_context *context = dm_intel_context();
    struct instance *instance = find_instance(context, data && bytesWritten ? queryHandle : 0);
    if (instance && instance->native)
        DM_NEXT(glGetPerfQueryDataINTEL)(instance->native, flags, dataSize, data, bytesWritten);
    if (!instance || instance->native || !data || !bytesWritten)
        return;

    *bytesWritten = 0;
    struct dm_gl_range *range = &instance->range;
    size_t size = range->selection->counter_count * sizeof(instance->values[0]);
    /* The specification names no error for these two; they are Mesa's. */
    if (range->state == DM_GL_UNUSED || range->state == DM_GL_OPEN || dataSize < (GLsizei)size) {
        dm_gl_raise(context, dataSize < (GLsizei)size ? GL_INVALID_VALUE : GL_INVALID_OPERATION);
        return;
    }
    if (range->state == DM_GL_ENDED && flags == GL_PERFQUERY_FLUSH_INTEL)
        DM_NEXT(glFlush)();
    if (range->state == DM_GL_ENDED)
        dm_gl_collect(context, flags == GL_PERFQUERY_WAIT_INTEL ? range : NULL);
    if (range->state == DM_GL_DONE) {
        memcpy(data, instance->values, size);
        *bytesWritten = (GLuint)size;
    }
}
