#include "cli/report/findings.h"

#include "base/hash.h"
#include "cli/command.h"

enum {
    OVERDRAW_LIMIT = 3,      /* Fragments per pixel. */
    TINY_LIMIT = 8,          /* Fragments per primitive. */
    MOST_PADDING = 64,       /* Shader runs that a driver which counts whole blocks gives a tiny triangle. */
    FEWEST_PRIMITIVES = 256, /* In a draw whose geometry is worth a remark. */
    /* Rough costs beside a shader's own operations, in such operations. */
    VERTEX_COST = 80,
    FRAGMENT_COST = 10,
    EXAMPLES = 5,
    QUEUE_SLOTS = 64,
};

static const double REUSE_LIMIT = 1.5;
/* A stage with less of a draw's work cannot explain its time. */
static const double LEAST_STAGE_SHARE = 0.25;
/* Of the GPU's time. */
static const double LEAST_SHARE = 0.005;

enum input {
    VERTICES,
    PRIMITIVES,
    VERTEX_RUNS,
    MESH_RUNS,
    CLIPPED,
    FRAGMENTS,
    SAMPLES,
    PER_PIXEL,
    PER_PRIMITIVE,
    PER_RUN,
    VERTEX_OPS,
    FRAGMENT_OPS,
    INPUT_COUNT
};

static const char *const input_ids[INPUT_COUNT] = {
    "ia.vertices",         "ia.primitives",  "vs.invocations", "mesh.invocations",
    "clip.primitives_out", "fs.invocations", "samples.passed", "fs.overdraw",
    "fs.per_primitive",    "vs.reuse",       "vs.alu_ops",     "fs.alu_ops"};

enum kind {
    OVERDRAW,
    TINY,
    REUSE,
    EMPTY,
    KIND_COUNT
};

static const struct {
    const char *id, *title, *meaning, *advice, *heading;
    enum input needs[2];
    enum input ratio; /* Of those. The layer makes it NaN when they are partial. */
} kinds[KIND_COUNT] = {
    [OVERDRAW] = {"finding-overdraw",
                  "overdraw",
                  "These passes draw each pixel 3 times or more.",
                  "Draw opaque work front to back or after a depth pass, and trim large transparent quads.",
                  "fragments|pixels|per pixel",
                  {FRAGMENTS, SAMPLES},
                  PER_PIXEL},
    [TINY] = {"finding-tiny-triangles",
              "tiny triangles",
              "These draws leave under 8 fragments per primitive: their triangles are tiny or hidden.",
              "GPUs shade at least 2x2 pixels for each. Use coarser levels of detail.",
              "fragments|clip.primitives_out|per primitive",
              {CLIPPED, SAMPLES},
              PER_PRIMITIVE},
    [REUSE] = {"finding-vertex-reuse",
               "poor vertex reuse",
               "These draws use each shaded vertex under 1.5 times; a well-ordered mesh nears 6.",
               "Index the mesh, merge equal vertices and order it for the vertex cache.",
               "ia.vertices|vs.invocations|reuse",
               {VERTICES, VERTEX_RUNS},
               PER_RUN},
    [EMPTY] = {"finding-nothing-drawn",
               "draws that put nothing on screen",
               "No sample of these draws passed: they are off screen, hidden or discarded.",
               "Cull them before drawing, unless they are there for a query or a side effect.",
               "ia.primitives|vs.invocations",
               {SAMPLES, SAMPLES},
               PER_PIXEL},
};

/* The work sets' columns. The first two are the counts that are a finding's evidence. */
enum evidence {
    FIRST,
    SECOND,
    LAYERS,        /* For overdraw: the sum of fs.overdraw, */
    PASSES,        /* over this many executions, */
    FRAGMENT_TIME, /* and the time that fragments may explain. */
    EVIDENCE_COUNT
};

/* Where one work's records are noted, once some have been. */
struct entries {
    struct dm_work *of_kind[KIND_COUNT];
};

struct dm_findings {
    const struct dm_profile *profile;
    int columns[INPUT_COUNT];
    bool has_raw_ratios; /* Version 1 derived them from the driver's count of shader runs. */
    bool judges_partial; /* Gaps say that a record may be partial in only some counters. */
    struct dm_work_set found[KIND_COUNT];
    DM_ARRAY(struct entries) by_work;
    /* For each kind, how many records had the counters that it needs, and how many might have. */
    uint64_t measured[KIND_COUNT], candidates;
    uint64_t unjudged;
    uint64_t open_passes[QUEUE_SLOTS]; /* The frame and pass of each queue's latest draw that shaded. */
};

struct dm_findings *dm_findings_create(const struct dm_profile *profile)
{
    struct dm_findings *findings = dm_cli_need(calloc(1, sizeof(*findings)));
    findings->profile = profile;
    findings->has_raw_ratios = dm_reader_version(profile->reader) < 2;
    for (int i = 0; i < INPUT_COUNT; i++)
        findings->columns[i] = dm_profile_column(profile, input_ids[i]);
    for (int i = 0; i < KIND_COUNT; i++)
        findings->found[i].column_count = EVIDENCE_COUNT;
    DM_EACH (gap, &profile->gaps.all)
        findings->judges_partial |= gap->is_analysed && gap->counters;
    return findings;
}

void dm_findings_destroy(struct dm_findings *findings)
{
    for (int i = 0; i < KIND_COUNT; i++)
        dm_work_set_finish(&findings->found[i]);
    free(findings->by_work.items);
    free(findings);
}

static struct dm_work *note(struct dm_findings *findings, enum kind kind, const struct dm_work *work,
                            const struct dm_capture_record *record, double first, double second)
{
    while (findings->by_work.count <= work->index)
        dm_cli_need_memory(DM_PUSH(&findings->by_work, (struct entries){0}));
    struct dm_work **entry = &findings->by_work.items[work->index].of_kind[kind];
    if (!*entry) {
        struct dm_work_key key = kind == OVERDRAW && record->pass ? dm_pass_key(&work->key) : work->key;
        *entry = dm_work_set_get(&findings->found[kind], &key);
    }
    struct dm_work *found = *entry;
    found->records++;
    found->status |= record->status;
    double time = dm_record_time(findings->profile, record);
    found->time += time;
    found->longest = DM_MAX(found->longest, time);
    found->sums[FIRST].sum += first;
    found->sums[SECOND].sum += second;
    return found;
}

/* Unlike fmin, it is no call. A NaN gives the other, as it gives 0 in DM_MAX(value, 0). */
static double lesser(double a, double b)
{
    return b < a || isnan(a) ? b : a;
}

/* The vertex stage's share of the work, roughly. */
static double vertex_share(const double in[INPUT_COUNT])
{
    double vertices = VERTEX_COST * DM_MAX(in[VERTEX_RUNS], 0) + DM_MAX(in[VERTEX_OPS], 0);
    double kept = lesser(in[FRAGMENTS], in[SAMPLES]);
    double fragments = FRAGMENT_COST * DM_MAX(kept, 0) + DM_MAX(in[FRAGMENT_OPS], 0);
    return vertices > 0 ? vertices / (vertices + fragments) : 0;
}

/* The draws of a pass share its pixels, so those count once. */
static void note_shading(struct dm_findings *findings, const struct dm_capture_record *record,
                         const struct dm_work *work, const double in[INPUT_COUNT], double kept)
{
    bool begins_pass = true;
    if (record->pass) {
        uint64_t *open = &findings->open_passes[record->queue % QUEUE_SLOTS];
        uint64_t pass = (uint64_t)record->frame << 32 | record->pass;
        begins_pass = *open != pass;
        *open = pass;
    }
    struct dm_work *found = note(findings, OVERDRAW, work, record, kept, 0);
    found->sums[LAYERS].sum += in[PER_PIXEL] * (findings->has_raw_ratios ? kept / in[FRAGMENTS] : 1);
    found->sums[PASSES].sum += begins_pass;
    found->sums[FRAGMENT_TIME].sum += dm_record_time(findings->profile, record) * (1 - vertex_share(in));
}

static double fragments_of(const struct dm_findings *findings, const double in[INPUT_COUNT], double kept)
{
    if (!findings->has_raw_ratios && !isnan(in[PER_PRIMITIVE]))
        return in[PER_PRIMITIVE] * in[CLIPPED];
    return in[FRAGMENTS] > MOST_PADDING * in[CLIPPED] ? in[FRAGMENTS] : kept;
}

void dm_findings_visit(struct dm_findings *findings, const struct dm_capture_record *record,
                       const struct dm_work *work)
{
    if ((record->kind != DM_RECORD_DRAW && record->kind < DM_RECORD_PASS) || work->key.kind == DM_KIND_REST)
        return;
    /* A counter that is absent is NaN, which fails every comparison. */
    double in[INPUT_COUNT];
#pragma GCC unroll 12
    for (int i = 0; i < INPUT_COUNT; i++)
        in[i] = dm_record_value(findings->profile, record, findings->columns[i]);
    findings->candidates++;
    findings->measured[OVERDRAW] += findings->columns[PER_PIXEL] >= 0 && !isnan(in[FRAGMENTS]);
    findings->measured[TINY] += !isnan(in[FRAGMENTS] + in[CLIPPED]);
    findings->measured[REUSE] += !isnan(in[VERTICES] + in[VERTEX_RUNS]);
    findings->measured[EMPTY] += !isnan(in[SAMPLES]);
    bool is_whole[KIND_COUNT] = {true, true, true, true};
    if (record->status & DM_STATUS_INCOMPLETE) {
        bool are_all_whole = true;
        for (int kind = 0; kind < KIND_COUNT; kind++)
            are_all_whole &= is_whole[kind] = findings->judges_partial && !isnan(in[kinds[kind].ratio]);
        findings->unjudged += !are_all_whole;
    }

    /* Drivers count helpers, whole blocks and hidden fragments as runs, or do not. All agree on what passed.
     */
    double kept = isnan(in[FRAGMENTS]) ? NAN : lesser(in[FRAGMENTS], in[SAMPLES]);
    if (is_whole[OVERDRAW] && kept > 0 && in[PER_PIXEL] > 0)
        note_shading(findings, record, work, in, kept);
    if (is_whole[TINY] && in[CLIPPED] >= FEWEST_PRIMITIVES && kept > 0 &&
        fragments_of(findings, in, kept) < TINY_LIMIT * in[CLIPPED])
        note(findings, TINY, work, record, fragments_of(findings, in, kept), in[CLIPPED]);
    /* Points and strips have fewer vertices to each primitive, and nothing to gain. */
    bool is_list = !(in[VERTICES] < 2.5 * in[PRIMITIVES]);
    /* A draw that shows nothing is better culled than improved. */
    if (is_whole[REUSE] && is_list && !(is_whole[EMPTY] && in[SAMPLES] == 0) &&
        in[VERTICES] >= 3 * FEWEST_PRIMITIVES && in[VERTICES] < REUSE_LIMIT * in[VERTEX_RUNS] &&
        vertex_share(in) >= LEAST_STAGE_SHARE)
        note(findings, REUSE, work, record, in[VERTICES], in[VERTEX_RUNS]);
    bool did_work = record->kind == DM_RECORD_DRAW || in[VERTEX_RUNS] > 0 || in[MESH_RUNS] > 0;
    if (is_whole[EMPTY] && did_work && in[SAMPLES] == 0)
        note(findings, EMPTY, work, record, in[PRIMITIVES], in[VERTEX_RUNS]);
}

static double ratio_of(const struct dm_work *found)
{
    return found->sums[FIRST].sum / found->sums[SECOND].sum;
}

/* Works out the pass's pixels. */
static bool is_overdrawn(struct dm_work *pass)
{
    double layers = pass->sums[LAYERS].sum / pass->sums[PASSES].sum;
    pass->sums[SECOND].sum = pass->sums[FIRST].sum / layers;
    /* The sum of many ratios may fall just short of a whole number. */
    return isfinite(layers) && layers > OVERDRAW_LIMIT - 1e-6 &&
           pass->sums[FRAGMENT_TIME].sum >= LEAST_STAGE_SHARE * pass->time;
}

static uint64_t hash_vertex_shader(const struct dm_profile *profile, const struct dm_work *work)
{
    size_t length;
    const char *name = dm_find_shader(dm_profile_text(profile, work->key.shaders), "vs", &length);
    return length ? dm_hash(name, length, 0) : 0;
}

/* A run of a vertex shader costs no more than it does in the large draw that takes least time for each. */
static void find_vertex_costs(const struct dm_findings *findings, struct dm_work_set *costs)
{
    const struct dm_profile *profile = findings->profile;
    DM_EACH (each, &profile->work.all) {
        const struct dm_work *work = *each;
        double runs = dm_work_value(profile, work, findings->columns[VERTEX_RUNS]);
        if (!(runs >= FEWEST_PRIMITIVES * dm_per_frame(profile, (double)work->records)) || work->time <= 0)
            continue;
        struct dm_work *shader =
            dm_work_set_get(costs, &(struct dm_work_key){.geometry = hash_vertex_shader(profile, work)});
        double cost = dm_per_frame(profile, work->time) / runs;
        shader->cost = shader->records++ ? fmin(shader->cost, cost) : cost;
    }
}

static bool is_slow_in_vertices(const struct dm_profile *profile, const struct dm_work_set *costs,
                                const struct dm_work *found)
{
    struct dm_work_key key = {.geometry = hash_vertex_shader(profile, found)};
    const struct dm_work *shader = dm_work_set_find(costs, &key);
    return !shader || !key.geometry ||
           shader->cost * found->sums[SECOND].sum >= LEAST_STAGE_SHARE * found->time;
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
    const struct dm_work *work =
        kind == OVERDRAW ? NULL : dm_work_set_find(&report->profile.work, &found->key);
    char *name = dm_work_describe(&report->profile, &found->key);
    dm_cell(document, "%s%s%s", name, dm_report_flags(report, found->status).text,
            work ? dm_words(" (show %u:%u)", work->example.frame, work->example.position).text : "");
    dm_link_row(document, dm_work_link(&report->profile, &found->key));
    free(name);
}

static bool report_kind(struct dm_findings *findings, enum kind kind, struct dm_report *report)
{
    const struct dm_profile *profile = findings->profile;
    struct dm_work_set *set = &findings->found[kind];
    double time = 0, records = 0;
    uint32_t count = 0;
    struct dm_work_set vertex_costs = {0};
    if (kind == REUSE && set->all.count)
        find_vertex_costs(findings, &vertex_costs);
    DM_EACH (each, &set->all) {
        struct dm_work *found = *each;
        found->cost = -1;
        /* What every execution wastes alike cannot be why one took far longer. */
        if (dm_work_has_outlier(found))
            found->time =
                (found->time - found->longest) * (double)found->records / (double)(found->records - 1);
        if ((kind == OVERDRAW && !is_overdrawn(found)) ||
            (kind == REUSE && !is_slow_in_vertices(profile, &vertex_costs, found)))
            continue;
        found->cost = profile->total->time > 0 ? found->time : (double)found->records;
        time += found->time;
        records += (double)found->records;
        count++;
    }
    dm_work_set_finish(&vertex_costs);
    if (!count)
        return false;
    /* Per frame, allowing for the frames in which a rotating counter was not measured. */
    double scale = dm_per_frame(profile, (double)findings->candidates / (double)findings->measured[kind]);
    double share = time * scale / dm_per_frame(profile, profile->total->time);
    if (share < LEAST_SHARE)
        return false;
    dm_work_set_sort(set);

    json_t *document = report->document;
    dm_section(document, "Finding: %s", kinds[kind].title);
    dm_section_id(document, kinds[kind].id);
    dm_line(document, "%s", kinds[kind].meaning);
    if (profile->total->time > 0) {
        const char *whole = dm_profile_lacks(profile, "gpu.time") ? "measured GPU time" : "GPU's time";
        dm_line(document, "They make %s records and %s %s, which is %s of the %s.",
                dm_quantity(records * scale, DM_UNIT_COUNT).text,
                dm_quantity(time * scale, DM_UNIT_NANOSECONDS).text, dm_profile_basis(profile),
                dm_share(share, 1).text, whole);
        dm_report_suggest(report, report->gpu_share * share, dm_section_link(kinds[kind].id),
                          "%s of the %s goes to %s%s. See \"Finding: %s\".", dm_share(share, 1).text, whole,
                          kind == EMPTY ? "" : "draws with ", kinds[kind].title, kinds[kind].title);
    }
    dm_line(document, "%s", kinds[kind].advice);
    dm_heading(document, dm_words("gpu.time|count|%s|work", kinds[kind].heading).text);
    for (uint32_t i = 0; i < count && i < DM_MIN(EXAMPLES, report->top); i++) {
        /* What is trifling beside the first example only distracts from it. */
        if (100 * set->all.items[i]->cost >= set->all.items[0]->cost)
            add_example(report, kind, set->all.items[i], scale);
    }
    return true;
}

void dm_findings_report(struct dm_findings *findings, struct dm_report *report, bool has_others)
{
    const struct dm_profile *profile = findings->profile;
    bool has_any = has_others, was_judged = false, is_incomplete = findings->unjudged;
    for (int kind = 0; kind < KIND_COUNT; kind++) {
        has_any |= report_kind(findings, kind, report);
        was_judged |= findings->measured[kind] > 0;
        for (int i = 0; i < 2; i++)
            is_incomplete |= dm_profile_lacks(profile, input_ids[kinds[kind].needs[i]]);
    }
    if (has_any || !was_judged)
        return;
    dm_section(report->document, "Findings");
    dm_section_id(report->document, "findings");
    if (is_incomplete)
        dm_line(report->document, "Not known: some work could not be judged, and the rest shows no waste.");
    else
        dm_line(report->document, "None: the captured counters show no wasted drawing that matters.");
}
