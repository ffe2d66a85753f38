#include "tests/inspect/inspected.h"

#include "capture_file/blobs.h"
/* After the prototypes, which this header would hide. */
#include "layer/vulkan/core/compat.h"

struct inspected inspected;

static void forget(void)
{
    free(inspected.blobs.items);
    free(inspected.properties.items);
    inspected = (struct inspected){0};
}

int inspect_teardown(void **state)
{
    forget();
    unsetenv("DRAWMETER_INSPECT");
    unsetenv("DRAWMETER_INSPECT_MEMORY");
    return capture_teardown(state);
}

void inspect_start_instance(struct app *app, const char *frames, struct options options)
{
    remove(capture_path("c.dmc"));
    setenv("DRAWMETER_INSPECT", frames, 1);
    options.no_extension = true;
    /* Validation 1.3.239 does not know frame boundaries, and would drop them before we saw them. */
    options.no_validation |= validation_is_above() && !getenv("DM_TEST_VALIDATION_IS_CURRENT");
    app_start_instance(app, options);
}

void inspect_start_device(struct app *app)
{
    struct dm_frame_boundary feature = {DM_STRUCTURE_TYPE_FRAME_BOUNDARY_FEATURES, app->options.device_chain,
                                        VK_TRUE};
    const char **free_place = app->options.extensions;
    while (*free_place)
        free_place++;
    *free_place = DM_FRAME_BOUNDARY_EXTENSION_NAME;
    app->options.device_chain = &feature;
    app_start_device(app);
    app->options.device_chain = NULL;
    paint_layout = layout_create(app, VK_NULL_HANDLE);
}

void inspect_start(struct app *app, const char *frames)
{
    inspect_start_instance(app, frames, (struct options){0});
    inspect_start_device(app);
}

void inspect_read_file(void)
{
    forget();
    capture_read_file("c.dmc", 0);
    dm_reader_rewind(captured.reader);
    for (struct dm_entries entries; dm_reader_next(captured.reader, &entries);) {
        for (uint32_t i = 0; i < entries.count; i++) {
            const void *entry = dm_entry_at(&entries, i);
            if (entries.type == DM_BLOCK_BLOB)
                assert_true(DM_PUSH(&inspected.blobs, *(const struct dm_capture_blob *)entry));
            if (entries.type == DM_BLOCK_PROPERTIES)
                assert_true(DM_PUSH(&inspected.properties, *(const struct dm_capture_property *)entry));
        }
    }
}

void inspect_read(struct app *app)
{
    app_stop(app);
    inspect_read_file();
    assert_true(dm_reader_is_finished(captured.reader));
}

uint32_t count_blobs(enum dm_blob_kind kind)
{
    uint32_t count = 0;
    DM_EACH (blob, &inspected.blobs)
        count += blob->kind == kind;
    return count;
}

const struct dm_capture_blob *picture_of(uint32_t frame, uint32_t pass)
{
    const struct dm_capture_blob *found = NULL;
    DM_EACH (blob, &inspected.blobs) {
        if (blob->kind == DM_BLOB_PICTURE && blob->frame == frame && blob->pass == pass) {
            assert_null(found);
            found = blob;
        }
    }
    if (!found)
        fail_msg("pass %u of frame %u has no picture", pass, frame);
    return found;
}

static bool is_near(uint32_t pixel, uint32_t color, int tolerance)
{
    bool is = pixel >> 24 == 255;
    for (int i = 0; i < 3; i++)
        is &= abs((int)(pixel >> 8 * i & 255) - (int)(color >> 8 * (2 - i) & 255)) <= tolerance;
    return is;
}

void assert_patch_near(const struct dm_capture_blob *picture, uint32_t inside, uint32_t outside,
                       int tolerance)
{
    struct dm_error error;
    uint32_t *pixels = picture->size ? dm_blob_pixels(captured.reader, picture, &error) : NULL;
    if (!pixels)
        fail_msg("pass %u: %s", picture->pass, picture->size ? error.message : text(picture->note));
    const uint32_t *pixel = pixels;
    for (uint32_t y = 0; y < picture->height; y += picture->scale) {
        for (uint32_t x = 0; x < picture->width; x += picture->scale, pixel++) {
            bool is_inside = x - (uint32_t)PATCH.offset.x < PATCH.extent.width &&
                             y - (uint32_t)PATCH.offset.y < PATCH.extent.height;
            if (!is_near(*pixel, is_inside ? inside : outside, tolerance))
                fail_msg("pass %u (%s) has ABGR %08x at %u, %u, not RGB %06x", picture->pass,
                         text(picture->name), *pixel, x, y, is_inside ? inside : outside);
        }
    }
    free(pixels);
}

void assert_patch(uint32_t frame, uint32_t pass, uint32_t inside, uint32_t outside)
{
    const struct dm_capture_blob *picture = picture_of(frame, pass);
    assert_patch_near(picture, inside, outside, 0);
    assert_int_equal(picture->width, CANVAS.width);
    assert_int_equal(picture->height, CANVAS.height);
    assert_int_equal(picture->scale, 1);
}

void assert_left_out(uint32_t frame, uint32_t pass, const char *reason)
{
    assert_int_equal(picture_of(frame, pass)->size, 0);
    assert_contains(text(picture_of(frame, pass)->note), reason);
}

const char *properties_of(uint32_t frame, uint32_t position)
{
    static char all[4096];
    size_t length = 0;
    all[0] = '\0';
    DM_EACH (property, &inspected.properties) {
        if (property->frame == frame && property->position == position)
            length += (size_t)snprintf(all + length, sizeof(all) - length, "%s=%s|", text(property->key),
                                       text(property->value));
    }
    return all;
}

uint32_t perturbed_frames(void)
{
    uint32_t frames = 0;
    DM_EACH (row, &captured.rows)
        frames |= (row->record.status & DM_STATUS_PERTURBED ? 1U : 0) << row->record.frame;
    return frames;
}
