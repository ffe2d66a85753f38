/* --format png: each inspected pass's picture and maps. */
#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

#include "base/number.h"
#include "cli/command.h"
#include "cli/export/export.h"
#include "cli/inspection/heat_map.h"
#include "cli/output_file.h"
#include "cli/text.h"

struct album {
    const struct dm_inspection *inspection;
    const char *directory;
    struct dm_arena paths;
    struct dm_error error; /* Of writing, which ends the export. */
};

static bool make_directory(struct album *album, const char *path)
{
    return !mkdir(path, 0777) || errno == EEXIST ||
           DM_FAIL(&album->error, "cannot make %s: %s", path, strerror(errno));
}

/* Frees the pixels. */
static bool save(struct album *album, const char *path, struct dm_image *image, const char *caption)
{
    size_t size;
    char safe[DM_TEXT_SIZE];
    void *png = dm_image_png(image, false, &size, &album->error);
    bool is_saved =
        png ? dm_output_file_save(path, png, size, &album->error) : DM_FAIL_IN(&album->error, "%s", path);
    if (is_saved)
        printf("%s: %" PRIu32 "x%" PRIu32 ", %s\n", path, image->width, image->height,
               dm_text_terminal(safe, caption));
    free(png);
    free(image->pixels);
    return is_saved;
}

static bool save_picture(struct album *album, const struct dm_inspected_pass *pass, const char *stem)
{
    struct dm_reader *reader = album->inspection->reader;
    const struct dm_capture_blob *blob = &pass->picture;
    const char *path = dm_cli_need(dm_arena_printf(&album->paths, "%s.png", stem));
    struct dm_error why = {"the capture has no picture of this pass"};
    struct dm_image image;
    if (!pass->has_picture || !dm_image_read(&image, reader, blob, &why)) {
        dm_cli_warn("%s is left out: %s", path, why.message);
        return true;
    }
    return save(album, path, &image,
                dm_cli_need(dm_arena_printf(&album->paths, "%s%s%s", dm_reader_text(reader, blob->name),
                                            blob->note ? ", " : "", dm_reader_text(reader, blob->note))));
}

static bool save_map(struct album *album, const struct dm_inspected_pass *pass, const char *stem,
                     enum dm_heat heat)
{
    bool is_cost = heat == DM_HEAT_COST;
    const char *path =
        dm_cli_need(dm_arena_printf(&album->paths, "%s-%s.png", stem, is_cost ? "cost" : "overdraw"));
    struct dm_heat_map map;
    struct dm_error why;
    if (!dm_heat_map_compose(&map, album->inspection, pass, heat, &why)) {
        dm_cli_warn("%s is left out: %s", path, why.message);
        return true;
    }
    if (map.missing_draws)
        dm_cli_warn("%s lacks %" PRIu32 " of the pass's draws, for want of a footprint%s", path,
                    map.missing_draws, is_cost ? " or a clean time" : "");
    if (map.is_perturbed)
        dm_cli_warn("%s has the inspected frame's own times, which are perturbed: no clean frame near it has "
                    "these draws",
                    path);
    enum dm_unit unit = is_cost ? DM_UNIT_NANOSECONDS : DM_UNIT_COUNT;
    return save(album, path, &map.image,
                dm_words("mean %s, highest %s, white from %s%s", dm_quantity(map.mean, unit).text,
                         dm_quantity(map.maximum, unit).text,
                         dm_quantity(map.legend[DM_LEGEND_STOPS - 1].value, unit).text,
                         dm_is_opengl(album->inspection->reader) ? ", from changed pixels" : "")
                    .text);
}

static bool save_frame(struct album *album, const struct dm_inspected_frame *frame)
{
    const char *folder =
        dm_cli_need(dm_arena_printf(&album->paths, "%s/frame-%" PRIu32, album->directory, frame->number));
    if (!frame->passes.count)
        dm_cli_warn("frame %" PRIu32 " has no render pass, and so no picture", frame->number);
    else if (!make_directory(album, folder))
        return false;
    DM_EACH (pass, &frame->passes) {
        /* Each queue numbers its own passes. */
        struct dm_words queue = pass->queue == frame->passes.items[0].queue
                                    ? dm_words("%s", "")
                                    : dm_words("queue-%" PRIu32 "-", pass->queue);
        const char *stem = dm_cli_need(
            dm_arena_printf(&album->paths, "%s/%spass-%" PRIu32, folder, queue.text, pass->number));
        if (!save_picture(album, pass, stem) || !save_map(album, pass, stem, DM_HEAT_OVERDRAW) ||
            !save_map(album, pass, stem, DM_HEAT_COST))
            return false;
    }
    return true;
}

int dm_export_pictures(struct dm_export *export, const char *directory)
{
    struct dm_inspection inspection;
    dm_export_inspection(export, &inspection);
    struct album album = {.inspection = &inspection, .directory = directory};
    bool is_saved = inspection.frames.count
                        ? make_directory(&album, directory)
                        : DM_FAIL(&album.error, "%s has no inspected frame%s; capture one with run --inspect",
                                  dm_reader_path(export->reader), export->frames.count ? " among those" : "");
    DM_EACH (frame, &inspection.frames)
        is_saved = is_saved && save_frame(&album, frame);
    dm_arena_finish(&album.paths);
    dm_inspection_finish(&inspection);
    return is_saved ? DM_EXIT_OK : dm_cli_fail("%s", album.error.message);
}
