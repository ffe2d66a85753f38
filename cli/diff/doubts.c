#include "cli/diff/doubts.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "cli/analysis/gap_words.h"
#include "cli/command.h"

enum {
    GAPS_TOLD = 5,
    SHORT_RUN_PERCENT = 75,
    CLOCK_NOISE_PERCENT = 3,
};

static const struct dm_profile *side_of(const struct dm_comparison *comparison, int side)
{
    return side ? &comparison->new.profile : &comparison->old.profile;
}

void dm_doubt(struct dm_doubts *doubts, const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    dm_cli_need_memory(vasprintf(&text, format, arguments) >= 0);
    va_end(arguments);
    doubts->raised++;
    DM_EACH (earlier, &doubts->all) {
        if (!strcmp(*earlier, text)) {
            free(text);
            return;
        }
    }
    dm_cli_need_memory(DM_PUSH(&doubts->all, text));
}

void dm_doubts_finish(struct dm_doubts *doubts)
{
    DM_EACH (text, &doubts->all)
        free(*text);
    free(doubts->all.items);
}

/* Inspected frames are left out on purpose. */
static uint64_t length_of(const struct dm_run *run)
{
    const struct dm_frame_times *frames = &run->profile.frames;
    return frames->count + (frames->keeps_inspected ? 0 : frames->inspected_count);
}

static void doubt_fact(struct dm_doubts *doubts, const struct dm_comparison *comparison, const char *key,
                       const char *meaning)
{
    const char *old = dm_reader_fact(comparison->old.profile.reader, key),
               *new = dm_reader_fact(comparison->new.profile.reader, key);
    if (*old && *new &&strcmp(old, new) != 0)
        dm_doubt(doubts, "%s: %s, then %s.", meaning, old, new);
}

void dm_doubt_runs(struct dm_doubts *doubts, const struct dm_comparison *comparison)
{
    for (int side = 0; side < 2; side++) {
        const struct dm_profile *profile = side_of(comparison, side);
        const struct dm_frame_times *frames = &profile->frames;
        bool has_all_chosen =
            frames->kept.count && dm_frame_list_is_past(&frames->chosen, frames->last_whole + 1);
        if (!dm_reader_is_finished(profile->reader) && !has_all_chosen)
            dm_doubt(doubts, "%s is %s after frame %" PRIu32 "%s.", profile->path,
                     dm_reader_is_damaged(profile->reader) ? "damaged" : "unfinished", frames->range.last,
                     dm_reader_is_damaged(profile->reader) ? "" : ": its program died, or is still running");
    }
    doubt_fact(doubts, comparison, "frames_from", "The runs' frames end at different things");
    uint64_t old = length_of(&comparison->old), new = length_of(&comparison->new);
    if (100 * new < SHORT_RUN_PERCENT * old)
        dm_doubt(doubts,
                 "%s has %" PRIu64 " frames to compare and %s has %" PRIu64 ", so it may have ended early. "
                 "--frames chooses the same ones in both.",
                 comparison->new.profile.path, new, comparison->old.profile.path, old);
}

static void doubt_counter_of(struct dm_doubts *doubts, const struct dm_profile *profile, const char *id)
{
    uint32_t touching = 0, others = 0;
    DM_EACH (gap, &profile->gaps.all) {
        if (!gap->is_analysed)
            continue;
        if (id && !dm_gap_touches(gap, profile->reader, id)) {
            others++;
        } else if (touching++ < GAPS_TOLD) {
            char *words = dm_gap_words(profile->reader, gap);
            dm_doubt(doubts, "%s lacks %s.", profile->path, words);
            free(words);
        }
    }
    if (touching > GAPS_TOLD)
        dm_doubt(doubts, "%s has more gaps; export --rows gaps lists them.", profile->path);
    if (touching)
        return;
    /* A record's status speaks of all its counters, and a gap in others explains it. */
    unsigned status = profile->total->status & DM_STATUS_INCOMPLETE & ~(others ? DM_STATUS_PARTIAL : 0);
    if (status)
        dm_doubt(doubts, "%s has records flagged %s, so its counters may be too low.", profile->path,
                 dm_status_words(status).text);
    if (profile->frames.partial_count && !others)
        dm_doubt(doubts, "%s lacks work in %" PRIu32 " of its frames.", profile->path,
                 profile->frames.partial_count);
    const char *dropped = dm_reader_fact(profile->reader, "dropped");
    if (strtoull(dropped, NULL, 10))
        dm_doubt(doubts, "%s lacks %s records, which a slow disk lost.", profile->path, dropped);
}

void dm_doubt_counter(struct dm_doubts *doubts, const struct dm_comparison *comparison, const char *id)
{
    doubt_counter_of(doubts, &comparison->old.profile, id);
    doubt_counter_of(doubts, &comparison->new.profile, id);
}

/* NaN without readings. */
static double mean_reading(const struct dm_run *run, const char *id)
{
    const struct dm_sensor *sensor = dm_sensors_find(&run->profile.sensors, run->profile.reader, id);
    return sensor ? sensor->sum / (double)sensor->count : NAN;
}

static bool is_pinned(const struct dm_run *run)
{
    return !strcmp(dm_reader_fact(run->profile.reader, "clocks"), "pinned");
}

void dm_doubt_clocks(struct dm_doubts *doubts, const struct dm_comparison *comparison, double percent)
{
    static const char *const clocks[][2] = {{"sensor.gpu_clock", "GPU"}, {"sensor.memory_clock", "memory"}};
    const struct dm_run *old = &comparison->old, *new = &comparison->new;
    for (size_t i = 0; i < DM_COUNT_OF(clocks); i++) {
        double before = mean_reading(old, clocks[i][0]), after = mean_reading(new, clocks[i][0]);
        if (100 * fabs(after - before) > fmax(percent, CLOCK_NOISE_PERCENT) * fmin(before, after))
            dm_doubt(doubts, "The runs had different clocks: the %s ran at %.0f MHz, then at %.0f MHz.",
                     clocks[i][1], before / 1e6, after / 1e6);
    }
    if (is_pinned(old) != is_pinned(new))
        dm_doubt(doubts, "The runs had different clocks: only %s had them pinned.",
                 (is_pinned(old) ? old : new)->profile.path);
}

void dm_doubt_times(struct dm_doubts *doubts, const struct dm_comparison *comparison, double percent)
{
    for (int side = 0; side < 2; side++) {
        const struct dm_profile *profile = side_of(comparison, side);
        if (profile->frames.keeps_inspected)
            dm_doubt(doubts, "%s has only inspected frames, whose times are perturbed.", profile->path);
        else if (profile->total->status & ~side_of(comparison, !side)->total->status & DM_STATUS_PERTURBED)
            dm_doubt(doubts, "Only %s was slowed by instrumentation, such as that of --shaders.",
                     profile->path);
    }
    doubt_fact(doubts, comparison, "device", "The runs had different devices");
    dm_doubt_clocks(doubts, comparison, percent);
}

void dm_doubt_matching(struct dm_doubts *doubts, const struct dm_comparison *comparison)
{
    for (int side = 0; side < 2; side++) {
        const struct dm_profile *profile = side_of(comparison, side);
        if (profile->is_crowded)
            dm_doubt(doubts,
                     "%s has too many distinct pieces of work to match them all; --frames narrows it.",
                     profile->path);
    }
}
