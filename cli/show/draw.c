#include <inttypes.h>

#include "cli/inspection/image.h"
#include "cli/inspection/shader_ids.h"
#include "cli/show/show.h"

static void say_name(json_t *document, const struct dm_reader *reader, const char *what, uint32_t string)
{
    if (string)
        dm_line(document, "%s: %s", what, dm_reader_text(reader, string));
}

static void say_identity(json_t *document, const struct dm_reader *reader,
                         const struct dm_inspected_draw *draw)
{
    const struct dm_capture_record *record = draw->record;
    dm_section(document, "Frame %" PRIu32 ", position %" PRIu32 ": %s", record->frame, draw->position,
               record->name ? dm_reader_text(reader, record->name) : dm_record_kind_name(record->kind));
    dm_section_id(document, "draw");
    say_name(document, reader, "Label", record->label);
    if (record->pass)
        dm_line(document, "Pass %" PRIu32 " of queue %u%s%s", record->pass, record->queue,
                record->pass_name ? ": " : "", dm_reader_text(reader, record->pass_name));
    say_name(document, reader, "Pipeline", record->pipeline);
    say_name(document, reader, "Shaders", record->shaders);
    say_name(document, reader, "Command buffer", record->command_buffer);
    if (record->count && !draw->properties.count)
        dm_line(document, "Vertices, indices or work groups: %" PRIu32 "; instances: %" PRIu32, record->count,
                record->instances);
    if (record->status)
        dm_line(document, "Flagged: %s", dm_status_words(record->status).text);
}

static void say_time(json_t *document, const struct dm_inspected_frame *frame,
                     const struct dm_inspected_draw *draw)
{
    double total = 0;
    DM_EACH (other, &frame->draws)
        total += other->time_frames ? other->time : 0;
    if (!frame->is_inspected)
        dm_line(document,
                "The frame was not inspected; run --inspect %" PRIu32 " adds its pixels, state and source.",
                frame->number);
    else if (draw->time_frames)
        dm_line(document,
                "GPU time: %s, %s of the frame's work (the median of %" PRIu32 " clean frame%s around it)",
                dm_quantity(draw->time, DM_UNIT_NANOSECONDS).text, dm_share(draw->time, total).text,
                draw->time_frames, draw->time_frames == 1 ? "" : "s");
    else
        dm_line(document, "GPU time: unknown, since no clean frame near this one timed the same work");
}

static void say_pixels(json_t *document, struct dm_reader *reader, const struct dm_inspected_draw *draw)
{
    const struct dm_capture_blob *box = &draw->footprint;
    struct dm_image footprint;
    struct dm_error error;
    dm_section(document, "Pixels");
    dm_section_id(document, "pixels");
    if (!dm_image_read(&footprint, reader, box, &error)) {
        dm_line(document, "Left out: %s", error.message);
        return;
    }
    struct dm_coverage covered = dm_image_coverage(&footprint);
    free(footprint.pixels);
    if (!covered.pixels) {
        dm_line(document, "%s", dm_is_opengl(reader) ? "It changed no pixel." : "It shaded nothing.");
        return;
    }
    dm_line(document, "Box: %" PRIu32 "x%" PRIu32 " at %" PRIu32 ", %" PRIu32 " from the top left",
            box->width, box->height, box->x, box->y);
    const char *about = footprint.scale > 1 ? "about " : "";
    if (dm_is_opengl(reader))
        dm_line(document, "It changed %s%" PRIu64 " pixels. How often it shaded them is not known.", about,
                covered.pixels);
    else
        dm_line(document, "It shaded %s%" PRIu64 " pixels with %" PRIu64 " fragments, %.2f a pixel.", about,
                covered.pixels, covered.fragments, (double)covered.fragments / (double)covered.pixels);
    say_name(document, reader, "Note", box->note);
}

static void say_state(json_t *document, const struct dm_reader *reader, const struct dm_inspected_draw *draw)
{
    dm_section(document, "State");
    dm_section_id(document, "state");
    dm_heading(document, "state|value");
    DM_EACH (property, &draw->properties) {
        dm_row(document);
        dm_cell(document, "%s", dm_reader_text(reader, property->key));
        dm_cell(document, "%s", dm_reader_text(reader, property->value));
    }
}

static void say_counters(json_t *document, const struct dm_reader *reader,
                         const struct dm_inspected_frame *frame, const struct dm_capture_record *record)
{
    uint32_t count, zeros = 0, absent = 0;
    const struct dm_capture_column *columns = dm_reader_columns(reader, &count);
    dm_section(document, "Counters");
    dm_section_id(document, "counters");
    dm_heading(document, "value|counter");
    for (uint32_t i = 0; i < count; i++) {
        const struct dm_capture_column *column = &columns[i];
        union dm_value value = dm_record_values(record)[i];
        absent += !dm_record_has(record, column);
        if (!dm_record_has(record, column) || column->unit == DM_UNIT_BITMASK)
            continue;
        zeros += !value.integer;
        if (!value.integer)
            continue;
        bool is_timed = (column->flags & DM_COUNTER_TIMED) || column->unit == DM_UNIT_NANOSECONDS;
        dm_row(document);
        if (column->type == DM_TYPE_FLOAT64)
            dm_quantity_cell(document, value.real, column->unit);
        else if (is_timed)
            dm_quantity_cell(document, (double)value.integer, column->unit);
        else
            dm_cell(document, "%" PRIu64, value.integer);
        dm_cell(document, "%s%s", dm_reader_text(reader, column->id),
                is_timed && frame->is_inspected ? " (perturbed by inspection)" : "");
    }
    if (zeros)
        dm_line(document, "%" PRIu32 " that %s 0 %s left out.", zeros, zeros == 1 ? "is" : "are",
                zeros == 1 ? "is" : "are");
    if (absent)
        dm_line(document, "Counters rotate across frames, so neighbouring frames have %" PRIu32 " more.",
                absent);
}

void dm_show_draw(json_t *document, const struct dm_inspection *inspection,
                  const struct dm_inspected_frame *frame, const struct dm_inspected_draw *draw)
{
    say_identity(document, inspection->reader, draw);
    say_time(document, frame, draw);
    dm_show_missing(document, inspection, draw->record, NULL);
    if (draw->has_footprint)
        say_pixels(document, inspection->reader, draw);
    if (draw->properties.count)
        say_state(document, inspection->reader, draw);
    say_counters(document, inspection->reader, frame, draw->record);
    const char *shaders = dm_reader_text(inspection->reader, draw->record->shaders);
    for (struct dm_words id; dm_next_shader(&shaders, &id);)
        dm_show_shader(document, inspection, id.text, draw->record->shaders);
}
