#include "metrics/timeline.h"

#include "base/array.h"

enum {
    STATUS_BITS = 6
};

struct row {
    uint64_t time;
    uint32_t flagged[STATUS_BITS]; /* How many intervals so far had each status bit. */
    uint64_t totals[];
};

static size_t row_words(uint32_t width)
{
    return sizeof(struct row) / sizeof(uint64_t) + width;
}

static struct row *row_at(const struct dm_timeline *timeline, uint64_t sample)
{
    return (struct row *)(timeline->rows + (sample & (timeline->capacity - 1)) * row_words(timeline->width));
}

bool dm_timeline_init(struct dm_timeline *timeline, uint32_t width, size_t bytes)
{
    size_t row_bytes = row_words(width) * sizeof(uint64_t);
    *timeline = (struct dm_timeline){.width = width, .capacity = 2};
    while ((size_t)timeline->capacity * 2 * row_bytes <= bytes)
        timeline->capacity *= 2;
    timeline->rows = calloc(timeline->capacity, row_bytes);
    return timeline->rows;
}

void dm_timeline_finish(struct dm_timeline *timeline)
{
    free(timeline->rows);
    timeline->rows = NULL;
}

void dm_timeline_add(struct dm_timeline *timeline, uint64_t time, const uint64_t *deltas, uint8_t status)
{
    struct row *row = row_at(timeline, timeline->count);
    if (!timeline->count++) {
        row->time = time;
        return;
    }
    const struct row *previous = row_at(timeline, timeline->count - 2);
    row->time = DM_MAX(time, previous->time);
    for (unsigned bit = 0; bit < STATUS_BITS; bit++)
        row->flagged[bit] = previous->flagged[bit] + (status >> bit & 1);
    for (uint32_t i = 0; i < timeline->width; i++)
        row->totals[i] = previous->totals[i] + (deltas ? deltas[i] : 0);
}

uint64_t dm_timeline_end(const struct dm_timeline *timeline)
{
    return timeline->count ? row_at(timeline, timeline->count - 1)->time : 0;
}

/* A moment, as the samples on either side of it. They are the same one when it falls on a sample. */
struct moment {
    uint64_t before, after;
    double fraction;
};

static struct moment locate(const struct dm_timeline *timeline, uint64_t oldest, uint64_t time)
{
    uint64_t low = oldest, high = timeline->count - 1;
    while (low < high) {
        uint64_t middle = high - (high - low) / 2;
        if (row_at(timeline, middle)->time <= time)
            low = middle;
        else
            high = middle - 1;
    }
    uint64_t start = row_at(timeline, low)->time;
    if (time <= start || low == timeline->count - 1)
        return (struct moment){low, low, 0};
    return (struct moment){low, low + 1,
                           (double)(time - start) / (double)(row_at(timeline, low + 1)->time - start)};
}

static uint64_t total_at(const struct dm_timeline *timeline, struct moment moment, uint32_t column)
{
    uint64_t before = row_at(timeline, moment.before)->totals[column];
    uint64_t step = row_at(timeline, moment.after)->totals[column] - before;
    double part = (double)step * moment.fraction + 0.5;
    return before + (part < (double)step ? (uint64_t)part : step);
}

uint8_t dm_timeline_sum(const struct dm_timeline *timeline, uint64_t begin, uint64_t end, uint64_t *sums)
{
    if (!timeline->count) {
        for (uint32_t i = 0; i < timeline->width; i++)
            sums[i] = 0;
        return DM_STATUS_SAMPLES_LOST;
    }
    uint64_t oldest = timeline->count - DM_MIN(timeline->count, timeline->capacity);
    struct moment from = locate(timeline, oldest, begin);
    struct moment to = locate(timeline, oldest, DM_MAX(begin, end));
    for (uint32_t i = 0; i < timeline->width; i++)
        sums[i] = total_at(timeline, to, i) - total_at(timeline, from, i);

    uint8_t status = 0;
    for (unsigned bit = 0; bit < STATUS_BITS; bit++) {
        if (row_at(timeline, to.after)->flagged[bit] != row_at(timeline, from.before)->flagged[bit])
            status |= 1U << bit;
    }
    if (begin < row_at(timeline, oldest)->time || end > dm_timeline_end(timeline))
        status |= DM_STATUS_SAMPLES_LOST;
    if (to.before - from.before < DM_SAMPLES_FOR_MEASUREMENT)
        status |= DM_STATUS_INTERPOLATED;
    return status;
}
