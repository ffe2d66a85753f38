#include "capture_file/output.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/array.h"
#include "base/hash.h"
#include "base/log.h"
#include "base/thread.h"
#include "capture_file/paths.h"

enum {
    FRESH_START =
        1 << 18, /* Records. A reader that skips ahead decodes at most this many that it does not want. */
    BUFFER_BYTES = 1 << 19, /* Holds the largest packed block. */
    POLL_MILLISECONDS = 50,
};

bool dm_output_open(struct dm_output *output, const char *path, struct dm_error *error)
{
    output->buffer = malloc(BUFFER_BYTES);
    output->file = output->buffer ? dm_capture_claim(output->path, path, error) : -1;
    struct stat status;
    if (output->file >= 0 && !fstat(output->file, &status)) {
        output->device = status.st_dev;
        output->inode = status.st_ino;
    }
    return output->buffer ? output->file >= 0 : DM_FAIL_MEMORY(error);
}

/* A program may close every descriptor, and open a file of its own under our number. */
static bool is_ours(const struct dm_output *output)
{
    struct stat status;
    return !fstat(output->file, &status) && status.st_dev == output->device && status.st_ino == output->inode;
}

void dm_output_let_go(struct dm_output *output)
{
    if (is_ours(output))
        close(output->file);
    output->file = -1;
}

void dm_output_close(struct dm_output *output)
{
    dm_output_let_go(output);
    free(output->packing);
    free(output->buffer);
    output->packing = NULL;
    output->buffer = NULL;
}

static bool stop(const struct dm_output *output, const char *reason)
{
    dm_warn("capture has stopped: cannot write %s: %s", output->path, reason);
    return false;
}

/* The thread blocks every signal, so SIGXFSZ and SIGPIPE never reach the host. */
static bool write_bytes(const struct dm_output *output, const void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        if (!is_ours(output))
            return stop(output, "the program closed it");
        ssize_t written = write(output->file, (const char *)bytes + done, size - done);
        if (written > 0)
            done += (size_t)written;
        else if (errno != EINTR && errno != EAGAIN)
            return stop(output, strerror(errno));
        else if (output->deadline && dm_now() > output->deadline)
            return stop(output, "its reader has stalled");
        else
            poll(&(struct pollfd){.fd = output->file, .events = POLLOUT}, 1, POLL_MILLISECONDS);
    }
    return true;
}

bool dm_output_header(struct dm_output *output)
{
    struct dm_capture_header header = {DM_CAPTURE_MAGIC, DM_CAPTURE_VERSION, 0};
    return write_bytes(output, &header, sizeof(header));
}

static size_t seal(struct dm_block_header *header)
{
    header->checksum = dm_hash(header + 1, header->size, header->type);
    return dm_words_for(sizeof(*header) + header->size) * 8;
}

static bool drain(struct dm_output *output)
{
    size_t size = output->filled;
    output->filled = 0;
    return write_bytes(output, output->buffer, size);
}

static bool put(struct dm_output *output, const void *bytes, size_t size)
{
    if (output->filled + size > BUFFER_BYTES && !drain(output))
        return false;
    if (size > BUFFER_BYTES)
        return write_bytes(output, bytes, size);
    memcpy(output->buffer + output->filled, bytes, size);
    output->filled += size;
    return true;
}

static bool put_plain_record(struct dm_output *output, const void *record)
{
    struct dm_block_header header = {DM_BLOCK_RECORDS, (uint32_t)output->stride,
                                     dm_hash(record, output->stride, DM_BLOCK_RECORDS)};
    return put(output, &header, sizeof(header)) && put(output, record, output->stride);
}

/* Packs one block's worth at the end of the buffer, and gives the first record that it left. */
static const char *pack_block(struct dm_output *output, const char *records, const char *end)
{
    struct dm_block_header *header = (void *)(output->buffer + output->filled);
    struct dm_packed_records *block = (void *)(header + 1);
    if (output->packed_count >= FRESH_START)
        output->packed_count = 0;
    *block = (struct dm_packed_records){.lowest_frame = UINT32_MAX,
                                        .starts_afresh = !output->packed_count,
                                        .time_column = output->time_column};
    dm_packing_begin(output->packing, block);
    uint8_t *at = (uint8_t *)(block + 1);
    for (uint8_t *next; records < end && at < (uint8_t *)block + DM_BLOCK_TARGET;
         records += output->stride, at = next) {
        const struct dm_capture_record *record = (const void *)records;
        next = dm_pack_record(output->packing, record, at);
        if (!next)
            break;
        block->count++;
        block->lowest_frame = DM_MIN(block->lowest_frame, record->frame);
        block->highest_frame = DM_MAX(block->highest_frame, record->frame);
    }
    *header = (struct dm_block_header){DM_BLOCK_PACKED_RECORDS, (uint32_t)(at - (uint8_t *)block), 0};
    memset(at, 0, -header->size % 8);
    output->filled += block->count ? seal(header) : 0;
    output->packed_count += block->count;
    return records;
}

static bool put_records(struct dm_output *output, const char *records, const char *end)
{
    while (records < end) {
        if (output->filled + (size_t)2 * DM_BLOCK_TARGET + dm_packing_limit(output->packing) > BUFFER_BYTES &&
            !drain(output))
            return false;
        const char *left = pack_block(output, records, end);
        if (left == records && !put_plain_record(output, records))
            return false;
        records = left == records ? records + output->stride : left;
    }
    return true;
}

/* Without memory for packing, records go out plain. */
static void learn_columns(struct dm_output *output, const struct dm_block_header *header)
{
    const struct dm_capture_column *columns = (const void *)(header + 1);
    uint32_t count = header->size / sizeof(*columns);
    output->stride = sizeof(struct dm_capture_record) + count * sizeof(union dm_value);
    output->packing = dm_packing_create(columns, count);
    for (output->time_column = 0; output->time_column < count; output->time_column++) {
        if (columns[output->time_column].unit == DM_UNIT_NANOSECONDS)
            break;
    }
}

bool dm_output_blocks(struct dm_output *output, uint64_t *words, size_t count)
{
    bool works = true;
    for (size_t at = 0; works && at < count;) {
        struct dm_block_header *header = (void *)&words[at];
        const char *payload = (const char *)(header + 1);
        if (header->type == DM_BLOCK_COLUMNS)
            learn_columns(output, header);
        if (header->type == DM_BLOCK_RECORDS && output->packing)
            works = put_records(output, payload, payload + header->size);
        else
            works = put(output, header, seal(header));
        at += dm_words_for(sizeof(*header) + header->size);
    }
    return works && drain(output);
}
