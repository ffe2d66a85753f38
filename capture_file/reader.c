#include "capture_file/reader.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "base/hash.h"
#include "capture_file/packing.h"
#include "capture_file/texts.h"

_Static_assert(DM_CAPTURE_BLOCK_LIMIT == 4 << 20 && DM_CAPTURE_COLUMN_LIMIT == 16384,
               "the messages give these limits");

struct dm_reader {
    const char *path;
    FILE *file;
    uint32_t version;
    off_t offset;   /* Of the next block. */
    off_t position; /* Of the stream, or -1. */
    off_t learned;  /* Strings, facts and columns before this offset have been taken in. */
    const char *damage;
    bool finished, has_columns, skips_values;
    struct dm_texts texts;
    DM_ARRAY(struct dm_capture_column) columns;
    struct dm_frame_list chosen;

    struct dm_packing *packing;
    off_t unpack_from; /* The first packed block that was skipped and that the next one needs, or 0. */
    uint64_t payload[DM_CAPTURE_BLOCK_LIMIT / 8];
    uint64_t expanded[DM_CAPTURE_BLOCK_LIMIT / 8 * 2]; /* Entries that were packed, or are of version 1. */
};

static bool damaged(struct dm_reader *reader, const char *how)
{
    reader->damage = how;
    return false;
}

static bool resolve_strings(struct dm_reader *reader, const struct dm_entries *entries)
{
    struct dm_entry_layout layout = dm_entry_layout(entries->type);
    for (uint32_t i = 0; layout.string_count && i < entries->count; i++) {
        uint32_t *strings = (void *)((char *)dm_entry_at(entries, i) + layout.strings_at);
        for (unsigned j = 0; j < layout.string_count; j++) {
            if (DM_UNLIKELY(strings[j] >= reader->texts.strings.count))
                return damaged(reader, "it refers to a missing string");
            if (reader->texts.has_repeats)
                strings[j] = reader->texts.strings.items[strings[j]].first;
        }
    }
    return true;
}

static bool learn_facts(struct dm_reader *reader, size_t count)
{
    for (const struct dm_capture_fact *fact = (void *)reader->payload; count--; fact++) {
        if (!dm_texts_set_fact(&reader->texts, fact->key, fact->value))
            return damaged(reader, "its facts do not fit in memory");
    }
    return true;
}

static bool learn_columns(struct dm_reader *reader, size_t count)
{
    if (reader->has_columns)
        return damaged(reader, "it lists its counters twice");
    if (count > DM_CAPTURE_COLUMN_LIMIT)
        return damaged(reader, "it has more than 16384 counters");
    for (struct dm_capture_column *column = (void *)reader->payload; count--; column++) {
        if (column->type >= DM_TYPE_COUNT)
            return damaged(reader, "a counter has an unknown type");
        if (column->unit >= DM_UNIT_END)
            column->unit = DM_UNIT_COUNT;
        if (!DM_PUSH(&reader->columns, *column))
            return damaged(reader, "its counters do not fit in memory");
    }
    reader->packing = dm_packing_create(reader->columns.items, reader->columns.count);
    reader->has_columns = reader->packing;
    return reader->has_columns || damaged(reader, "its counters do not fit in memory");
}

/* Kinds that a later release added. */
static void tame_kinds(const struct dm_entries *entries)
{
    for (uint32_t i = 0; i < entries->count; i++) {
        struct dm_capture_record *record = (void *)dm_entry_at(entries, i);
        struct dm_capture_event *event = (void *)record;
        if (entries->type == DM_BLOCK_RECORDS && record->kind >= DM_RECORD_KIND_COUNT)
            record->kind = DM_RECORD_OTHER;
        else if (entries->type == DM_BLOCK_EVENTS && event->kind >= DM_EVENT_KIND_COUNT)
            event->kind = DM_EVENT_OTHER;
    }
}

static bool take_in(struct dm_reader *reader, const struct dm_entries *entries, off_t next)
{
    bool is_known = reader->offset < reader->learned;
    if (!resolve_strings(reader, entries))
        return false;
    switch (entries->type) {
    case DM_BLOCK_STRINGS:
        reader->damage = is_known ? NULL : dm_texts_learn(&reader->texts, entries->first, entries->count);
        return !reader->damage;
    case DM_BLOCK_FACTS:
        return is_known || learn_facts(reader, entries->count);
    case DM_BLOCK_COLUMNS:
        return is_known || learn_columns(reader, entries->count);
    case DM_BLOCK_RECORDS:
    case DM_BLOCK_EVENTS:
        tame_kinds(entries);
        return true;
    case DM_BLOCK_BLOB:
        ((struct dm_capture_blob *)entries->first)->offset = (uint64_t)next;
        return entries->count == 1 || damaged(reader, "a block does not hold one picture or shader");
    case DM_BLOCK_END:
        reader->finished = true;
        return true;
    default:
        return true;
    }
}

static size_t values_size(const struct dm_reader *reader, uint32_t type)
{
    return type == DM_BLOCK_RECORDS ? reader->columns.count * sizeof(union dm_value) : 0;
}

/* Those of version 1 get zeros for the fields that they lack. */
static bool split_entries(struct dm_reader *reader, const struct dm_block_header *header,
                          struct dm_entries *entries)
{
    struct dm_entry_layout layout = dm_entry_layout(header->type);
    size_t values = values_size(reader, header->type);
    size_t fields = reader->version == 1 ? layout.size_in_version_1 : layout.size;
    size_t stride = fields ? fields + values : 1;
    if (header->size % stride)
        return damaged(reader, "a block holds part of an entry");
    *entries = (struct dm_entries){header->type, (uint32_t)(header->size / stride), stride, reader->payload};
    if (fields == layout.size)
        return true;
    char *to = (char *)reader->expanded;
    for (uint32_t i = 0; i < entries->count; i++) {
        const char *from = dm_entry_at(entries, i);
        memset(mempcpy(to, from, fields), 0, layout.size - fields);
        to = mempcpy(to + layout.size, from + fields, values);
    }
    entries->stride = layout.size + values;
    entries->first = reader->expanded;
    return true;
}

static bool unpack(struct dm_reader *reader, const struct dm_block_header *header, struct dm_entries *entries)
{
    const struct dm_packed_records *block = (const void *)reader->payload;
    size_t stride = sizeof(struct dm_capture_record) + values_size(reader, DM_BLOCK_RECORDS);
    if (header->size < sizeof(*block) || block->count > DM_CAPTURE_BLOCK_LIMIT / stride)
        return damaged(reader, "a block is larger than the limit of 4 MiB");
    *entries = (struct dm_entries){DM_BLOCK_RECORDS, block->count, stride, reader->expanded};
    struct dm_cursor cursor = {(const uint8_t *)(block + 1), (const uint8_t *)block + header->size, false};
    dm_packing_begin(reader->packing, block);
    for (uint32_t i = 0; i < block->count; i++) {
        if (!dm_unpack_record(reader->packing, &cursor, (void *)dm_entry_at(entries, i),
                              !reader->skips_values))
            return damaged(reader, "a record cannot be decoded");
    }
    return true;
}

static off_t length_of(const struct dm_block_header *header)
{
    return (off_t)(sizeof(*header) + header->size + -header->size % 8);
}

/* False, with no damage, when the bytes are not all there yet. */
static bool read_at(struct dm_reader *reader, off_t offset, void *bytes, size_t size)
{
    if (offset != reader->position)
        fseeko(reader->file, offset, SEEK_SET);
    bool is_whole = fread_unlocked(bytes, 1, size, reader->file) == size;
    reader->position = is_whole ? offset + (off_t)size : -1;
    return is_whole || (ferror(reader->file) && damaged(reader, "the disk could not read it"));
}

static bool read_block_header(struct dm_reader *reader, off_t offset, struct dm_block_header *header)
{
    return read_at(reader, offset, header, sizeof(*header)) &&
           (header->size <= DM_CAPTURE_BLOCK_LIMIT ||
            damaged(reader, "a block is larger than the limit of 4 MiB"));
}

static bool read_payload(struct dm_reader *reader, off_t offset, const struct dm_block_header *header)
{
    return read_at(reader, offset + (off_t)sizeof(*header), reader->payload,
                   (size_t)length_of(header) - sizeof(*header)) &&
           (header->checksum == dm_hash(reader->payload, header->size, header->type) ||
            damaged(reader, "a checksum is wrong"));
}

/* Decodes the skipped blocks that the present one builds on. */
static bool catch_up(struct dm_reader *reader)
{
    struct dm_block_header header;
    struct dm_entries unused;
    for (; reader->unpack_from && reader->unpack_from < reader->offset;
         reader->unpack_from += length_of(&header)) {
        if (!read_block_header(reader, reader->unpack_from, &header) ||
            (header.type == DM_BLOCK_PACKED_RECORDS &&
             !(read_payload(reader, reader->unpack_from, &header) && unpack(reader, &header, &unused))))
            return false;
    }
    reader->unpack_from = 0;
    return true;
}

/* Whether the block holds only frames that were not chosen. It notes how far back to catch up from. */
static bool skips(struct dm_reader *reader, const struct dm_block_header *header)
{
    struct dm_packed_records block;
    if (!reader->chosen.count || header->size < sizeof(block) ||
        !read_at(reader, reader->offset + (off_t)sizeof(*header), &block, sizeof(block)))
        return false;
    bool is_skipped = !dm_frame_list_count(&reader->chosen, block.lowest_frame, block.highest_frame);
    if (block.starts_afresh || (is_skipped && !reader->unpack_from))
        reader->unpack_from = reader->offset;
    return is_skipped;
}

static bool read_block(struct dm_reader *reader, struct dm_entries *entries)
{
    struct dm_block_header header;
    if (reader->damage || reader->finished || !read_block_header(reader, reader->offset, &header))
        return false;
    bool is_packed = header.type == DM_BLOCK_PACKED_RECORDS;
    if ((is_packed || header.type == DM_BLOCK_RECORDS) && !reader->has_columns)
        return damaged(reader, "records come before the list of counters");
    off_t next = reader->offset + length_of(&header);
    *entries = (struct dm_entries){0};
    if (header.type == DM_BLOCK_BYTES || (is_packed && skips(reader, &header))) {
        if (!read_at(reader, next - 1, reader->payload, 1))
            return false;
    } else if ((is_packed && !catch_up(reader)) || !read_payload(reader, reader->offset, &header) ||
               !(is_packed ? unpack : split_entries)(reader, &header, entries) ||
               !take_in(reader, entries, next)) {
        return false;
    }
    reader->offset = next;
    reader->learned = DM_MAX(reader->learned, next);
    return true;
}

bool dm_reader_next(struct dm_reader *reader, struct dm_entries *entries)
{
    while (read_block(reader, entries)) {
        if (entries->count && entries->type >= DM_BLOCK_RECORDS && dm_entry_layout(entries->type).size)
            return true;
    }
    return false;
}

void dm_reader_choose_frames(struct dm_reader *reader, const struct dm_frame_list *frames)
{
    reader->chosen = *frames;
}

void dm_reader_skip_values(struct dm_reader *reader)
{
    reader->skips_values = true;
}

int dm_reader_descriptor(const struct dm_reader *reader)
{
    return fileno(reader->file);
}

uint32_t dm_reader_version(const struct dm_reader *reader)
{
    return reader->version;
}

const char *dm_reader_path(const struct dm_reader *reader)
{
    return reader->path;
}

void dm_reader_rewind(struct dm_reader *reader)
{
    reader->offset = sizeof(struct dm_capture_header);
    reader->finished = reader->skips_values = false;
    reader->damage = NULL;
    reader->unpack_from = 0;
    if (reader->packing)
        dm_packing_begin(reader->packing, &(struct dm_packed_records){.starts_afresh = true});
}

static bool read_header(struct dm_reader *reader, struct dm_error *error)
{
    const char *path = reader->path;
    struct stat status;
    if (!stat(path, &status) && !S_ISREG(status.st_mode))
        return DM_FAIL(error, "%s is not a capture: it is %s", path,
                       S_ISDIR(status.st_mode) ? "a directory" : "not a regular file");
    reader->file = fopen(path, "rbe");
    if (!reader->file)
        return DM_FAIL(error, "cannot read %s: %m", path);

    struct dm_capture_header header;
    size_t size = fread(&header, 1, sizeof(header), reader->file);
    if (!size)
        return DM_FAIL(error, "%s is empty", path);
    if (size < sizeof(header) || memcmp(header.magic, DM_CAPTURE_MAGIC, sizeof(header.magic)) != 0 ||
        !header.version)
        return DM_FAIL(error, "%s is not a Drawmeter capture", path);
    reader->version = header.version;
    if (header.version > DM_CAPTURE_VERSION)
        return DM_FAIL(error, "%s has format version %u, from a newer Drawmeter; this one reads version %d",
                       path, header.version, DM_CAPTURE_VERSION);
    return true;
}

static bool read_preamble(struct dm_reader *reader, struct dm_error *error)
{
    dm_reader_rewind(reader);
    struct dm_entries entries;
    while (dm_reader_next(reader, &entries) && !reader->has_columns)
        continue;
    if (!reader->has_columns && reader->damage)
        return DM_FAIL(error, "%s is damaged at byte %jd: %s", reader->path, (intmax_t)reader->offset,
                       reader->damage);
    if (!reader->has_columns)
        return DM_FAIL(error, "%s holds no measurements: it ends before its list of counters", reader->path);
    dm_reader_rewind(reader);
    return true;
}

struct dm_reader *dm_reader_open(const char *path, struct dm_error *error)
{
    struct dm_reader *reader = calloc(1, sizeof(*reader));
    if (reader)
        reader->path = dm_arena_printf(&reader->texts.arena, "%s", path);
    if (!reader || !reader->path || !dm_texts_init(&reader->texts))
        (void)DM_FAIL_MEMORY(error);
    else if (read_header(reader, error) && read_preamble(reader, error))
        return reader;
    dm_reader_close(reader);
    return NULL;
}

void dm_reader_close(struct dm_reader *reader)
{
    if (!reader)
        return;
    if (reader->file)
        fclose(reader->file);
    free(reader->columns.items);
    free(reader->packing);
    dm_texts_finish(&reader->texts);
    free(reader);
}

bool dm_reader_is_finished(const struct dm_reader *reader)
{
    return reader->finished;
}

bool dm_reader_is_damaged(const struct dm_reader *reader)
{
    return reader->damage;
}

void dm_reader_warn(const struct dm_reader *reader)
{
#define WARN(format, ...) fprintf(stderr, "drawmeter: warning: %s " format "\n", reader->path, __VA_ARGS__)
    fflush(stdout);
    if (reader->damage)
        WARN("is damaged at byte %jd: %s; only what comes before was read", (intmax_t)reader->offset,
             reader->damage);
    else if (!reader->finished)
        WARN("is unfinished: its program is still running, was killed or ran out of disk; "
             "its first %jd bytes were read",
             (intmax_t)reader->offset);
    unsigned long long dropped = strtoull(dm_reader_fact(reader, "dropped"), NULL, 10);
    if (dropped)
        WARN("lacks %llu records, which were dropped because the disk was too slow", dropped);
    unsigned long long passes = strtoull(dm_reader_fact(reader, "passes"), NULL, 10);
    if (passes > 1)
        WARN("has counters that need %llu passes, which rotate across frames: "
             "each frame has values for only some of them",
             passes);
#undef WARN
}

double dm_reader_progress(const struct dm_reader *reader)
{
    struct stat status;
    if (fstat(fileno(reader->file), &status) || status.st_size <= reader->offset)
        return 1;
    return (double)reader->offset / (double)status.st_size;
}

const struct dm_capture_column *dm_reader_columns(const struct dm_reader *reader, uint32_t *count)
{
    *count = reader->columns.count;
    return reader->columns.items;
}

int dm_reader_find_column(const struct dm_reader *reader, const char *id)
{
    for (uint32_t i = 0; i < reader->columns.count; i++) {
        if (!strcmp(dm_reader_text(reader, reader->columns.items[i].id), id))
            return (int)i;
    }
    return -1;
}

const char *dm_reader_text(const struct dm_reader *reader, uint32_t string)
{
    return string < reader->texts.strings.count ? reader->texts.strings.items[string].text : "";
}

const char *dm_reader_fact(const struct dm_reader *reader, const char *key)
{
    return dm_reader_text(reader, dm_texts_fact(&reader->texts, key));
}
