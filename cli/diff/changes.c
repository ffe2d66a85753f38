/* Says what differs between two runs. Counts are exact, so they are kept apart from times, which are not. */
#include <string.h>

#include "cli/command.h"
#include "cli/diff/match.h"

enum {
    NOTABLE_TIME_PERCENT = 10,
};

static void say_run(json_t *document, const char *side, const struct dm_profile *profile)
{
    dm_line(document, "%s: %s, %s%s", side, profile->path, dm_profile_describe_frames(profile).text,
            profile->frames.start_up_count ? ", without start-up" : "");
    if (profile->flagged)
        dm_line(document, "     %s of its records are flagged: %s",
                dm_share((double)profile->flagged, (double)profile->total->records).text,
                dm_status_words(profile->total->status).text);
}

static void report_runs(const struct dm_comparison *comparison)
{
    static const char *const facts[] = {"device", "driver", "per", "frames_from"};
    const struct dm_profile *old = &comparison->old.profile, *new = &comparison->new.profile;
    json_t *document = comparison->document;
    dm_section(document, "Comparing values per frame");
    say_run(document, "old", old);
    say_run(document, "new", new);
    for (size_t i = 0; i < DM_COUNT_OF(facts); i++) {
        const char *before = dm_reader_fact(old->reader, facts[i]),
                   *after = dm_reader_fact(new->reader, facts[i]);
        if (strcmp(before, after) != 0)
            dm_line(document, "The captures differ in \"%s\": %s, then %s.", facts[i], before, after);
    }
    uint32_t shared = 0;
    for (uint32_t i = 0; i < new->column_count; i++)
        shared += comparison->old_columns[i] >= 0;
    if (shared < DM_MAX(old->column_count, new->column_count))
        dm_line(document, "Only the %u counters that both have are compared.", shared);
}

static void add_change_cells(json_t *document, double old, double new, enum dm_unit unit)
{
    struct dm_words before = dm_quantity(old, unit), after = dm_quantity(new, unit);
    if (!strcmp(before.text, after.text)) {
        before = dm_words("%.12g", old);
        after = dm_words("%.12g", new);
    }
    dm_row(document);
    dm_cell(document, "%s", before.text);
    dm_cell(document, "%s", after.text);
    dm_cell(document, "%s", dm_change(old, new).text);
}

/* Whether a count differs. Ratios follow from counts, so they would only repeat the news. */
static bool count_changed(const struct dm_comparison *comparison, const struct dm_pair *pair, uint32_t column,
                          double values[2])
{
    const struct dm_column *about = &comparison->new.profile.columns[column];
    if (about->is_timed || about->combination != DM_COMBINE_SUM)
        return false;
    values[0] = dm_work_value(&comparison->old.profile, pair->old, comparison->old_columns[column]);
    values[1] = dm_work_value(&comparison->new.profile, pair->new, (int)column);
    return dm_differs(values[0], values[1]);
}

static double records_of(const struct dm_run *run, const struct dm_work *work)
{
    return work ? dm_per_frame(&run->profile, (double)work->records) : 0;
}

static void report_totals(const struct dm_comparison *comparison, bool has_changed_work)
{
    const struct dm_profile *new = &comparison->new.profile;
    const struct dm_pair totals = {.old = comparison->old.profile.total, .new = new->total};
    json_t *document = comparison->document;
    bool has_any = false;
    dm_section(document, "Counts");
    for (uint32_t i = 0; i < new->column_count; i++) {
        double values[2];
        if (!count_changed(comparison, &totals, i, values))
            continue;
        if (!has_any)
            dm_heading(document, "old|new|change|counter");
        has_any = true;
        add_change_cells(document, values[0], values[1], new->columns[i].unit);
        dm_cell(document, "%s", new->columns[i].id);
    }
    if (!has_any)
        dm_line(document, has_changed_work ? "The totals are the same." : "No change in any count.");
}

static void add_time_cells(json_t *document, double old, double old_deviation, double new,
                           double new_deviation, enum dm_unit unit)
{
    dm_row(document);
    dm_cell(document, "%s +/- %s", dm_quantity(old, unit).text, dm_quantity(old_deviation, unit).text);
    dm_cell(document, "%s +/- %s", dm_quantity(new, unit).text, dm_quantity(new_deviation, unit).text);
    dm_cell(document, "%s", dm_change(old, new).text);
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

static void report_times(const struct dm_comparison *comparison)
{
    const struct dm_run *old = &comparison->old, *new = &comparison->new;
    json_t *document = comparison->document;
    if (!new->timed.count && !new->profile.frames.kept.count)
        return;
    dm_section(document, "Times: mean +/- standard deviation between frames");
    dm_heading(document, "old|new|change|old median|new median|verdict|counter");
    add_time_row(document, "frame time", dm_frame_times_spread(&old->profile.frames),
                 dm_frame_times_spread(&new->profile.frames), DM_UNIT_NANOSECONDS);
    DM_EACH (column, &new->timed) {
        const struct dm_column *about = &new->profile.columns[*column];
        if (comparison->old_columns[*column] >= 0)
            add_time_row(document, about->id, dm_run_spread(old, comparison->old_columns[*column]),
                         dm_run_spread(new, (int)*column), about->unit);
    }
}

/* Each of these says how much a pair matters to one list: 0 when it does not belong there. */
typedef double weigh_function(const struct dm_comparison *comparison, const struct dm_pair *pair);
typedef void add_function(const struct dm_comparison *comparison, const struct dm_pair *pair,
                          const char *name);

static double weigh_added(const struct dm_comparison *comparison, const struct dm_pair *pair)
{
    return pair->old ? 0 : pair->new->time + (double)pair->new->records;
}

static double weigh_removed(const struct dm_comparison *comparison, const struct dm_pair *pair)
{
    return pair->new ? 0 : pair->old->time + (double)pair->old->records;
}

/* The change in a count, as a part of the whole frame's. 0 when there is none. */
static double weigh_count(const struct dm_comparison *comparison, const struct dm_pair *pair, uint32_t column)
{
    double values[2];
    if (!count_changed(comparison, pair, column, values))
        return 0;
    const struct dm_profile *new = &comparison->new.profile;
    return fabs(values[1] - values[0]) / fmax(values[0], dm_work_value(new, new->total, (int)column));
}

static double weigh_changed(const struct dm_comparison *comparison, const struct dm_pair *pair)
{
    if (!pair->old || !pair->new)
        return 0;
    bool is_changed = pair->has_new_shaders || dm_differs(records_of(&comparison->old, pair->old),
                                                          records_of(&comparison->new, pair->new));
    double weight = is_changed ? 1e-15 : 0;
    for (uint32_t i = 0; i < comparison->new.profile.column_count; i++)
        weight = fmax(weight, weigh_count(comparison, pair, i));
    return weight;
}

static double weigh_retimed(const struct dm_comparison *comparison, const struct dm_pair *pair)
{
    if (!pair->old || !pair->new || comparison->old.profile.frames.count < 2 ||
        comparison->new.profile.frames.count < 2)
        return 0;
    struct dm_estimate old = dm_run_time(&comparison->old, pair->old),
                       new = dm_run_time(&comparison->new, pair->new);
    bool is_notable =
        dm_exceeds(old, new, NOTABLE_TIME_PERCENT) || dm_exceeds(new, old, NOTABLE_TIME_PERCENT);
    return is_notable && old.value > 0 && new.value > 0 ? fabs(new.value - old.value) : 0;
}

static void add_lone(const struct dm_comparison *comparison, const struct dm_pair *pair, const char *name)
{
    const struct dm_run *run = pair->new ? &comparison->new : &comparison->old;
    const struct dm_work *work = pair->new ? pair->new : pair->old;
    dm_row(comparison->document);
    dm_quantity_cell(comparison->document, records_of(run, work), DM_UNIT_COUNT);
    dm_quantity_cell(comparison->document, work->time > 0 ? dm_per_frame(&run->profile, work->time) : NAN,
                     DM_UNIT_NANOSECONDS);
    dm_cell(comparison->document, "%s", name);
}

static void add_changed(const struct dm_comparison *comparison, const struct dm_pair *pair, const char *name)
{
    json_t *document = comparison->document;
    const struct dm_profile *new = &comparison->new.profile;
    dm_heading(document, " | | ");
    dm_cell(document, "%s", name);
    if (pair->has_new_shaders) {
        char *before = dm_work_describe(&comparison->old.profile,
                                        &(struct dm_work_key){.shaders = pair->old->key.shaders});
        dm_heading(document, " | | ");
        dm_cell(document, "  its shaders were %s", before);
        free(before);
    }
    double values[2] = {records_of(&comparison->old, pair->old), records_of(&comparison->new, pair->new)};
    if (dm_differs(values[0], values[1])) {
        add_change_cells(document, values[0], values[1], DM_UNIT_COUNT);
        dm_cell(document, "  count");
    }
    for (uint32_t i = 0; i < new->column_count; i++) {
        if (!count_changed(comparison, pair, i, values))
            continue;
        add_change_cells(document, values[0], values[1], new->columns[i].unit);
        dm_cell(document, "  %s", new->columns[i].id);
    }
}

static void add_retimed(const struct dm_comparison *comparison, const struct dm_pair *pair, const char *name)
{
    const struct dm_run *old = &comparison->old, *new = &comparison->new;
    add_time_cells(comparison->document, dm_run_time(old, pair->old).value, dm_run_deviation(old, pair->old),
                   dm_run_time(new, pair->new).value, dm_run_deviation(new, pair->new), DM_UNIT_NANOSECONDS);
    dm_cell(comparison->document, "%s", name);
}

static const struct list {
    const char *title, *heading;
    weigh_function *weigh;
    add_function *add;
} lists[] =
    {
        {"Added", "count|gpu.time|work", weigh_added, add_lone},
        {"Removed", "count|gpu.time|work", weigh_removed, add_lone},
        {"Changed", "old|new|change|work, and its counters", weigh_changed, add_changed},
},
  retimed = {"Work whose time moved by more than its noise", "old|new|change|work", weigh_retimed,
             add_retimed};

static int compare_weights(const void *left, const void *right)
{
    const struct dm_pair *a = left, *b = right;
    return (a->weight < b->weight) - (a->weight > b->weight);
}

/* Returns how many pairs belong in the list. */
static uint32_t weigh_pairs(struct dm_comparison *comparison, const struct list *list)
{
    uint32_t count = 0;
    DM_EACH (pair, &comparison->pairs) {
        pair->weight = list->weigh(comparison, pair);
        count += pair->weight > 0;
    }
    return count;
}

static void report_list(struct dm_comparison *comparison, const struct list *list, uint32_t top)
{
    uint32_t count = weigh_pairs(comparison, list);
    if (!count)
        return;
    qsort(comparison->pairs.items, comparison->pairs.count, sizeof(struct dm_pair), compare_weights);
    dm_section(comparison->document, "%s%s", list->title,
               count > top ? dm_words(" (%u of %u)", top, count).text : "");
    dm_heading(comparison->document, list->heading);
    for (uint32_t i = 0; i < count && i < top; i++) {
        char *name = dm_pair_describe(comparison, &comparison->pairs.items[i]);
        list->add(comparison, &comparison->pairs.items[i], name);
        free(name);
    }
}

void dm_comparison_report(struct dm_comparison *comparison, uint32_t top)
{
    bool has_changed_work = false;
    for (size_t i = 0; i < DM_COUNT_OF(lists); i++)
        has_changed_work |= weigh_pairs(comparison, &lists[i]) > 0;
    report_runs(comparison);
    report_totals(comparison, has_changed_work);
    for (size_t i = 0; i < DM_COUNT_OF(lists); i++)
        report_list(comparison, &lists[i], top);
    report_times(comparison);
    report_list(comparison, &retimed, top);
}
