#include "capture_file/blobs.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/hash.h"
#include "capture_file/pixels.h"

static void *refuse(const struct dm_reader *reader, const struct dm_capture_blob *blob, const char *how,
                    struct dm_error *error)
{
    dm_error_set(error, "%s is damaged at byte %" PRIu64 ": a picture or shader %s", dm_reader_path(reader),
                 blob->offset, how);
    return NULL;
}

void *dm_blob_load(const struct dm_reader *reader, const struct dm_capture_blob *blob, struct dm_error *error)
{
    char *bytes = blob->size <= DM_CAPTURE_BLOB_LIMIT ? malloc((size_t)blob->size + 1) : NULL;
    if (!bytes)
        return refuse(reader, blob, "is too large", error);
    int file = dm_reader_descriptor(reader);
    off_t offset = (off_t)blob->offset;
    struct dm_block_header header;
    for (size_t done = 0; done < blob->size; done += header.size) {
        bool is_whole =
            pread(file, &header, sizeof(header), offset) == sizeof(header) && header.type == DM_BLOCK_BYTES &&
            header.size && header.size <= blob->size - done &&
            pread(file, bytes + done, header.size, offset + (off_t)sizeof(header)) == (ssize_t)header.size;
        if (!is_whole || header.checksum != dm_hash(bytes + done, header.size, header.type)) {
            free(bytes);
            return refuse(reader, blob, is_whole ? "has a wrong checksum" : "is cut short", error);
        }
        offset += (off_t)(sizeof(header) + header.size + -header.size % 8);
    }
    bytes[blob->size] = '\0';
    return bytes;
}

uint32_t *dm_blob_pixels(const struct dm_reader *reader, const struct dm_capture_blob *blob,
                         struct dm_error *error)
{
    uint32_t width = dm_blob_span(blob, blob->width);
    uint64_t count = (uint64_t)width * dm_blob_span(blob, blob->height);
    if (count > DM_CAPTURE_BLOB_LIMIT / sizeof(uint32_t))
        return refuse(reader, blob, "is too large", error);
    void *bytes = dm_blob_load(reader, blob, error);
    if (!bytes || (blob->coding == DM_BLOB_PLAIN && blob->size == count * sizeof(uint32_t)))
        return bytes;
    uint32_t *pixels = blob->coding == DM_BLOB_PACKED ? malloc((size_t)count * sizeof(*pixels) + 1) : NULL;
    bool is_right = pixels && dm_pixels_unpack(bytes, blob->size, width, (size_t)count, pixels);
    free(bytes);
    if (is_right)
        return pixels;
    free(pixels);
    return refuse(reader, blob, "cannot be decoded", error);
}
