/* What the Shader family of counters says: which shaders and stages did the work, and of what sort. */
#include <string.h>

#include "base/hash.h"
#include "cli/command.h"
#include "cli/report/hot_spots.h"

static const char *const stages[] = {"task", "mesh", "vs", "tcs", "tes", "gs", "fs", "cs"};

enum {
    STAGE_COUNT = DM_COUNT_OF(stages)
};

/* The resources come first, so that they index the same arrays. */
enum amount {
    BRANCHES = DM_RESOURCE_COUNT,
    ATOMICS,
    RUNS,
    AMOUNT_COUNT
};

/* Per frame. 0 for what the capture lacks. */
static double amount_of(const struct dm_profile *profile, const struct dm_work *work, int column)
{
    return fmax(0, dm_work_value(profile, work, column));
}

struct stage_columns {
    int amounts[AMOUNT_COUNT], written;
};

static struct stage_columns find_columns(const struct dm_profile *profile, const char *stage)
{
    static const char *const suffixes[AMOUNT_COUNT] = {"alu_ops",  "texture_ops", "buffer_bytes_read",
                                                       "branches", "atomics",     "counted_invocations"};
    struct stage_columns columns = {
        .written = dm_profile_column(profile, dm_words("%s.buffer_bytes_written", stage).text)};
    for (int i = 0; i < AMOUNT_COUNT; i++)
        columns.amounts[i] = dm_profile_column(profile, dm_words("%s.%s", stage, suffixes[i]).text);
    return columns;
}

/* Adds one stage of the work to `amounts`, and returns its weighted cost. */
static double add_stage(const struct dm_profile *profile, const struct dm_work *work,
                        const struct stage_columns *columns, struct dm_sum amounts[AMOUNT_COUNT])
{
    double cost = 0;
    for (int i = 0; i < AMOUNT_COUNT; i++) {
        double amount = amount_of(profile, work, columns->amounts[i]);
        if (i == DM_RESOURCE_BUFFER)
            amount += amount_of(profile, work, columns->written);
        amounts[i].sum += amount;
        cost += i < DM_RESOURCE_COUNT ? dm_resource_weight(i) * amount : 0;
    }
    return cost;
}

static double cost_of(const struct dm_profile *profile, const struct dm_work *work,
                      const struct stage_columns *columns)
{
    return add_stage(profile, work, columns, (struct dm_sum[AMOUNT_COUNT]){{0}});
}

static void add_amount_cells(json_t *document, const struct dm_sum amounts[AMOUNT_COUNT], double cost)
{
    static const char *const names[DM_RESOURCE_COUNT] = {"ALU", "texture", "buffer"};
    const char *leaning = "mixed";
    for (int i = 0; i < DM_RESOURCE_COUNT; i++) {
        dm_quantity_cell(document, amounts[i].sum, i == DM_RESOURCE_BUFFER ? DM_UNIT_BYTES : DM_UNIT_COUNT);
        if (2 * dm_resource_weight(i) * amounts[i].sum > cost)
            leaning = names[i];
    }
    dm_cell(document, "%s", leaning);
}

static void add_shader_row(struct dm_report *report, const struct dm_work *shader, double total)
{
    const struct dm_profile *profile = &report->profile;
    json_t *document = report->document;
    double runs = shader->sums[RUNS].sum;
    dm_row(document);
    dm_share_cell(document, shader->cost, total);
    add_amount_cells(document, shader->sums, shader->cost);
    dm_quantity_cell(document, shader->sums[BRANCHES].sum, DM_UNIT_COUNT);
    dm_quantity_cell(document, shader->sums[ATOMICS].sum, DM_UNIT_COUNT);
    dm_quantity_cell(document, runs > 0 ? shader->sums[DM_RESOURCE_ALU].sum / runs : NAN, DM_UNIT_RATIO);
    size_t length;
    const char *stage = stages[shader->key.kind];
    const char *name = dm_find_shader(dm_profile_text(profile, shader->key.shaders), stage, &length);
    const char *user =
        dm_profile_text(profile, shader->key.pipeline ? shader->key.pipeline : shader->key.label);
    if (!length) {
        dm_cell(document, "%s, shaders not told apart", stage);
        return;
    }
    dm_cell(document, "%.*s%s%s", (int)length, name, *user ? " in " : "", user);
    dm_link_row(document,
                json_pack("{so}", "shader", dm_safe_string(dm_words("%.*s", (int)length, name).text)));
}

/* Why some of the work's shaders were not counted, or NULL if all were. */
static const char *why_uncounted(const struct dm_profile *profile, const struct dm_work *work,
                                 bool has_counts)
{
    const char *shaders = dm_profile_text(profile, work->key.shaders), *general = NULL;
    bool is_partial = work->status & DM_STATUS_INCOMPLETE;
    if (has_counts && !is_partial)
        return NULL;
    DM_EACH (gap, &profile->gaps.all) {
        const char *subject = dm_profile_text(profile, gap->subject);
        if (!gap->counters || (gap->subject && gap->subject != work->key.name && !strstr(shaders, subject)))
            continue;
        for (uint32_t stage = 0; stage < STAGE_COUNT; stage++) {
            if (!dm_gap_touches(gap, profile->reader, dm_words("%s.alu_ops", stages[stage]).text))
                continue;
            if (gap->subject)
                return dm_profile_text(profile, gap->reason);
            general = dm_profile_text(profile, gap->reason);
        }
    }
    if (!is_partial)
        return NULL;
    return general || dm_partial_spares(profile, "fs.alu_ops") ? general : "the capture does not say why";
}

/* Fills `uncounted` with pipelines. Returns the cost of the work that ran shaders, counted or not. */
static double find_uncounted(const struct dm_profile *profile,
                             const struct stage_columns columns[STAGE_COUNT], struct dm_work_set *uncounted,
                             double *lacking)
{
    double shaded = 0;
    DM_EACH (each, &profile->work.all) {
        const struct dm_work *work = *each;
        if (work->key.kind == DM_RECORD_TRANSFER || (work->key.kind == DM_RECORD_OTHER && !work->status))
            continue;
        double counted = 0;
        for (uint32_t stage = 0; stage < STAGE_COUNT; stage++)
            counted += cost_of(profile, work, &columns[stage]);
        shaded += work->cost;
        if (!why_uncounted(profile, work, counted > 0))
            continue;
        struct dm_work *pipeline =
            dm_work_set_get(uncounted, &(struct dm_work_key){.shaders = work->key.shaders});
        if (!pipeline->records)
            pipeline->key = work->key;
        dm_work_add(pipeline, work, 0);
        *lacking += work->cost;
    }
    dm_work_set_sort(uncounted);
    return shaded;
}

static void list_uncounted(struct dm_report *report, const struct dm_work_set *uncounted)
{
    const struct dm_profile *profile = &report->profile;
    json_t *document = report->document;
    uint32_t shown = DM_MIN(uncounted->all.count, report->top);
    if (!shown)
        return;
    dm_section(document, "Shaders that were not counted%s",
               shown < uncounted->all.count ? dm_words(" (%u of %u)", shown, uncounted->all.count).text : "");
    dm_section_id(document, "uncounted");
    dm_heading(document,
               profile->total->time > 0 ? "share of GPU time|pipeline, and why" : "share|pipeline, and why");
    for (uint32_t i = 0; i < shown; i++) {
        const struct dm_work *pipeline = uncounted->all.items[i];
        struct dm_work_key key = {.pipeline = pipeline->key.pipeline, .shaders = pipeline->key.shaders};
        char *name = dm_work_describe(profile, &key);
        dm_row(document);
        dm_share_cell(document, pipeline->cost, profile->total->cost);
        dm_cell(document, "%s: %s", name, why_uncounted(profile, pipeline, false));
        dm_link_row(document, dm_work_link(profile, &key));
        free(name);
    }
}

/* Returns the cost of them all. */
static double rank_shaders(struct dm_report *report, const struct stage_columns columns[STAGE_COUNT],
                           double covered, bool is_whole)
{
    const struct dm_profile *profile = &report->profile;
    struct dm_work_set shaders = {.column_count = AMOUNT_COUNT};
    double total = 0;
    DM_EACH (each, &profile->work.all) {
        for (uint32_t stage = 0; stage < STAGE_COUNT; stage++) {
            if (cost_of(profile, *each, &columns[stage]) <= 0)
                continue;
            size_t length;
            const char *name =
                dm_find_shader(dm_profile_text(profile, (*each)->key.shaders), stages[stage], &length);
            uint64_t hash = dm_hash(name, length, stage);
            struct dm_work *shader = dm_work_set_get(
                &shaders, &(struct dm_work_key){.name = (uint32_t)hash, .label = (uint32_t)(hash >> 32)});
            /* The costliest work that uses a shader comes first, and lends it its names. */
            if (!shader->records++) {
                shader->key = (*each)->key;
                shader->key.kind = stage;
            }
            double cost = add_stage(profile, *each, &columns[stage], shader->sums);
            shader->cost += cost;
            total += cost;
        }
    }
    dm_work_set_sort(&shaders);
    if (shaders.all.count) {
        dm_section(report->document, "Shaders by executed work, %s", dm_profile_basis(profile));
        dm_section_id(report->document, "shaders");
        if (profile->total->time > 0 || !is_whole)
            dm_line(report->document, "It covers %s of the %s. %s",
                    dm_share(covered, profile->total->cost).text,
                    profile->total->time > 0 ? "GPU's time" : "work",
                    is_whole ? "Every shader was counted."
                             : "Shares are of that alone: see \"Shaders that were not counted\".");
        dm_line(report->document,
                "Shares and leanings are estimates: a texture operation weighs as %.0f ALU operations, a "
                "buffer byte as %.0f.",
                dm_resource_weight(DM_RESOURCE_TEXTURE), dm_resource_weight(DM_RESOURCE_BUFFER));
        dm_heading(report->document,
                   "share|alu_ops|texture_ops|buffer bytes|leans on|branches|atomics|ALU per run|shader");
    }
    for (uint32_t i = 0; i < shaders.all.count && i < report->top; i++)
        add_shader_row(report, shaders.all.items[i], total);
    dm_work_set_finish(&shaders);
    return total;
}

static void rank_draws(struct dm_report *report, const struct stage_columns columns[STAGE_COUNT],
                       double total)
{
    struct dm_profile *profile = &report->profile;
    json_t *document = report->document;
    struct dm_work_set draws = {.column_count = AMOUNT_COUNT};
    bool is_used[STAGE_COUNT] = {false};
    DM_EACH (each, &profile->work.all) {
        struct dm_work *draw = dm_work_set_get(&draws, &(*each)->key);
        for (uint32_t stage = 0; stage < STAGE_COUNT; stage++) {
            double cost = add_stage(profile, *each, &columns[stage], draw->sums);
            draw->cost += cost;
            is_used[stage] |= cost > 0;
        }
    }
    dm_work_set_sort(&draws);

    dm_section(document, "Shader work by stage, %s", dm_profile_basis(profile));
    dm_section_id(document, "stages");
    dm_heading(document, "share|alu_ops|texture_ops|buffer bytes|leans on");
    for (uint32_t stage = 0; stage < STAGE_COUNT; stage++) {
        if (is_used[stage])
            dm_cell(document, "%s", stages[stage]);
    }
    dm_cell(document, "work");
    for (uint32_t i = 0; i < draws.all.count && i < report->top && draws.all.items[i]->cost > 0; i++) {
        const struct dm_work *draw = draws.all.items[i], *work = dm_work_set_find(&profile->work, &draw->key);
        dm_row(document);
        dm_share_cell(document, draw->cost, total);
        add_amount_cells(document, draw->sums, draw->cost);
        for (uint32_t stage = 0; stage < STAGE_COUNT; stage++) {
            if (is_used[stage])
                dm_share_cell(document, cost_of(profile, work, &columns[stage]), draw->cost);
        }
        dm_report_name_cell(report, &work->key, work->status);
    }
    dm_work_set_finish(&draws);
}

void dm_report_shaders(struct dm_report *report)
{
    struct stage_columns columns[STAGE_COUNT];
    bool has_columns = false;
    for (uint32_t stage = 0; stage < STAGE_COUNT; stage++) {
        columns[stage] = find_columns(&report->profile, stages[stage]);
        for (int i = 0; i < DM_RESOURCE_COUNT; i++)
            has_columns |= columns[stage].amounts[i] >= 0 || columns[stage].written >= 0;
    }
    if (!has_columns)
        return;
    struct dm_work_set uncounted = {0};
    double lacking = 0, shaded = find_uncounted(&report->profile, columns, &uncounted, &lacking);
    double total = rank_shaders(report, columns, shaded - lacking, !uncounted.all.count);
    list_uncounted(report, &uncounted);
    dm_work_set_finish(&uncounted);
    if (total > 0)
        rank_draws(report, columns, total);
}
