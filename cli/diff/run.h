/* One side of a comparison. */
#pragma once

#include "cli/analysis/profile.h"
#include "cli/analysis/spread.h"

struct dm_run {
    struct dm_profile profile;
    /* For each column that depends on time, its value in each kept frame. */
    DM_ARRAY(uint32_t) timed;
    struct dm_sum *series;
    uint32_t latest_frame;
    int latest_position;
};

/* Either way, the caller finishes the run. */
bool dm_run_open(struct dm_run *run, const char *path, struct dm_frame_list frames, struct dm_error *error);
void dm_run_finish(struct dm_run *run);
/* How a timed column's value for the whole frame varies. */
struct dm_spread dm_run_spread(const struct dm_run *run, int column);
/* The standard deviation of the work's time per frame. */
double dm_run_deviation(const struct dm_run *run, const struct dm_work *work);
struct dm_estimate dm_run_time(const struct dm_run *run, const struct dm_work *work);

/* Whether two counts differ by more than the rounding of their averages. False if either is NaN. */
static inline bool dm_differs(double a, double b)
{
    return fabs(a - b) > 1e-12 * fmax(fabs(a), fabs(b));
}

/* Whether `new` is certainly more than `percent` above `old`. */
static inline bool dm_exceeds(struct dm_estimate old, struct dm_estimate new, double percent)
{
    double limit = old.high * (1 + percent / 100);
    return new.low > limit &&dm_differs(new.low, limit);
}

/* Medians withstand a few long frames, and means notice work that only some frames do. */
static inline bool dm_spread_exceeds(const struct dm_spread *old, const struct dm_spread *new, double percent)
{
    return dm_exceeds(old->median, new->median, percent) || dm_exceeds(old->mean, new->mean, percent);
}

/* Such as "+12.5%". */
struct dm_words dm_change(double old, double new);
