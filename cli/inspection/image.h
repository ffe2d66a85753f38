/* Pictures and footprints in memory, and PNG. */
#pragma once

#include "capture_file/reader.h"

struct dm_image {
    uint32_t width, height; /* Of `pixels`. */
    /* Its top left in the target, and how many of the target's pixels one of its own stands for, each way. */
    uint32_t x, y, scale;
    /* Row by row from the top: colours with red in the low byte, or a footprint's counts. The caller frees
     * them. */
    uint32_t *pixels;
};

/* A picture or a footprint. The error of one that was left out is its reason. An empty footprint is 0 by 0.
 */
bool dm_image_read(struct dm_image *image, struct dm_reader *reader, const struct dm_capture_blob *blob,
                   struct dm_error *error);
/* Averages colours by a whole factor, until neither side is longer than `longest`. */
void dm_image_shrink(struct dm_image *image, uint32_t longest);
/* The caller frees the bytes. A target's alpha is seldom opacity, so it is kept only when asked for. */
void *dm_image_png(const struct dm_image *image, bool keeps_alpha, size_t *size, struct dm_error *error);

/* In the target's pixels, so an estimate for a footprint that was scaled down. */
struct dm_coverage {
    uint64_t pixels, fragments;
};

struct dm_coverage dm_image_coverage(const struct dm_image *footprint);

/* A footprint with no size, box or note is of a draw that shaded nothing. */
static inline bool dm_blob_is_left_out(const struct dm_capture_blob *blob)
{
    return !blob->size && (blob->kind != DM_BLOB_FOOTPRINT || blob->note || blob->width);
}
