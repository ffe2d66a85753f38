#include "capture_file/writer.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/hash.h"
#include "base/log.h"
#include "base/thread.h"
#include "capture_file/output.h"
#include "capture_file/pixels.h"

enum {
    EAGER_BYTES = 1 << 20,   /* A backlog of this size is written at once. */
    BACKLOG_BYTES = 1 << 25, /* Past it records are dropped, and past twice it everything. */
    BLOB_BACKLOG_BYTES = 1 << 26,
    BLOB_PART_BYTES = 1 << 20,
    KNOWN_STRINGS = 1 << 16,
    STRING_PROBES = 8,
};
#define WRITE_PERIOD (200 * DM_MILLISECOND)
#define PATIENCE (2 * DM_SECOND)

/* Whole blocks, lacking only their checksums. In words, which keeps them aligned and padded. */
struct blocks {
    DM_ARRAY(uint64_t) words;
    uint32_t last; /* Where the newest block starts. */
};

/* Strings are written first, so they precede their use without splitting blocks of records. */
struct backlog {
    struct blocks strings, entries, blobs;
};

struct known_string {
    uint64_t hash;
    uint32_t number;
};

struct dm_writer {
    struct dm_writer *next;
    unsigned generation;
    struct dm_output output;
    pthread_t thread;
    struct dm_lock lock;
    pthread_cond_t wake;
    uint64_t rounds_begun, rounds_ended, round_wanted;
    bool closing, failed, has_columns;
    struct backlog backlog;
    uint32_t column_count, string_count;
    uint64_t dropped, dropped_written;
    struct known_string known[KNOWN_STRINGS];
};

static struct dm_lock open_lock;
static struct dm_writer *open_writers;
/* Rises in the child of a fork, where older writers have no thread and their locks may be held. */
static unsigned generation;

static size_t backlog_bytes(const struct dm_writer *writer)
{
    return ((size_t)writer->backlog.strings.words.count + writer->backlog.entries.words.count) * 8;
}

/* Room for one entry, in the newest block if that has the same type. NULL when there is none. */
static void *append(struct dm_writer *writer, enum dm_block_type type, size_t size)
{
    bool is_blob = type == DM_BLOCK_BLOB || type == DM_BLOCK_BYTES;
    struct blocks *blocks = type == DM_BLOCK_STRINGS ? &writer->backlog.strings
                            : is_blob                ? &writer->backlog.blobs
                                                     : &writer->backlog.entries;
    struct dm_block_header *header;
    size_t before = backlog_bytes(writer);
    if (before > (type == DM_BLOCK_RECORDS ? BACKLOG_BYTES : 2 * BACKLOG_BYTES) ||
        size > DM_CAPTURE_BLOCK_LIMIT)
        return NULL;
    /* The file ends unfinished, rather than going on without a column's name or a frame. */
    if (!DM_RESERVE(&blocks->words, dm_words_for(sizeof(*header) + size))) {
        dm_warn("capture has stopped: out of memory");
        writer->failed = true;
        return NULL;
    }

    header = (void *)&blocks->words.items[blocks->last];
    if (!blocks->words.count || is_blob || header->type != type || header->size + size > DM_BLOCK_TARGET) {
        blocks->last = blocks->words.count;
        header = (void *)&blocks->words.items[blocks->last];
        *header = (struct dm_block_header){.type = type};
    }
    char *entry = (char *)(header + 1) + header->size;
    header->size += (uint32_t)size;
    memset(entry + size, 0, -header->size % 8);
    blocks->words.count = blocks->last + (uint32_t)dm_words_for(sizeof(*header) + header->size);
    if (before < EAGER_BYTES && backlog_bytes(writer) >= EAGER_BYTES)
        pthread_cond_signal(&writer->wake);
    return entry;
}

static bool append_copy(struct dm_writer *writer, enum dm_block_type type, const void *entry, size_t size)
{
    void *room = append(writer, type, size);
    return room && memcpy(room, entry, size);
}

static uint32_t number_string(struct dm_writer *writer, const char *text)
{
    size_t length = text ? strnlen(text, DM_CAPTURE_TEXT_LIMIT) : 0;
    if (!length)
        return 0;

    uint64_t hash = dm_hash(text, length, 0);
    struct known_string *slot = NULL;
    for (unsigned probe = 0; probe < STRING_PROBES; probe++) {
        struct known_string *known = &writer->known[(hash + probe) % KNOWN_STRINGS];
        if (known->hash == hash)
            return known->number;
        if (!slot || known->number < slot->number)
            slot = known;
    }
    char *room = writer->string_count < UINT32_MAX ? append(writer, DM_BLOCK_STRINGS, length + 1) : NULL;
    if (!room)
        return 0;
    memcpy(room, text, length);
    room[length] = '\0';
    *slot = (struct known_string){hash, ++writer->string_count};
    return slot->number;
}

static bool append_fact(struct dm_writer *writer, const char *key, const char *value)
{
    struct dm_capture_fact fact;
    fact.key = number_string(writer, key);
    fact.value = number_string(writer, value);
    return fact.key && append_copy(writer, DM_BLOCK_FACTS, &fact, sizeof(fact));
}

static void note_dropped(struct dm_writer *writer)
{
    char count[24];
    snprintf(count, sizeof(count), "%" PRIu64, writer->dropped);
    if (writer->dropped != writer->dropped_written && append_fact(writer, "dropped", count))
        writer->dropped_written = writer->dropped;
}

static bool write_blocks(struct dm_writer *writer, struct blocks *blocks)
{
    size_t count = blocks->words.count;
    blocks->words.count = blocks->last = 0;
    return dm_output_blocks(&writer->output, blocks->words.items, count);
}

static void free_backlog(struct backlog *backlog)
{
    free(backlog->strings.words.items);
    free(backlog->entries.words.items);
    free(backlog->blobs.words.items);
    *backlog = (struct backlog){0};
}

static void *write_until_closed(void *argument)
{
    struct dm_writer *writer = argument;
    struct backlog taken = {0};
    bool works = dm_output_header(&writer->output);
    /* The first pause is short, so that a program that dies early still leaves its columns. */
    uint64_t pause = WRITE_PERIOD / 10;
    for (bool is_last = false; works && !is_last; pause = WRITE_PERIOD) {
        dm_lock(&writer->lock, DM_LOCK_WRITER);
        writer->rounds_ended = writer->rounds_begun;
        if (!writer->closing && backlog_bytes(writer) < EAGER_BYTES &&
            writer->round_wanted <= writer->rounds_begun)
            dm_await(&writer->wake, &writer->lock, dm_deadline(pause));
        writer->rounds_begun++;
        note_dropped(writer);
        struct backlog emptied = taken;
        taken = writer->backlog;
        writer->backlog = emptied;
        is_last = writer->closing;
        works = !writer->failed;
        dm_unlock(&writer->lock, DM_LOCK_WRITER);
        works = works && write_blocks(writer, &taken.strings) && write_blocks(writer, &taken.entries) &&
                write_blocks(writer, &taken.blobs);
        free(taken.blobs.words.items);
        taken.blobs = (struct blocks){0};
    }
    uint64_t end[] = {DM_BLOCK_END, 0};
    works = works && dm_output_blocks(&writer->output, end, DM_COUNT_OF(end));

    dm_lock(&writer->lock, DM_LOCK_WRITER);
    writer->failed = !works;
    writer->rounds_ended = UINT64_MAX;
    free_backlog(&writer->backlog);
    dm_unlock(&writer->lock, DM_LOCK_WRITER);
    free_backlog(&taken);
    return NULL;
}

/* Locks the writer, unless it takes nothing any more. */
static bool enter(struct dm_writer *writer)
{
    if (!writer || writer->generation != generation)
        return false;
    dm_lock(&writer->lock, DM_LOCK_WRITER);
    if (!writer->closing && !writer->failed)
        return true;
    dm_unlock(&writer->lock, DM_LOCK_WRITER);
    return false;
}

/* Both locks are held, and the writer's is released. */
static void finish(struct dm_writer *writer)
{
    writer->closing = true;
    writer->output.deadline = dm_deadline(PATIENCE);
    pthread_cond_signal(&writer->wake);
    dm_unlock(&writer->lock, DM_LOCK_WRITER);
    pthread_join(writer->thread, NULL);
    dm_output_close(&writer->output);
}

/* A descriptor that stayed open in the child would keep the file locked. */
static void forget_writers(void)
{
    generation++;
    for (; open_writers; open_writers = open_writers->next)
        dm_output_let_go(&open_writers->output);
    open_lock = (struct dm_lock){0};
}

__attribute__((constructor)) static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, forget_writers);
}

/* A signal handler may call exit() with a lock held, hence the limit. */
void dm_writers_close_all(void)
{
    if (!dm_try_lock(&open_lock, DM_LOCK_FILES, PATIENCE))
        return;
    for (; open_writers; open_writers = open_writers->next) {
        if (dm_try_lock(&open_writers->lock, DM_LOCK_WRITER, PATIENCE))
            finish(open_writers);
    }
    dm_unlock(&open_lock, DM_LOCK_FILES);
}

/* After the layer's other destructors. */
__attribute__((destructor(101))) static void close_writers(void)
{
    dm_writers_close_all();
}

struct dm_writer *dm_writer_create(const char *path, struct dm_error *error)
{
    struct dm_writer *writer = calloc(1, sizeof(*writer));
    if (!writer) {
        (void)DM_FAIL_MEMORY(error);
        return NULL;
    }
    writer->generation = generation;
    bool is_open = dm_output_open(&writer->output, path, error);
    if (is_open && dm_thread_start(&writer->thread, "drawmeter-file", write_until_closed, writer)) {
        dm_lock(&open_lock, DM_LOCK_FILES);
        writer->next = open_writers;
        open_writers = writer;
        dm_unlock(&open_lock, DM_LOCK_FILES);
        return writer;
    }
    if (is_open)
        dm_error_set(error, "cannot start a thread to write %s", writer->output.path);
    dm_output_close(&writer->output);
    free(writer);
    return NULL;
}

const char *dm_writer_path(const struct dm_writer *writer)
{
    return writer->output.path;
}

/* It polls: a signal handler may call exit() here, and a waiter that never returns would jam a condition. */
static void await_round(struct dm_writer *writer, uint64_t patience)
{
    uint64_t wanted = writer->round_wanted = writer->rounds_begun + 1, deadline = dm_deadline(patience);
    pthread_cond_signal(&writer->wake);
    for (unsigned pauses = 0; writer->rounds_ended < wanted && dm_now() < deadline;) {
        dm_unlock(&writer->lock, DM_LOCK_WRITER);
        dm_back_off(&pauses);
        dm_lock(&writer->lock, DM_LOCK_WRITER);
    }
}

bool dm_writer_is_stuck(struct dm_writer *writer, uint64_t patience)
{
    return dm_lock_is_stuck(&writer->lock, DM_LOCK_WRITER, patience);
}

void dm_writer_flush(struct dm_writer *writer, uint64_t patience)
{
    if (!enter(writer))
        return;
    await_round(writer, patience);
    dm_unlock(&writer->lock, DM_LOCK_WRITER);
}

void dm_writer_close(struct dm_writer *writer)
{
    dm_lock(&open_lock, DM_LOCK_FILES);
    for (struct dm_writer **link = &open_writers; *link; link = &(*link)->next) {
        if (*link == writer) {
            *link = writer->next;
            dm_lock(&writer->lock, DM_LOCK_WRITER);
            finish(writer);
            break;
        }
    }
    dm_unlock(&open_lock, DM_LOCK_FILES);
}

void dm_writer_destroy(struct dm_writer *writer)
{
    dm_writer_close(writer);
    if (writer && writer->generation == generation && writer->closing)
        free(writer);
}

uint32_t dm_writer_string(struct dm_writer *writer, const char *text)
{
    if (!text || !*text || !enter(writer))
        return 0;
    uint32_t number = number_string(writer, text);
    dm_unlock(&writer->lock, DM_LOCK_WRITER);
    return number;
}

void dm_writer_fact(struct dm_writer *writer, const char *key, const char *value)
{
    if (!enter(writer))
        return;
    append_fact(writer, key, value);
    dm_unlock(&writer->lock, DM_LOCK_WRITER);
}

void dm_writer_columns(struct dm_writer *writer, const struct dm_counter *const *counters,
                       const uint32_t *passes, uint32_t count)
{
    if (!enter(writer))
        return;
    struct dm_capture_column *columns =
        writer->has_columns ? NULL : append(writer, DM_BLOCK_COLUMNS, count * sizeof(*columns));
    for (uint32_t i = 0; columns && i < count; i++) {
        const struct dm_counter_info *info = &counters[i]->info;
        columns[i] = (struct dm_capture_column){
            .pass = passes[i], .unit = info->unit, .type = info->type, .flags = info->flags};
        columns[i].id = number_string(writer, info->id);
        columns[i].description = number_string(writer, info->description);
    }
    if (columns) {
        writer->has_columns = true;
        writer->column_count = count;
    }
    dm_unlock(&writer->lock, DM_LOCK_WRITER);
}

void dm_writer_record(struct dm_writer *writer, const struct dm_capture_record *record,
                      const union dm_value *values)
{
    if (!enter(writer))
        return;
    size_t size = writer->column_count * sizeof(*values);
    char *room = writer->has_columns ? append(writer, DM_BLOCK_RECORDS, sizeof(*record) + size) : NULL;
    if (room)
        memcpy(room, record, sizeof(*record));
    else
        writer->dropped++;
    if (room && size)
        memcpy(room + sizeof(*record), values, size);
    dm_unlock(&writer->lock, DM_LOCK_WRITER);
}

static void add_entry(struct dm_writer *writer, enum dm_block_type type, const void *entry, size_t size)
{
    if (!enter(writer))
        return;
    append_copy(writer, type, entry, size);
    dm_unlock(&writer->lock, DM_LOCK_WRITER);
}

void dm_writer_frame(struct dm_writer *writer, const struct dm_capture_frame *frame)
{
    add_entry(writer, DM_BLOCK_FRAMES, frame, sizeof(*frame));
}

void dm_writer_hot_spot(struct dm_writer *writer, const struct dm_capture_hot_spot *spot)
{
    add_entry(writer, DM_BLOCK_HOT_SPOTS, spot, sizeof(*spot));
}

void dm_writer_gap(struct dm_writer *writer, const struct dm_capture_gap *gap)
{
    add_entry(writer, DM_BLOCK_GAPS, gap, sizeof(*gap));
}

void dm_writer_event(struct dm_writer *writer, const struct dm_capture_event *event)
{
    add_entry(writer, DM_BLOCK_EVENTS, event, sizeof(*event));
}

void dm_writer_statistic(struct dm_writer *writer, const struct dm_capture_statistic *statistic)
{
    add_entry(writer, DM_BLOCK_STATISTICS, statistic, sizeof(*statistic));
}

void dm_writer_sensor(struct dm_writer *writer, const struct dm_capture_sensor *sensor)
{
    add_entry(writer, DM_BLOCK_SENSORS, sensor, sizeof(*sensor));
}

void dm_writer_property(struct dm_writer *writer, uint32_t frame, uint32_t position, const char *key,
                        const char *value)
{
    struct dm_capture_property property = {frame, position, dm_writer_string(writer, key),
                                           dm_writer_string(writer, value)};
    add_entry(writer, DM_BLOCK_PROPERTIES, &property, sizeof(property));
}

static bool has_room_for_blob(const struct dm_writer *writer, size_t size)
{
    size_t waiting = (size_t)writer->backlog.blobs.words.count * 8;
    return !waiting || waiting + size <= BLOB_BACKLOG_BYTES;
}

void dm_writer_blob(struct dm_writer *writer, struct dm_capture_blob blob, const void *bytes, size_t size)
{
    if (!enter(writer))
        return;
    size = bytes ? size : 0;
    if (size && !has_room_for_blob(writer, size))
        await_round(writer, PATIENCE);
    const char *refusal = size > DM_CAPTURE_BLOB_LIMIT               ? "it is too large"
                          : size && !has_room_for_blob(writer, size) ? "the disk was too slow"
                                                                     : NULL;
    if (!writer->closing && !writer->failed) {
        blob.note = refusal ? number_string(writer, refusal) : blob.note;
        blob.size = refusal ? 0 : (uint32_t)size;
        blob.offset = 0;
        bool works = append_copy(writer, DM_BLOCK_BLOB, &blob, sizeof(blob));
        for (size_t done = 0; works && done < blob.size; done += BLOB_PART_BYTES)
            works = append_copy(writer, DM_BLOCK_BYTES, (const char *)bytes + done,
                                DM_MIN(size - done, (size_t)BLOB_PART_BYTES));
    }
    dm_unlock(&writer->lock, DM_LOCK_WRITER);
}

void dm_writer_image(struct dm_writer *writer, struct dm_capture_blob blob, const uint32_t *pixels)
{
    uint32_t width = dm_blob_span(&blob, blob.width);
    size_t count = pixels ? (size_t)width * dm_blob_span(&blob, blob.height) : 0, size = 0;
    uint8_t *packed = count ? dm_pixels_pack(pixels, width, count, &size) : NULL;
    blob.coding = packed ? DM_BLOB_PACKED : DM_BLOB_PLAIN;
    dm_writer_blob(writer, blob, packed ? (const void *)packed : pixels,
                   packed ? size : count * sizeof(*pixels));
    free(packed);
}
