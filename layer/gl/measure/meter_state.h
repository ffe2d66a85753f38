/* Shared by the meter's two halves: meter.c issues queries, and results.c reads them. */
#pragma once

#include "layer/gl/measure/meter.h"
#include "layer/gl/measure/target.h"

struct dm_gl_entry {
    enum {
        DM_GL_SEGMENT,
        DM_GL_BEGIN,
        DM_GL_END
    } type;
    enum dm_portable_input input; /* What its query counts. */
    GLuint query;                 /* 0 for an edge without a timestamp. */
    struct dm_gl_range *range;    /* NULL once it is cancelled. */
    uint64_t host_time;           /* Of an edge that waited for the GPU instead. */
    struct dm_gl_target target;
};

struct dm_gl_meter {
    DM_ARRAY(struct dm_gl_entry) entries;
    uint32_t first_entry;
    GLuint overdue_query; /* It has been waited for in vain. */
    /* A query object keeps the target that it was first used with. */
    DM_ARRAY(GLuint) idle_queries[DM_PORTABLE_INPUT_COUNT];
    uint64_t totals[DM_PORTABLE_INPUT_COUNT]; /* Of the segments that have been read. */
    uint64_t clock, clock_read_at;            /* A reading of the GPU's clock, and the host's time of it. */

    struct dm_gl_range *open_ranges;
    uint32_t needs;
    GLuint open_queries[DM_PORTABLE_INPUT_COUNT];
    uint32_t open_inputs, taken_inputs; /* DM_INPUT bits: ours, and the application's. */

    uint32_t pass;
    bool is_in_pass, may_have_left_pass, has_target;
    GLint framebuffer;
    uint64_t buffers; /* A hash of what it draws into. */
    struct dm_gl_target target;
};

bool dm_gl_step_is_stream(const struct dm_step *step);
/* Visits the stream steps that run in the range's pass. */
#define DM_EACH_STREAM(step, range) \
    DM_EACH (step, &(range)->selection->steps) \
        if (dm_gl_step_is_stream(*(step)) && dm_step_runs_in((range)->selection, *(step), (range)->frame))
uint32_t dm_gl_step_bit(const struct dm_step *step);
void dm_gl_release_streams(struct dm_gl_range *range);
