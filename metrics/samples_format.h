/*
 * The file that holds a stream's raw samples; docs/guides/recordings.md describes it. After the magic and the
 * version come chunks: the description first, then samples. Inside a chunk every number is LEB128.
 */
#pragma once

#include "base/array.h"
#include "base/hash.h"

#define DM_SAMPLES_MAGIC "DMSAMPLE"

enum {
    DM_SAMPLES_MAGIC_SIZE = 8,
    DM_SAMPLES_VERSION = 1,
    DM_SAMPLES_CHUNK_LIMIT = 16 << 20,
    /* Beside a sample's dm_status bits: the stream started here, so no interval ends at it. */
    DM_SAMPLE_STARTS_RUN = 64,
};

/* Little-endian. */
struct dm_samples_chunk {
    uint32_t size, checksum;
};

static inline uint32_t dm_samples_checksum(const void *bytes, size_t size)
{
    return (uint32_t)dm_hash(bytes, size, 0);
}

/* A chunk's contents, being written. A zeroed one is empty and valid. */
struct dm_samples_buffer {
    DM_ARRAY(uint8_t) bytes;
    bool failed; /* Memory ran out. */
};

static inline void dm_samples_put(struct dm_samples_buffer *buffer, uint64_t number)
{
    for (; number >= 0x80; number >>= 7)
        buffer->failed |= !DM_PUSH(&buffer->bytes, (uint8_t)(number | 0x80));
    buffer->failed |= !DM_PUSH(&buffer->bytes, (uint8_t)number);
}
