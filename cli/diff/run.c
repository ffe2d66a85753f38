#include "cli/diff/run.h"

#include <string.h>

#include "cli/command.h"

enum {
    WARM_UP_FACTOR = 2,
    WARM_UP_PAUSE = 4, /* Each swapchain image may have a slow first frame, with usual ones between. */
};

static void add_timing(struct dm_run *run, const struct dm_work *work, uint32_t frame, double time)
{
    while (run->timings.count <= work->index)
        dm_cli_need_memory(DM_PUSH(&run->timings, (struct dm_timing){0}));
    struct dm_timing *timing = &run->timings.items[work->index];
    if (timing->frame != frame)
        *timing = (struct dm_timing){.frame = frame,
                                     .time = timing->time,
                                     .squares = timing->squares + timing->frame_time * timing->frame_time};
    timing->frame_time += time;
    timing->time += time;
}

static void visit_record(void *context, const struct dm_capture_record *record, const struct dm_work *work)
{
    struct dm_run *run = context;
    const struct dm_profile *profile = &run->profile;
    dm_meshes_add(&run->meshes, work->index, record);
    if (run->warm_up && record->frame < profile->frames.kept.items[run->warm_up].frame)
        return;
    double time = dm_record_time(profile, record);
    add_timing(run, work, record->frame, time);
    if (run->latest_frame != record->frame) {
        run->latest_frame = record->frame;
        run->latest_position = dm_frame_times_find(&profile->frames, record->frame);
    }
    if (run->latest_position < 0)
        return;
    struct dm_sum *sums = &run->series[(size_t)run->latest_position * run->timed.count];
    for (uint32_t i = 0; i < run->timed.count; i++)
        dm_sum_add(&sums[i], &profile->columns[run->timed.items[i]],
                   dm_record_value(profile, record, (int)run->timed.items[i]), time);
}

static void visit_entries(void *context, const struct dm_entries *entries)
{
    struct dm_run *run = context;
    for (uint32_t i = 0; entries->type == DM_BLOCK_STATISTICS && i < entries->count; i++)
        dm_statistics_add(&run->statistics, run->profile.reader, dm_entry_at(entries, i));
    for (uint32_t i = 0; entries->type == DM_BLOCK_EVENTS && i < entries->count; i++) {
        const struct dm_capture_event *event = dm_entry_at(entries, i);
        if (event->kind == DM_EVENT_COMPILE && event->frame >= run->play_start &&
            dm_frame_list_has(&run->profile.frames.chosen, event->frame))
            dm_events_add(&run->compiles, event, false);
    }
}

/* The first frame of play holds the end of loading, so its compiles do not count. */
static uint32_t find_play_start(const struct dm_profile *profile)
{
    if (profile->frames.chosen.count)
        return 0;
    DM_EACH (phase, &profile->phases.all) {
        if (!strcmp(phase->name, "play"))
            return phase == profile->phases.all.items ? 1 : phase->first + 1;
    }
    return 1;
}

static double gpu_time_of(const struct dm_capture_frame *frame)
{
    return frame->gpu_time ? (double)frame->gpu_time : dm_frame_duration(frame);
}

/* Drivers compile and fault memory in on first use, which would widen the bounds until anything passes. */
static uint32_t count_warm_up(const struct dm_frame_times *frames)
{
    if (frames->chosen.count)
        return 0;
    uint32_t half = frames->kept.count / 2, count = 0;
    double limit = WARM_UP_FACTOR * dm_frame_times_spread_of(frames, half, gpu_time_of).p90;
    for (uint32_t i = 0; limit > 0 && i < half && i < count + WARM_UP_PAUSE; i++) {
        if (gpu_time_of(&frames->kept.items[i]) > limit)
            count = i + 1;
    }
    return count;
}

bool dm_run_open(struct dm_run *run, const char *path, struct dm_frame_list frames, struct dm_error *error)
{
    struct dm_profile *profile = &run->profile;
    const struct dm_profile_options options = {.frames = frames,
                                               .is_repeatable = true,
                                               .visit_record = visit_record,
                                               .visit_entries = visit_entries,
                                               .context = run};
    if (!dm_profile_open(profile, path, &options, error))
        return false;
    for (uint32_t i = 0; i < profile->column_count; i++) {
        if (profile->columns[i].is_timed)
            dm_cli_need_memory(DM_PUSH(&run->timed, i));
    }
    run->series =
        dm_cli_need(calloc((size_t)profile->frames.kept.count * run->timed.count + 1, sizeof(*run->series)));
    run->latest_position = dm_frame_times_find(&profile->frames, run->latest_frame);
    run->warm_up = count_warm_up(&profile->frames);
    run->play_start = find_play_start(profile);
    dm_profile_gather(profile);
    dm_meshes_settle(&run->meshes, (double)profile->frames.count);
    return true;
}

void dm_run_finish(struct dm_run *run)
{
    free(run->series);
    free(run->timed.items);
    free(run->timings.items);
    dm_events_finish(&run->compiles);
    dm_meshes_finish(&run->meshes);
    dm_statistics_finish(&run->statistics);
    dm_profile_finish(&run->profile);
}

struct dm_spread dm_run_spread(const struct dm_run *run, int column)
{
    const struct dm_profile *profile = &run->profile;
    uint32_t count = profile->frames.kept.count, slot = 0;
    while (slot < run->timed.count && run->timed.items[slot] != (uint32_t)column)
        slot++;
    double *samples = dm_cli_need(calloc(count + 1, sizeof(*samples)));
    for (uint32_t i = 0; slot < run->timed.count && i < count; i++) {
        const struct dm_sum *sum = &run->series[(size_t)i * run->timed.count + slot];
        bool is_sum = profile->columns[column].combination == DM_COMBINE_SUM;
        samples[i] = sum->weight <= 0 ? NAN : is_sum ? sum->sum : sum->sum / sum->weight;
    }
    /* A file cut before its first whole frame has only the one value. */
    if (!count || slot == run->timed.count) {
        samples[0] = dm_work_value(profile, profile->total, column);
        count = 1;
    }
    struct dm_spread spread = dm_spread_of(samples, count);
    free(samples);
    return spread;
}

struct dm_spread dm_run_frame_time(const struct dm_run *run)
{
    return dm_frame_times_spread_of(&run->profile.frames, run->warm_up, dm_frame_duration);
}

static struct dm_timing timing_of(const struct dm_run *run, const struct dm_work *work)
{
    return work->index < run->timings.count ? run->timings.items[work->index] : (struct dm_timing){0};
}

double dm_run_deviation(const struct dm_run *run, const struct dm_work *work)
{
    struct dm_timing timing = timing_of(run, work);
    return dm_deviation(timing.time, timing.squares + timing.frame_time * timing.frame_time,
                        (double)dm_run_timed_frames(run));
}

struct dm_estimate dm_run_time(const struct dm_run *run, const struct dm_work *work)
{
    double frames = (double)dm_run_timed_frames(run);
    return dm_estimate_mean(timing_of(run, work).time / frames, dm_run_deviation(run, work), frames);
}
