/*
 * What capture does the same way under Vulkan and OpenGL: its columns, its file and its frames. The front end
 * holds `lock` for whatever touches frames.
 */
#pragma once

#include "capture_file/frame_list.h"
#include "capture_file/writer.h"
#include "layer/session/thread_clocks.h"
#include "metrics/selection.h"
#include "metrics/sensors/watch.h"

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
    uint32_t records;    /* Written so far. Counted only in an inspected frame. */
};

enum dm_inspecting {
    DM_INSPECT_NEVER,
    DM_INSPECT_LISTED,
    DM_INSPECT_ON_TRIGGER,
};

/* What one thread of the program has spent in the present frame. */
struct dm_thread_times {
    pthread_t handle;
    uint32_t id; /* The kernel's. */
    uint64_t waiting, presenting;
};

struct dm_call_sum {
    const char *name;
    struct dm_capture_event event;
};

struct dm_session {
    /* The front end sets these first. */
    const struct dm_probe *gpu; /* Whose sensors to store, or NULL. */
    uint32_t lead_frames;       /* How long before a frame its work may be recorded. */
    /* Optional: writes its last records, without `lock`. Frames then wait for dm_session_write_frames. */
    void (*flush_frame)(struct dm_session *session, uint32_t frame);

    DM_ARRAY(const struct dm_counter *) columns;
    struct dm_frame_list chosen_frames;
    enum dm_granularity per;
    enum dm_inspecting inspecting;
    struct dm_frame_list inspected_frames;
    const char *trigger; /* Or NULL. */
    struct dm_writer *writer;
    struct dm_sensor_watch *sensors; /* Or NULL. */

    _Atomic bool is_armed; /* A frame within the lead may be captured. */
    _Atomic bool is_over;  /* No later frame will be. */
    _Atomic bool frame_is_chosen, frame_is_inspected;
    _Atomic bool inspects_soon;  /* A frame within the lead is inspected. */
    _Atomic bool inspects_later; /* This frame or a later one may be. */
    _Atomic bool is_spoiled;
    _Atomic uint32_t first_unwritten_frame;
    _Atomic uint64_t submit_time;

    struct dm_lock lock;
    struct dm_pending_frame frame;
    uint32_t triggered_frames; /* How many in a row have seen the trigger. */
    bool trigger_exists;
    uint64_t trigger_checked_at;
    DM_ARRAY(struct dm_pending_frame) ended_frames; /* Captured, and waiting for the GPU. */
    uint64_t triggered_inspection;                  /* The frame that the trigger chose, plus 1. */
    DM_ARRAY(struct dm_capture_gap) gaps;           /* Of frames not yet written, and of every frame. */

    /* Of the present frame. */
    struct dm_thread_times threads[32];
    struct dm_call_sum sums[32];
    uint32_t thread_count, sum_count;
    struct dm_thread_clocks clocks;
};

#define DM_PRESENT_FRAME (DM_EVERY_FRAME - 1)

/* Work that was not measured. */
struct dm_gap {
    const char *reason;   /* A clause, such as "it was recorded before capture began". */
    const char *counters; /* IDs or globs, separated by commas. NULL for all: the frame is then partial. */
    uint32_t subject;     /* A string of the capture, or 0: see dm_capture_gap. */
};

/* A call that has just returned. */
struct dm_call {
    enum dm_event_kind kind;
    const char *name; /* Static text. */
    uint64_t begin;
    uint64_t end; /* 0 for now. */
    uint64_t bytes;
    uint32_t shaders; /* A string of the capture. */
    uint16_t flags;
};

struct dm_session_device {
    const char *api, *name, *driver;
    bool has_host_clock;
};

static inline bool dm_capture_is_set(const struct dm_settings *settings)
{
    return *dm_setting_text(settings, DM_SETTING_CAPTURE);
}

static inline bool dm_inspect_is_set(const struct dm_settings *settings)
{
    return dm_capture_is_set(settings) && *dm_setting_text(settings, DM_SETTING_INSPECT);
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

/*
 * These four take `lock` themselves.
 *
 * `record->status` goes into the status column too. In an inspected frame, returns the record's position. A
 * record whose frame has been given up and written is dropped.
 */
uint32_t dm_session_write_record(struct dm_session *session, const struct dm_selection *selection,
                                 struct dm_capture_record *record, union dm_value *values);
/* Repeats are added up. A frame that is not captured gets none. Also takes DM_EVERY_FRAME. */
void dm_session_note_gap(struct dm_session *session, uint32_t frame, struct dm_gap gap);
/* Compiles and slow calls are kept, and others summed. Waits also go into their thread's frame. */
void dm_session_note_call(struct dm_session *session, struct dm_call call);
/* For a present, a swap or an acquisition that has just returned. */
void dm_session_note_presenting(struct dm_session *session, uint64_t began);

/* Whether a step's source needs several passes, so that the step runs only in some frames. */
bool dm_step_rotates(const struct dm_selection *selection, const struct dm_step *step);
bool dm_step_runs_in(const struct dm_selection *selection, const struct dm_step *step, uint32_t frame);

void dm_session_begin_frame(struct dm_session *session, uint32_t number, uint64_t now);
void dm_session_end_frame(struct dm_session *session);
/* Writes those that have ended, and that all work has left. One thread at a time may flush frames. */
void dm_session_write_frames(struct dm_session *session);
/* Writes every frame. One that the GPU has not finished gets a gap. */
void dm_session_end_all_frames(struct dm_session *session);

/* Gives the present frame. If that is captured, it is not written until the work has left it. */
bool dm_session_join(struct dm_session *session, uint32_t *frame);
/* NULL unless the frame is captured and not yet written. Valid while `lock` is held. */
struct dm_pending_frame *dm_session_find_frame(struct dm_session *session, uint32_t frame);
void dm_session_leave(struct dm_session *session, uint32_t frame);
/* One queue's time in the frame so far. */
void dm_session_note_gpu_time(struct dm_session *session, uint32_t frame, uint64_t time);
