#include "layer/gl/measure/capabilities.h"

#include <string.h>

#include "layer/gl/measure/streams.h"

const char *const dm_gl_extension_names[] = {"GL_INTEL_performance_query", "GL_AMD_performance_monitor"};

enum {
    PACK_INVERT_MESA = 0x8758,
    PACK_REVERSE_ROW_ORDER_ANGLE = 0x93a4,
};

static bool has_extension(const struct dm_gl_kind *kind, const char *name)
{
    if (kind->version >= 30) {
        GLint index = dm_gl_integer(GL_NUM_EXTENSIONS);
        while (index &&
               strcmp((const char *)DM_NEXT(glGetStringi)(GL_EXTENSIONS, (GLuint)index - 1), name) != 0)
            index--;
        return index;
    }
    for (const char *at = dm_gl_string(GL_EXTENSIONS); (at = strstr(at, name)); at++) {
        if (!at[strlen(name)] || at[strlen(name)] == ' ')
            return true;
    }
    return false;
}

/* A version of 0 means that no core version has it. */
static bool desktop_has(const struct dm_gl_kind *kind, int version, const char *extension)
{
    return !kind->is_es && ((version && kind->version >= version) || has_extension(kind, extension));
}

static struct dm_gl_queries find_queries(const struct dm_gl_kind *kind)
{
    /* Under ES 2, Mesa raises an error when it is asked for the time. */
    if (kind->has_disjoint)
        return (struct dm_gl_queries){DM_NEXT(glGenQueriesEXT),
                                      DM_NEXT(glDeleteQueriesEXT),
                                      DM_NEXT(glBeginQueryEXT),
                                      DM_NEXT(glEndQueryEXT),
                                      DM_NEXT(glQueryCounterEXT),
                                      DM_NEXT(glGetQueryivEXT),
                                      DM_NEXT(glGetQueryObjectuivEXT),
                                      DM_NEXT(glGetQueryObjectui64vEXT),
                                      kind->version >= 30 ? DM_NEXT(glGetInteger64v) : NULL};
    return (struct dm_gl_queries){
        DM_NEXT(glGenQueries),        DM_NEXT(glDeleteQueries),       DM_NEXT(glBeginQuery),
        DM_NEXT(glEndQuery),          DM_NEXT(glQueryCounter),        DM_NEXT(glGetQueryiv),
        DM_NEXT(glGetQueryObjectuiv), DM_NEXT(glGetQueryObjectui64v), DM_NEXT(glGetInteger64v)};
}

static int bits_of(const struct dm_gl_queries *queries, GLenum target)
{
    GLint bits = 0;
    queries->get(target, GL_QUERY_COUNTER_BITS, &bits);
    return bits;
}

static uint32_t supplied_inputs(const struct dm_gl_kind *kind, const struct dm_gl_queries *queries)
{
    bool has_timers = kind->has_disjoint || desktop_has(kind, 33, "GL_ARB_timer_query");
    bool has_compute = kind->is_es ? kind->version >= 31 : desktop_has(kind, 43, "GL_ARB_compute_shader");
    uint32_t inputs = DM_COMMAND_INPUTS & ~(has_compute ? 0 : DM_INPUT(DM_IN_DISPATCHES));
    if (has_timers && bits_of(queries, GL_TIMESTAMP))
        inputs |= DM_INPUT(DM_IN_TIME);
    if (!kind->is_es && kind->version >= 15 && bits_of(queries, GL_SAMPLES_PASSED))
        inputs |= DM_OCCLUSION_INPUTS & ~(kind->version >= 30 ? 0 : DM_INPUT(DM_IN_COLOR_BYTES));
    if (!has_timers || !desktop_has(kind, 46, "GL_ARB_pipeline_statistics_query"))
        return inputs;
    if (has_extension(kind, "GL_EXT_mesh_shader") && bits_of(queries, GL_MESH_SHADER_INVOCATIONS_EXT))
        inputs |= DM_INPUTS(DM_IN_TASK_INVOCATIONS, DM_IN_MESH_INVOCATIONS);
    return inputs | DM_INPUTS(DM_IN_IA_VERTICES, DM_IN_VS_INVOCATIONS) |
           DM_INPUTS(DM_IN_CLIP_IN, DM_IN_FS_INVOCATIONS) | DM_INPUT(DM_IN_TARGET_PIXELS) |
           (has_compute ? DM_INPUT(DM_IN_CS_INVOCATIONS) : 0) |
           (kind->version >= 32 ? DM_INPUTS(DM_IN_GS_INVOCATIONS, DM_IN_GS_PRIMITIVES) : 0) |
           (desktop_has(kind, 40, "GL_ARB_tessellation_shader")
                ? DM_INPUTS(DM_IN_TCS_PATCHES, DM_IN_TES_INVOCATIONS)
                : 0);
}

static void describe(struct dm_gl_kind *kind, struct dm_gl_queries *queries)
{
    const char *version = dm_gl_string(GL_VERSION);
    const char *number = version + strcspn(version, "0123456789");
    kind->is_es = strstr(version, "OpenGL ES") == version;
    kind->version = strlen(number) > 2 ? (number[0] - '0') * 10 + number[2] - '0' : 0;
    kind->is_core =
        kind->is_es ||
        (kind->version >= 32 ? dm_gl_integer(GL_CONTEXT_PROFILE_MASK) & GL_CONTEXT_CORE_PROFILE_BIT
                             : kind->version == 31 && !has_extension(kind, "GL_ARB_compatibility"));
    kind->has_disjoint = kind->is_es && has_extension(kind, "GL_EXT_disjoint_timer_query");
    kind->has_query_buffers = desktop_has(kind, 44, "GL_ARB_query_buffer_object");
    kind->has_direct_access = desktop_has(kind, 45, "GL_ARB_direct_state_access");
    kind->has_viewport_arrays = desktop_has(kind, 41, "GL_ARB_viewport_array");
    if (kind->version >= (kind->is_es ? 31 : 41))
        kind->pipeline_stages = kind->is_es           ? (kind->version >= 32 ? 0x3f : 0x31)
                                : kind->version >= 43 ? 0x3f
                                                      : 0x1f;
    kind->has_labels = has_extension(kind, "GL_KHR_debug");
    kind->reversed_packing = has_extension(kind, "GL_MESA_pack_invert") ? PACK_INVERT_MESA
                             : has_extension(kind, "GL_ANGLE_pack_reverse_row_order")
                                 ? PACK_REVERSE_ROW_ORDER_ANGLE
                                 : GL_NONE;
    const char *renderer = dm_gl_string(GL_RENDERER);
    /* llvmpipe runs all that it has queued tile by tile, so a timestamp tells only of the last tile. */
    kind->needs_flushed_timestamps = strstr(renderer, "llvmpipe");
    kind->timestamps_end_passes = strstr(renderer, "Panfrost");
    kind->deleting_ends_queries = strstr(version, "Mesa");
    for (int i = 0; i < DM_GL_EXTENSION_COUNT; i++)
        kind->is_native[i] = has_extension(kind, dm_gl_extension_names[i]);
    *queries = find_queries(kind);
    kind->supplied = supplied_inputs(kind, queries);
    if (kind->supplied & DM_INPUT(DM_IN_TIME))
        kind->clock_bits = DM_MIN(bits_of(queries, GL_TIMESTAMP), 64);
}

static bool list_counters(struct dm_gl_kind *kind)
{
    dm_portable_source_init(&kind->portable, kind->supplied);
    const struct dm_probe *probe = dm_gl_probe();
    bool listed = kind->portable.source.ops->list(&kind->portable.source, &kind->catalog);
    for (uint32_t i = 0; listed && i < probe->source_count; i++)
        listed = probe->sources[i]->ops->list(probe->sources[i], &kind->catalog);
    return listed;
}

const struct dm_gl_kind *dm_gl_examine(struct dm_gl_queries *queries)
{
    static struct dm_gl_kind *kinds;
    struct dm_gl_kind *fresh = calloc(1, sizeof(*fresh));
    if (!fresh)
        return NULL;
    describe(fresh, queries);

    const size_t start = offsetof(struct dm_gl_kind, is_es),
                 size = offsetof(struct dm_gl_kind, portable) - start;
    dm_lock(&dm_process_lock, DM_LOCK_PROCESS);
    struct dm_gl_kind *kind = kinds;
    while (kind && memcmp((char *)kind + start, (char *)fresh + start, size) != 0)
        kind = kind->next;
    if (!kind && list_counters(fresh)) {
        fresh->next = kinds;
        kinds = kind = fresh;
    } else {
        dm_catalog_finish(&fresh->catalog);
        free(fresh);
    }
    dm_unlock(&dm_process_lock, DM_LOCK_PROCESS);
    return kind;
}
