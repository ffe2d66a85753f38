#include <string.h>

#include "base/log.h"
#include "base/thread.h"
#include "layer/gl/measure/meter_state.h"
#include "layer/gl/measure/streams.h"
#include "layer/session/session.h"

#define GL_GPU_DISJOINT_EXT 0x8fbb
#define CLOCK_PERIOD (100 * DM_MILLISECOND)
#define CLOCK_TOLERANCE (100 * DM_MILLISECOND)

enum patience {
    NONE,
    BOUNDED, /* For capture, which the program did not ask to wait for. */
    ENDLESS,
};

static bool is_available(const struct dm_gl_context *context, GLuint query)
{
    GLuint word = GL_FALSE;
    context->queries.get_word(query, GL_QUERY_RESULT_AVAILABLE, &word);
    return word;
}

static bool await_query(const struct dm_gl_context *context, GLuint query, enum patience patience)
{
    if (patience == ENDLESS || is_available(context, query))
        return true;
    if (patience == NONE || query == context->meter->overdue_query)
        return false;
    DM_NEXT(glFlush)();
    uint64_t deadline = dm_deadline(dm_gl_wait_limit());
    for (unsigned rounds = 0; !is_available(context, query); dm_back_off(&rounds)) {
        if (dm_now() > deadline) {
            dm_warn("the GPU did not finish within wait_limit_ms; some results may be lost");
            context->meter->overdue_query = query;
            return false;
        }
    }
    return true;
}

static bool read_query(const struct dm_gl_context *context, GLuint query, enum patience patience,
                       uint64_t *result)
{
    if (!await_query(context, query, patience))
        return false;
    context->meter->overdue_query = 0;
    GLuint word = 0;
    /* 64-bit results came with timer queries. */
    GLuint64 wide = 0;
    if (context->kind->supplied & DM_INPUT(DM_IN_TIME))
        context->queries.get_result(query, GL_QUERY_RESULT, &wide);
    else
        context->queries.get_word(query, GL_QUERY_RESULT, &word);
    *result = context->kind->supplied & DM_INPUT(DM_IN_TIME) ? wide : word;
    return true;
}

/* Reading the clock can itself wait for the driver's thread, so the later host time is the nearer one. */
static void correlate_clocks(struct dm_gl_context *context)
{
    struct dm_gl_meter *meter = context->meter;
    if (meter->clock_read_at && dm_now() - meter->clock_read_at < CLOCK_PERIOD)
        return;
    GLint64 ticks = 0;
    context->queries.get_clock(GL_TIMESTAMP, &ticks);
    meter->clock_read_at = dm_now();
    meter->clock = (uint64_t)ticks;
}

/* The difference of two readings, which is right across a wrap of a clock that has fewer than 64 bits. */
static int64_t clock_difference(const struct dm_gl_kind *kind, uint64_t later, uint64_t earlier)
{
    int unused_bits = (64 - kind->clock_bits) % 64;
    return (int64_t)((later - earlier) << unused_bits) >> unused_bits;
}

/* Finished work lies in the past, whatever a clock that has jumped says. */
static uint64_t host_time_of(struct dm_gl_context *context, const struct dm_gl_range *range,
                             uint64_t timestamp)
{
    struct dm_gl_meter *meter = context->meter;
    if (context->queries.get_clock)
        correlate_clocks(context);
    uint64_t time = meter->clock_read_at + (uint64_t)clock_difference(context->kind, timestamp, meter->clock);
    if (context->queries.get_clock)
        return DM_MIN(time, dm_now());
    /* Without a clock to read, work that found the GPU idle sets it. */
    time = meter->clock_read_at ? DM_MAX(time, range->issued_at) : range->issued_at;
    meter->clock = timestamp;
    return meter->clock_read_at = DM_MIN(time, dm_now());
}

static void add_segment(struct dm_gl_meter *meter, const struct dm_gl_entry *entry, uint64_t result)
{
    if (entry->input == DM_IN_SAMPLES_PASSED)
        dm_portable_add_passed(meter->totals, result, entry->target.samples, entry->target.color_bytes,
                               entry->target.has_depth);
    else
        meter->totals[entry->input] += result;
}

static struct dm_stream *held_stream(const struct dm_gl_range *range, const struct dm_step *step)
{
    return range->held_steps & dm_gl_step_bit(step) ? dm_gl_stream_of(step) : NULL;
}

static bool has_closing_samples(const struct dm_gl_range *range, uint64_t end, bool waits)
{
    uint64_t deadline = end + dm_gl_wait_limit();
    for (unsigned rounds = 0;; dm_back_off(&rounds)) {
        bool has_all = true;
        DM_EACH_STREAM (step, range) {
            if (held_stream(range, *step))
                has_all &= dm_stream_has_reached(held_stream(range, *step), end);
        }
        /* Work that ended long ago still gets a moment for the sample that was just asked for. */
        if (has_all || (dm_now() > deadline && rounds >= 6))
            return true;
        if (!waits && dm_now() <= deadline)
            return false;
    }
}

static void read_step(const struct dm_gl_range *range, struct dm_step *step, bool was_fenced)
{
    struct dm_stream *stream = dm_gl_step_is_stream(step) && range->end ? held_stream(range, step) : NULL;
    if (stream) {
        dm_step_clear(step, was_fenced ? DM_STATUS_INTERPOLATED | DM_STATUS_PERTURBED : 0);
        dm_stream_sum(stream, range->begin, range->end, &step->deltas);
    } else if (dm_gl_step_is_stream(step)) {
        dm_step_clear(step, DM_STATUS_INVALID);
    } else {
        memcpy(step->deltas.values, range->inputs, sizeof(range->inputs));
        for (int input = 0; input < DM_PORTABLE_INPUT_COUNT; input++)
            step->deltas.status[input] = dm_status_of_inputs(DM_INPUT(input), range->partial, range->invalid);
    }
}

static void complete(struct dm_gl_context *context, struct dm_gl_range *range, bool was_fenced)
{
    /* Asking clears the flag, so it is kept for the application. */
    if (context->kind->has_disjoint && range->needs & DM_INPUT(DM_IN_TIME) &&
        dm_gl_integer(GL_GPU_DISJOINT_EXT)) {
        context->saw_disjoint = true;
        range->invalid |= DM_INPUT(DM_IN_TIME);
    }
    DM_EACH (step, &range->selection->steps) {
        if (!dm_step_runs_in(range->selection, *step, range->frame))
            continue;
        read_step(range, *step, was_fenced);
        range->status |= dm_step_evaluate(*step, range->values);
    }
    dm_selection_set_status(range->selection, range->values, range->status);
    dm_gl_release_streams(range);
    range->state = DM_GL_DONE;
    if (range->when_done)
        range->when_done(context, range);
}

static bool pass_edge(struct dm_gl_context *context, const struct dm_gl_entry *entry, uint64_t timestamp,
                      bool waits)
{
    struct dm_gl_meter *meter = context->meter;
    struct dm_gl_range *range = entry->range;
    meter->totals[DM_IN_TIME] = timestamp;
    if (entry->type == DM_GL_BEGIN) {
        range->begin = entry->query ? host_time_of(context, range, timestamp) : entry->host_time;
        for (int input = 0; input < DM_PORTABLE_INPUT_COUNT; input++)
            range->inputs[input] -= meter->totals[input];
        return true;
    }

    int64_t time = clock_difference(context->kind, timestamp, -range->inputs[DM_IN_TIME]);
    if (entry->query && !(range->invalid & DM_INPUT(DM_IN_TIME)) &&
        (time < -(int64_t)CLOCK_TOLERANCE ||
         time > (int64_t)(dm_now() - range->issued_at + CLOCK_TOLERANCE))) {
        dm_warn("some times are flagged invalid: the GPU's clock jumped");
        range->invalid |= DM_INPUT(DM_IN_TIME);
    }
    time = range->invalid & DM_INPUT(DM_IN_TIME) ? 0 : time;
    uint64_t end = entry->query ? range->begin + (uint64_t)DM_MAX(time, 0) : entry->host_time;
    if (range->held_steps && !has_closing_samples(range, end, waits))
        return false;
    for (int input = 0; input < DM_PORTABLE_INPUT_COUNT; input++)
        range->inputs[input] += meter->totals[input];
    range->inputs[DM_IN_TIME] = (uint64_t)DM_MAX(time, 0);
    range->end = range->begin ? end : 0;
    complete(context, range, !entry->query);
    return true;
}

static bool read_entry(struct dm_gl_context *context, enum patience patience)
{
    struct dm_gl_meter *meter = context->meter;
    struct dm_gl_entry entry = meter->entries.items[meter->first_entry];
    uint64_t result = 0;
    if (entry.query && !read_query(context, entry.query, patience, &result))
        return false;
    if (entry.type == DM_GL_SEGMENT)
        add_segment(meter, &entry, result);
    else if (entry.range && !pass_edge(context, &entry, result, patience != NONE))
        return false;
    /* Without memory the query is only left unused until its context goes. */
    if (entry.query)
        (void)DM_PUSH(&meter->idle_queries[entry.input], entry.query);
    meter->first_entry++;
    return true;
}

static void collect(struct dm_gl_context *context, const struct dm_gl_range *awaited, enum patience patience)
{
    struct dm_gl_meter *meter = context->meter;
    if (!dm_gl_backlog(context))
        return;
    /* Results would go into a buffer that is bound there. */
    GLint buffer = context->kind->has_query_buffers ? dm_gl_integer(GL_QUERY_BUFFER_BINDING) : 0;
    if (buffer)
        DM_NEXT(glBindBuffer)(GL_QUERY_BUFFER, 0);
    while (dm_gl_backlog(context) && (!awaited || awaited->state == DM_GL_ENDED) &&
           read_entry(context, patience))
        continue;
    if (buffer)
        DM_NEXT(glBindBuffer)(GL_QUERY_BUFFER, (GLuint)buffer);

    if (meter->first_entry >= dm_gl_backlog(context)) {
        meter->entries.count -= meter->first_entry;
        memmove(meter->entries.items, meter->entries.items + meter->first_entry,
                meter->entries.count * sizeof(struct dm_gl_entry));
        meter->first_entry = 0;
    }
}

void dm_gl_collect(struct dm_gl_context *context, const struct dm_gl_range *awaited)
{
    collect(context, awaited, awaited ? ENDLESS : NONE);
}

void dm_gl_collect_all(struct dm_gl_context *context)
{
    collect(context, NULL, BOUNDED);
}

uint32_t dm_gl_backlog(const struct dm_gl_context *context)
{
    return context->meter->entries.count - context->meter->first_entry;
}
