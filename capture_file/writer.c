#include "capture_file/writer.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/hash.h"
#include "base/log.h"
#include "base/thread.h"
#include "capture_file/paths.h"

enum {
    BLOCK_BYTES = 1 << 16,   /* Bounds what a cut file loses. */
    EAGER_BYTES = 1 << 20,   /* A backlog of this size is written at once. */
    BACKLOG_BYTES = 1 << 25, /* Past it records are dropped, and past twice it everything. */
    KNOWN_STRINGS = 1 << 16,
    STRING_PROBES = 8,
};
#define WRITE_PERIOD (200 * DM_MILLISECOND)

/* Whole blocks, lacking only their checksums. In words, which keeps them aligned and padded. */
struct blocks {
    DM_ARRAY(uint64_t) words;
    uint32_t last; /* Where the newest block starts. */
};

/* Strings are written first, so they precede their use without splitting blocks of records. */
struct backlog {
    struct blocks strings, entries;
};

struct known_string {
    uint64_t hash;
    uint32_t number;
};

struct dm_writer {
    struct dm_writer *next;
    unsigned generation;
    int file;
    pthread_t thread;
    struct dm_lock lock;
    pthread_cond_t wake;
    bool closing, failed, has_columns;
    struct backlog backlog;
    uint32_t column_count, string_count;
    uint64_t dropped, dropped_written;
    char path[PATH_MAX];
    struct known_string known[KNOWN_STRINGS];
};

static struct dm_lock open_lock;
static struct dm_writer *open_writers;
/* Rises in the child of a fork, where older writers have no thread and their locks may be held. */
static unsigned generation;

static size_t words_for(size_t bytes)
{
    return (bytes + 7) / 8;
}

static size_t backlog_bytes(const struct dm_writer *writer)
{
    return ((size_t)writer->backlog.strings.words.count + writer->backlog.entries.words.count) * 8;
}

/* Room for one entry, in the newest block if that has the same type. NULL when there is none. */
static void *append(struct dm_writer *writer, enum dm_block_type type, size_t size)
{
    struct blocks *blocks = type == DM_BLOCK_STRINGS ? &writer->backlog.strings : &writer->backlog.entries;
    struct dm_block_header *header;
    size_t before = backlog_bytes(writer);
    if (before > (type == DM_BLOCK_RECORDS ? BACKLOG_BYTES : 2 * BACKLOG_BYTES) ||
        size > DM_CAPTURE_BLOCK_LIMIT)
        return NULL;
    /* The file ends unfinished, rather than going on without a column's name or a frame. */
    if (!DM_RESERVE(&blocks->words, words_for(sizeof(*header) + size))) {
        dm_warn("capture has stopped: out of memory");
        writer->failed = true;
        return NULL;
    }

    header = (void *)&blocks->words.items[blocks->last];
    if (!blocks->words.count || header->type != type || header->size + size > BLOCK_BYTES) {
        blocks->last = blocks->words.count;
        header = (void *)&blocks->words.items[blocks->last];
        *header = (struct dm_block_header){.type = type};
    }
    char *entry = (char *)(header + 1) + header->size;
    header->size += (uint32_t)size;
    memset(entry + size, 0, -header->size % 8);
    blocks->words.count = blocks->last + (uint32_t)words_for(sizeof(*header) + header->size);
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

/* Only the writer's thread writes. It blocks every signal, so SIGXFSZ and SIGPIPE never reach the host. */
static bool write_bytes(const struct dm_writer *writer, const void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t written = write(writer->file, (const char *)bytes + done, size - done);
        if (written < 0 && errno == EINTR)
            continue;
        if (written <= 0) {
            dm_warn("capture has stopped: cannot write %s: %m", writer->path);
            return false;
        }
        done += (size_t)written;
    }
    return true;
}

static bool write_blocks(const struct dm_writer *writer, struct blocks *blocks)
{
    size_t count = blocks->words.count;
    for (size_t at = 0; at < count;) {
        struct dm_block_header *header = (void *)&blocks->words.items[at];
        header->checksum = dm_hash(header + 1, header->size, header->type);
        at += words_for(sizeof(*header) + header->size);
    }
    blocks->words.count = blocks->last = 0;
    return write_bytes(writer, blocks->words.items, count * 8);
}

static void free_backlog(struct backlog *backlog)
{
    free(backlog->strings.words.items);
    free(backlog->entries.words.items);
    *backlog = (struct backlog){0};
}

static void *write_until_closed(void *argument)
{
    struct dm_writer *writer = argument;
    struct dm_capture_header header = {DM_CAPTURE_MAGIC, DM_CAPTURE_VERSION, 0};
    struct backlog taken = {0};
    bool works = write_bytes(writer, &header, sizeof(header));
    /* The first pause is short, so that a program that dies early still leaves its columns. */
    uint64_t pause = WRITE_PERIOD / 10;
    for (bool is_last = false; works && !is_last; pause = WRITE_PERIOD) {
        dm_lock(&writer->lock, DM_LOCK_WRITER);
        if (!writer->closing && backlog_bytes(writer) < EAGER_BYTES)
            dm_await(&writer->wake, &writer->lock, dm_deadline(pause));
        note_dropped(writer);
        struct backlog emptied = taken;
        taken = writer->backlog;
        writer->backlog = emptied;
        is_last = writer->closing;
        works = !writer->failed;
        dm_unlock(&writer->lock, DM_LOCK_WRITER);
        works = works && write_blocks(writer, &taken.strings) && write_blocks(writer, &taken.entries);
    }
    struct dm_block_header end = {DM_BLOCK_END, 0, dm_hash("", 0, DM_BLOCK_END)};
    works = works && write_bytes(writer, &end, sizeof(end));

    dm_lock(&writer->lock, DM_LOCK_WRITER);
    writer->failed = !works;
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
    pthread_cond_signal(&writer->wake);
    dm_unlock(&writer->lock, DM_LOCK_WRITER);
    pthread_join(writer->thread, NULL);
    close(writer->file);
}

static void forget_writers(void)
{
    generation++;
    open_writers = NULL;
    open_lock = (struct dm_lock){0};
}

__attribute__((constructor)) static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, forget_writers);
}

/* After the layer's other destructors. A signal handler may call exit() with a lock held, hence the limit. */
__attribute__((destructor(101))) static void close_writers(void)
{
    if (!dm_try_lock(&open_lock, DM_LOCK_FILES, 2 * DM_SECOND))
        return;
    for (; open_writers; open_writers = open_writers->next) {
        if (dm_try_lock(&open_writers->lock, DM_LOCK_WRITER, 2 * DM_SECOND))
            finish(open_writers);
    }
    dm_unlock(&open_lock, DM_LOCK_FILES);
}

struct dm_writer *dm_writer_create(const char *path, struct dm_error *error)
{
    struct dm_writer *writer = calloc(1, sizeof(*writer));
    if (!writer) {
        (void)DM_FAIL_MEMORY(error);
        return NULL;
    }
    writer->generation = generation;
    writer->file = dm_capture_claim(writer->path, path, error);
    if (writer->file >= 0 && dm_thread_start(&writer->thread, "drawmeter-file", write_until_closed, writer)) {
        dm_lock(&open_lock, DM_LOCK_FILES);
        writer->next = open_writers;
        open_writers = writer;
        dm_unlock(&open_lock, DM_LOCK_FILES);
        return writer;
    }
    if (writer->file >= 0) {
        dm_error_set(error, "cannot start a thread to write %s", writer->path);
        close(writer->file);
    }
    free(writer);
    return NULL;
}

const char *dm_writer_path(const struct dm_writer *writer)
{
    return writer->path;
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
