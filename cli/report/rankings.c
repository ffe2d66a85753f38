#include <inttypes.h>
#include <string.h>

#include "base/hash.h"
#include "cli/command.h"
#include "cli/report/report.h"

enum {
    LABEL_LIMIT = 1 << 14,
    NOTABLE_FRACTION = 20, /* Of the GPU's time, for one execution. */
};

static void consider_column(struct dm_report *report, int column)
{
    const struct dm_profile *profile = &report->profile;
    if (report->why_count == DM_WHY_LIMIT || column == profile->time_column ||
        !(dm_work_value(profile, profile->total, column) > 0))
        return;
    report->why[report->why_count++] = column;
}

/* Columns that explain a cost: the usual ones, or else whichever the user chose to capture. */
static void choose_columns(struct dm_report *report)
{
    static const char *const usual[] = {"fs.invocations",   "vs.invocations", "mesh.invocations",
                                        "cs.invocations",   "gpu.cycles",     "gpu.busy",
                                        "memory.bytes_read"};
    const struct dm_profile *profile = &report->profile;
    for (size_t i = 0; i < DM_COUNT_OF(usual); i++)
        consider_column(report, dm_profile_column(profile, usual[i]));
    bool has_usual = report->why_count;
    for (uint32_t i = 0; !has_usual && i < profile->column_count; i++)
        consider_column(report, (int)i);

    report->cost_column = -1;
    for (uint32_t i = report->why_count; profile->total->time <= 0 && i--;) {
        if (profile->columns[report->why[i]].combination == DM_COMBINE_SUM)
            report->cost_column = report->why[i];
    }
    int cycles = dm_profile_column(profile, "gpu.cycles");
    if (profile->total->time <= 0 && dm_work_value(profile, profile->total, cycles) > 0)
        report->cost_column = cycles;
}

void dm_report_rank(struct dm_report *report)
{
    struct dm_profile *profile = &report->profile;
    choose_columns(report);
    /* Instrumentation touches nearly everything, and is mentioned once at the top. */
    report->unshown_status = DM_STATUS_PERTURBED;
    bool are_whole = dm_partial_spares(profile, "gpu.time");
    for (uint32_t i = 0; i < report->why_count; i++)
        are_whole &= dm_partial_spares(profile, profile->columns[report->why[i]].id);
    report->unshown_status |= are_whole ? DM_STATUS_PARTIAL : 0;
    DM_EACH (each, &profile->work.all) {
        struct dm_work *work = *each;
        if (report->cost_column >= 0)
            work->cost = fmax(0, dm_work_value(profile, work, report->cost_column));
        else
            work->cost = profile->total->time > 0 ? work->time : (double)work->records;
        profile->total->cost += work->cost;
    }
    dm_work_set_sort(&profile->work);
}

static void add_figures(struct dm_report *report, const struct dm_work *work, bool shows_outliers)
{
    const struct dm_profile *profile = &report->profile;
    json_t *document = report->document;
    dm_row(document);
    dm_share_cell(document, work->cost, profile->total->cost);
    if (profile->total->time > 0)
        dm_quantity_cell(document, dm_per_frame(profile, work->time), DM_UNIT_NANOSECONDS);
    dm_quantity_cell(document, dm_per_frame(profile, (double)work->records), DM_UNIT_COUNT);
    if (shows_outliers) {
        dm_quantity_cell(document, work->longest, DM_UNIT_NANOSECONDS);
        dm_quantity_cell(document,
                         work->records > 1 ? (work->time - work->longest) / (double)(work->records - 1) : NAN,
                         DM_UNIT_NANOSECONDS);
    }
    for (uint32_t i = 0; i < report->why_count; i++)
        dm_quantity_cell(document, dm_work_value(profile, work, report->why[i]),
                         profile->columns[report->why[i]].unit);
}

struct ranking {
    const char *id, *title;
    const char *last_headings; /* Of the cells that `finish_row` adds. */
    void (*finish_row)(struct dm_report *report, const struct dm_work *work);
};

/* Returns whether any row has one. */
static bool say_outliers(struct dm_report *report, const struct dm_work_set *set, uint32_t shown)
{
    const struct dm_profile *profile = &report->profile;
    for (uint32_t i = 0; i < shown; i++) {
        const struct dm_work *work = set->all.items[i];
        if (!dm_work_has_outlier(work) || NOTABLE_FRACTION * work->longest <= profile->total->time)
            continue;
        bool is_first_use = dm_profile_first_use(profile, work->slowest_shaders) == work->slowest.frame;
        dm_line(report->document,
                "One execution, %" PRIu32 ":%" PRIu32 ", outweighs all the others of its row%s.",
                work->slowest.frame, work->slowest.position,
                is_first_use ? ", as when a driver compiles at first use" : "");
        dm_link_line(report->document, dm_place_link(work->slowest));
        return true;
    }
    return false;
}

/* `covered` is the cost that the set holds, or NaN when that is the sum of the rows shown. */
static void add_ranking(struct dm_report *report, const struct ranking *ranking, struct dm_work_set *set,
                        double covered)
{
    const struct dm_profile *profile = &report->profile;
    json_t *document = report->document;
    if (!set->all.count)
        return;
    dm_work_set_sort(set);
    uint32_t shown = DM_MIN(set->all.count, report->top);
    double rows = 0;
    for (uint32_t i = 0; i < shown; i++)
        rows += set->all.items[i]->cost;
    covered = isnan(covered) ? rows : covered;
    struct dm_words part = dm_words("%u of %u", shown, set->all.count);
    if (covered < 0.9995 * profile->total->cost && profile->total->time > 0)
        part = dm_words("%s, with %s of the GPU's time", part.text,
                        dm_share(covered, profile->total->cost).text);
    else if (shown == set->all.count)
        *part.text = '\0';
    dm_section(document, "%s, %s%s", ranking->title, dm_profile_basis(profile),
               *part.text ? dm_words(" (%s)", part.text).text : "");
    dm_section_id(document, ranking->id);
    if (profile->total->time <= 0)
        dm_line(document, "Nothing was timed, so the share is of %s.",
                report->cost_column >= 0 ? profile->columns[report->cost_column].id : "records");
    bool shows_outliers = say_outliers(report, set, shown);
    dm_heading(document, shows_outliers             ? "share|gpu.time|count|longest|mean of the rest"
                         : profile->total->time > 0 ? "share|gpu.time|count"
                                                    : "share|count");
    for (uint32_t i = 0; i < report->why_count; i++)
        dm_cell(document, "%s", profile->columns[report->why[i]].id);
    dm_cells(document, ranking->last_headings);
    for (uint32_t i = 0; i < shown; i++) {
        add_figures(report, set->all.items[i], shows_outliers);
        ranking->finish_row(report, set->all.items[i]);
    }
}

static void name_work(struct dm_report *report, const struct dm_work *work)
{
    dm_report_name_cell(report, &work->key, work->status);
}

static bool is_in_pass(const struct dm_work_key *key)
{
    return key->pass || key->pass_name || key->kind == DM_RECORD_PASS;
}

static void name_pass(struct dm_report *report, const struct dm_work *work)
{
    if (work->key.kind != DM_RECORD_OTHER) {
        name_work(report, work);
        return;
    }
    dm_cell(report->document, "(outside render passes)%s", dm_report_flags(report, work->status).text);
    dm_link_row(report->document, json_pack("{sb}", "outside_passes", true));
}

static void rank_passes(struct dm_report *report)
{
    const struct dm_profile *profile = &report->profile;
    struct dm_work_set passes = {.column_count = profile->column_count};
    bool has_passes = false;
    DM_EACH (each, &profile->work.all) {
        const struct dm_work *work = *each;
        struct dm_work_key key =
            is_in_pass(&work->key) ? dm_pass_key(&work->key) : (struct dm_work_key){.kind = DM_RECORD_OTHER};
        if (work->key.kind == DM_KIND_REST)
            key = work->key;
        has_passes |= is_in_pass(&work->key);
        dm_work_add(dm_work_set_get(&passes, &key), work, profile->column_count);
    }
    if (has_passes)
        add_ranking(report, &(struct ranking){"passes", "Costliest passes", "pass", name_pass}, &passes, NAN);
    dm_work_set_finish(&passes);
}

/* A label that encloses others has no string of its own, so its key is a hash of the path up to it. */
static void add_to_label(struct dm_work_set *labels, const struct dm_work *work, const char *path,
                         size_t length)
{
    uint64_t hash = dm_hash(path, length, 0);
    struct dm_work_key key = {.name = (uint32_t)hash, .shaders = (uint32_t)(hash >> 32)};
    if (labels->all.count >= LABEL_LIMIT && !dm_work_set_find(labels, &key))
        return;
    struct dm_work *label = dm_work_set_get(labels, &key);
    label->key = (struct dm_work_key){.label = work->key.label, .pass = (uint32_t)length};
    dm_work_add(label, work, labels->column_count);
}

static void name_label(struct dm_report *report, const struct dm_work *work)
{
    char *path = dm_cli_need(strndup(dm_profile_text(&report->profile, work->key.label), work->key.pass));
    dm_cell(report->document, "%s%s", path, dm_report_flags(report, work->status).text);
    dm_link_row(report->document, json_pack("{so}", "label_under", dm_safe_string(path)));
    free(path);
}

static void rank_labels(struct dm_report *report)
{
    const struct dm_profile *profile = &report->profile;
    struct dm_work_set labels = {.column_count = profile->column_count};
    double covered = 0;
    DM_EACH (each, &profile->work.all) {
        const char *path = dm_profile_text(profile, (*each)->key.label);
        covered += *path ? (*each)->cost : 0;
        for (size_t length = 1; path[length - 1]; length++) {
            /* A slash after "<" closes markup; it does not start an inner label. */
            if (!path[length] || (path[length] == '/' && path[length - 1] != '<'))
                add_to_label(&labels, *each, path, length);
        }
    }
    add_ranking(report,
                &(struct ranking){"labels", "Costliest labels, with what they enclose", "label", name_label},
                &labels, covered);
    dm_work_set_finish(&labels);
}

static void rank_pipelines(struct dm_report *report)
{
    const struct dm_profile *profile = &report->profile;
    struct dm_work_set pipelines = {.column_count = profile->column_count};
    DM_EACH (each, &profile->work.all) {
        struct dm_work_key key = {.pipeline = (*each)->key.pipeline, .shaders = (*each)->key.shaders};
        if (key.pipeline || key.shaders)
            dm_work_add(dm_work_set_get(&pipelines, &key), *each, profile->column_count);
    }
    add_ranking(report, &(struct ranking){"pipelines", "Costliest pipelines", "pipeline", name_work},
                &pipelines, NAN);
    dm_work_set_finish(&pipelines);
}

static void finish_untimed_draw(struct dm_report *report, const struct dm_work *work)
{
    dm_cell(report->document, "%" PRIu32 ":%" PRIu32, work->example.frame, work->example.position);
    name_work(report, work);
}

static void finish_draw(struct dm_report *report, const struct dm_work *work)
{
    const struct dm_profile *profile = &report->profile;
    bool is_whole = !(work->status & ~report->unshown_status & DM_STATUS_INCOMPLETE);
    dm_quantity_cell(report->document, is_whole ? dm_work_time_per_fragment(profile, work) : NAN,
                     DM_UNIT_NANOSECONDS);
    dm_quantity_cell(report->document, is_whole ? dm_work_time_per_vertex(profile, work) : NAN,
                     DM_UNIT_NANOSECONDS);
    dm_cell(report->document, "%s", dm_trend_words(work->trend, profile->trend_frames).text);
    finish_untimed_draw(report, work);
}

static void rank_draws(struct dm_report *report)
{
    static const struct ranking timed = {"draws", "Costliest draws and other commands",
                                         "per fragment|per vertex|trend|show|work", finish_draw};
    static const struct ranking untimed = {"draws", "Costliest draws and other commands", "show|work",
                                           finish_untimed_draw};
    struct dm_profile *profile = &report->profile;
    bool has_commands = false;
    DM_EACH (each, &profile->work.all)
        has_commands |= (*each)->key.kind <= DM_RECORD_TRANSFER;
    if (has_commands)
        add_ranking(report, profile->total->time > 0 ? &timed : &untimed, &profile->work, NAN);

    uint32_t suggested = 0;
    for (uint32_t i = 0; profile->total->time > 0 && i < profile->work.all.count && suggested < DM_LEAD_LIMIT;
         i++) {
        const struct dm_work *work = profile->work.all.items[i];
        /* Where there are stutters, one long execution is among them already, so only the rest weighs. */
        double aside = profile->stutters.all.count && dm_work_has_outlier(work) ? work->longest : 0;
        double share = (work->time - aside) / (profile->total->time - aside);
        if (work->key.kind >= DM_RECORD_FRAME || (aside > 0 && !(NOTABLE_FRACTION * share > 1)))
            continue;
        suggested++;
        char *name = dm_work_describe(profile, &work->key);
        dm_report_suggest(
            report, report->gpu_share * share, dm_work_link(profile, &work->key),
            "%s of the %s goes to %s%s. See drawmeter show FILE %" PRIu32 ":%" PRIu32 ".",
            dm_share(work->time, profile->total->time).text,
            dm_profile_lacks(profile, "gpu.time") ? "measured GPU time" : "GPU's time", name,
            aside > 0 ? dm_words(", and %s without its longest execution", dm_share(share, 1).text).text : "",
            work->example.frame, work->example.position);
        free(name);
    }
}

void dm_report_rankings(struct dm_report *report)
{
    rank_draws(report);
    rank_passes(report);
    rank_labels(report);
    rank_pipelines(report);
}
