#include "cli/inspection/inspection.h"

#include <string.h>

#include "base/hash.h"
#include "capture_file/blobs.h"
#include "cli/command.h"
#include "cli/inspection/clean_times.h"

struct loader {
    struct dm_inspection *inspection;
    const struct dm_frame_list *chosen;
    /* To 1 + an index. */
    struct dm_map frames, shaders, places;
};

static const char *text(const struct dm_inspection *inspection, uint32_t string)
{
    return dm_reader_text(inspection->reader, string);
}

static struct dm_inspected_frame *get_frame(struct loader *loader, uint32_t number)
{
    struct dm_inspection *inspection = loader->inspection;
    if (!dm_map_get(&loader->frames, number + 1ULL))
        dm_cli_need_memory(DM_PUSH(&inspection->frames, (struct dm_inspected_frame){.number = number}) &&
                           dm_map_insert(&loader->frames, number + 1ULL, inspection->frames.count));
    return &inspection->frames.items[dm_map_get(&loader->frames, number + 1ULL) - 1];
}

/* NULL unless the frame was chosen. */
static struct dm_inspected_frame *note_inspected(struct loader *loader, uint32_t number)
{
    if (!dm_map_get(&loader->inspection->inspected, number + 1ULL))
        dm_cli_need_memory(dm_map_insert(&loader->inspection->inspected, number + 1ULL, true));
    if (loader->chosen && !dm_frame_list_has(loader->chosen, number))
        return NULL;
    struct dm_inspected_frame *frame = get_frame(loader, number);
    frame->is_inspected = true;
    return frame;
}

static struct dm_inspected_shader *get_shader(struct loader *loader, uint32_t id)
{
    struct dm_inspection *inspection = loader->inspection;
    if (!dm_map_get(&loader->shaders, id + 1ULL))
        dm_cli_need_memory(
            DM_PUSH(&inspection->shaders, (struct dm_inspected_shader){.id = text(inspection, id)}) &&
            dm_map_insert(&loader->shaders, id + 1ULL, inspection->shaders.count));
    return &inspection->shaders.items[dm_map_get(&loader->shaders, id + 1ULL) - 1];
}

static void add_hot_spot(struct loader *loader, const struct dm_capture_hot_spot *spot)
{
    struct dm_inspected_shader *shader = get_shader(loader, spot->shader);
    uint64_t key = dm_hash(spot, offsetof(struct dm_capture_hot_spot, alu_ops), 0);
    if (!dm_map_get(&loader->places, key)) {
        struct dm_shader_place place = {.function = text(loader->inspection, spot->function),
                                        .file = text(loader->inspection, spot->file),
                                        .line = spot->line};
        dm_cli_need_memory(DM_PUSH(&shader->places, place) &&
                           dm_map_insert(&loader->places, key, shader->places.count));
    }
    uintptr_t index = dm_map_get(&loader->places, key) - 1;
    if (index < shader->places.count)
        dm_shader_work_add(&shader->places.items[index].work,
                           (struct dm_shader_work){spot->alu_ops, spot->texture_ops, spot->buffer_bytes});
}

static void add_blob(struct loader *loader, const struct dm_capture_blob *blob)
{
    if (blob->kind == DM_BLOB_SPIRV || blob->kind == DM_BLOB_GLSL) {
        struct dm_inspected_shader *shader = get_shader(loader, blob->name);
        if (!shader->code.size)
            shader->code = *blob;
        shader->has_code = true;
        return;
    }
    struct dm_inspected_frame *frame = note_inspected(loader, blob->frame);
    if (frame)
        dm_cli_need_memory(DM_PUSH(&frame->blobs, *blob));
}

static void add_gap(struct loader *loader, const struct dm_capture_gap *gap)
{
    if (!loader->chosen || gap->frame == DM_EVERY_FRAME || dm_frame_list_has(loader->chosen, gap->frame))
        dm_gaps_add(&loader->inspection->gaps, gap);
}

static void add_entry(struct loader *loader, enum dm_block_type type, const void *entry)
{
    const struct dm_capture_frame *ended = entry;
    const struct dm_capture_property *property = entry;
    if (type == DM_BLOCK_FRAMES && (ended->status & DM_STATUS_PERTURBED)) {
        note_inspected(loader, ended->frame);
    } else if (type == DM_BLOCK_PROPERTIES) {
        struct dm_inspected_frame *frame = note_inspected(loader, property->frame);
        dm_cli_need_memory(!frame || DM_PUSH(&frame->properties, *property));
    } else if (type == DM_BLOCK_BLOB) {
        add_blob(loader, entry);
    } else if (type == DM_BLOCK_GAPS) {
        add_gap(loader, entry);
    } else if (type == DM_BLOCK_HOT_SPOTS) {
        add_hot_spot(loader, entry);
    } else if (type == DM_BLOCK_STATISTICS) {
        dm_cli_need_memory(
            DM_PUSH(&loader->inspection->statistics, *(const struct dm_capture_statistic *)entry));
    }
}

static void keep_record(struct dm_inspected_frame *frame, const struct dm_capture_record *record, size_t size)
{
    struct dm_inspected_draw draw = {.position = frame->draws.count, .record = dm_cli_need(malloc(size))};
    memcpy(draw.record, record, size);
    dm_cli_need_memory(DM_PUSH(&frame->draws, draw));
}

static void read_records(struct loader *loader, struct dm_clean_times *times)
{
    struct dm_reader *reader = loader->inspection->reader;
    dm_reader_rewind(reader);
    dm_reader_choose_frames(reader, &(struct dm_frame_list){1, {{times->first, times->last}}});
    for (struct dm_entries entries; dm_reader_next(reader, &entries);) {
        for (uint32_t i = 0; entries.type == DM_BLOCK_RECORDS && i < entries.count; i++) {
            const struct dm_capture_record *record = dm_entry_at(&entries, i);
            dm_clean_times_add(times, record);
            if (dm_map_get(&loader->frames, record->frame + 1ULL))
                keep_record(get_frame(loader, record->frame), record, entries.stride);
        }
    }
}

static struct dm_inspected_pass *get_pass(struct dm_inspected_frame *frame, uint32_t number, uint32_t queue)
{
    for (uint32_t i = frame->passes.count; i--;) {
        if (frame->passes.items[i].number == number && frame->passes.items[i].queue == queue)
            return &frame->passes.items[i];
    }
    dm_cli_need_memory(DM_PUSH(&frame->passes, (struct dm_inspected_pass){.number = number, .queue = queue}));
    return &frame->passes.items[frame->passes.count - 1];
}

static void place_blob(struct dm_inspected_frame *frame, const struct dm_capture_blob *blob)
{
    struct dm_inspected_draw *draw =
        blob->position < frame->draws.count ? &frame->draws.items[blob->position] : NULL;
    if (blob->kind == DM_BLOB_FOOTPRINT && draw) {
        draw->footprint = *blob;
        draw->has_footprint = true;
    } else if (blob->kind == DM_BLOB_PICTURE) {
        /* A pass that only clears has no record. */
        bool is_of_pass = draw && draw->record->pass == blob->pass;
        uint32_t usual_queue = frame->passes.count ? frame->passes.items[0].queue : 0;
        struct dm_inspected_pass *pass =
            get_pass(frame, blob->pass, is_of_pass ? draw->record->queue : usual_queue);
        if (!pass->picture.size)
            pass->picture = *blob;
        pass->has_picture = true;
    }
}

static void place_property(struct dm_inspected_frame *frame, const struct dm_capture_property *property)
{
    if (!frame->draws.items || property->position >= frame->draws.count)
        return;
    struct dm_inspected_draw *draw = &frame->draws.items[property->position];
    DM_EACH (earlier, &draw->properties) {
        if (earlier->key == property->key) {
            earlier->value = property->value;
            return;
        }
    }
    dm_cli_need_memory(DM_PUSH(&draw->properties, *property));
}

static int compare_passes(const void *left, const void *right)
{
    const struct dm_inspected_pass *a = left, *b = right;
    return a->queue != b->queue ? (int)a->queue - (int)b->queue
                                : (a->number > b->number) - (a->number < b->number);
}

static void arrange(struct dm_inspected_frame *frame)
{
    DM_EACH (draw, &frame->draws) {
        if (!draw->record->pass)
            continue;
        struct dm_inspected_pass *pass = get_pass(frame, draw->record->pass, draw->record->queue);
        pass->name = draw->record->pass_name;
        dm_cli_need_memory(DM_PUSH(&pass->draws, draw));
    }
    DM_EACH (blob, &frame->blobs)
        place_blob(frame, blob);
    DM_EACH (property, &frame->properties)
        place_property(frame, property);
    if (frame->passes.count)
        qsort(frame->passes.items, frame->passes.count, sizeof(struct dm_inspected_pass), compare_passes);
}

static int compare_frames(const void *left, const void *right)
{
    const struct dm_inspected_frame *a = left, *b = right;
    return (a->number > b->number) - (a->number < b->number);
}

static void load_frames(struct loader *loader)
{
    struct dm_inspection *inspection = loader->inspection;
    struct dm_clean_times times;
    dm_clean_times_init(&times, inspection);
    read_records(loader, &times);
    DM_EACH (frame, &inspection->frames) {
        arrange(frame);
        dm_clean_times_assign(&times, frame);
    }
    dm_clean_times_finish(&times);
    qsort(inspection->frames.items, inspection->frames.count, sizeof(struct dm_inspected_frame),
          compare_frames);
}

static void load(struct loader *loader)
{
    struct dm_reader *reader = loader->inspection->reader;
    dm_reader_rewind(reader);
    /* No record is needed until the frames are known. */
    dm_reader_choose_frames(reader, &(struct dm_frame_list){1, {{UINT32_MAX, UINT32_MAX}}});
    for (struct dm_entries entries; dm_reader_next(reader, &entries);) {
        for (uint32_t i = 0; entries.type != DM_BLOCK_RECORDS && i < entries.count; i++)
            add_entry(loader, entries.type, dm_entry_at(&entries, i));
    }
    if (loader->inspection->frames.count)
        load_frames(loader);
    dm_reader_choose_frames(reader, &(struct dm_frame_list){0});
    dm_map_finish(&loader->frames, NULL);
    dm_map_finish(&loader->shaders, NULL);
    dm_map_finish(&loader->places, NULL);
}

void dm_inspection_load(struct dm_inspection *inspection, struct dm_reader *reader,
                        const struct dm_frame_list *frames)
{
    *inspection = (struct dm_inspection){.reader = reader};
    load(&(struct loader){.inspection = inspection, .chosen = frames});
}

void dm_inspection_load_frame(struct dm_inspection *inspection, struct dm_reader *reader, uint32_t frame)
{
    *inspection = (struct dm_inspection){.reader = reader};
    const struct dm_frame_list chosen = {1, {{frame, frame}}};
    struct loader loader = {.inspection = inspection, .chosen = &chosen};
    get_frame(&loader, frame);
    load(&loader);
}

static void finish_frame(struct dm_inspected_frame *frame)
{
    DM_EACH (draw, &frame->draws) {
        free(draw->record);
        free(draw->properties.items);
    }
    DM_EACH (pass, &frame->passes)
        free(pass->draws.items);
    free(frame->draws.items);
    free(frame->passes.items);
    free(frame->blobs.items);
    free(frame->properties.items);
}

void dm_inspection_finish(struct dm_inspection *inspection)
{
    DM_EACH (frame, &inspection->frames)
        finish_frame(frame);
    DM_EACH (shader, &inspection->shaders)
        free(shader->places.items);
    free(inspection->frames.items);
    dm_gaps_finish(&inspection->gaps);
    free(inspection->shaders.items);
    free(inspection->statistics.items);
    dm_map_finish(&inspection->inspected, NULL);
}

const char *dm_inspection_property(const struct dm_inspection *inspection,
                                   const struct dm_inspected_draw *draw, const char *key)
{
    DM_EACH (property, &draw->properties) {
        if (!strcmp(text(inspection, property->key), key))
            return text(inspection, property->value);
    }
    return "";
}

const struct dm_inspected_shader *dm_inspection_shader(const struct dm_inspection *inspection, const char *id)
{
    DM_EACH (shader, &inspection->shaders) {
        if (!strcmp(shader->id, id))
            return shader;
    }
    return NULL;
}

void *dm_inspection_code(const struct dm_inspection *inspection, const char *id, struct dm_error *error)
{
    const struct dm_inspected_shader *shader = dm_inspection_shader(inspection, id);
    if (!shader || !shader->has_code)
        dm_error_set(error, "the capture does not hold its code, which only run --inspect stores");
    else if (!shader->code.size)
        dm_error_set(error, "its code was left out: %s", text(inspection, shader->code.note));
    else
        return dm_blob_load(inspection->reader, &shader->code, error);
    return NULL;
}

void dm_inspection_source(const struct dm_inspection *inspection, const char *id, struct dm_source *source)
{
    static const struct dm_inspected_shader unknown;
    const struct dm_inspected_shader *shader = dm_inspection_shader(inspection, id);
    shader = shader ? shader : &unknown;
    struct dm_error error;
    void *bytes = dm_inspection_code(inspection, id, &error);
    const struct dm_shader_code code = {id, shader->code.kind == DM_BLOB_SPIRV, bytes, shader->code.size};
    dm_source_init(source, &code, shader->places.items, shader->places.count);
    if (!bytes)
        source->absence = error;
    free(bytes);
}
