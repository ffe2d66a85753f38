/*
 * What capture does the same way under Vulkan and OpenGL: its columns, its file and its frames. The front end
 * holds `lock` for whatever touches frames.
 */
#pragma once

#include "capture_file/frame_list.h"
#include "capture_file/writer.h"
#include "metrics/selection.h"

/* In the order of the `per` setting's values. */
enum dm_granularity {
    DM_PER_DRAW,
    DM_PER_PASS,
    DM_PER_LABEL,
    DM_PER_FRAME,
};

struct dm_pending_frame {
    struct dm_capture_frame stored;
    uint32_t unfinished; /* Pieces of work that have joined it and not left. */
};

struct dm_session {
    /* The front end sets these first. */
    uint32_t lead_frames; /* How long before a frame its work may be recorded. */
    /* Optional: writes its last records, without `lock`. Frames then wait for dm_session_write_frames. */
    void (*flush_frame)(struct dm_session *session, uint32_t frame);

    enum dm_granularity per;
    DM_ARRAY(const struct dm_counter *) columns;
    struct dm_frame_list chosen_frames;
    const char *trigger; /* Or NULL. */
    struct dm_writer *writer;

    _Atomic bool is_armed; /* A frame within the lead may be captured. */
    _Atomic bool is_over;  /* No later frame will be. */
    _Atomic bool frame_is_chosen;
    _Atomic bool is_spoiled;
    _Atomic uint64_t submit_time, present_time, wait_time;

    struct dm_lock lock;
    struct dm_pending_frame frame;
    uint32_t triggered_frames; /* How many in a row have seen the trigger. */
    uint64_t trigger_checked_at;
    bool trigger_exists;
    DM_ARRAY(struct dm_pending_frame) ended_frames; /* Captured, and waiting for the GPU. */
};

struct dm_session_device {
    const char *api, *name, *driver;
    bool has_host_clock;
};

static inline bool dm_capture_is_set(const struct dm_settings *settings)
{
    return *dm_setting_text(settings, DM_SETTING_CAPTURE);
}

/* Reads the settings, which must outlive the session. The counters of `excluded` cannot be captured. */
bool dm_session_choose(struct dm_session *session, const struct dm_settings *settings,
                       const struct dm_catalog *catalog, const struct dm_source *excluded,
                       struct dm_error *error);
/* Creates the file and begins frame 0. `selection` is one of the columns. */
bool dm_session_open(struct dm_session *session, const struct dm_settings *settings,
                     const struct dm_selection *selection, struct dm_session_device device,
                     struct dm_error *error);
/* Also takes a session that failed. */
void dm_session_finish(struct dm_session *session);

/* Memory ran out for a note of work, a label or a frame, so every later record is flagged invalid. No lock.
 */
__attribute__((cold)) void dm_session_spoil(struct dm_session *session);
/* `record->status` goes into the status column too. */
void dm_session_write_record(struct dm_session *session, const struct dm_selection *selection,
                             struct dm_capture_record *record, union dm_value *values);

/* Whether a step's source needs several passes, so that the step runs only in some frames. */
bool dm_step_rotates(const struct dm_selection *selection, const struct dm_step *step);
bool dm_step_runs_in(const struct dm_selection *selection, const struct dm_step *step, uint32_t frame);

void dm_session_begin_frame(struct dm_session *session, uint32_t number, uint64_t now);
void dm_session_end_frame(struct dm_session *session);
/* Writes those that have ended, and that all work has left. One thread at a time may flush frames. */
void dm_session_write_frames(struct dm_session *session);
/* Writes every frame, whether or not the GPU has finished it. */
void dm_session_end_all_frames(struct dm_session *session);

/* Gives the present frame. If that is captured, it is not written until the work has left it. */
bool dm_session_join(struct dm_session *session, uint32_t *frame);
void dm_session_leave(struct dm_session *session, uint32_t frame);
/* One queue's time in the frame so far. */
void dm_session_note_gpu_time(struct dm_session *session, uint32_t frame, uint64_t time);
