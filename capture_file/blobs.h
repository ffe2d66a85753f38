/* Loads the bytes of a blob that a reader has handed out, at any time until it is closed. */
#pragma once

#include "capture_file/reader.h"

/* `blob->size` bytes and a NUL, which the caller frees. NULL on failure. */
void *dm_blob_load(const struct dm_reader *reader, const struct dm_capture_blob *blob,
                   struct dm_error *error);
/* dm_blob_span() pixels each way, which the caller frees. NULL on failure. */
uint32_t *dm_blob_pixels(const struct dm_reader *reader, const struct dm_capture_blob *blob,
                         struct dm_error *error);
