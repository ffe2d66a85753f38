#include "cli/inspection/image.h"

#include <png.h>

#include "base/array.h"
#include "capture_file/blobs.h"
#include "cli/command.h"

bool dm_image_read(struct dm_image *image, struct dm_reader *reader, const struct dm_capture_blob *blob,
                   struct dm_error *error)
{
    *image = (struct dm_image){.x = blob->x, .y = blob->y, .scale = DM_MAX(blob->scale, 1)};
    if (dm_blob_is_left_out(blob))
        return DM_FAIL(error, "%s", blob->note ? dm_reader_text(reader, blob->note) : "no reason was given");
    if (!blob->size)
        return true;
    image->pixels = dm_blob_pixels(reader, blob, error);
    if (!image->pixels)
        return false;
    image->width = dm_blob_span(blob, blob->width);
    image->height = dm_blob_span(blob, blob->height);
    return true;
}

static uint32_t average(const struct dm_image *image, uint32_t left, uint32_t top, uint32_t side)
{
    uint64_t sums[4] = {0}, count = 0;
    for (uint32_t y = top; y < top + side && y < image->height; y++) {
        for (uint32_t x = left; x < left + side && x < image->width; x++, count++) {
            for (int channel = 0; channel < 4; channel++)
                sums[channel] += image->pixels[(size_t)y * image->width + x] >> 8 * channel & 0xff;
        }
    }
    uint32_t color = 0;
    for (int channel = 0; count && channel < 4; channel++)
        color |= (uint32_t)((sums[channel] + count / 2) / count) << 8 * channel;
    return color;
}

void dm_image_shrink(struct dm_image *image, uint32_t longest)
{
    uint32_t factor = (DM_MAX(image->width, image->height) + longest - 1) / longest;
    if (factor < 2)
        return;
    uint32_t width = (image->width + factor - 1) / factor, height = (image->height + factor - 1) / factor;
    /* In place: each result lands before every pixel that is still to be read. */
    for (uint32_t y = 0; y < height; y++) {
        for (uint32_t x = 0; x < width; x++)
            image->pixels[(size_t)y * width + x] = average(image, x * factor, y * factor, factor);
    }
    *image = (struct dm_image){width, height, image->x, image->y, image->scale * factor, image->pixels};
}

void *dm_image_png(const struct dm_image *image, bool keeps_alpha, size_t *size, struct dm_error *error)
{
    png_image png = {.version = PNG_IMAGE_VERSION,
                     .width = image->width,
                     .height = image->height,
                     .format = keeps_alpha ? PNG_FORMAT_RGBA : PNG_FORMAT_RGB};
    size_t count = (size_t)image->width * image->height, channels = PNG_IMAGE_PIXEL_CHANNELS(png.format);
    if (!count) {
        dm_error_set(error, "it has no pixels");
        return NULL;
    }
    uint8_t *samples = dm_cli_need(malloc(count * channels));
    for (size_t i = 0; i < count; i++) {
        for (size_t channel = 0; channel < channels; channel++)
            samples[i * channels + channel] = (uint8_t)(image->pixels[i] >> 8 * channel);
    }
    png_alloc_size_t room = PNG_IMAGE_PNG_SIZE_MAX(png);
    void *bytes = dm_cli_need(malloc(room));
    if (!png_image_write_to_memory(&png, bytes, &room, false, samples, 0, NULL)) {
        dm_error_set(error, "libpng cannot encode it: %s", png.message);
        free(bytes);
        bytes = NULL;
    }
    free(samples);
    *size = room;
    return bytes;
}

struct dm_coverage dm_image_coverage(const struct dm_image *footprint)
{
    struct dm_coverage coverage = {0};
    for (size_t i = 0; i < (size_t)footprint->width * footprint->height; i++) {
        coverage.pixels += footprint->pixels[i] != 0;
        coverage.fragments += footprint->pixels[i];
    }
    uint64_t area = (uint64_t)footprint->scale * footprint->scale;
    return (struct dm_coverage){coverage.pixels * area, coverage.fragments * area};
}
