/*
 * Frames that took much longer than their neighbours. Each is compared with one usual neighbour, and the
 * difference is split among causes.
 */
#pragma once

#include "cli/analysis/events.h"
#include "cli/analysis/frame_times.h"
#include "cli/analysis/work.h"

enum dm_cause {
    DM_CAUSE_COMPILE,
    DM_CAUSE_ALLOCATE,
    DM_CAUSE_SWAPCHAIN,
    DM_CAUSE_UPLOAD,
    DM_CAUSE_READBACK,
    DM_CAUSE_OWN,
    DM_CAUSE_OTHER_CALL,
    DM_CAUSE_GPU,
    DM_CAUSE_WAIT, /* Beyond what the GPU's work explains, as with the next two. */
    DM_CAUSE_PRESENT,
    DM_CAUSE_SUBMIT,
    DM_CAUSE_CPU,
    DM_CAUSE_PREEMPTION,
    DM_CAUSE_SLEEP,
    DM_CAUSE_PROGRAM, /* One of the last three, in a capture without CPU times. */
    DM_CAUSE_COUNT
};

/* What a frame that is compared held. */
struct dm_witness {
    const struct dm_capture_frame *frame;
    double event_times[DM_EVENT_KIND_COUNT];              /* On the frame's thread. */
    struct dm_capture_event longest[DM_EVENT_KIND_COUNT]; /* Likewise. */
    struct dm_capture_event
        needed_compile; /* The longest on another thread whose pipeline was used at once. */
    bool keeps_work, is_busiest;
    struct dm_work_set work; /* Its `elements` are shader runs. */
};

struct dm_stutter {
    uint32_t frame;
    double duration, usual;
    double parts[DM_CAUSE_COUNT]; /* They add up to the difference. */
    struct dm_witness *own, *neighbour;
    struct dm_witness *busiest; /* The GPU runs behind, so the work that held this frame up may be earlier. */
    bool shares_busiest;        /* With a worse stutter. */
    double gpu_excess;
};

/* A zeroed one is empty and valid. */
struct dm_stutters {
    DM_ARRAY(struct dm_stutter) all; /* The worst first. */
    /* The capture's slowest frame, if it is far slower than the typical one and is not looked at. */
    struct dm_stutter outside;
    bool were_sought; /* There were enough frames. */
    struct dm_map witnesses;
    uint32_t kept_work;
};

void dm_stutters_find(struct dm_stutters *stutters, const struct dm_frame_times *frames);
/* Then they are given the capture's events and records. `first_use` is the frame that first ran its shaders.
 */
void dm_stutters_add_event(struct dm_stutters *stutters, const struct dm_capture_event *event,
                           uint32_t first_use);
/* NULL unless the frame's work is wanted. */
static inline struct dm_witness *dm_stutters_witness(const struct dm_stutters *stutters, uint32_t frame)
{
    struct dm_witness *witness = dm_map_pointer(&stutters->witnesses, (uint64_t)frame + 1);
    return witness && witness->keeps_work ? witness : NULL;
}
void dm_stutters_add_work(struct dm_stutters *stutters, struct dm_witness *witness,
                          const struct dm_work_key *key, struct dm_place place, double time, double runs);
void dm_stutters_explain(struct dm_stutters *stutters);
void dm_stutters_finish(struct dm_stutters *stutters);

/* The largest part. */
enum dm_cause dm_stutter_cause(const struct dm_stutter *stutter);
/* The longest call behind that cause, or NULL. */
const struct dm_capture_event *dm_stutter_event(const struct dm_stutter *stutter, enum dm_cause cause);
/* The work that added most to the GPU's time, or NULL. `usual` is its like in the neighbour, or NULL. */
const struct dm_work *dm_stutter_work(const struct dm_stutter *stutter, const struct dm_work **usual);
const char *dm_cause_name(enum dm_cause cause);
/* One word, for scripts. */
const char *dm_cause_id(enum dm_cause cause);
