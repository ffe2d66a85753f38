#include "layer/gl/extensions/intel_types.h"

#include "layer/gl/measure/meter.h"

#include <string.h>

void dm_intel_types_destroy(struct dm_gl_intel *intel)
{
    DM_EACH (type, &intel->types) {
        free(type->counters.items);
        dm_selection_destroy(type->selection);
    }
    free(intel->types.items);
    dm_arena_finish(&intel->arena);
    free(intel);
}

static bool add_step(struct dm_gl_intel *intel, const struct dm_catalog *catalog, const struct dm_step *step)
{
    const struct dm_config *config = &step->config;
    const char *source = step->source->name;
    struct dm_intel_type type = {.name = "Drawmeter"};
    if (config->set)
        type.name = dm_arena_printf(&intel->arena, "Drawmeter %s %s", source,
                                    dm_table_text(config->binding->table, config->set->symbol));
    else if (step->source->ops->start)
        type.name = dm_arena_printf(&intel->arena, step->pass ? "Drawmeter %s %u" : "Drawmeter %s", source,
                                    step->pass + 1);

    const struct dm_counter *time = dm_catalog_find(catalog, "gpu.time");
    bool added = type.name && (!time || !step->source->ops->start || DM_PUSH(&type.counters, time));
    DM_EACH (output, &step->outputs)
        added = added && DM_PUSH(&type.counters, catalog->listed.items[output->position]);
    if (added && DM_PUSH(&type.counters, dm_catalog_find(catalog, "status")) && DM_PUSH(&intel->types, type))
        return true;
    free(type.counters.items);
    return false;
}

static bool list_types(struct dm_gl_context *context, struct dm_gl_intel *intel)
{
    const struct dm_catalog *catalog = &context->kind->catalog;
    struct dm_selection *all = dm_selection_create(catalog->listed.items, catalog->listed.count);
    bool listed = all;
    for (uint32_t i = 0; listed && i < all->steps.count; i++)
        listed = add_step(intel, catalog, all->steps.items[i]);
    dm_selection_destroy(all);

    if (listed && context->kind->is_native[DM_GL_INTEL]) {
        /* A driver with no type raises an error here, which is not the application's. */
        GLuint native = 0;
        dm_gl_take_error(context);
        for (DM_NEXT(glGetFirstPerfQueryIdINTEL)(&native); listed && native;
             DM_NEXT(glGetNextPerfQueryIdINTEL)(native, &native))
            listed = DM_PUSH(&intel->types, (struct dm_intel_type){.native = native});
        DM_NEXT(glGetError)();
    }
    return listed;
}

struct dm_gl_context *dm_intel_context(void)
{
    struct dm_gl_context *context = dm_gl_context();
    if (!context || context->intel)
        return context;
    struct dm_gl_intel *intel = calloc(1, sizeof(*intel));
    if (intel && list_types(context, intel)) {
        context->intel = intel;
        return context;
    }
    if (intel)
        dm_intel_types_destroy(intel);
    dm_gl_raise(context, GL_OUT_OF_MEMORY);
    return NULL;
}

struct dm_intel_type *dm_intel_type(struct dm_gl_context *context, GLuint id)
{
    if (context && id && id <= context->intel->types.count)
        return &context->intel->types.items[id - 1];
    if (context)
        dm_gl_raise(context, GL_INVALID_VALUE);
    return NULL;
}

static bool is_given(struct dm_gl_context *context, const void *pointer)
{
    if (context && !pointer)
        dm_gl_raise(context, GL_INVALID_VALUE);
    return context && pointer;
}

void glGetFirstPerfQueryIdINTEL(GLuint *queryId)
{
    if (is_given(dm_intel_context(), queryId))
        *queryId = 1;
}

void glGetNextPerfQueryIdINTEL(GLuint queryId, GLuint *nextQueryId)
{
    struct dm_gl_context *context = dm_intel_context();
    if (is_given(context, nextQueryId))
        *nextQueryId =
            dm_intel_type(context, queryId) && queryId < context->intel->types.count ? queryId + 1 : 0;
}

void glGetPerfQueryIdByNameINTEL(GLchar *queryName, GLuint *queryId)
{
    struct dm_gl_context *context = dm_intel_context();
    if (!is_given(context, queryName) || !is_given(context, queryId))
        return;
    for (GLuint id = 1; id <= context->intel->types.count; id++) {
        char name[2 * DM_TEXT_LIMIT] = "";
        glGetPerfQueryInfoINTEL(id, sizeof(name), name, NULL, NULL, NULL, NULL);
        if (!strcmp(name, queryName)) {
            *queryId = id;
            return;
        }
    }
    dm_gl_raise(context, GL_INVALID_VALUE);
}

static void give(GLuint *out, GLuint value)
{
    if (out)
        *out = value;
}

void glGetPerfQueryInfoINTEL(GLuint queryId, GLuint queryNameLength, GLchar *queryName, GLuint *dataSize,
                             GLuint *noCounters, GLuint *noInstances, GLuint *capsMask)
{
    const struct dm_intel_type *type = dm_intel_type(dm_intel_context(), queryId);
    if (type && type->native)
        (DM_NEXT(glGetPerfQueryInfoINTEL))(type->native, queryNameLength, queryName, dataSize, noCounters,
                                           noInstances, capsMask);
    if (!type || type->native)
        return;
    if (queryName)
        snprintf(queryName, queryNameLength, "%s", type->name);
    give(dataSize, type->counters.count * sizeof(union dm_value));
    give(noCounters, type->counters.count);
    give(noInstances, type->instances);
    give(capsMask, queryId == 1 ? GL_PERFQUERY_SINGLE_CONTEXT_INTEL : GL_PERFQUERY_GLOBAL_CONTEXT_INTEL);
}

static GLuint counter_type(enum dm_unit unit)
{
    switch (unit) {
    case DM_UNIT_COUNT:
    case DM_UNIT_CYCLES:
        return GL_PERFQUERY_COUNTER_EVENT_INTEL;
    case DM_UNIT_PERCENT:
        return GL_PERFQUERY_COUNTER_DURATION_NORM_INTEL;
    case DM_UNIT_NANOSECONDS:
        return GL_PERFQUERY_COUNTER_DURATION_RAW_INTEL;
    case DM_UNIT_BYTES:
    case DM_UNIT_BYTES_PER_SECOND:
        return GL_PERFQUERY_COUNTER_THROUGHPUT_INTEL;
    default:
        return GL_PERFQUERY_COUNTER_RAW_INTEL;
    }
}

void glGetPerfCounterInfoINTEL(GLuint queryId, GLuint counterId, GLuint counterNameLength,
                               GLchar *counterName, GLuint counterDescLength, GLchar *counterDesc,
                               GLuint *counterOffset, GLuint *counterDataSize, GLuint *counterTypeEnum,
                               GLuint *counterDataTypeEnum, GLuint64 *rawCounterMaxValue)
{
    struct dm_gl_context *context = dm_intel_context();
    const struct dm_intel_type *type = dm_intel_type(context, queryId);
    if (type && type->native)
        (DM_NEXT(glGetPerfCounterInfoINTEL))(type->native, counterId, counterNameLength, counterName,
                                             counterDescLength, counterDesc, counterOffset, counterDataSize,
                                             counterTypeEnum, counterDataTypeEnum, rawCounterMaxValue);
    if (!type || type->native)
        return;
    if (!counterId || counterId > type->counters.count) {
        dm_gl_raise(context, GL_INVALID_VALUE);
        return;
    }
    /* RenderDoc takes the unit from the description. */
    const struct dm_counter_info *info = &type->counters.items[counterId - 1]->info;
    if (counterName)
        snprintf(counterName, counterNameLength, "%s", info->id);
    if (counterDesc)
        snprintf(counterDesc, counterDescLength, "%s Unit: %s.", info->description, dm_unit_name(info->unit));
    give(counterOffset, (counterId - 1) * sizeof(union dm_value));
    give(counterDataSize, sizeof(union dm_value));
    give(counterTypeEnum, counter_type(info->unit));
    give(counterDataTypeEnum, info->type == DM_TYPE_FLOAT64 ? GL_PERFQUERY_COUNTER_DATA_DOUBLE_INTEL
                                                            : GL_PERFQUERY_COUNTER_DATA_UINT64_INTEL);
    if (rawCounterMaxValue)
        *rawCounterMaxValue = 0;
}
