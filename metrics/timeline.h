/*
 * The recent samples of one stream, as running totals, so that a range costs two searches whatever its
 * length. Memory is fixed: the oldest samples give way. Not thread-safe.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "base/value.h"

struct dm_timeline {
    uint32_t width;    /* Values per sample. */
    uint32_t capacity; /* Samples kept. */
    uint64_t count;    /* Samples ever added. */
    uint64_t *rows;
};

/* A range that holds fewer samples than this is interpolation, not measurement. */
enum {
    DM_SAMPLES_FOR_MEASUREMENT = 10
};

/* False when memory ran out. */
bool dm_timeline_init(struct dm_timeline *timeline, uint32_t width, size_t bytes);
void dm_timeline_finish(struct dm_timeline *timeline);

/*
 * Adds what was counted between the previous sample and `time`; NULL stands for zeros. The first sample
 * only marks the start. `status` goes to every range that overlaps the interval.
 */
void dm_timeline_add(struct dm_timeline *timeline, uint64_t time, const uint64_t *deltas, uint8_t status);
/* The time of the newest sample, or 0. */
uint64_t dm_timeline_end(const struct dm_timeline *timeline);

/* Writes `width` sums for the range, and returns their dm_status. Neighbouring ranges add up exactly. */
uint8_t dm_timeline_sum(const struct dm_timeline *timeline, uint64_t begin, uint64_t end, uint64_t *sums);
