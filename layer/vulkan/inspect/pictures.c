#include "layer/vulkan/inspect/pictures.h"

#include <string.h>

#include "base/thread.h"
#include "layer/vulkan/inspect/formats.h"
#include "layer/vulkan/inspect/results.h"

struct note {
    char text[512];
};

static void add_note(struct note *note, const char *clause)
{
    size_t length = strlen(note->text);
    snprintf(note->text + length, sizeof(note->text) - length, "%s%s", length ? "; " : "", clause);
}

static struct note describe(const struct dm_read *read, const struct dm_texel *texel, struct dm_shades shades)
{
    struct note note = {""};
    char clause[256];
    if (read->staging.scale > 1) {
        snprintf(clause, sizeof(clause), "scaled down to 1/%u, to fit the setting inspect_memory",
                 read->staging.scale);
        add_note(&note, clause);
    }
    if (texel->is_depth) {
        snprintf(clause, sizeof(clause), "depth, from %s (black) to %s (white)",
                 dm_decimal(shades.black).text, dm_decimal(shades.white).text);
        add_note(&note, clause);
    }
    if (shades.is_clamped)
        add_note(&note, texel->numeric == DM_NUMERIC_UINT || texel->numeric == DM_NUMERIC_SINT
                            ? "values outside 0 to 255 are clamped"
                            : "values outside 0 to 1 are clamped");
    if (read->origin.surface.layers > 1)
        add_note(&note, "the first of its layers");
    return note;
}

/* False when memory ran out. */
static bool write_picture(struct dm_writer *writer, struct dm_capture_blob blob, const struct dm_read *read)
{
    struct dm_texel texel = dm_texel_of(read->origin.surface.format);
    blob.scale = read->staging.scale;
    struct dm_texel_rows rows = {dm_staging_bytes(&read->staging), blob.width,
                                 dm_blob_span(&blob, blob.height), blob.scale};
    size_t count = (size_t)dm_blob_span(&blob, blob.width) * rows.count;
    uint32_t *pixels = count ? calloc(count, sizeof(*pixels)) : NULL;
    if (!pixels)
        return false;
    blob.note =
        dm_writer_string(writer, describe(read, &texel, dm_texels_convert(&texel, rows, pixels)).text);
    dm_writer_image(writer, blob, pixels);
    free(pixels);
    /* Or every picture of the frame would be in memory twice. */
    dm_writer_flush(writer, 50 * DM_MILLISECOND);
    return true;
}

void dm_pictures_pass_harvested(struct dm_reading *reading, const struct dm_part *part, uint32_t index,
                                struct dm_record_place place)
{
    struct dm_writer *writer = reading->device->writer;
    const struct dm_read *read = dm_results_find(reading->execution, part, DM_READ_PICTURE, index);
    if (!read && dm_notes_of(part->recording))
        read = dm_results_take_resumed(reading->execution);
    struct dm_capture_blob blob = {
        .kind = DM_BLOB_PICTURE, .frame = place.frame, .position = place.position, .pass = place.pass};
    if (read && read->origin.surface.image) {
        blob.width = read->origin.surface.extent.width;
        blob.height = read->origin.surface.extent.height;
        blob.name = dm_writer_string(writer, dm_format_name(read->origin.surface.format).text);
    }
    if (read && !read->refusal && write_picture(writer, blob, read))
        return;
    const char *lack = dm_notes_of(part->recording) ? "memory ran out" : DM_NOT_NOTED;
    blob.note = dm_writer_string(writer, read && read->refusal ? read->refusal : lack);
    dm_writer_blob(writer, blob, NULL, 0);
}
