/*
 * Measures ranges of one context with hidden queries.
 *
 * Statistics and samples are counted in segments, which open just before a draw and close at each edge of a
 * range and before each query command of the application's. Segments and edges wait in one queue, in the
 * order in which they were issued; a range is the difference of the running totals at its two edges. So
 * ranges may overlap in any way.
 */
#pragma once

#include "layer/gl/measure/call.h"
#include "layer/gl/measure/context.h"

/* Its owner sets the first four fields, and keeps it in place until it is done or cancelled. */
struct dm_gl_range {
    struct dm_selection *selection;
    uint32_t frame; /* Chooses among passes. */
    union dm_value *values;
    void (*when_done)(struct dm_gl_context *context, struct dm_gl_range *range); /* Or NULL. */

    enum {
        DM_GL_UNUSED,
        DM_GL_OPEN,
        DM_GL_ENDED,
        DM_GL_DONE
    } state;
    uint8_t status;
    uint64_t begin, end; /* On CLOCK_MONOTONIC, once it is done; 0 when not timed. */

    struct dm_gl_range *next_open;
    uint32_t needs, partial, invalid; /* DM_INPUT bits. */
    const char *cause;                /* Of `partial`. */
    uint32_t held_steps; /* Bits, by place among the selection's sources, of streams that it holds. */
    bool has_streams;
    uint32_t counted_pass;
    uint64_t issued_at;
    uint64_t inputs[DM_PORTABLE_INPUT_COUNT];
};

/* The current context, examined and with a meter. NULL if there is none, or it can take no command now. */
struct dm_gl_context *dm_gl_context(void);
/* Sets dm_gl_watched for the current context. */
void dm_gl_update_watch(struct dm_gl_context *context);
/* Issues no GL command. Ranges that are left are cancelled. */
void dm_gl_meter_destroy(struct dm_gl_context *context);

/* Gives GL_INVALID_OPERATION if a stream is taken and `needs_streams`, or GL_OUT_OF_MEMORY. */
GLenum dm_gl_range_begin(struct dm_gl_context *context, struct dm_gl_range *range, bool needs_streams);
void dm_gl_range_end(struct dm_gl_context *context, struct dm_gl_range *range);
/* In any state. It becomes unused. */
void dm_gl_range_cancel(struct dm_gl_context *context, struct dm_gl_range *range);
/* Completes ranges as far as the GPU has come. It waits until `awaited`, if given, is done. */
void dm_gl_collect(struct dm_gl_context *context, const struct dm_gl_range *awaited);
/* Waits for every range that has ended, but gives up when the GPU makes no progress for too long. */
void dm_gl_collect_all(struct dm_gl_context *context);
uint32_t dm_gl_backlog(const struct dm_gl_context *context);

void dm_gl_meter_command(struct dm_gl_context *context, const struct dm_gl_call *call);
/* For one that is executed while a list is compiled. */
void dm_gl_meter_listed_command(struct dm_gl_context *context, enum dm_gl_class class);
/* Whether a draw or a clear now would begin a render pass. */
bool dm_gl_pass_is_new(struct dm_gl_context *context);
void dm_gl_end_pass(struct dm_gl_context *context);
/* Just after the context was made current. */
void dm_gl_note_drawable(struct dm_gl_context *context, uintptr_t drawable);
void dm_gl_close_segments(struct dm_gl_context *context);
