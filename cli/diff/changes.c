#include "cli/diff/changes.h"

#include <inttypes.h>
#include <string.h>

#include "cli/diff/amounts.h"
#include "cli/diff/doubts.h"

static void say_run(json_t *document, const char *side, const struct dm_run *run)
{
    const struct dm_profile *profile = &run->profile;
    const struct dm_frame_times *frames = &profile->frames;
    dm_line(document, "%s: %s, %s%s", side, profile->path, dm_profile_describe_frames(profile).text,
            frames->start_up_count ? ", without start-up" : "");
    if (frames->inspected_count && !frames->keeps_inspected)
        dm_line(document, "     Inspected frames are left out: %" PRIu32, frames->inspected_count);
    if (frames->partial_count && !frames->keeps_partial)
        dm_line(document, "     Frames that lack work are left out: %" PRIu32, frames->partial_count);
    if (run->warm_up)
        dm_line(document, "     Times leave out its warm-up, to frame %" PRIu32,
                frames->kept.items[run->warm_up - 1].frame);
    if (profile->flagged)
        dm_line(document, "     %s of its records are flagged: %s",
                dm_share((double)profile->flagged, (double)profile->total->records).text,
                dm_status_words(profile->total->status).text);
    const struct dm_sensor *throttled =
        dm_sensors_find(&profile->sensors, profile->reader, "sensor.throttled");
    if (throttled && throttled->nonzero)
        dm_line(document, "     The GPU throttled in %s of its frames",
                dm_share((double)throttled->nonzero, (double)throttled->count).text);
    if (profile->phases.all.count > 1 && !frames->chosen.count) {
        const struct dm_phase *main = &profile->phases.all.items[profile->phases.main];
        dm_line(document, "     It has %" PRIu32 " phases, and the main one is --frames %" PRIu32 "-%" PRIu32,
                profile->phases.all.count, main->first, main->last);
    }
}

static void report_runs(const struct dm_changes *changes)
{
    static const char *const facts[] = {"device", "driver", "per", "frames_from"};
    const struct dm_comparison *comparison = changes->comparison;
    const struct dm_profile *old = &comparison->old.profile, *new = &comparison->new.profile;
    json_t *document = changes->document;
    dm_section(document, "Comparing values per frame");
    dm_section_id(document, "runs");
    say_run(document, "old", &comparison->old);
    say_run(document, "new", &comparison->new);
    for (size_t i = 0; i < DM_COUNT_OF(facts); i++) {
        const char *before = dm_reader_fact(old->reader, facts[i]),
                   *after = dm_reader_fact(new->reader, facts[i]);
        if (strcmp(before, after) != 0)
            dm_line(document, "The captures differ in \"%s\": %s, then %s.", facts[i], before, after);
    }
    struct dm_doubts clocks = {0};
    dm_doubt_clocks(&clocks, comparison, 0);
    DM_EACH (text, &clocks.all)
        dm_line(document, "%s", *text);
    dm_doubts_finish(&clocks);
    uint32_t shared = 0;
    for (uint32_t i = 0; i < new->column_count; i++)
        shared += comparison->old_columns[i] >= 0;
    if (shared < DM_MAX(old->column_count, new->column_count))
        dm_line(document, "Only the %u counters that both have are compared.", shared);
}

/* Only those with common names: a driver's others include hashes, and repeat the news. */
static void report_statistics(struct dm_changes *changes)
{
    json_t *document = changes->document;
    DM_EACH (new, &changes->comparison->new.statistics.all) {
        const struct dm_stage_statistic *old = dm_comparison_old_statistic(changes->comparison, new);
        if (!old || !*new->common_name || !dm_differs(old->highest, new->highest))
            continue;
        if (100 * fabs(new->highest - old->highest) < changes->threshold * old->highest) {
            changes->has_hidden = true;
            continue;
        }
        if (!changes->statistics) {
            dm_section(document, "Compiler statistics");
            dm_section_id(document, "compiler");
            dm_heading(document, "old|new|change|statistic");
        }
        if (changes->statistics++ >= changes->top)
            continue;
        dm_row(document);
        dm_change_cells(document, old->highest, new->highest, DM_UNIT_COUNT);
        dm_cell(document, "%s of %s in %s", new->common_name, new->stage, new->shaders);
    }
    if (changes->statistics > changes->top)
        dm_line(document, "%" PRIu32 " of %" PRIu32 " are shown.", changes->top, changes->statistics);
}

static int compare_weights(const void *left, const void *right)
{
    const struct dm_pair *a = left, *b = right;
    return (a->weight < b->weight) - (a->weight > b->weight);
}

uint32_t dm_changes_list(struct dm_changes *changes, const struct dm_pair_list *list)
{
    struct dm_comparison *comparison = changes->comparison;
    uint32_t count = 0, top = changes->top;
    DM_EACH (pair, &comparison->pairs) {
        pair->weight = list->weigh(changes, pair);
        count += pair->weight > 0;
    }
    if (!count)
        return 0;
    qsort(comparison->pairs.items, comparison->pairs.count, sizeof(struct dm_pair), compare_weights);
    dm_section(changes->document, "%s%s", list->title,
               count > top ? dm_words(" (%u of %u)", top, count).text : "");
    dm_section_id(changes->document, list->id);
    dm_heading(changes->document, list->heading);
    for (uint32_t i = 0; i < count && i < top; i++) {
        char *name = dm_pair_describe(comparison, &comparison->pairs.items[i]);
        list->add(changes, &comparison->pairs.items[i], name);
        free(name);
    }
    return count;
}

void dm_changes_report(struct dm_changes *changes)
{
    report_runs(changes);
    dm_changes_report_counts(changes);
    report_statistics(changes);
    dm_changes_report_times(changes);
}
