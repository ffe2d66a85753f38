#include "capture_file/reader.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "base/arena.h"
#include "base/array.h"
#include "base/hash.h"
#include "base/map.h"

_Static_assert(sizeof(struct dm_capture_record) == 56 && sizeof(struct dm_capture_frame) == 56 &&
                   sizeof(struct dm_capture_column) == 16 && sizeof(struct dm_capture_hot_spot) == 40,
               "stored sizes never change");

_Static_assert(DM_CAPTURE_TEXT_LIMIT == 4095 && DM_CAPTURE_BLOCK_LIMIT == 4 << 20 &&
                   DM_CAPTURE_COLUMN_LIMIT == 16384,
               "the messages give these limits");

struct string {
    const char *text;
    uint32_t first; /* The lowest number that has this text. */
};

struct dm_reader {
    const char *path;
    FILE *file;
    off_t offset;
    off_t learned; /* Strings, facts and columns before this offset have been taken in. */
    const char *damage;
    bool finished, has_columns;
    DM_ARRAY(struct string) strings;
    DM_ARRAY(struct dm_capture_column) columns;
    struct dm_map by_text, facts;
    struct dm_arena arena;
    uint64_t payload[DM_CAPTURE_BLOCK_LIMIT / 8];
};

static bool damaged(struct dm_reader *reader, const char *how)
{
    reader->damage = how;
    return false;
}

static bool resolve(struct dm_reader *reader, uint32_t *string)
{
    if (DM_UNLIKELY(*string >= reader->strings.count))
        return damaged(reader, "it refers to a missing string");
    *string = reader->strings.items[*string].first;
    return true;
}

static uint32_t find_string(const struct dm_reader *reader, const char *text)
{
    uint32_t number = (uint32_t)dm_map_get(&reader->by_text, dm_hash_text(text));
    return strcmp(reader->strings.items[number].text, text) ? 0 : number;
}

static bool add_string(struct dm_reader *reader, const char *text, size_t length)
{
    struct string string = reader->strings.items[find_string(reader, text)];
    if (length && !string.first) {
        string = (struct string){dm_arena_copy(&reader->arena, text, length + 1), reader->strings.count};
        if (!string.text || !dm_map_insert(&reader->by_text, dm_hash_text(text), string.first))
            return false;
    }
    return DM_PUSH(&reader->strings, string);
}

static bool learn_strings(struct dm_reader *reader, size_t size)
{
    const char *text = (const char *)reader->payload, *end = text + size;
    while (text < end) {
        size_t length = strnlen(text, (size_t)(end - text));
        if (length > DM_CAPTURE_TEXT_LIMIT)
            return damaged(reader, "a string is longer than the limit of 4095 bytes");
        if (text + length == end)
            return damaged(reader, "a string has no end");
        if (!add_string(reader, text, length))
            return damaged(reader, "its strings do not fit in memory");
        text += length + 1;
    }
    return true;
}

static bool learn_facts(struct dm_reader *reader, size_t count)
{
    for (struct dm_capture_fact *fact = (void *)reader->payload; count--; fact++) {
        if (!resolve(reader, &fact->key) || !resolve(reader, &fact->value))
            return false;
        dm_map_remove(&reader->facts, fact->key);
        if (fact->key && fact->value && !dm_map_insert(&reader->facts, fact->key, fact->value))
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
        if (!resolve(reader, &column->id) || !resolve(reader, &column->description))
            return false;
        if (column->type >= DM_TYPE_COUNT)
            return damaged(reader, "a counter has an unknown type");
        if (column->unit >= DM_UNIT_END)
            column->unit = DM_UNIT_COUNT;
        if (!DM_PUSH(&reader->columns, *column))
            return damaged(reader, "its counters do not fit in memory");
    }
    reader->has_columns = true;
    return true;
}

static bool resolve_records(struct dm_reader *reader, const struct dm_entries *entries)
{
    if (!reader->has_columns)
        return damaged(reader, "records come before the list of counters");
    for (uint32_t i = 0; i < entries->count; i++) {
        struct dm_capture_record *record = (void *)dm_entry_at(entries, i);
        if (!resolve(reader, &record->name) || !resolve(reader, &record->label) ||
            !resolve(reader, &record->pass_name) || !resolve(reader, &record->pipeline) ||
            !resolve(reader, &record->shaders) || !resolve(reader, &record->command_buffer))
            return false;
        if (record->kind >= DM_RECORD_KIND_COUNT)
            record->kind = DM_RECORD_OTHER;
    }
    return true;
}

static bool resolve_hot_spots(struct dm_reader *reader, size_t count)
{
    for (struct dm_capture_hot_spot *spot = (void *)reader->payload; count--; spot++) {
        if (!resolve(reader, &spot->shader) || !resolve(reader, &spot->function) ||
            !resolve(reader, &spot->file))
            return false;
    }
    return true;
}

static size_t entry_size(const struct dm_reader *reader, uint32_t type)
{
    switch (type) {
    case DM_BLOCK_FACTS:
        return sizeof(struct dm_capture_fact);
    case DM_BLOCK_COLUMNS:
        return sizeof(struct dm_capture_column);
    case DM_BLOCK_RECORDS:
        return sizeof(struct dm_capture_record) + reader->columns.count * sizeof(union dm_value);
    case DM_BLOCK_FRAMES:
        return sizeof(struct dm_capture_frame);
    case DM_BLOCK_HOT_SPOTS:
        return sizeof(struct dm_capture_hot_spot);
    default:
        return 1;
    }
}

static bool take_in(struct dm_reader *reader, const struct dm_entries *entries)
{
    bool is_known = reader->offset < reader->learned;
    switch (entries->type) {
    case DM_BLOCK_STRINGS:
        return is_known || learn_strings(reader, entries->count);
    case DM_BLOCK_FACTS:
        return is_known || learn_facts(reader, entries->count);
    case DM_BLOCK_COLUMNS:
        return is_known || learn_columns(reader, entries->count);
    case DM_BLOCK_RECORDS:
        return resolve_records(reader, entries);
    case DM_BLOCK_HOT_SPOTS:
        return resolve_hot_spots(reader, entries->count);
    case DM_BLOCK_END:
        reader->finished = true;
        return true;
    default:
        return true;
    }
}

/* When the bytes are not all there yet, the next attempt starts at the same block. */
static bool read_bytes(struct dm_reader *reader, void *bytes, size_t size)
{
    if (fread(bytes, 1, size, reader->file) == size)
        return true;
    if (ferror(reader->file))
        return damaged(reader, "the disk could not read it");
    fseeko(reader->file, reader->offset, SEEK_SET);
    return false;
}

static bool read_block(struct dm_reader *reader, struct dm_entries *entries)
{
    struct dm_block_header header;
    if (reader->damage || reader->finished || !read_bytes(reader, &header, sizeof(header)))
        return false;
    if (header.size > DM_CAPTURE_BLOCK_LIMIT)
        return damaged(reader, "a block is larger than the limit of 4 MiB");
    size_t padded = header.size + -header.size % 8;
    if (!read_bytes(reader, reader->payload, padded))
        return false;
    if (header.checksum != dm_hash(reader->payload, header.size, header.type))
        return damaged(reader, "a checksum is wrong");
    size_t stride = entry_size(reader, header.type);
    if (header.size % stride)
        return damaged(reader, "a block holds part of an entry");

    *entries = (struct dm_entries){header.type, (uint32_t)(header.size / stride), stride, reader->payload};
    if (!take_in(reader, entries))
        return false;
    reader->offset += (off_t)(sizeof(header) + padded);
    reader->learned = DM_MAX(reader->learned, reader->offset);
    return true;
}

bool dm_reader_next(struct dm_reader *reader, struct dm_entries *entries)
{
    while (read_block(reader, entries)) {
        if (entries->count && entries->type >= DM_BLOCK_RECORDS && entries->type <= DM_BLOCK_HOT_SPOTS)
            return true;
    }
    return false;
}

void dm_reader_rewind(struct dm_reader *reader)
{
    reader->offset = sizeof(struct dm_capture_header);
    reader->finished = false;
    reader->damage = NULL;
    fseeko(reader->file, reader->offset, SEEK_SET);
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
        reader->path = dm_arena_printf(&reader->arena, "%s", path);
    if (!reader || !reader->path || !DM_PUSH(&reader->strings, (struct string){"", 0}))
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
    free(reader->strings.items);
    free(reader->columns.items);
    dm_map_finish(&reader->by_text, NULL);
    dm_map_finish(&reader->facts, NULL);
    dm_arena_finish(&reader->arena);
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
    return string < reader->strings.count ? reader->strings.items[string].text : "";
}

const char *dm_reader_fact(const struct dm_reader *reader, const char *key)
{
    return dm_reader_text(reader, (uint32_t)dm_map_get(&reader->facts, find_string(reader, key)));
}

const char *dm_record_kind_name(enum dm_record_kind kind)
{
    static const char *const names[DM_RECORD_KIND_COUNT] = {"draw",  "dispatch", "trace_rays", "transfer",
                                                            "other", "pass",     "label",      "frame"};
    return names[kind < DM_RECORD_KIND_COUNT ? kind : DM_RECORD_OTHER];
}
