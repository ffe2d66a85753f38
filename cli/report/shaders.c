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

/* The stage's word in a list such as "vs=0123 fs=4567". Its length is 0 when absent. */
static const char *find_shader(const char *shaders, const char *stage, size_t *length)
{
    size_t prefix = strlen(stage);
    for (; *shaders; shaders += *length + (shaders[*length] == ' ')) {
        *length = strcspn(shaders, " ");
        if (!strncmp(shaders, stage, prefix) && shaders[prefix] == '=')
            return shaders;
    }
    *length = 0;
    return shaders;
}

static void add_shader_row(struct dm_report *report, const struct dm_work *shader, double total)
{
    const struct dm_profile *profile = &report->profile;
    json_t *document = report->document;
    double runs = shader->sums[RUNS].sum;
    dm_row(document);
    dm_cell(document, "%s", dm_share(shader->cost, total).text);
    add_amount_cells(document, shader->sums, shader->cost);
    dm_quantity_cell(document, shader->sums[BRANCHES].sum, DM_UNIT_COUNT);
    dm_quantity_cell(document, shader->sums[ATOMICS].sum, DM_UNIT_COUNT);
    dm_quantity_cell(document, runs > 0 ? shader->sums[DM_RESOURCE_ALU].sum / runs : NAN, DM_UNIT_RATIO);
    size_t length;
    const char *stage = stages[shader->key.kind];
    const char *name = find_shader(dm_profile_text(profile, shader->key.shaders), stage, &length);
    const char *user =
        dm_profile_text(profile, shader->key.pipeline ? shader->key.pipeline : shader->key.label);
    if (length)
        dm_cell(document, "%.*s%s%s", (int)length, name, *user ? " in " : "", user);
    else
        dm_cell(document, "%s, shaders not told apart", stage);
}

/* Returns the cost of them all. */
static double rank_shaders(struct dm_report *report, const struct stage_columns columns[STAGE_COUNT])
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
                find_shader(dm_profile_text(profile, (*each)->key.shaders), stages[stage], &length);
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
    dm_heading(document, "share|alu_ops|texture_ops|buffer bytes|leans on");
    for (uint32_t stage = 0; stage < STAGE_COUNT; stage++) {
        if (is_used[stage])
            dm_cell(document, "%s", stages[stage]);
    }
    dm_cell(document, "work");
    for (uint32_t i = 0; i < draws.all.count && i < report->top && draws.all.items[i]->cost > 0; i++) {
        const struct dm_work *draw = draws.all.items[i], *work = dm_work_set_find(&profile->work, &draw->key);
        dm_row(document);
        dm_cell(document, "%s", dm_share(draw->cost, total).text);
        add_amount_cells(document, draw->sums, draw->cost);
        for (uint32_t stage = 0; stage < STAGE_COUNT; stage++) {
            if (is_used[stage])
                dm_cell(document, "%s", dm_share(cost_of(profile, work, &columns[stage]), draw->cost).text);
        }
        dm_report_name_cell(report, &work->key, work->status);
    }
    dm_work_set_finish(&draws);
}

void dm_report_shaders(struct dm_report *report)
{
    struct stage_columns columns[STAGE_COUNT];
    for (uint32_t stage = 0; stage < STAGE_COUNT; stage++)
        columns[stage] = find_columns(&report->profile, stages[stage]);
    double total = rank_shaders(report, columns);
    if (total > 0)
        rank_draws(report, columns, total);
}
