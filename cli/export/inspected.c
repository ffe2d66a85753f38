/* --rows inspected: each draw and dispatch of the inspected frames, with its state and its pixels. */
#include <math.h>
#include <string.h>

#include "cli/command.h"
#include "cli/export/export.h"
#include "cli/inspection/image.h"

#define IMAGE_PREFIX "image."

static const char *const identity[] = {"frame", "position",  "pass",     "kind",    "name",   "label",
                                       "queue", "pass_name", "pipeline", "shaders", "time_ns"};
static const char *const numbers[] = {"vertex_count",  "index_count",   "instance_count", "first_vertex",
                                      "first_index",   "vertex_offset", "first_instance", "draw_count",
                                      "group_count_x", "group_count_y", "group_count_z",  "samples"};
static const char *const state[] = {"topology",   "viewport",    "scissor", "cull_mode",     "front_face",
                                    "depth_test", "depth_write", "blend",   "color_formats", "depth_format"};
static const char *const coverage[] = {"x", "y", "width", "height", "pixels", "fragments"};

static void put_headings(struct dm_table *table, const char *const *names, size_t count)
{
    for (size_t i = 0; i < count; i++)
        dm_table_heading(table, names[i]);
}

static void put_identity(struct dm_table *table, const struct dm_inspected_draw *draw)
{
    const struct dm_capture_record *record = draw->record;
    dm_table_integer(table, record->frame);
    dm_table_integer(table, draw->position);
    dm_table_integer(table, record->pass);
    dm_table_word(table, dm_record_kind_name(record->kind));
    dm_table_string(table, record->name);
    dm_table_string(table, record->label);
    dm_table_integer(table, record->queue);
    dm_table_string(table, record->pass_name);
    dm_table_string(table, record->pipeline);
    dm_table_string(table, record->shaders);
    if (isnan(draw->time))
        dm_table_absent(table);
    else
        dm_table_real(table, draw->time);
}

static void put_property(struct dm_table *table, const char *value, bool is_number)
{
    char *end;
    long long number = strtoll(value, &end, 10);
    if (!*value)
        dm_table_absent(table);
    else if (is_number && !*end)
        dm_table_real(table, (double)number);
    else
        dm_table_text(table, value);
}

static bool is_among(const char *key, const char *const *names, size_t count)
{
    while (count && strcmp(names[count - 1], key) != 0)
        count--;
    return count;
}

/* The properties that have no column, as "KEY: VALUE; ...". */
static void put_list(struct dm_table *table, const struct dm_reader *reader,
                     const struct dm_inspected_draw *draw, bool of_images)
{
    char *text;
    size_t size;
    FILE *stream = dm_cli_need(open_memstream(&text, &size));
    DM_EACH (property, &draw->properties) {
        const char *key = dm_reader_text(reader, property->key);
        bool is_image = !strncmp(key, IMAGE_PREFIX, strlen(IMAGE_PREFIX));
        if (is_image == of_images && !is_among(key, numbers, DM_COUNT_OF(numbers)) &&
            !is_among(key, state, DM_COUNT_OF(state)))
            fprintf(stream, "%s%s: %s", ftell(stream) ? "; " : "",
                    key + (is_image ? strlen(IMAGE_PREFIX) : 0), dm_reader_text(reader, property->value));
    }
    dm_cli_need_memory(!fclose(stream));
    put_property(table, text, false);
    free(text);
}

static void put_coverage(struct dm_table *table, struct dm_reader *reader,
                         const struct dm_inspected_draw *draw)
{
    const struct dm_capture_blob *box = &draw->footprint;
    struct dm_image footprint = {0};
    struct dm_error error = {""};
    bool is_known = draw->has_footprint && dm_image_read(&footprint, reader, box, &error);
    struct dm_coverage covered = dm_image_coverage(&footprint);
    const uint64_t cells[DM_COUNT_OF(coverage)] = {box->x,      box->y,         box->width,
                                                   box->height, covered.pixels, covered.fragments};
    for (size_t i = 0; i < DM_COUNT_OF(cells); i++) {
        if (is_known)
            dm_table_integer(table, cells[i]);
        else
            dm_table_absent(table);
    }
    dm_table_text(table, is_known ? dm_reader_text(reader, box->note) : error.message);
    free(footprint.pixels);
}

static void put_draw(struct dm_table *table, const struct dm_inspection *inspection,
                     const struct dm_inspected_draw *draw)
{
    put_identity(table, draw);
    for (size_t i = 0; i < DM_COUNT_OF(numbers); i++)
        put_property(table, dm_inspection_property(inspection, draw, numbers[i]), true);
    for (size_t i = 0; i < DM_COUNT_OF(state); i++)
        put_property(table, dm_inspection_property(inspection, draw, state[i]), false);
    put_list(table, inspection->reader, draw, true);
    put_list(table, inspection->reader, draw, false);
    put_coverage(table, inspection->reader, draw);
    dm_table_end_row(table);
}

void dm_export_inspected(struct dm_export *export, struct dm_table *table)
{
    struct dm_inspection inspection;
    dm_export_inspection(export, &inspection);
    put_headings(table, identity, DM_COUNT_OF(identity));
    put_headings(table, numbers, DM_COUNT_OF(numbers));
    put_headings(table, state, DM_COUNT_OF(state));
    dm_table_heading(table, "images");
    dm_table_heading(table, "other_state");
    put_headings(table, coverage, DM_COUNT_OF(coverage));
    dm_table_heading(table, "note");
    dm_table_end_row(table);
    DM_EACH (frame, &inspection.frames) {
        DM_EACH (draw, &frame->draws) {
            if (draw->record->kind > DM_RECORD_TRACE_RAYS && !draw->properties.count)
                continue;
            put_draw(table, &inspection, draw);
            export->written++;
        }
    }
    dm_inspection_finish(&inspection);
}
