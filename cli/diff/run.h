/* One side of a comparison. */
#pragma once

#include "cli/analysis/profile.h"
#include "cli/analysis/spread.h"
#include "cli/diff/meshes.h"
#include "cli/diff/statistics.h"

/* Of one piece of work, after warm-up. */
struct dm_timing {
    uint32_t frame; /* The latest. */
    double frame_time, time, squares;
};

struct dm_run {
    struct dm_profile profile;
    struct dm_meshes meshes;
    struct dm_statistics statistics;
    uint32_t play_start; /* The first frame whose compiles count. */
    struct dm_events compiles;

    /* How many kept frames at the start are left out of times. They stay in counts, which are exact. */
    uint32_t warm_up;
    DM_ARRAY(struct dm_timing) timings; /* By the work's index. */
    /* For each column that depends on time, its value in each kept frame. */
    DM_ARRAY(uint32_t) timed;
    struct dm_sum *series;
    uint32_t latest_frame;
    int latest_position;
};

/* Either way, the caller finishes the run. */
bool dm_run_open(struct dm_run *run, const char *path, struct dm_frame_list frames, struct dm_error *error);
void dm_run_finish(struct dm_run *run);

/* The rest leave warm-up out. How a timed column's value for the whole frame varies. */
struct dm_spread dm_run_spread(const struct dm_run *run, int column);
struct dm_spread dm_run_frame_time(const struct dm_run *run);
/* The standard deviation of the work's time per frame. */
double dm_run_deviation(const struct dm_run *run, const struct dm_work *work);
struct dm_estimate dm_run_time(const struct dm_run *run, const struct dm_work *work);

static inline uint64_t dm_run_timed_frames(const struct dm_run *run)
{
    return run->profile.frames.count - run->warm_up;
}
