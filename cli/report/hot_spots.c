#include "cli/report/hot_spots.h"

#include <inttypes.h>

#include "cli/command.h"

enum {
    SHADERS_SHOWN = 3
};

/* A place borrows a work key: the function is its name, the file its label and the line its pass. */
static struct dm_work_key place_of(const struct dm_capture_hot_spot *spot)
{
    return (struct dm_work_key){
        .shaders = spot->shader, .name = spot->function, .label = spot->file, .pass = spot->line};
}

void dm_hot_spots_add(struct dm_hot_spots *spots, const struct dm_capture_hot_spot *spot)
{
    const uint64_t amounts[DM_RESOURCE_COUNT] = {spot->alu_ops, spot->texture_ops, spot->buffer_bytes};
    struct dm_work_key key = place_of(spot);
    spots->lines.column_count = DM_RESOURCE_COUNT;
    struct dm_work *line = dm_work_set_get(&spots->lines, &key);
    for (int i = 0; i < DM_RESOURCE_COUNT; i++) {
        line->sums[i].sum += (double)amounts[i];
        line->cost += dm_resource_weight(i) * (double)amounts[i];
    }
}

static void add_figures(json_t *document, const struct dm_work *place, const struct dm_work *shader)
{
    dm_row(document);
    dm_share_cell(document, place->cost, shader->cost);
    for (int i = 0; i < DM_RESOURCE_COUNT; i++)
        dm_quantity_cell(document, place->sums[i].sum,
                         i == DM_RESOURCE_BUFFER ? DM_UNIT_BYTES : DM_UNIT_COUNT);
}

static void link_place(struct dm_report *report, const struct dm_work *shader,
                       const struct dm_work_key *place)
{
    const struct dm_profile *profile = &report->profile;
    json_t *link = dm_cli_need(json_pack("{so so}", "shader",
                                         dm_safe_string(dm_profile_text(profile, shader->key.shaders)),
                                         "function", dm_safe_string(dm_profile_text(profile, place->name))));
    if (place->pass) {
        json_object_set_new(link, "file", dm_safe_string(dm_profile_text(profile, place->label)));
        json_object_set_new(link, "line", json_integer(place->pass));
    }
    dm_link_row(report->document, link);
}

static void add_function(struct dm_report *report, const struct dm_hot_spots *spots,
                         const struct dm_work *function, const struct dm_work *shader)
{
    const struct dm_profile *profile = &report->profile;
    add_figures(report->document, function, shader);
    dm_cell(report->document, "%s",
            function->key.name ? dm_profile_text(profile, function->key.name) : "(unnamed function)");
    link_place(report, shader, &function->key);
    uint32_t shown = 0;
    DM_EACH (each, &spots->lines.all) {
        const struct dm_work_key *key = &(*each)->key;
        if (key->shaders != shader->key.shaders || key->name != function->key.name || !key->pass)
            continue;
        /* Lines under 1% of the shader would bury the others. */
        if (shown++ == report->top || 100 * (*each)->cost < shader->cost)
            break;
        add_figures(report->document, *each, shader);
        dm_cell(report->document, "  %s%s%" PRIu32, dm_profile_text(profile, key->label),
                key->label ? ":" : "line ", key->pass);
        link_place(report, shader, key);
    }
}

static void report_shader(struct dm_report *report, const struct dm_hot_spots *spots,
                          const struct dm_work *shader)
{
    struct dm_work_set functions = {.column_count = DM_RESOURCE_COUNT};
    bool has_lines = false;
    DM_EACH (each, &spots->lines.all) {
        const struct dm_work *line = *each;
        if (line->key.shaders != shader->key.shaders)
            continue;
        dm_work_add(dm_work_set_get(&functions, &(struct dm_work_key){.name = line->key.name}), line,
                    DM_RESOURCE_COUNT);
        has_lines |= line->key.pass != 0;
    }
    dm_work_set_sort(&functions);

    dm_section(report->document, "Hot spots in %s, over the whole capture",
               dm_profile_text(&report->profile, shader->key.shaders));
    dm_section_id(report->document, "hot-spots");
    if (!has_lines)
        dm_line(report->document, "The module has no line information; compile it with -g to see lines.");
    dm_heading(report->document, "share|alu_ops|texture_ops|buffer bytes|function, and its lines");
    for (uint32_t i = 0; i < functions.all.count && i < report->top; i++)
        add_function(report, spots, functions.all.items[i], shader);
    dm_work_set_finish(&functions);
}

void dm_hot_spots_report(struct dm_hot_spots *spots, struct dm_report *report)
{
    struct dm_work_set shaders = {.column_count = DM_RESOURCE_COUNT};
    dm_work_set_sort(&spots->lines);
    DM_EACH (line, &spots->lines.all)
        dm_work_add(dm_work_set_get(&shaders, &(struct dm_work_key){.shaders = (*line)->key.shaders}), *line,
                    DM_RESOURCE_COUNT);
    dm_work_set_sort(&shaders);
    uint32_t shown = DM_MIN(shaders.all.count, DM_MAX(SHADERS_SHOWN, report->top / SHADERS_SHOWN));
    for (uint32_t i = 0; i < shown && shaders.all.items[i]->cost > 0; i++)
        report_shader(report, spots, shaders.all.items[i]);
    dm_work_set_finish(&shaders);
}

void dm_hot_spots_finish(struct dm_hot_spots *spots)
{
    dm_work_set_finish(&spots->lines);
}
