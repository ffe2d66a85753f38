#include "cli/report/findings.h"

#include "cli/command.h"

enum {
    OVERDRAW_LIMIT = 3,      /* Fragments per pixel. */
    TINY_LIMIT = 8,          /* Fragments per primitive. */
    FEWEST_PRIMITIVES = 256, /* In a draw whose geometry is worth a remark. */
    EXAMPLES = 5,
    QUEUE_SLOTS = 64,
};

static const double REUSE_LIMIT = 1.5;

enum input {
    VERTICES,
    PRIMITIVES,
    VERTEX_RUNS,
    MESH_RUNS,
    CLIPPED,
    FRAGMENTS,
    SAMPLES,
    PER_PIXEL,
    INPUT_COUNT
};

static const char *const input_ids[INPUT_COUNT] = {
    "ia.vertices",         "ia.primitives",  "vs.invocations", "mesh.invocations",
    "clip.primitives_out", "fs.invocations", "samples.passed", "fs.overdraw"};

enum kind {
    OVERDRAW,
    TINY,
    REUSE,
    EMPTY,
    KIND_COUNT
};

static const struct {
    const char *title, *meaning, *advice, *heading;
} kinds[KIND_COUNT] = {
    [OVERDRAW] = {"overdraw", "These passes shade each pixel 3 times or more.",
                  "Draw opaque work front to back or after a depth pass, and trim large transparent quads.",
                  "fs.invocations|pixels|per pixel"},
    [TINY] = {"tiny triangles",
              "These draws shade under 8 fragments per primitive: their triangles are tiny or hidden.",
              "GPUs shade at least 2x2 pixels for each. Use coarser levels of detail.",
              "fs.invocations|clip.primitives_out|per primitive"},
    [REUSE] = {"poor vertex reuse",
               "These draws use each shaded vertex under 1.5 times; a well-ordered mesh nears 6.",
               "Index the mesh, merge equal vertices and order it for the vertex cache.",
               "ia.vertices|vs.invocations|reuse"},
    [EMPTY] = {"draws that put nothing on screen",
               "No sample of these draws passed: they are off screen, hidden or discarded.",
               "Cull them before drawing, unless they are there for a query or a side effect.",
               "ia.primitives|vs.invocations"},
};

/* The work sets' columns: the two counts that are a finding's evidence. */
enum evidence {
    FIRST,
    SECOND,
    EVIDENCE_COUNT
};

struct dm_findings {
    const struct dm_profile *profile;
    int columns[INPUT_COUNT];
    struct dm_work_set found[KIND_COUNT];
    /* For each kind, how many records had the counters that it needs, and how many might have. */
    uint64_t judged[KIND_COUNT], candidates;
    uint64_t open_passes[QUEUE_SLOTS]; /* The frame and pass of each queue's latest draw that shaded. */
};

struct dm_findings *dm_findings_create(const struct dm_profile *profile)
{
    struct dm_findings *findings = dm_cli_need(calloc(1, sizeof(*findings)));
    findings->profile = profile;
    for (int i = 0; i < INPUT_COUNT; i++)
        findings->columns[i] = dm_profile_column(profile, input_ids[i]);
    for (int i = 0; i < KIND_COUNT; i++)
        findings->found[i].column_count = EVIDENCE_COUNT;
    return findings;
}

void dm_findings_destroy(struct dm_findings *findings)
{
    for (int i = 0; i < KIND_COUNT; i++)
        dm_work_set_finish(&findings->found[i]);
    free(findings);
}

static void note(struct dm_findings *findings, enum kind kind, const struct dm_work_key *key,
                 const struct dm_capture_record *record, double first, double second)
{
    struct dm_work *found = dm_work_set_get(&findings->found[kind], key);
    found->records++;
    found->status |= record->status;
    found->time += dm_record_time(findings->profile, record);
    found->sums[FIRST].sum += first;
    found->sums[SECOND].sum += second;
}

/* The draws of a pass share its pixels, so those count once. */
static void note_shading(struct dm_findings *findings, const struct dm_capture_record *record,
                         const struct dm_work *work, double fragments, double pixels)
{
    struct dm_work_key key = work->key;
    if (record->pass) {
        key = dm_pass_key(&key);
        uint64_t *open = &findings->open_passes[record->queue % QUEUE_SLOTS];
        uint64_t pass = (uint64_t)record->frame << 32 | record->pass;
        if (*open == pass)
            pixels = 0;
        *open = pass;
    }
    note(findings, OVERDRAW, &key, record, fragments, pixels);
}

void dm_findings_visit(struct dm_findings *findings, const struct dm_capture_record *record,
                       const struct dm_work *work)
{
    if (record->kind != DM_RECORD_DRAW && record->kind < DM_RECORD_PASS)
        return;
    if ((record->status & DM_STATUS_INCOMPLETE) || work->key.kind == DM_KIND_REST)
        return;
    /* A counter that is absent is NaN, which fails every comparison. */
    double in[INPUT_COUNT];
    for (int i = 0; i < INPUT_COUNT; i++)
        in[i] = dm_record_value(findings->profile, record, findings->columns[i]);
    findings->candidates++;
    findings->judged[OVERDRAW] += findings->columns[PER_PIXEL] >= 0 && !isnan(in[FRAGMENTS]);
    findings->judged[TINY] += !isnan(in[FRAGMENTS] + in[CLIPPED]);
    findings->judged[REUSE] += !isnan(in[VERTICES] + in[VERTEX_RUNS]);
    findings->judged[EMPTY] += !isnan(in[SAMPLES]);

    if (in[FRAGMENTS] > 0 && in[PER_PIXEL] > 0)
        note_shading(findings, record, work, in[FRAGMENTS], round(in[FRAGMENTS] / in[PER_PIXEL]));
    if (in[CLIPPED] >= FEWEST_PRIMITIVES && in[FRAGMENTS] > 0 && in[FRAGMENTS] < TINY_LIMIT * in[CLIPPED])
        note(findings, TINY, &work->key, record, in[FRAGMENTS], in[CLIPPED]);
    /* Points and strips have fewer vertices to each primitive, and nothing to gain. */
    bool is_list = !(in[VERTICES] < 2.5 * in[PRIMITIVES]);
    if (is_list && in[VERTICES] >= 3 * FEWEST_PRIMITIVES && in[VERTICES] < REUSE_LIMIT * in[VERTEX_RUNS])
        note(findings, REUSE, &work->key, record, in[VERTICES], in[VERTEX_RUNS]);
    bool did_work = record->kind == DM_RECORD_DRAW || in[VERTEX_RUNS] > 0 || in[MESH_RUNS] > 0;
    if (did_work && in[SAMPLES] == 0)
        note(findings, EMPTY, &work->key, record, in[PRIMITIVES], in[VERTEX_RUNS]);
}

static double ratio_of(const struct dm_work *found)
{
    return found->sums[FIRST].sum / found->sums[SECOND].sum;
}

/* Per frame, allowing for the frames in which a rotating counter was not measured. */
static double scale_of(const struct dm_findings *findings, enum kind kind)
{
    return dm_per_frame(findings->profile, (double)findings->candidates / (double)findings->judged[kind]);
}

static void add_example(struct dm_report *report, enum kind kind, const struct dm_work *found, double scale)
{
    json_t *document = report->document;
    dm_row(document);
    dm_quantity_cell(document, report->profile.total->time > 0 ? found->time * scale : NAN,
                     DM_UNIT_NANOSECONDS);
    dm_quantity_cell(document, (double)found->records * scale, DM_UNIT_COUNT);
    dm_quantity_cell(document, found->sums[FIRST].sum * scale, DM_UNIT_COUNT);
    dm_quantity_cell(document, found->sums[SECOND].sum * scale, DM_UNIT_COUNT);
    if (kind != EMPTY)
        dm_quantity_cell(document, ratio_of(found), DM_UNIT_RATIO);
    dm_report_name_cell(report, &found->key, found->status);
}

static bool report_kind(struct dm_findings *findings, enum kind kind, struct dm_report *report)
{
    const struct dm_profile *profile = findings->profile;
    struct dm_work_set *set = &findings->found[kind];
    double time = 0, records = 0;
    uint32_t count = 0;
    DM_EACH (each, &set->all) {
        struct dm_work *found = *each;
        found->cost = -1;
        if (kind == OVERDRAW && !(found->sums[SECOND].sum > 0 && ratio_of(found) >= OVERDRAW_LIMIT))
            continue;
        found->cost = profile->total->time > 0 ? found->time : (double)found->records;
        time += found->time;
        records += (double)found->records;
        count++;
    }
    if (!count)
        return false;
    dm_work_set_sort(set);

    json_t *document = report->document;
    double scale = scale_of(findings, kind);
    dm_section(document, "Finding: %s", kinds[kind].title);
    dm_line(document, "%s", kinds[kind].meaning);
    if (profile->total->time > 0)
        dm_line(document, "They make %s records and %s %s, which is %s of the GPU's time.",
                dm_quantity(records * scale, DM_UNIT_COUNT).text,
                dm_quantity(time * scale, DM_UNIT_NANOSECONDS).text, dm_profile_basis(profile),
                dm_share(time * scale, dm_per_frame(profile, profile->total->time)).text);
    dm_line(document, "%s", kinds[kind].advice);
    dm_heading(document, dm_words("gpu.time|count|%s|work", kinds[kind].heading).text);
    for (uint32_t i = 0; i < count && i < DM_MIN(EXAMPLES, report->top); i++) {
        /* What is trifling beside the first example only distracts from it. */
        if (100 * set->all.items[i]->cost >= set->all.items[0]->cost)
            add_example(report, kind, set->all.items[i], scale);
    }
    return true;
}

void dm_findings_report(struct dm_findings *findings, struct dm_report *report)
{
    bool has_any = false, was_judged = false;
    for (int kind = 0; kind < KIND_COUNT; kind++) {
        has_any |= report_kind(findings, kind, report);
        was_judged |= findings->judged[kind] > 0;
    }
    if (!has_any && was_judged) {
        dm_section(report->document, "Findings");
        dm_line(report->document, "None: the captured counters show no wasted drawing.");
    }
}
