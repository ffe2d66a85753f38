/* How a time varies from frame to frame. */
#pragma once

#include <stdint.h>

/* A typical value, and bounds that hold it with about 99% confidence if frames are independent. */
struct dm_estimate {
    double value, low, high;
};

struct dm_spread {
    struct dm_estimate mean, median;
    double deviation, p90, p99, maximum;
    double slowest_percent; /* The mean of the largest hundredth, rounded up. */
    uint32_t count;
};

/* Leaves NaNs out, and reorders the samples. Percentiles are by nearest rank. All 0 without samples. */
struct dm_spread dm_spread_of(double *samples, uint32_t count);
/* The standard deviation of `count` samples. */
double dm_deviation(double sum, double sum_of_squares, double count);
struct dm_estimate dm_estimate_mean(double mean, double deviation, double count);
