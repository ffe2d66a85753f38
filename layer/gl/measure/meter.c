#include <string.h>

#include "base/log.h"
#include "base/thread.h"
#include "layer/gl/measure/capabilities.h"
#include "layer/gl/measure/meter_state.h"
#include "layer/gl/measure/streams.h"
#include "layer/session/session.h"

#define DRAW_INPUTS ((DM_STATISTICS_INPUTS & ~DM_INPUT(DM_IN_CS_INVOCATIONS)) | DM_OCCLUSION_INPUTS)

#define EXECUTED_LIST "a display list is executed while it is compiled"
#define QUERIES_IN_LISTS "the application has queries in display lists"

static const GLenum targets[DM_PORTABLE_INPUT_COUNT] = {
    [DM_IN_IA_VERTICES] = GL_VERTICES_SUBMITTED,
    [DM_IN_IA_PRIMITIVES] = GL_PRIMITIVES_SUBMITTED,
    [DM_IN_VS_INVOCATIONS] = GL_VERTEX_SHADER_INVOCATIONS,
    [DM_IN_GS_INVOCATIONS] = GL_GEOMETRY_SHADER_INVOCATIONS,
    [DM_IN_GS_PRIMITIVES] = GL_GEOMETRY_SHADER_PRIMITIVES_EMITTED,
    [DM_IN_CLIP_IN] = GL_CLIPPING_INPUT_PRIMITIVES,
    [DM_IN_CLIP_OUT] = GL_CLIPPING_OUTPUT_PRIMITIVES,
    [DM_IN_FS_INVOCATIONS] = GL_FRAGMENT_SHADER_INVOCATIONS,
    [DM_IN_TCS_PATCHES] = GL_TESS_CONTROL_SHADER_PATCHES,
    [DM_IN_TES_INVOCATIONS] = GL_TESS_EVALUATION_SHADER_INVOCATIONS,
    [DM_IN_CS_INVOCATIONS] = GL_COMPUTE_SHADER_INVOCATIONS,
    [DM_IN_TASK_INVOCATIONS] = GL_TASK_SHADER_INVOCATIONS_EXT,
    [DM_IN_MESH_INVOCATIONS] = GL_MESH_SHADER_INVOCATIONS_EXT,
    [DM_IN_SAMPLES_PASSED] = GL_SAMPLES_PASSED,
};

/* The inputs that one query's result feeds. */
static uint32_t fed_by(int input)
{
    return input == DM_IN_SAMPLES_PASSED ? DM_OCCLUSION_INPUTS : DM_INPUT(input);
}

struct dm_gl_context *dm_gl_context(void)
{
    struct dm_gl_context *context = dm_gl_current;
    if (!context || context->is_inside_begin || !dm_gl_library_is_known(context->library))
        return NULL;
    if (!context->is_examined) {
        context->is_examined = true;
        context->kind = dm_gl_examine(&context->queries);
        if (context->kind && !(context->meter = calloc(1, sizeof(*context->meter))))
            context->kind = NULL;
        if (!context->kind)
            dm_warn("out of memory: an OpenGL context goes unmeasured");
    }
    return context->kind ? context : NULL;
}

void dm_gl_meter_destroy(struct dm_gl_context *context)
{
    struct dm_gl_meter *meter = context->meter;
    if (!meter)
        return;
    meter->open_inputs = 0;
    while (meter->open_ranges)
        dm_gl_range_cancel(context, meter->open_ranges);
    for (uint32_t i = meter->first_entry; i < meter->entries.count; i++) {
        if (meter->entries.items[i].range)
            dm_gl_range_cancel(context, meter->entries.items[i].range);
    }
    for (int input = 0; input < DM_PORTABLE_INPUT_COUNT; input++)
        free(meter->idle_queries[input].items);
    free(meter->entries.items);
    free(meter);
    context->meter = NULL;
    dm_gl_streams_rest();
}

static bool is_measuring(const struct dm_gl_context *context)
{
    return context->meter && context->meter->open_ranges;
}

void dm_gl_update_watch(struct dm_gl_context *context)
{
    dm_gl_watched = is_measuring(context) || context->is_captured ? context : NULL;
}

static void flag_partial(struct dm_gl_meter *meter, uint32_t inputs, const char *cause)
{
    if (inputs & meter->needs)
        dm_warn("some results are flagged partial: %s", cause);
    for (struct dm_gl_range *range = meter->open_ranges; range; range = range->next_open) {
        range->partial |= inputs & range->needs;
        range->cause = inputs & range->needs ? cause : range->cause;
    }
}

static GLuint take_query(struct dm_gl_context *context, int input)
{
    __typeof__(&context->meter->idle_queries[0]) idle = &context->meter->idle_queries[input];
    GLuint query = 0;
    if (idle->count)
        return idle->items[--idle->count];
    context->queries.generate(1, &query);
    return query;
}

/* Room for the end of every open range and segment is kept, so that closing cannot fail. */
static bool make_room(struct dm_gl_meter *meter)
{
    uint32_t needed = 2 * DM_PORTABLE_INPUT_COUNT + 4;
    for (const struct dm_gl_range *range = meter->open_ranges; range; range = range->next_open)
        needed += 2;
    return DM_RESERVE(&meter->entries, needed);
}

/* glEndQuery would be compiled into the list, but glDeleteQueries is not. */
static void drop_segments(struct dm_gl_context *context)
{
    struct dm_gl_meter *meter = context->meter;
    flag_partial(meter, DRAW_INPUTS, QUERIES_IN_LISTS);
    for (; meter->open_inputs; meter->open_inputs &= meter->open_inputs - 1)
        context->queries.delete(1, &meter->open_queries[__builtin_ctz(meter->open_inputs)]);
}

void dm_gl_close_segments(struct dm_gl_context *context)
{
    struct dm_gl_meter *meter = context->meter;
    if (meter && meter->open_inputs && context->is_compiling)
        drop_segments(context);
    for (; meter && meter->open_inputs; meter->open_inputs &= meter->open_inputs - 1) {
        int input = __builtin_ctz(meter->open_inputs);
        context->queries.end(targets[input]);
        meter->entries.items[meter->entries.count++] =
            (struct dm_gl_entry){.type = DM_GL_SEGMENT,
                                 .input = input,
                                 .query = meter->open_queries[input],
                                 .target = meter->target};
    }
}

static bool is_active(const struct dm_gl_context *context, GLenum target)
{
    GLint query = 0;
    context->queries.get(target, GL_CURRENT_QUERY, &query);
    return query;
}

/* Asking the driver is right also after a command that failed, or one in a display list. */
static void find_taken_inputs(struct dm_gl_context *context)
{
    struct dm_gl_meter *meter = context->meter;
    const struct dm_gl_kind *kind = context->kind;
    context->queries_may_have_changed = false;
    meter->taken_inputs = 0;
    for (int input = 0; input < DM_PORTABLE_INPUT_COUNT; input++) {
        if (targets[input] && kind->supplied & DM_INPUT(input) && is_active(context, targets[input]))
            meter->taken_inputs |= fed_by(input);
    }
    if (kind->supplied & DM_OCCLUSION_INPUTS &&
        ((kind->version >= 33 && is_active(context, GL_ANY_SAMPLES_PASSED)) ||
         (kind->version >= 43 && is_active(context, GL_ANY_SAMPLES_PASSED_CONSERVATIVE))))
        meter->taken_inputs |= DM_OCCLUSION_INPUTS;
}

static void open_segments(struct dm_gl_context *context, uint32_t inputs)
{
    struct dm_gl_meter *meter = context->meter;
    inputs &= meter->needs;
    if (inputs && context->queries_may_have_changed)
        find_taken_inputs(context);
    flag_partial(meter, inputs & meter->taken_inputs, "the application has a query of the same type active");
    if (!make_room(meter)) {
        for (struct dm_gl_range *range = meter->open_ranges; range; range = range->next_open)
            range->invalid |= inputs;
        return;
    }
    for (int input = 0; input < DM_PORTABLE_INPUT_COUNT; input++) {
        if (!targets[input] || !(inputs & ~meter->taken_inputs & fed_by(input)) ||
            meter->open_inputs & DM_INPUT(input))
            continue;
        meter->open_queries[input] = take_query(context, input);
        meter->open_inputs |= DM_INPUT(input);
        context->queries.begin(targets[input], meter->open_queries[input]);
    }
}

static void stamp(struct dm_gl_context *context, GLuint query)
{
    context->queries.stamp(query, GL_TIMESTAMP);
    if (context->kind->needs_flushed_timestamps) {
        uint64_t began = dm_now();
        DM_NEXT(glFlush)();
        context->flush_time += dm_now() - began;
    }
}

static void add_edge(struct dm_gl_context *context, struct dm_gl_range *range, bool is_end)
{
    struct dm_gl_meter *meter = context->meter;
    struct dm_gl_entry edge = {.type = is_end ? DM_GL_END : DM_GL_BEGIN, .input = DM_IN_TIME, .range = range};
    dm_gl_close_segments(context);
    if (range->needs & DM_INPUT(DM_IN_TIME) && !context->is_compiling) {
        edge.query = take_query(context, DM_IN_TIME);
        stamp(context, edge.query);
    } else if (range->has_streams) {
        DM_NEXT(glFinish)();
        edge.host_time = dm_now();
    }
    range->invalid |= context->is_compiling ? DM_INPUT(DM_IN_TIME) : 0;
    meter->entries.items[meter->entries.count++] = edge;
}

bool dm_gl_step_is_stream(const struct dm_step *step)
{
    return step->source->ops->start;
}

uint32_t dm_gl_step_bit(const struct dm_step *step)
{
    uint32_t i = 0;
    while (dm_gl_probe()->sources[i] != step->source)
        i++;
    return 1U << i;
}

void dm_gl_release_streams(struct dm_gl_range *range)
{
    DM_EACH_STREAM (step, range) {
        if (range->held_steps & dm_gl_step_bit(*step))
            dm_gl_stream_release(*step);
    }
    range->held_steps = 0;
}

static bool acquire_streams(struct dm_gl_context *context, struct dm_gl_range *range)
{
    bool has_all = true;
    DM_EACH_STREAM (step, range) {
        range->has_streams = true;
        bool is_held = dm_gl_stream_acquire(*step);
        /* Our own finished ranges may be all that holds it. */
        if (!is_held) {
            dm_gl_collect_all(context);
            is_held = dm_gl_stream_acquire(*step);
        }
        range->held_steps |= is_held ? dm_gl_step_bit(*step) : 0;
        has_all &= is_held;
    }
    return has_all;
}

static void update_needs(struct dm_gl_context *context)
{
    struct dm_gl_meter *meter = context->meter;
    meter->needs = 0;
    for (const struct dm_gl_range *range = meter->open_ranges; range; range = range->next_open)
        meter->needs |= range->needs;
    if (context == dm_gl_current)
        dm_gl_update_watch(context);
}

GLenum dm_gl_range_begin(struct dm_gl_context *context, struct dm_gl_range *range, bool needs_streams)
{
    struct dm_gl_meter *meter = context->meter;
    struct dm_gl_range fresh = {.selection = range->selection,
                                .frame = range->frame,
                                .values = range->values,
                                .when_done = range->when_done,
                                .state = DM_GL_OPEN,
                                .issued_at = dm_now()};
    bool has_streams = acquire_streams(context, &fresh);
    if ((!has_streams && needs_streams) || !make_room(meter)) {
        dm_gl_release_streams(&fresh);
        return has_streams ? GL_OUT_OF_MEMORY : GL_INVALID_OPERATION;
    }
    dm_gl_range_cancel(context, range);
    *range = fresh;
    DM_EACH (step, &range->selection->steps)
        range->needs |=
            dm_gl_step_is_stream(*step) ? DM_INPUT(DM_IN_TIME) : dm_portable_inputs(&(*step)->config);
    /* A capture's columns may be those of an abler context. */
    range->invalid = range->needs & ~context->kind->supplied;
    range->needs &= context->kind->supplied;

    /* Bindings were not followed while nothing was measured. */
    meter->may_have_left_pass |= !dm_gl_watched;
    meter->has_target &= dm_gl_watched != NULL;
    add_edge(context, range, false);
    range->next_open = meter->open_ranges;
    meter->open_ranges = range;
    update_needs(context);
    return GL_NO_ERROR;
}

static void unlink_open(struct dm_gl_context *context, const struct dm_gl_range *range)
{
    struct dm_gl_range **link = &context->meter->open_ranges;
    while (*link != range)
        link = &(*link)->next_open;
    *link = range->next_open;
    update_needs(context);
}

void dm_gl_range_end(struct dm_gl_context *context, struct dm_gl_range *range)
{
    add_edge(context, range, true);
    unlink_open(context, range);
    range->state = DM_GL_ENDED;
}

void dm_gl_range_cancel(struct dm_gl_context *context, struct dm_gl_range *range)
{
    struct dm_gl_meter *meter = context->meter;
    if (range->state == DM_GL_OPEN) {
        dm_gl_close_segments(context);
        unlink_open(context, range);
    }
    if (range->state == DM_GL_OPEN || range->state == DM_GL_ENDED) {
        dm_gl_release_streams(range);
        for (uint32_t i = meter->first_entry; i < meter->entries.count; i++) {
            if (meter->entries.items[i].range == range)
                meter->entries.items[i].range = NULL;
        }
    }
    range->state = DM_GL_UNUSED;
}

static void count(struct dm_gl_meter *meter, enum dm_portable_input input)
{
    for (struct dm_gl_range *range = meter->open_ranges; range; range = range->next_open)
        range->inputs[input]++;
}

bool dm_gl_pass_is_new(struct dm_gl_context *context)
{
    struct dm_gl_meter *meter = context->meter;
    if (meter->may_have_left_pass || !meter->is_in_pass) {
        GLint framebuffer = dm_gl_draw_framebuffer(context->kind);
        uint64_t buffers = dm_gl_draw_buffers(context, framebuffer);
        meter->is_in_pass &= framebuffer == meter->framebuffer && buffers == meter->buffers;
        meter->buffers = buffers;
        meter->framebuffer = framebuffer;
        meter->may_have_left_pass = false;
    }
    return !meter->is_in_pass;
}

void dm_gl_note_drawable(struct dm_gl_context *context, uintptr_t drawable)
{
    if (drawable == context->drawable)
        return;
    context->drawable = drawable;
    dm_gl_measure_window(context);
    if (context->meter)
        context->meter->may_have_left_pass = true;
}

void dm_gl_end_pass(struct dm_gl_context *context)
{
    context->meter->is_in_pass = false;
}

static void enter_pass(struct dm_gl_context *context)
{
    struct dm_gl_meter *meter = context->meter;
    if (!dm_gl_pass_is_new(context))
        return;
    dm_gl_close_segments(context);
    meter->is_in_pass = true;
    meter->has_target = false;
    meter->pass++;
    count(meter, DM_IN_RENDER_PASSES);
}

static void measure_draw(struct dm_gl_context *context, enum dm_gl_class class)
{
    struct dm_gl_meter *meter = context->meter;
    if (class != DM_GL_NEW_LIST)
        count(meter, DM_IN_DRAWS);
    if (meter->needs & (DM_OCCLUSION_INPUTS | DM_INPUT(DM_IN_TARGET_PIXELS)) && !meter->has_target) {
        meter->target = dm_gl_describe_target(context, meter->framebuffer);
        meter->has_target = true;
    }
    for (struct dm_gl_range *range = meter->open_ranges; range; range = range->next_open) {
        range->inputs[DM_IN_TARGET_PIXELS] += range->counted_pass != meter->pass ? meter->target.pixels : 0;
        range->counted_pass = meter->pass;
    }
    if (class == DM_GL_CALL_LIST && context->has_listed_queries) {
        dm_gl_close_segments(context);
        flag_partial(meter, DRAW_INPUTS, QUERIES_IN_LISTS);
        context->queries_may_have_changed = true;
    } else if (class == DM_GL_NEW_LIST && !context->kind->deleting_ends_queries) {
        /* Nothing could end our queries, should the list begin one of its own. */
        dm_gl_close_segments(context);
    } else {
        open_segments(context, DRAW_INPUTS);
    }
}

void dm_gl_meter_listed_command(struct dm_gl_context *context, enum dm_gl_class class)
{
    struct dm_gl_meter *meter = context->meter;
    meter->may_have_left_pass |= class == DM_GL_BIND_FRAMEBUFFER;
    if (class == DM_GL_BIND_PROGRAM)
        count(meter, DM_IN_PIPELINE_BINDS);
    if (class == DM_GL_DRAW || class == DM_GL_CALL_LIST)
        count(meter, DM_IN_DRAWS);
    if (class == DM_GL_CALL_LIST && context->has_listed_queries) {
        dm_gl_close_segments(context);
        context->queries_may_have_changed = true;
    }
    if (class == DM_GL_DISPATCH) {
        count(meter, DM_IN_DISPATCHES);
        flag_partial(meter, DM_INPUT(DM_IN_CS_INVOCATIONS), EXECUTED_LIST);
    } else if (class < DM_GL_DISPATCH && !meter->open_inputs) {
        flag_partial(meter, DRAW_INPUTS, EXECUTED_LIST);
    }
}

void dm_gl_meter_command(struct dm_gl_context *context, const struct dm_gl_call *call)
{
    struct dm_gl_meter *meter = context->meter;
    enum dm_gl_class class = call->class;
    if (call->function == DM_FUNCTION_COUNT)
        flag_partial(meter, DM_STATISTICS_INPUTS | DM_INPUTS(DM_IN_DRAWS, DM_IN_DISPATCHES),
                     "a drawing command is newer than this Drawmeter");
    if (class < DM_GL_DISPATCH || class == DM_GL_CLEAR)
        enter_pass(context);

    if (class < DM_GL_DISPATCH) {
        measure_draw(context, class);
        if (call->is_mesh)
            flag_partial(meter, DM_INPUTS(DM_IN_CLIP_IN, DM_IN_CLIP_OUT),
                         "drivers need not count a mesh draw's clipping");
    } else if (class == DM_GL_DISPATCH) {
        count(meter, DM_IN_DISPATCHES);
        open_segments(context, DM_INPUT(DM_IN_CS_INVOCATIONS));
    } else if (class == DM_GL_BARRIER || class == DM_GL_BIND_PROGRAM) {
        count(meter, class == DM_GL_BARRIER ? DM_IN_BARRIERS : DM_IN_PIPELINE_BINDS);
    } else if (class == DM_GL_BIND_FRAMEBUFFER) {
        meter->may_have_left_pass = true;
    } else if (class == DM_GL_ATTACH) {
        GLint changed = call->mode ? dm_gl_draw_framebuffer(context->kind) : (GLint)call->offset;
        meter->is_in_pass &= call->mode == GL_READ_FRAMEBUFFER || changed != meter->framebuffer;
    } else {
        /* Drivers draw for blits and clears, and may count that. */
        dm_gl_close_segments(context);
    }
}
