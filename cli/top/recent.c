#include "cli/top/recent.h"

#include <string.h>

#include "base/thread.h"

#define WINDOW_TIME (500 * DM_MILLISECOND)

void dm_recent_init(struct dm_recent *recent, struct dm_reader *reader)
{
    dm_profile_init(&recent->profile, reader);
    recent->pending = recent->filling.work = recent->filled.work = recent->profile.work;
}

static void merge(struct dm_work_set *set, const struct dm_work *work, struct dm_work_key key)
{
    struct dm_work *sum = dm_work_set_get(set, &key);
    dm_work_add(sum, work, set->column_count);
    sum->example = work->example;
}

static void add_record(struct dm_recent *recent, const struct dm_capture_record *record)
{
    struct dm_work_key key = {.name = record->name,
                              .label = record->label,
                              .pass_name = record->pass_name,
                              .pipeline = record->pipeline ? record->pipeline : record->shaders};
    if (dm_record_has_arguments(record)) {
        recent->has_arguments = true;
        key.pass = dm_work_family_of(&recent->profile, record).pass;
        key.shaders = record->shaders;
        dm_draws_learn(&recent->profile.draws, &key, record);
        dm_draws_identify(&recent->profile.draws, &key, record);
    }
    key.frame = record->frame;
    struct dm_top_frame *open = &recent->open_frames[record->frame % DM_TOP_OPEN_FRAMES];
    open->records = open->frame == record->frame ? open->records + 1 : 1;
    open->frame = record->frame;
    struct dm_work *work = dm_work_set_get(&recent->pending, &key);
    if (!work->records)
        work->example = (struct dm_place){record->frame, open->records - 1};
    dm_profile_add(&recent->profile, work, record);
}

static void extend(struct dm_top_window *window, const struct dm_top_window *later)
{
    window->first = window->frames ? window->first : later->first;
    window->frames += later->frames;
    window->last = later->frames ? later->last : window->last;
    window->time += later->time;
    window->gpu_time += later->gpu_time;
    window->slowest = DM_MAX(window->slowest, later->slowest);
    window->partial_frames += later->partial_frames;
    for (int kind = 0; kind < DM_EVENT_KIND_COUNT; kind++) {
        window->events[kind].calls += later->events[kind].calls;
        window->events[kind].time += later->events[kind].time;
    }
}

static void extend_trend(struct dm_recent *recent, const struct dm_work_key *key, double time)
{
    struct dm_work *work = dm_work_set_get(&recent->trends, key);
    for (uint32_t back = 0; back < DM_MIN(recent->turns - work->frame, DM_TREND_LENGTH); back++)
        work->trend[(recent->turns - back) % DM_TREND_LENGTH] = 0;
    work->frame = recent->turns;
    work->trend[recent->turns % DM_TREND_LENGTH] += (float)time;
}

static void forget_old_trends(struct dm_recent *recent)
{
    struct dm_work_set kept = {0};
    DM_EACH (work, &recent->trends.all) {
        if (recent->turns - (*work)->frame >= DM_TREND_LENGTH)
            continue;
        struct dm_work *copy = dm_work_set_get(&kept, &(*work)->key);
        copy->frame = (*work)->frame;
        memcpy(copy->trend, (*work)->trend, sizeof(copy->trend));
    }
    dm_work_set_finish(&recent->trends);
    recent->trends = kept;
}

/* Records of later frames may have arrived already, from another queue. */
static void add_frame(struct dm_recent *recent, const struct dm_capture_frame *frame)
{
    struct dm_top_window *window = &recent->filling;
    struct dm_work_set later = recent->profile.work;
    bool is_counted = false;
    DM_EACH (each, &recent->pending.all) {
        struct dm_work_key key = (*each)->key;
        if (key.frame > frame->frame) {
            merge(&later, *each, key);
        } else if (!(frame->status & DM_STATUS_PERTURBED)) {
            key.frame = 0;
            recent->turns += !is_counted;
            is_counted = true;
            merge(&window->work, *each, key);
            if (recent->has_arguments)
                extend_trend(recent, &key, (*each)->time);
        }
    }
    dm_work_set_finish(&recent->pending);
    recent->pending = later;
    uint64_t time = (uint64_t)dm_frame_duration(frame);
    window->partial_frames += (frame->status & DM_STATUS_PARTIAL) != 0;
    if (is_counted)
        extend(window, &(struct dm_top_window){.frames = 1,
                                               .first = frame->frame,
                                               .last = frame->frame,
                                               .time = time,
                                               .gpu_time = frame->gpu_time,
                                               .slowest = time});
    if (window->time >= WINDOW_TIME) {
        dm_work_set_finish(&recent->filled.work);
        recent->filled = *window;
        *window = (struct dm_top_window){.work = recent->profile.work};
        forget_old_trends(recent);
    }
}

/* An event may come a little after its frame. */
static void add_event(struct dm_recent *recent, const struct dm_capture_event *event)
{
    struct dm_top_window *window =
        recent->filled.frames && event->frame <= recent->filled.last ? &recent->filled : &recent->filling;
    if (window == &recent->filling || event->frame >= window->first)
        dm_event_sum_add(&window->events[dm_event_kind_of(event)], event, false);
}

/* One in every frame stays true, and one in whole work matters more than one in some counters. */
static void add_gap(struct dm_recent *recent, const struct dm_capture_gap *gap)
{
    const struct dm_capture_gap *latest = &recent->latest_gap;
    if (!latest->count || latest->frame != DM_EVERY_FRAME ||
        (latest->counters && gap->frame == DM_EVERY_FRAME)) {
        recent->latest_gap = *gap;
        recent->latest_gap.count = 1;
    }
}

bool dm_recent_read(struct dm_recent *recent)
{
    struct dm_entries entries;
    if (!dm_reader_next(recent->profile.reader, &entries))
        return false;
    for (uint32_t i = 0; i < entries.count; i++) {
        if (entries.type == DM_BLOCK_RECORDS)
            add_record(recent, dm_entry_at(&entries, i));
        else if (entries.type == DM_BLOCK_FRAMES)
            add_frame(recent, dm_entry_at(&entries, i));
        else if (entries.type == DM_BLOCK_EVENTS)
            add_event(recent, dm_entry_at(&entries, i));
        else if (entries.type == DM_BLOCK_GAPS)
            add_gap(recent, dm_entry_at(&entries, i));
    }
    return true;
}

void dm_recent_settle(struct dm_recent *recent)
{
    struct dm_top_window *shown = &recent->filled, *rest = &recent->filling;
    if (!shown->frames || !rest->frames)
        return;
    DM_EACH (work, &rest->work.all)
        merge(&shown->work, *work, (*work)->key);
    extend(shown, rest);
    dm_work_set_finish(&rest->work);
    *rest = (struct dm_top_window){.work = recent->profile.work};
}

struct dm_top_window *dm_recent_window(struct dm_recent *recent)
{
    struct dm_top_window *window = recent->filled.frames ? &recent->filled : &recent->filling;
    recent->profile.frames.count = window->frames;
    return window;
}

struct dm_words dm_recent_trend(const struct dm_recent *recent, const struct dm_work_key *key)
{
    const struct dm_work *work = dm_work_set_find(&recent->trends, key);
    float trend[DM_TREND_LENGTH] = {0};
    uint32_t frames[DM_TREND_LENGTH] = {0};
    for (uint32_t back = 0; back < DM_MIN(recent->turns, DM_TREND_LENGTH); back++) {
        uint32_t turn = recent->turns - back, at = DM_TREND_LENGTH - 1 - back;
        frames[at] = 1;
        trend[at] = work && turn <= work->frame ? work->trend[turn % DM_TREND_LENGTH] : 0;
    }
    return dm_trend_words(trend, frames);
}

void dm_recent_finish(struct dm_recent *recent)
{
    dm_work_set_finish(&recent->trends);
    dm_work_set_finish(&recent->pending);
    dm_work_set_finish(&recent->filling.work);
    dm_work_set_finish(&recent->filled.work);
    dm_profile_finish(&recent->profile);
}
