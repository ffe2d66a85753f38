#include "cli/analysis/frame_times.h"

#include <string.h>

#include "base/hash.h"
#include "cli/command.h"

enum {
    KEPT_LIMIT = 1 << 17,
    SLOW_FACTOR = 4,
    START_UP_FRACTION = 10,
};

void dm_frame_times_add(struct dm_frame_times *frames, const struct dm_capture_frame *frame)
{
    if (!dm_frame_times_hold(frames, frame->frame))
        return;
    frames->last_whole = DM_MAX(frames->last_whole, frame->frame);
    if (++frames->count <= KEPT_LIMIT) {
        dm_cli_need_memory(DM_PUSH(&frames->kept, *frame));
        return;
    }
    /* Reservoir sampling: taking every nth frame would miss, or see only, work that recurs. */
    uint64_t slot = dm_hash(&frames->count, sizeof(frames->count), 0) % frames->count;
    if (slot < KEPT_LIMIT)
        frames->kept.items[slot] = *frame;
}

static int compare_numbers(const void *left, const void *right)
{
    const struct dm_capture_frame *a = left, *b = right;
    return (a->frame > b->frame) - (a->frame < b->frame);
}

void dm_frame_times_sort(struct dm_frame_times *frames)
{
    if (frames->kept.count)
        qsort(frames->kept.items, frames->kept.count, sizeof(*frames->kept.items), compare_numbers);
}

int dm_frame_times_find(const struct dm_frame_times *frames, uint32_t frame)
{
    if (!frames->kept.count)
        return -1;
    const struct dm_capture_frame key = {.frame = frame};
    const struct dm_capture_frame *found =
        bsearch(&key, frames->kept.items, frames->kept.count, sizeof(key), compare_numbers);
    return found ? (int)(found - frames->kept.items) : -1;
}

struct dm_spread dm_frame_times_spread(const struct dm_frame_times *frames)
{
    double *durations = dm_cli_need(calloc(frames->kept.count + 1, sizeof(*durations)));
    for (uint32_t i = 0; i < frames->kept.count; i++)
        durations[i] = dm_frame_duration(&frames->kept.items[i]);
    struct dm_spread spread = dm_spread_of(durations, frames->kept.count);
    free(durations);
    return spread;
}

uint32_t dm_frame_times_count_slow_start(const struct dm_frame_times *frames)
{
    double limit = SLOW_FACTOR * dm_frame_times_spread(frames).median.value;
    /* A slow frame long after the last one is a hitch, which the report should show. */
    uint32_t count = 0, window = frames->kept.count / START_UP_FRACTION;
    for (uint32_t i = 0; i < window && i < count + START_UP_FRACTION; i++) {
        if (dm_frame_duration(&frames->kept.items[i]) > limit)
            count = i + 1;
    }
    return count;
}

void dm_frame_times_drop_start_up(struct dm_frame_times *frames, uint32_t count)
{
    struct dm_capture_frame *kept = frames->kept.items;
    for (uint32_t i = 0; i < count; i++)
        frames->start_up_time += (uint64_t)dm_frame_duration(&kept[i]);
    frames->start_up_count = count;
    frames->range.first = kept[count - 1].frame + 1;
    frames->count -= count;
    frames->kept.count -= count;
    memmove(kept, kept + count, frames->kept.count * sizeof(*kept));
}
