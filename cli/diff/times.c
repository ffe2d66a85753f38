/* The times that changed, each with its noise. */
#include "cli/diff/amounts.h"
#include "cli/diff/changes.h"

enum {
    NOTABLE_TIME_PERCENT = 10,
};

static void add_time_cells(json_t *document, double old, double old_deviation, double new,
                           double new_deviation, enum dm_unit unit)
{
    dm_row(document);
    dm_figure_cell(
        document,
        dm_words("%s +/- %s", dm_quantity(old, unit).text, dm_quantity(old_deviation, unit).text).text, old);
    dm_figure_cell(
        document,
        dm_words("%s +/- %s", dm_quantity(new, unit).text, dm_quantity(new_deviation, unit).text).text, new);
    dm_figure_cell(document, dm_change(old, new).text, (new - old) / old);
}

static void add_time_row(json_t *document, const char *name, struct dm_spread old, struct dm_spread new,
                         enum dm_unit unit)
{
    if (!old.count || !new.count || (old.maximum == 0 && new.maximum == 0))
        return;
    add_time_cells(document, old.mean.value, old.deviation, new.mean.value, new.deviation, unit);
    dm_quantity_cell(document, old.median.value, unit);
    dm_quantity_cell(document, new.median.value, unit);
    const char *verdict = dm_spread_exceeds(&old, &new, 0)   ? "higher"
                          : dm_spread_exceeds(&new, &old, 0) ? "lower"
                                                             : "within noise";
    dm_cell(document, "%s", old.count > 1 && new.count > 1 ? verdict : "spread unknown");
    dm_cell(document, "%s", name);
}

static void report_totals(const struct dm_changes *changes)
{
    const struct dm_comparison *comparison = changes->comparison;
    const struct dm_run *old = &comparison->old, *new = &comparison->new;
    json_t *document = changes->document;
    dm_section(document, "Times: mean +/- standard deviation between frames");
    dm_section_id(document, "times");
    dm_heading(document, "old|new|change|old median|new median|verdict|counter");
    add_time_row(document, "frame time", dm_run_frame_time(old), dm_run_frame_time(new), DM_UNIT_NANOSECONDS);
    DM_EACH (column, &new->timed) {
        const struct dm_column *about = &new->profile.columns[*column];
        if (comparison->old_columns[*column] < 0)
            continue;
        struct dm_spread before = dm_run_spread(old, comparison->old_columns[*column]),
                         after = dm_run_spread(new, (int)*column);
        /* Hardware may have hundreds of them. */
        if ((int)*column == new->profile.time_column ||
            100 * fabs(after.mean.value - before.mean.value) >= changes->threshold * before.mean.value)
            add_time_row(document, about->id, before, after, about->unit);
    }
}

static double weigh_retimed(struct dm_changes *changes, const struct dm_pair *pair)
{
    const struct dm_comparison *comparison = changes->comparison;
    const struct dm_profile *profile = &comparison->new.profile;
    if (!pair->old || !pair->new || dm_run_timed_frames(&comparison->old) < 2 ||
        dm_run_timed_frames(&comparison->new) < 2)
        return 0;
    struct dm_estimate old = dm_run_time(&comparison->old, pair->old),
                       new = dm_run_time(&comparison->new, pair->new);
    double change = fabs(new.value - old.value);
    bool is_notable =
        (dm_exceeds(old, new, NOTABLE_TIME_PERCENT) || dm_exceeds(new, old, NOTABLE_TIME_PERCENT)) &&
        100 * change >= changes->threshold * dm_per_frame(profile, profile->total->time);
    return is_notable && old.value > 0 && new.value > 0 ? change : 0;
}

static void add_retimed(struct dm_changes *changes, const struct dm_pair *pair, const char *name)
{
    const struct dm_run *old = &changes->comparison->old, *new = &changes->comparison->new;
    add_time_cells(changes->document, dm_run_time(old, pair->old).value, dm_run_deviation(old, pair->old),
                   dm_run_time(new, pair->new).value, dm_run_deviation(new, pair->new), DM_UNIT_NANOSECONDS);
    dm_cell(changes->document, "%s", name);
}

void dm_changes_report_times(struct dm_changes *changes)
{
    static const struct dm_pair_list retimed = {"retimed", "Work whose time moved by more than its noise",
                                                "old|new|change|work", weigh_retimed, add_retimed};
    const struct dm_run *new = &changes->comparison->new;
    if (new->timed.count || new->profile.frames.kept.count)
        report_totals(changes);
    dm_changes_list(changes, &retimed);
}
