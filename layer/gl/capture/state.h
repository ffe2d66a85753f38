/* What the parts of capture share. */
#pragma once

#include "layer/gl/capture/capture.h"
#include "layer/session/label_stack.h"
#include "layer/session/session.h"

struct dm_gl_record {
    struct dm_gl_range range;
    struct dm_capture_record stored;
    bool is_list;
    uint32_t position; /* In an inspected frame, once it is written. */
    struct dm_gl_record *next_idle, *next_made;
    union dm_value values[];
};

/* A context's. */
struct dm_gl_capture {
    struct dm_selection *selection; /* NULL until the context does any work. */
    uint16_t queue;
    struct dm_gl_record *open, *idle, *made;
    uint32_t unwritten;                       /* Records that have joined a frame. */
    uint64_t waiting_barriers, waiting_binds; /* Counted with the next record. */
    bool has_work;                            /* Since it last ended a frame. */
    bool has_swapped, has_unsaved_records;
    uint32_t awaited_records;

    struct dm_label_stack labels;
    uint32_t label, program, shaders, pass_name;
    bool label_is_current, program_is_current, pass_name_is_current;
    uint32_t passes, frame; /* Of its latest work. */
    uint64_t busy_time;
    uint32_t busy_frame; /* Of the record that was written last. */

    struct dm_gl_inspector *inspector; /* NULL outside inspected frames. */
};

extern struct dm_session dm_gl_session;
/* The program's exit handlers are running, and the driver's may be next. */
extern _Atomic bool dm_gl_is_exiting;

/* Makes it on first need. NULL if nothing is captured. */
struct dm_gl_capture *dm_gl_capture_of(struct dm_gl_context *context);
/* The same, but it also makes the context a queue, and the first one opens the file. */
struct dm_gl_capture *dm_gl_capture_started(struct dm_gl_context *context);

/*
 * After the program has waited for the GPU: reads the results that have come. Early on it also gets them into
 * the file, since a short program may end in _exit.
 */
void dm_gl_capture_save(struct dm_gl_context *context);

void dm_gl_end_record(struct dm_gl_context *context);

/* Before any work or event: ends a frame whose swap left it open whether another window belongs to it. */
void dm_gl_frames_settle(struct dm_gl_context *context);
/* With the session's lock held. */
void dm_gl_frames_finish(void);
const char *dm_gl_frames_source(void);
