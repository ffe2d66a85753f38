#include "cli/report/compiler.h"

#include <string.h>

#include "cli/command.h"

enum {
    STAGE_LIMIT = 1 << 16,
    FEW_WAVES = 3,
    FEW_WAVES_FRACTION = 4, /* Of the most that any stage has. */
};

/* A cheaper pipeline is not worth a finding. */
static const double COSTLY = 0.02;

enum figure {
    REGISTERS,
    SCALAR_REGISTERS,
    SPILLS,
    SCALAR_SPILLS,
    SCRATCH,
    OCCUPANCY,
    INSTRUCTIONS,
    FIGURE_COUNT
};

static const char *const names[FIGURE_COUNT] = {
    "registers", "scalar_registers", "spills", "scalar_spills", "scratch_bytes", "occupancy", "instructions"};

/* A stage borrows a work key, with its prefix as the name. Of pipelines with equal shaders, the worst counts.
 */
void dm_compiled_add(struct dm_compiled *compiled, const struct dm_profile *profile,
                     const struct dm_capture_statistic *statistic)
{
    struct dm_work_key key = {.shaders = statistic->shaders, .name = statistic->stage};
    compiled->stages.column_count = FIGURE_COUNT;
    if (!isfinite(statistic->value) ||
        (compiled->stages.all.count == STAGE_LIMIT && !dm_work_set_find(&compiled->stages, &key)))
        return;
    for (int i = 0; i < FIGURE_COUNT; i++) {
        if (strcmp(dm_profile_text(profile, statistic->common_name), names[i]) != 0)
            continue;
        struct dm_sum *sum = &dm_work_set_get(&compiled->stages, &key)->sums[i];
        if (!sum->weight || (i == OCCUPANCY ? statistic->value < sum->sum : statistic->value > sum->sum))
            *sum = (struct dm_sum){statistic->value, 1};
    }
}

static double figure_of(const struct dm_work *stage, enum figure figure)
{
    return stage->sums[figure].weight ? stage->sums[figure].sum : NAN;
}

/* Gives each stage its pipeline's cost. */
static void rank(struct dm_compiled *compiled, const struct dm_profile *profile)
{
    struct dm_work_set pipelines = {0};
    DM_EACH (work, &profile->work.all) {
        struct dm_work *pipeline =
            dm_work_set_get(&pipelines, &(struct dm_work_key){.shaders = (*work)->key.shaders});
        if (!pipeline->records)
            pipeline->key.pipeline = (*work)->key.pipeline;
        dm_work_add(pipeline, *work, 0);
    }
    DM_EACH (each, &compiled->stages.all) {
        struct dm_work *stage = *each;
        const struct dm_work *pipeline =
            dm_work_set_find(&pipelines, &(struct dm_work_key){.shaders = stage->key.shaders});
        if (pipeline && stage->key.shaders) {
            stage->cost = pipeline->cost;
            stage->key.pipeline = pipeline->key.pipeline;
        }
    }
    dm_work_set_sort(&compiled->stages);
    dm_work_set_finish(&pipelines);
}

/* The figures that any stage has, as bits. */
static unsigned known_figures(const struct dm_compiled *compiled)
{
    unsigned known = 0;
    DM_EACH (stage, &compiled->stages.all) {
        for (int i = 0; i < FIGURE_COUNT; i++)
            known |= (unsigned)((*stage)->sums[i].weight > 0) << i;
    }
    return known;
}

static void add_heading(json_t *document, unsigned known)
{
    dm_heading(document, "pipeline's share");
    for (int i = 0; i < FIGURE_COUNT; i++) {
        if (known >> i & 1)
            dm_cell(document, "%s", names[i]);
    }
    dm_cell(document, "stage");
    dm_cell(document, "pipeline");
}

static void add_row(struct dm_report *report, const struct dm_work *stage, unsigned known)
{
    json_t *document = report->document;
    dm_row(document);
    dm_share_cell(document, stage->cost, report->profile.total->cost);
    for (int i = 0; i < FIGURE_COUNT; i++) {
        if (known >> i & 1)
            dm_quantity_cell(document, figure_of(stage, i), i == SCRATCH ? DM_UNIT_BYTES : DM_UNIT_COUNT);
    }
    dm_cell(document, "%s", dm_profile_text(&report->profile, stage->key.name));
    dm_report_name_cell(
        report, &(struct dm_work_key){.pipeline = stage->key.pipeline, .shaders = stage->key.shaders}, 0);
}

static const struct finding {
    const char *id, *title, *meaning, *advice;
} spills = {"finding-spills", "register spills",
            "These costly shaders need more registers than there are, so they keep values in memory.",
            "Keep fewer values alive at once, unroll less, and avoid arrays with a variable index."},
  low_occupancy = {"finding-occupancy", "low occupancy",
                   "Few waves of these costly shaders fit on a core, so little hides their waits for memory.",
                   "Use fewer registers or less shared memory."};

static bool report_finding(const struct dm_compiled *compiled, struct dm_report *report,
                           const struct finding *finding)
{
    json_t *document = report->document;
    double few = FEW_WAVES, whole = report->profile.total->cost;
    DM_EACH (stage, &compiled->stages.all)
        few = fmax(few, figure_of(*stage, OCCUPANCY) / FEW_WAVES_FRACTION);
    unsigned known = known_figures(compiled);
    uint32_t shown = 0;
    DM_EACH (each, &compiled->stages.all) {
        const struct dm_work *stage = *each;
        if (stage->cost <= 0 || stage->cost < COSTLY * whole || shown == report->top)
            break;
        /* Scalar registers spill into vector ones, which costs little. */
        if (!(finding == &spills ? figure_of(stage, SPILLS) > 0 : figure_of(stage, OCCUPANCY) <= few))
            continue;
        if (!shown++) {
            dm_section(document, "Finding: %s", finding->title);
            dm_section_id(document, finding->id);
            dm_line(document, "%s", finding->meaning);
            dm_line(document, "%s", finding->advice);
            add_heading(document, known);
            dm_report_suggest(report, report->gpu_share * stage->cost / whole, dm_section_link(finding->id),
                              "A pipeline with %s takes %s of the GPU's time. See \"Finding: %s\".",
                              finding->title, dm_share(stage->cost, whole).text, finding->title);
        }
        add_row(report, stage, known);
    }
    return shown;
}

bool dm_compiled_report_findings(struct dm_compiled *compiled, struct dm_report *report)
{
    if (!compiled->stages.all.count)
        return false;
    rank(compiled, &report->profile);
    bool has_spills = report_finding(compiled, report, &spills);
    return report_finding(compiled, report, &low_occupancy) || has_spills;
}

void dm_compiled_report(struct dm_compiled *compiled, struct dm_report *report)
{
    if (!compiled->stages.all.count)
        return;
    unsigned known = known_figures(compiled);
    dm_section(report->document, "Compiler statistics of the costliest pipelines");
    dm_section_id(report->document, "compiler");
    add_heading(report->document, known);
    uint32_t pipelines = 0, latest = 0;
    DM_EACH (stage, &compiled->stages.all) {
        if ((*stage)->key.shaders != latest && pipelines++ == report->top)
            break;
        latest = (*stage)->key.shaders;
        add_row(report, *stage, known);
    }
}

void dm_compiled_finish(struct dm_compiled *compiled)
{
    dm_work_set_finish(&compiled->stages);
}
