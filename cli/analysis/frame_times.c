#include "cli/analysis/frame_times.h"

#include <math.h>
#include <string.h>

#include "base/hash.h"
#include "cli/command.h"

enum {
    KEPT_LIMIT = 1 << 17,
    MARKED_LIMIT = 1 << 19,
    SLOW_FACTOR = 4,
    START_UP_FRACTION = 10,
};

void dm_frame_times_mark(struct dm_frame_times *frames, uint32_t frame, unsigned status)
{
    status &= DM_STATUS_PARTIAL | DM_STATUS_PERTURBED;
    if (!status || frames->marked.count == MARKED_LIMIT)
        return;
    uintptr_t earlier = dm_map_remove(&frames->statuses, (uint64_t)frame + 1);
    dm_cli_need_memory(dm_map_insert(&frames->statuses, (uint64_t)frame + 1, earlier | status) &&
                       (earlier || DM_PUSH(&frames->marked, frame)));
}

bool dm_frame_times_follow_inspection(const struct dm_frame_times *frames, uint32_t frame)
{
    for (uint32_t back = 0; back <= DM_FRAMES_IN_FLIGHT && back <= frame; back++) {
        if (dm_frame_times_status(frames, frame - back) & DM_STATUS_PERTURBED)
            return true;
    }
    return false;
}

bool dm_frame_times_trust(const struct dm_frame_times *frames, const struct dm_capture_frame *frame)
{
    return !frames->skips_followers || !dm_frame_times_follow_inspection(frames, frame->frame);
}

void dm_frame_times_add(struct dm_frame_times *frames, const struct dm_capture_frame *frame)
{
    if (!dm_frame_times_hold(frames, frame->frame))
        return;
    dm_frame_times_mark(frames, frame->frame, frame->status);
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
    if (!frames->kept.count)
        return;
    qsort(frames->kept.items, frames->kept.count, sizeof(*frames->kept.items), compare_numbers);
    dm_cli_need_memory(DM_RESERVE(&frames->all, frames->kept.count));
    memcpy(frames->all.items, frames->kept.items, frames->kept.count * sizeof(*frames->kept.items));
    frames->all.count = frames->kept.count;
}

void dm_frame_times_narrow(struct dm_frame_times *frames)
{
    bool is_sample = frames->kept.count < frames->count;
    uint32_t count = 0;
    DM_EACH (frame, &frames->kept) {
        if (dm_frame_times_hold(frames, frame->frame))
            frames->kept.items[count++] = *frame;
    }
    frames->kept.count = count;
    uint64_t spanned = dm_frame_list_count(&frames->chosen, frames->range.first, frames->range.last);
    frames->count = is_sample ? DM_MIN(frames->count, spanned) : count;
}

void dm_frame_times_settle(struct dm_frame_times *frames, bool may_drop_partial)
{
    DM_EACH (frame, &frames->marked) {
        if (!dm_frame_times_span(frames, *frame))
            continue;
        bool is_inspected = dm_frame_times_status(frames, *frame) & DM_STATUS_PERTURBED;
        frames->inspected_count += is_inspected;
        frames->partial_count += !is_inspected;
    }
    /* The few whole frames among many partial ones are no fair sample. */
    frames->keeps_inspected = frames->inspected_count && frames->inspected_count >= frames->count;
    frames->keeps_partial =
        frames->partial_count &&
        (!may_drop_partial || 2 * (uint64_t)frames->partial_count + frames->inspected_count > frames->count);
    if (!frames->kept.count)
        return;
    if (!frames->keeps_inspected)
        frames->left_out = DM_STATUS_PERTURBED | (frames->keeps_partial ? 0 : DM_STATUS_PARTIAL);
    bool is_sample = frames->kept.count < frames->count;
    dm_frame_times_narrow(frames);
    if (is_sample && frames->left_out)
        frames->count -= frames->inspected_count + (frames->keeps_partial ? 0 : frames->partial_count);
    for (uint32_t i = 0; frames->inspected_count && !frames->skips_followers && i < frames->kept.count; i++)
        frames->skips_followers = !dm_frame_times_follow_inspection(frames, frames->kept.items[i].frame);

    double median = dm_frame_times_spread(frames).median.value;
    DM_EACH (frame, &frames->kept) {
        if (dm_frame_duration(frame) == median && dm_frame_times_trust(frames, frame))
            frames->typical = frame;
    }
}

void dm_frame_times_finish(struct dm_frame_times *frames)
{
    dm_map_finish(&frames->statuses, NULL);
    free(frames->marked.items);
    free(frames->all.items);
    free(frames->kept.items);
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

struct dm_spread dm_frame_times_spread_of(const struct dm_frame_times *frames, uint32_t first,
                                          double (*measure)(const struct dm_capture_frame *))
{
    double *samples = dm_cli_need(calloc(frames->kept.count + 1, sizeof(*samples)));
    for (uint32_t i = first; i < frames->kept.count; i++) {
        const struct dm_capture_frame *frame = &frames->kept.items[i];
        samples[i - first] = dm_frame_times_trust(frames, frame) ? measure(frame) : NAN;
    }
    struct dm_spread spread = dm_spread_of(samples, frames->kept.count - first);
    free(samples);
    return spread;
}

struct dm_spread dm_frame_times_spread(const struct dm_frame_times *frames)
{
    return dm_frame_times_spread_of(frames, 0, dm_frame_duration);
}

uint32_t dm_frame_times_count_slow_start(const struct dm_frame_times *frames)
{
    double limit = SLOW_FACTOR * dm_frame_times_spread(frames).median.value;
    /* A slow frame long after the last one is a hitch, which the report should show. */
    uint32_t count = 0, window = frames->kept.count / START_UP_FRACTION;
    for (uint32_t i = 0; i < window && i < count + START_UP_FRACTION; i++) {
        const struct dm_capture_frame *frame = &frames->kept.items[i];
        if (dm_frame_duration(frame) > limit && !dm_frame_times_follow_inspection(frames, frame->frame))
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
