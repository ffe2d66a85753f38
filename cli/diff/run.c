#include "cli/diff/run.h"

#include "cli/command.h"

static void visit_record(void *context, const struct dm_capture_record *record, const struct dm_work *work)
{
    struct dm_run *run = context;
    const struct dm_profile *profile = &run->profile;
    if (run->latest_frame != record->frame) {
        run->latest_frame = record->frame;
        run->latest_position = dm_frame_times_find(&profile->frames, record->frame);
    }
    if (run->latest_position < 0)
        return;
    struct dm_sum *sums = &run->series[(size_t)run->latest_position * run->timed.count];
    double time = dm_record_time(profile, record);
    for (uint32_t i = 0; i < run->timed.count; i++)
        dm_sum_add(&sums[i], &profile->columns[run->timed.items[i]],
                   dm_record_value(profile, record, (int)run->timed.items[i]), time);
}

bool dm_run_open(struct dm_run *run, const char *path, struct dm_frame_list frames, struct dm_error *error)
{
    struct dm_profile *profile = &run->profile;
    const struct dm_profile_options options = {
        .frames = frames, .is_repeatable = true, .visit_record = visit_record, .context = run};
    if (!dm_profile_open(profile, path, &options, error))
        return false;
    for (uint32_t i = 0; i < profile->column_count; i++) {
        if (profile->columns[i].is_timed)
            dm_cli_need_memory(DM_PUSH(&run->timed, i));
    }
    run->series =
        dm_cli_need(calloc((size_t)profile->frames.kept.count * run->timed.count + 1, sizeof(*run->series)));
    run->latest_position = dm_frame_times_find(&profile->frames, run->latest_frame);
    dm_profile_gather(profile);
    return true;
}

void dm_run_finish(struct dm_run *run)
{
    free(run->series);
    free(run->timed.items);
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

double dm_run_deviation(const struct dm_run *run, const struct dm_work *work)
{
    return dm_deviation(work->time, work->time_squares, (double)run->profile.frames.count);
}

struct dm_estimate dm_run_time(const struct dm_run *run, const struct dm_work *work)
{
    return dm_estimate_mean(dm_per_frame(&run->profile, work->time), dm_run_deviation(run, work),
                            (double)run->profile.frames.count);
}

struct dm_words dm_change(double old, double new)
{
    if (!dm_differs(old, new))
        return dm_words("0%%");
    if (old == 0)
        return dm_words("from 0");
    double percent = 100 * (new - old) / fabs(old);
    return fabs(percent) < 0.1 ? dm_words("%+.1g%%", percent) : dm_words("%+.1f%%", percent);
}
