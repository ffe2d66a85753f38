/* Reads a capture block by block, in memory that does not grow with its records. */
#pragma once

#include <stddef.h>

#include "base/error.h"
#include "capture_file/entries.h"
#include "capture_file/frame_list.h"

struct dm_reader;

/* One block's entries. They stay valid until the next call. */
struct dm_entries {
    enum dm_block_type type; /* Records, frames, hot spots, or from gaps to blob. */
    uint32_t count;
    size_t stride;
    const void *first;
};

/* Reads up to the columns. NULL on failure; the error names the file. */
struct dm_reader *dm_reader_open(const char *path, struct dm_error *error);
void dm_reader_close(struct dm_reader *reader);

/* False at the end of what is whole so far. A file that is still growing may be asked again. */
bool dm_reader_next(struct dm_reader *reader, struct dm_entries *entries);
/* Lets it skip records of other frames, undecoded. Some still come, and so does every other entry. */
void dm_reader_choose_frames(struct dm_reader *reader, const struct dm_frame_list *frames);
/* Until the next rewind, records' values and times may be anything, which saves decoding them. */
void dm_reader_skip_values(struct dm_reader *reader);
/* Goes back to the first record, for a second pass. Strings and facts stay. */
void dm_reader_rewind(struct dm_reader *reader);
/* Whether the writer's end block has been read. */
bool dm_reader_is_finished(const struct dm_reader *reader);
/* Whether reading has stopped at damage, so that waiting for more is useless. */
bool dm_reader_is_damaged(const struct dm_reader *reader);
/* After the last block: warns if the file is unfinished or damaged, dropped records, or rotates passes. */
void dm_reader_warn(const struct dm_reader *reader);
uint32_t dm_reader_version(const struct dm_reader *reader);
const char *dm_reader_path(const struct dm_reader *reader);
int dm_reader_descriptor(const struct dm_reader *reader);
/* From 0 to 1. */
double dm_reader_progress(const struct dm_reader *reader);

const struct dm_capture_column *dm_reader_columns(const struct dm_reader *reader, uint32_t *count);
/* The column's position, or -1. */
int dm_reader_find_column(const struct dm_reader *reader, const char *id);
/* The application's raw bytes, valid until close. In entries, equal text always has the same number. */
const char *dm_reader_text(const struct dm_reader *reader, uint32_t string);
/* "" when absent. */
const char *dm_reader_fact(const struct dm_reader *reader, const char *key);

static inline const void *dm_entry_at(const struct dm_entries *entries, uint32_t index)
{
    return (const char *)entries->first + index * entries->stride;
}

static inline const union dm_value *dm_record_values(const struct dm_capture_record *record)
{
    return (const union dm_value *)(record + 1);
}

/* False when the column was not measured in this record's counter pass. */
static inline bool dm_record_has(const struct dm_capture_record *record,
                                 const struct dm_capture_column *column)
{
    return column->pass == DM_EVERY_PASS || column->pass == record->counter_pass;
}
