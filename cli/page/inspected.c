#include "cli/page/inspected.h"

#include <inttypes.h>

#include "cli/command.h"
#include "cli/inspection/heat_map.h"

enum {
    LONGEST_SIDE = 1280,
    /* Once the page's pictures take this many bytes, later ones are smaller. */
    PICTURE_BUDGET = 48 << 20,
    LONGEST_SIDE_PAST_BUDGET = 320,
    STATISTIC_BUDGET = 200000,
};

struct writing {
    struct dm_page *page;
    struct dm_inspection inspection;
    size_t picture_bytes;
};

static json_t *left_out(const char *reason)
{
    return json_pack("{so}", "note", dm_safe_string(reason));
}

/* Frees the pixels. */
static json_t *describe_image(struct writing *writing, struct dm_image *image, const char *note)
{
    struct dm_error error;
    size_t size;
    uint32_t width = image->width;
    dm_image_shrink(image, writing->picture_bytes < PICTURE_BUDGET ? LONGEST_SIDE : LONGEST_SIDE_PAST_BUDGET);
    uint8_t *png = dm_image_png(image, false, &size, &error);
    free(image->pixels);
    if (!png)
        return left_out(error.message);
    writing->picture_bytes += size;
    json_t *layer = json_pack("{so so sb}", "note", dm_safe_string(note), "png", dm_page_base64(png, size),
                              "isShrunk", image->width < width);
    free(png);
    return layer;
}

static json_t *describe_picture(struct writing *writing, const struct dm_inspected_pass *pass)
{
    struct dm_image image;
    struct dm_error error;
    if (!pass->has_picture)
        return left_out("the capture has no picture of this pass");
    if (!dm_image_read(&image, writing->inspection.reader, &pass->picture, &error))
        return left_out(error.message);
    return describe_image(writing, &image, dm_profile_text(writing->page->profile, pass->picture.note));
}

/* A pass without a picture gets its size from the map. */
static json_t *describe_map(struct writing *writing, const struct dm_inspected_pass *pass, enum dm_heat heat,
                            struct dm_capture_blob *box)
{
    struct dm_heat_map map;
    struct dm_error error;
    if (!dm_heat_map_compose(&map, &writing->inspection, pass, heat, &error))
        return left_out(error.message);
    if (!box->width) {
        box->width = map.image.width * map.image.scale;
        box->height = map.image.height * map.image.scale;
    }
    json_t *legend = json_array();
    for (int i = 0; i < DM_LEGEND_STOPS; i++) {
        uint32_t color = map.legend[i].color;
        dm_page_append(legend, json_pack("[os]", dm_page_number(map.legend[i].value),
                                         dm_words("rgb(%" PRIu32 " %" PRIu32 " %" PRIu32 ")", color & 0xff,
                                                  color >> 8 & 0xff, color >> 16 & 0xff)
                                             .text));
    }
    json_t *layer = dm_cli_need(
        describe_image(writing, &map.image, map.is_perturbed ? "from times that inspection slowed" : ""));
    json_t *figures =
        json_pack("{so so so sI}", "legend", legend, "mean", dm_page_number(map.mean), "maximum",
                  dm_page_number(map.maximum), "missingDraws", (json_int_t)map.missing_draws);
    dm_cli_need_memory(!json_object_update_new(layer, figures));
    return layer;
}

static json_t *describe_box(const struct dm_capture_blob *blob)
{
    return json_pack("[IIII]", (json_int_t)blob->x, (json_int_t)blob->y, (json_int_t)blob->width,
                     (json_int_t)blob->height);
}

static json_t *describe_pass(struct writing *writing, const struct dm_inspected_pass *pass)
{
    struct dm_capture_blob box = pass->picture;
    json_t *picture = describe_picture(writing, pass);
    json_t *overdraw = describe_map(writing, pass, DM_HEAT_OVERDRAW, &box);
    json_t *cost = describe_map(writing, pass, DM_HEAT_COST, &box);
    return json_pack("{sI sI so so so s{so so so}}", "queue", (json_int_t)pass->queue, "number",
                     (json_int_t)pass->number, "name", dm_page_text(writing->page, pass->name), "format",
                     dm_page_text(writing->page, pass->picture.name), "box", describe_box(&box), "layers",
                     "picture", picture, "overdraw", overdraw, "cost", cost);
}

static void write_varint(FILE *stream, size_t value)
{
    for (; value >= 128; value >>= 7)
        fputc((int)(value & 127) | 128, stream);
    fputc((int)value, stream);
}

/* Each run's length and count. The script can use these without a bitmap for every draw. */
static json_t *describe_runs(const struct dm_image *footprint)
{
    char *bytes;
    size_t size, count = (size_t)footprint->width * footprint->height;
    FILE *stream = dm_cli_need(open_memstream(&bytes, &size));
    for (size_t start = 0, end = 0; start < count; start = end) {
        while (end < count && footprint->pixels[end] == footprint->pixels[start])
            end++;
        write_varint(stream, end - start);
        write_varint(stream, footprint->pixels[start]);
    }
    dm_cli_need_memory(!fclose(stream));
    json_t *runs = dm_page_base64((const uint8_t *)bytes, size);
    free(bytes);
    return runs;
}

static int pass_index(const struct dm_inspected_frame *frame, const struct dm_capture_record *record)
{
    DM_EACH (pass, &frame->passes) {
        if (pass->number == record->pass && pass->queue == record->queue)
            return (int)(pass - frame->passes.items);
    }
    return -1;
}

static json_t *describe_draw(struct writing *writing, const struct dm_inspected_frame *frame,
                             const struct dm_inspected_draw *draw)
{
    struct dm_page *page = writing->page;
    json_t *state = json_array();
    DM_EACH (property, &draw->properties)
        dm_page_append(
            state, json_pack("[oo]", dm_page_text(page, property->key), dm_page_text(page, property->value)));
    struct dm_image footprint = {0};
    struct dm_error error = {0};
    bool has_box = draw->has_footprint &&
                   dm_image_read(&footprint, writing->inspection.reader, &draw->footprint, &error);
    json_t *object =
        json_pack("{sI sI si sb so so so sI so so}", "position", (json_int_t)draw->position, "work",
                  (json_int_t)dm_page_work_of(page, draw->record), "pass", pass_index(frame, draw->record),
                  "isDraw", draw->record->kind == DM_RECORD_DRAW, "time", dm_page_number(draw->time), "state",
                  state, "box", has_box ? describe_box(&draw->footprint) : json_null(), "scale",
                  (json_int_t)DM_MAX(draw->footprint.scale, 1), "note",
                  has_box ? dm_page_text(page, draw->footprint.note) : dm_safe_string(error.message), "runs",
                  has_box ? describe_runs(&footprint) : json_string(""));
    if (has_box)
        free(footprint.pixels);
    return object;
}

static void write_frame(struct writing *writing, const struct dm_inspected_frame *frame)
{
    FILE *file = writing->page->file;
    dm_page_begin_part(file, "inspected", dm_words("%" PRIu32, frame->number).text);
    fputs("{\"passes\":[", file);
    DM_EACH (pass, &frame->passes)
        dm_page_write_json(file, pass == frame->passes.items ? "" : ",\n", describe_pass(writing, pass));
    fputs("],\"draws\":[", file);
    DM_EACH (draw, &frame->draws)
        dm_page_write_json(file, draw == frame->draws.items ? "" : ",\n",
                           describe_draw(writing, frame, draw));
    fputs("]}", file);
    dm_page_end_part(file);
}

static json_t *describe_executed(struct dm_shader_work work)
{
    return json_pack("[oooo]", dm_page_number(dm_shader_work_cost(work)),
                     dm_page_number((double)work.alu_ops), dm_page_number((double)work.texture_ops),
                     dm_page_number((double)work.buffer_bytes));
}

static json_t *describe_place(const struct dm_shader_place *place)
{
    return json_pack("[ooI]", dm_safe_string(place->function), dm_safe_string(place->file),
                     (json_int_t)place->line);
}

static json_t *describe_source(const struct dm_source *source)
{
    static const char *const origins[] = {
        [DM_SOURCE_NONE] = "none", [DM_SOURCE_OWN] = "own", [DM_SOURCE_DECOMPILED] = "decompiled"};
    json_t *files = json_array(), *functions = json_array();
    DM_EACH (file, &source->files) {
        json_t *lines = json_array();
        DM_EACH (line, &file->lines)
            dm_page_append(lines, json_pack("[Ioo*o*]", (json_int_t)line->number, dm_safe_string(line->text),
                                            line->place ? describe_executed(line->work) : NULL,
                                            line->place ? describe_place(line->place) : NULL));
        dm_page_append(files, json_pack("{so so}", "name", dm_safe_string(file->name), "lines", lines));
    }
    DM_EACH (function, &source->functions)
        dm_page_append(functions, json_pack("{so so}", "name", dm_safe_string(function->name), "work",
                                            describe_executed(function->work)));
    return json_pack("{ss so sb so so so}", "origin", origins[source->origin], "absence",
                     dm_safe_string(source->absence.message), "hasWorkByLine", source->has_work_by_line,
                     "total", describe_executed(source->total), "functions", functions, "files", files);
}

static void write_shader(const struct writing *writing, const char *id)
{
    struct dm_source source;
    dm_inspection_source(&writing->inspection, id, &source);
    json_t *key = dm_safe_string(id);
    dm_page_write_part(writing->page->file, "shader", json_string_value(key), describe_source(&source));
    json_decref(key);
    dm_source_finish(&source);
}

/* A part for each run of one set of shaders' statistics, so that only a chosen draw's are parsed. */
static void write_statistics(const struct writing *writing)
{
    const struct dm_page *page = writing->page;
    const struct dm_capture_statistic *each = writing->inspection.statistics.items;
    uint32_t count = DM_MIN(writing->inspection.statistics.count, STATISTIC_BUDGET);
    if (count < writing->inspection.statistics.count)
        dm_cli_warn("the page holds only the first %d compiler statistics", STATISTIC_BUDGET);
    for (uint32_t start = 0, i = 0; start < count; start = i) {
        json_t *statistics = json_array(), *key = dm_page_text(page, each[start].shaders);
        for (; i < count && each[i].shaders == each[start].shaders; i++)
            dm_page_append(
                statistics,
                json_pack("{so so so so so so}", "pipeline", dm_page_text(page, each[i].pipeline), "stage",
                          dm_page_text(page, each[i].stage), "name", dm_page_text(page, each[i].name),
                          "commonName", dm_page_text(page, each[i].common_name), "description",
                          dm_page_text(page, each[i].description), "value", dm_page_number(each[i].value)));
        dm_page_write_part(page->file, "statistics", json_string_value(key), statistics);
        json_decref(key);
    }
}

void dm_page_write_inspected(struct dm_page *page)
{
    struct writing writing = {.page = page};
    const struct dm_frame_list every_frame = {0}, *chosen = &page->profile->frames.chosen;
    /* An inspected frame's times come from the frames around it, chosen or not. */
    dm_reader_choose_frames(page->profile->reader, &every_frame);
    dm_inspection_load(&writing.inspection, page->profile->reader, chosen->count ? chosen : NULL);
    DM_EACH (frame, &writing.inspection.frames)
        write_frame(&writing, frame);
    DM_EACH (shader, &writing.inspection.shaders)
        write_shader(&writing, shader->id);
    write_statistics(&writing);
    dm_inspection_finish(&writing.inspection);
}
