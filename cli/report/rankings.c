#include <string.h>

#include "base/hash.h"
#include "cli/command.h"
#include "cli/report/report.h"

enum {
    LABEL_LIMIT = 1 << 14,
    OUTLIER_FACTOR = 20,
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
    static const char *const usual[] = {"fs.invocations", "vs.invocations", "mesh.invocations",
                                        "cs.invocations", "gpu.busy",       "memory.bytes_read"};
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
}

void dm_report_rank(struct dm_report *report)
{
    struct dm_profile *profile = &report->profile;
    choose_columns(report);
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

static struct dm_words flags_of(unsigned status)
{
    /* Instrumentation touches nearly everything, and is mentioned once at the top. */
    struct dm_words words = dm_status_words(status & ~(unsigned)DM_STATUS_PERTURBED);
    return *words.text ? dm_words(" [%s]", words.text) : words;
}

void dm_report_name_cell(struct dm_report *report, const struct dm_work_key *key, unsigned status)
{
    char *name = dm_work_describe(&report->profile, key);
    dm_cell(report->document, "%s%s", name, flags_of(status).text);
    free(name);
}

/* Whether one execution outweighs the rest together, as when a driver compiles a pipeline at its first use.
 */
static bool has_outlier(const struct dm_work *work)
{
    double others = work->time - work->longest;
    return work->records > 2 && work->longest > others &&
           work->longest * (double)(work->records - 1) > OUTLIER_FACTOR * others;
}

static void add_figures(struct dm_report *report, const struct dm_work *work, bool shows_outliers)
{
    const struct dm_profile *profile = &report->profile;
    json_t *document = report->document;
    dm_row(document);
    dm_cell(document, "%s", dm_share(work->cost, profile->total->cost).text);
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

typedef void name_function(struct dm_report *report, const struct dm_work *work);

static void add_ranking(struct dm_report *report, const char *title, const char *noun,
                        struct dm_work_set *set, name_function *add_name)
{
    const struct dm_profile *profile = &report->profile;
    json_t *document = report->document;
    if (!set->all.count)
        return;
    dm_work_set_sort(set);
    uint32_t shown = DM_MIN(set->all.count, report->top);
    dm_section(document, "%s, %s%s", title, dm_profile_basis(profile),
               shown < set->all.count ? dm_words(" (%u of %u)", shown, set->all.count).text : "");
    if (profile->total->time <= 0)
        dm_line(document, "Nothing was timed, so the share is of %s.",
                report->cost_column >= 0 ? profile->columns[report->cost_column].id : "records");
    bool shows_outliers = false;
    for (uint32_t i = 0; i < shown; i++)
        shows_outliers |= has_outlier(set->all.items[i]) &&
                          OUTLIER_FACTOR * set->all.items[i]->longest > profile->total->time;
    if (shows_outliers)
        dm_line(document,
                "One execution outweighs all the others of its row, as when a driver compiles at first use.");
    dm_heading(document, shows_outliers             ? "share|gpu.time|count|longest|mean of the rest"
                         : profile->total->time > 0 ? "share|gpu.time|count"
                                                    : "share|count");
    for (uint32_t i = 0; i < report->why_count; i++)
        dm_cell(document, "%s", profile->columns[report->why[i]].id);
    dm_cell(document, "%s", noun);
    for (uint32_t i = 0; i < shown; i++) {
        add_figures(report, set->all.items[i], shows_outliers);
        add_name(report, set->all.items[i]);
    }
}

static void name_work(struct dm_report *report, const struct dm_work *work)
{
    dm_report_name_cell(report, &work->key, work->status);
}

struct dm_work_key dm_pass_key(const struct dm_work_key *key)
{
    struct dm_work_key pass = {.pass_name = key->pass_name, .pass = key->pass};
    if (key->kind == DM_RECORD_PASS && !key->pass_name)
        pass.name = key->name;
    return pass;
}

static bool is_in_pass(const struct dm_work_key *key)
{
    return key->pass || key->pass_name || key->kind == DM_RECORD_PASS;
}

static void name_pass(struct dm_report *report, const struct dm_work *work)
{
    if (work->key.kind == DM_RECORD_OTHER)
        dm_cell(report->document, "(outside render passes)%s", flags_of(work->status).text);
    else
        name_work(report, work);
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
        add_ranking(report, "Costliest passes", "pass", &passes, name_pass);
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
    dm_cell(report->document, "%.*s%s", (int)work->key.pass,
            dm_profile_text(&report->profile, work->key.label), flags_of(work->status).text);
}

static void rank_labels(struct dm_report *report)
{
    const struct dm_profile *profile = &report->profile;
    struct dm_work_set labels = {.column_count = profile->column_count};
    DM_EACH (each, &profile->work.all) {
        const char *path = dm_profile_text(profile, (*each)->key.label);
        for (size_t length = 1; path[length - 1]; length++) {
            /* A slash after "<" closes markup; it does not start an inner label. */
            if (!path[length] || (path[length] == '/' && path[length - 1] != '<'))
                add_to_label(&labels, *each, path, length);
        }
    }
    add_ranking(report, "Costliest labels, with what they enclose", "label", &labels, name_label);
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
    add_ranking(report, "Costliest pipelines", "pipeline", &pipelines, name_work);
    dm_work_set_finish(&pipelines);
}

void dm_report_rankings(struct dm_report *report)
{
    rank_passes(report);
    rank_labels(report);
    rank_pipelines(report);
    bool has_commands = false;
    DM_EACH (each, &report->profile.work.all)
        has_commands |= (*each)->key.kind <= DM_RECORD_TRANSFER;
    if (has_commands)
        add_ranking(report, "Costliest draws and other commands, alike ones together", "work",
                    &report->profile.work, name_work);
}
