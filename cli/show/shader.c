#include <inttypes.h>

#include "cli/command.h"
#include "cli/inspection/shader_ids.h"
#include "cli/show/show.h"

enum {
    USES_SHOWN = 10
};

static int compare_times(const void *left, const void *right)
{
    const struct dm_inspected_draw *a = left, *b = right;
    double first = a->time_frames ? a->time : -1, second = b->time_frames ? b->time : -1;
    return (first < second) - (first > second);
}

void dm_show_uses(json_t *document, const struct dm_inspection *inspection, const char *id)
{
    const struct dm_reader *reader = inspection->reader;
    DM_ARRAY(struct dm_inspected_draw) uses = {0};
    DM_EACH (frame, &inspection->frames) {
        DM_EACH (draw, &frame->draws) {
            if (dm_shaders_have(dm_reader_text(reader, draw->record->shaders), id))
                dm_cli_need_memory(DM_PUSH(&uses, *draw));
        }
    }
    if (!uses.count)
        return;
    qsort(uses.items, uses.count, sizeof(*uses.items), compare_times);
    dm_section(document, "Inspected work that uses %s%s", id,
               uses.count > USES_SHOWN ? dm_words(" (%d of %" PRIu32 ")", USES_SHOWN, uses.count).text : "");
    dm_section_id(document, "uses");
    dm_heading(document, "frame:position|pass|clean time|work");
    for (uint32_t i = 0; i < uses.count && i < USES_SHOWN; i++) {
        const struct dm_capture_record *record = uses.items[i].record;
        dm_row(document);
        dm_cell(document, "%" PRIu32 ":%" PRIu32, record->frame, uses.items[i].position);
        dm_cell(document, "%" PRIu32, record->pass);
        dm_quantity_cell(document, uses.items[i].time, DM_UNIT_NANOSECONDS);
        dm_cell(document, "%s%s%s", dm_reader_text(reader, record->label), record->label ? ": " : "",
                dm_reader_text(reader, record->name));
    }
    free(uses.items);
}

static void say_statistics(json_t *document, const struct dm_inspection *inspection, const char *id,
                           uint32_t shaders)
{
    const struct dm_reader *reader = inspection->reader;
    const struct dm_capture_statistic *latest = NULL;
    DM_EACH (each, &inspection->statistics) {
        if ((shaders && each->shaders != shaders) || !dm_statistic_is_of(reader, each, id))
            continue;
        if (!latest || latest->shaders != each->shaders || latest->pipeline != each->pipeline ||
            latest->stage != each->stage) {
            dm_section(document, "Compiler statistics of %s in %s%s%s", dm_reader_text(reader, each->stage),
                       dm_reader_text(reader, each->pipeline), each->pipeline ? ", " : "",
                       dm_reader_text(reader, each->shaders));
            dm_section_id(document, "compiler");
            dm_heading(document, "value|statistic");
        }
        latest = each;
        char value[DM_NUMBER_SIZE];
        dm_format_value(value, DM_TYPE_FLOAT64, (union dm_value){.real = each->value});
        dm_row(document);
        dm_cell(document, "%s", value);
        if (each->common_name)
            dm_cell(document, "%s (%s)", dm_reader_text(reader, each->common_name),
                    dm_reader_text(reader, each->name));
        else
            dm_cell(document, "%s", dm_reader_text(reader, each->name));
    }
}

static void add_amount(json_t *document, uint64_t amount, enum dm_unit unit)
{
    if (amount)
        dm_quantity_cell(document, (double)amount, unit);
    else
        dm_cell(document, "%s", "");
}

#define WORK_HEADING "share|arithmetic|texture|buffer|"

static void add_work(json_t *document, const struct dm_source *source, struct dm_shader_work work)
{
    double cost = dm_shader_work_cost(work);
    dm_cell(document, "%s", cost > 0 ? dm_share(cost, dm_shader_work_cost(source->total)).text : "");
    add_amount(document, work.alu_ops, DM_UNIT_COUNT);
    add_amount(document, work.texture_ops, DM_UNIT_COUNT);
    add_amount(document, work.buffer_bytes, DM_UNIT_BYTES);
}

static void say_functions(json_t *document, const struct dm_source *source, const char *id)
{
    dm_section(document, "Operations that %s executed, over the whole capture", id);
    dm_section_id(document, "functions");
    dm_heading(document, WORK_HEADING "function");
    DM_EACH (function, &source->functions) {
        dm_row(document);
        add_work(document, source, function->work);
        dm_cell(document, "%s", *function->name ? function->name : "(unnamed function)");
    }
}

static void say_file(json_t *document, const struct dm_source *source, const struct dm_source_file *file,
                     const char *id)
{
    bool has_work = source->functions.count;
    dm_section(document, "Source of %s%s%s", id,
               source->origin == DM_SOURCE_DECOMPILED ? ", decompiled"
               : *file->name                          ? ": "
                                                      : "",
               file->name);
    dm_section_id(document, "source");
    if (has_work && !source->has_work_by_line)
        dm_line(document, "Work stands beside each function. Compile the shader with -g to see it by line.");
    dm_heading(document, has_work ? WORK_HEADING "line|source" : "line|source");
    DM_EACH (line, &file->lines) {
        dm_row(document);
        if (has_work)
            add_work(document, source, line->work);
        dm_cell(document, "%" PRIu32, line->number);
        dm_cell(document, "%s", line->text);
    }
}

void dm_show_shader(json_t *document, const struct dm_inspection *inspection, const char *id,
                    uint32_t shaders)
{
    struct dm_source source;
    dm_inspection_source(inspection, id, &source);
    say_statistics(document, inspection, id, shaders);
    if (source.functions.count)
        say_functions(document, &source, id);
    DM_EACH (file, &source.files)
        say_file(document, &source, file, id);
    if (source.origin == DM_SOURCE_NONE) {
        dm_section(document, "Source of %s", id);
        dm_section_id(document, "source");
        dm_line(document, "None: %s", source.absence.message);
    }
    dm_source_finish(&source);
}
