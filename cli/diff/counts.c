/* The counts that changed, in all and for each piece of work. */
#include <inttypes.h>
#include <string.h>

#include "cli/command.h"
#include "cli/diff/amounts.h"
#include "cli/diff/changes.h"

enum {
    /* A change in one piece of work must also be the threshold over this, as a part of the whole frame. */
    FRAME_LENIENCE = 10,
    MESHES_SHOWN = 5,
};

/* The change as a part of `whole`, or 0 when there is none or it is hidden. */
static double weigh(struct dm_changes *changes, double old, double new, double whole)
{
    if (!dm_differs(old, new))
        return 0;
    double change = fabs(new - old), part = change / fmax(fmax(old, new), whole);
    bool is_shown =
        100 * change >= changes->threshold * old && 100 * FRAME_LENIENCE * part >= changes->threshold;
    changes->has_hidden |= !is_shown;
    return is_shown ? part : 0;
}

/* Ratios follow from counts, so they would only repeat the news. */
static double weigh_count(struct dm_changes *changes, const struct dm_pair *pair, uint32_t column,
                          double values[2])
{
    const struct dm_comparison *comparison = changes->comparison;
    const struct dm_profile *new = &comparison->new.profile;
    if (new->columns[column].is_timed || new->columns[column].combination != DM_COMBINE_SUM)
        return 0;
    values[0] = dm_work_value(&comparison->old.profile, pair->old, comparison->old_columns[column]);
    values[1] = dm_work_value(new, pair->new, (int)column);
    return comparison->old_columns[column] < 0
               ? 0
               : weigh(changes, values[0], values[1], dm_work_value(new, new->total, (int)column));
}

static double records_of(const struct dm_run *run, const struct dm_work *work)
{
    return work ? dm_per_frame(&run->profile, (double)work->records) : 0;
}

static double weigh_records(struct dm_changes *changes, const struct dm_pair *pair, double values[2])
{
    const struct dm_comparison *comparison = changes->comparison;
    values[0] = records_of(&comparison->old, pair->old);
    values[1] = records_of(&comparison->new, pair->new);
    return weigh(changes, values[0], values[1], records_of(&comparison->new, comparison->new.profile.total));
}

static void add_change(json_t *document, const double values[2], enum dm_unit unit, const char *indent,
                       const char *name)
{
    dm_row(document);
    dm_change_cells(document, values[0], values[1], unit);
    dm_cell(document, "%s%s", indent, name);
}

/* Returns how many changed. */
static uint32_t add_counts(struct dm_changes *changes, const struct dm_pair *pair, const char *heading)
{
    const struct dm_profile *new = &changes->comparison->new.profile;
    uint32_t count = 0;
    for (uint32_t i = 0; i < new->column_count; i++) {
        double values[2] = {0};
        if (weigh_count(changes, pair, i, values) <= 0)
            continue;
        if (!count++ && heading)
            dm_heading(changes->document, heading);
        add_change(changes->document, values, new->columns[i].unit, heading ? "" : "  ", new->columns[i].id);
    }
    return count;
}

/* Work that few frames have is hidden, unless it takes the threshold's part of the time. */
static double weigh_lone(struct dm_changes *changes, const struct dm_run *run, const struct dm_work *work)
{
    bool is_shown =
        2 * records_of(run, work) >= 1 || 100 * work->time >= changes->threshold * run->profile.total->time;
    changes->has_hidden |= !is_shown;
    return is_shown ? work->time + (double)work->records : 0;
}

static double weigh_added(struct dm_changes *changes, const struct dm_pair *pair)
{
    return pair->old ? 0 : weigh_lone(changes, &changes->comparison->new, pair->new);
}

static double weigh_removed(struct dm_changes *changes, const struct dm_pair *pair)
{
    return pair->new ? 0 : weigh_lone(changes, &changes->comparison->old, pair->old);
}

static void add_lone(struct dm_changes *changes, const struct dm_pair *pair, const char *name)
{
    const struct dm_run *run = pair->new ? &changes->comparison->new : &changes->comparison->old;
    const struct dm_work *work = pair->new ? pair->new : pair->old;
    dm_row(changes->document);
    dm_quantity_cell(changes->document, records_of(run, work), DM_UNIT_COUNT);
    dm_quantity_cell(changes->document, work->time > 0 ? dm_per_frame(&run->profile, work->time) : NAN,
                     DM_UNIT_NANOSECONDS);
    dm_cell(changes->document, "%s", name);
}

/* The caller frees the items. A mesh that came or went must be a notable part of its work. */
static dm_mesh_changes find_meshes(struct dm_changes *changes, const struct dm_pair *pair)
{
    const struct dm_comparison *comparison = changes->comparison;
    dm_mesh_changes found = dm_meshes_compare(&comparison->old.meshes, pair->old->index,
                                              &comparison->new.meshes, pair->new->index);
    double before = dm_per_frame(&comparison->old.profile, pair->old->elements);
    double after = dm_per_frame(&comparison->new.profile, pair->new->elements);
    uint32_t kept = 0;
    DM_EACH (mesh, &found) {
        bool is_shown = mesh->old.draws && mesh->new.draws
                            ? weigh(changes, mesh->old.count, mesh->new.count, 0) > 0 ||
                                  weigh(changes, mesh->old.instances, mesh->new.instances, 0) > 0
                            : weigh(changes, before, after, 0) > 0;
        if (is_shown)
            found.items[kept++] = *mesh;
    }
    found.count = kept;
    return found;
}

static const char *elements_of(const struct dm_profile *profile, const struct dm_work *work)
{
    const char *name = dm_profile_text(profile, work->key.name);
    if (work->key.kind != DM_RECORD_DRAW || strstr(name, "Mesh"))
        return "work groups";
    return strstr(name, "Indexed") || strstr(name, "Elements") ? "indices" : "vertices";
}

static void add_exact_change(json_t *document, double old, double new, const char *name)
{
    if (old == new)
        return;
    dm_row(document);
    dm_figure_cell(document, dm_words("%.0f", old).text, old);
    dm_figure_cell(document, dm_words("%.0f", new).text, new);
    dm_figure_cell(document, dm_change(old, new).text, (new - old) / old);
    dm_cell(document, "  %s", name);
}

static void add_mesh(json_t *document, const struct dm_mesh_change *mesh, const char *elements)
{
    const struct dm_mesh *old = &mesh->old, *new = &mesh->new, *known = new->draws ? new : old;
    struct dm_words draws =
        known->draws == 1 ? dm_words("one draw") : dm_words("each of %" PRIu64 " draws", known->draws);
    if (old->draws && new->draws) {
        add_exact_change(document, old->count, new->count, dm_words("%s of %s", elements, draws.text).text);
        add_exact_change(
            document, old->instances, new->instances,
            dm_words("instances of %s of %" PRIu32 " %s", draws.text, new->count, elements).text);
        return;
    }
    dm_heading(document, " | | ");
    dm_cell(document, "  %" PRIu64 " %s draw%s of %" PRIu32 " %s", known->draws,
            new->draws ? "more" : "fewer", known->draws == 1 ? "" : "s", known->count, elements);
}

static double weigh_changed(struct dm_changes *changes, const struct dm_pair *pair)
{
    if (!pair->old || !pair->new)
        return 0;
    double values[2];
    dm_mesh_changes meshes = find_meshes(changes, pair);
    free(meshes.items);
    double weight =
        pair->has_new_shaders || meshes.count || weigh_records(changes, pair, values) > 0 ? 1e-15 : 0;
    for (uint32_t i = 0; i < changes->comparison->new.profile.column_count; i++)
        weight = fmax(weight, weigh_count(changes, pair, i, values));
    return weight;
}

static void add_changed(struct dm_changes *changes, const struct dm_pair *pair, const char *name)
{
    const struct dm_comparison *comparison = changes->comparison;
    json_t *document = changes->document;
    dm_heading(document, " | | ");
    dm_cell(document, "%s", name);
    if (pair->has_new_shaders) {
        char *before = dm_work_describe(&comparison->old.profile,
                                        &(struct dm_work_key){.shaders = pair->old->key.shaders});
        dm_heading(document, " | | ");
        dm_cell(document, "  its shaders were %s", before);
        free(before);
    }
    dm_mesh_changes meshes = find_meshes(changes, pair);
    for (uint32_t i = 0; i < meshes.count && i < MESHES_SHOWN; i++)
        add_mesh(document, &meshes.items[i], elements_of(&comparison->new.profile, pair->new));
    if (meshes.count > MESHES_SHOWN) {
        dm_heading(document, " | | ");
        dm_cell(document, "  and %" PRIu32 " more sizes of draw", meshes.count - MESHES_SHOWN);
    }
    free(meshes.items);
    double values[2];
    if (weigh_records(changes, pair, values) > 0)
        add_change(document, values, DM_UNIT_COUNT, "  ", "count");
    add_counts(changes, pair, NULL);
}

void dm_changes_report_counts(struct dm_changes *changes)
{
    static const struct dm_pair_list added = {"added", "Added", "count|gpu.time|work", weigh_added, add_lone};
    static const struct dm_pair_list removed = {"removed", "Removed", "count|gpu.time|work", weigh_removed,
                                                add_lone};
    static const struct dm_pair_list changed = {"changed", "Changed", "old|new|change|work, and its counters",
                                                weigh_changed, add_changed};
    /* The totals come first, but what they say depends on the lists. */
    json_t *document = changes->document;
    changes->document = dm_document_create();
    changes->added = dm_changes_list(changes, &added);
    changes->removed = dm_changes_list(changes, &removed);
    changes->changed = dm_changes_list(changes, &changed);
    json_t *lists = changes->document;
    changes->document = document;

    const struct dm_pair totals = {.old = changes->comparison->old.profile.total,
                                   .new = changes->comparison->new.profile.total};
    dm_section(document, "Counts");
    dm_section_id(document, "counts");
    changes->totals = add_counts(changes, &totals, "old|new|change|counter");
    if (changes->has_hidden)
        dm_line(document, "Changes under %g%% are hidden; --threshold 0 shows them.", changes->threshold);
    else if (!changes->totals)
        dm_line(document, json_array_size(lists) ? "The totals are the same." : "No change in any count.");
    dm_cli_need_memory(!json_array_extend(document, lists));
    json_decref(lists);
}
