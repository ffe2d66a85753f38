#include "cli/analysis/spread.h"

#include <math.h>
#include <stdlib.h>

static const double Z_99 = 2.58;

static int compare(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

/* Ranks count from 1. */
static double at_rank(const double *sorted, uint32_t count, double rank)
{
    return sorted[(uint32_t)fmin(fmax(rank, 1), count) - 1];
}

double dm_deviation(double sum, double sum_of_squares, double count)
{
    return count > 1 ? sqrt(fmax(0, sum_of_squares - sum * sum / count) / (count - 1)) : 0;
}

struct dm_estimate dm_estimate_mean(double mean, double deviation, double count)
{
    /* The second term widens the bounds for few samples, roughly as Student's t does. */
    double margin = count > 1 ? (Z_99 + 8 / (count - 1)) * deviation / sqrt(count) : 0;
    return (struct dm_estimate){mean, fmax(0, mean - margin), mean + margin};
}

struct dm_spread dm_spread_of(double *samples, uint32_t count)
{
    struct dm_spread spread = {0};
    double sum = 0, squares = 0;
    for (uint32_t i = 0; i < count; i++) {
        double sample = samples[i];
        if (isnan(sample))
            continue;
        samples[spread.count++] = sample;
        sum += sample;
        squares += sample * sample;
    }
    if (!spread.count)
        return spread;

    count = spread.count;
    qsort(samples, count, sizeof(*samples), compare);
    spread.deviation = dm_deviation(sum, squares, count);
    spread.mean = dm_estimate_mean(sum / count, spread.deviation, count);
    /* How many samples fall below the true median is binomial, whatever their distribution. */
    double middle = count / 2.0, margin = Z_99 * sqrt(count) / 2;
    spread.median = (struct dm_estimate){at_rank(samples, count, ceil(middle)),
                                         at_rank(samples, count, floor(middle - margin)),
                                         at_rank(samples, count, ceil(middle + 1 + margin))};
    spread.p90 = at_rank(samples, count, ceil(count * 90.0 / 100));
    spread.p99 = at_rank(samples, count, ceil(count * 99.0 / 100));
    spread.maximum = samples[count - 1];
    uint32_t slowest = (count + 99) / 100;
    for (uint32_t i = count - slowest; i < count; i++)
        spread.slowest_percent += samples[i] / slowest;
    return spread;
}
