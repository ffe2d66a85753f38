/*
 * Writes a capture. Callers only fill memory: a thread of the writer's own does the writing, at least
 * every quarter of a second. If the disk falls far behind, records are dropped and counted; if it fails, one
 * warning says so and the rest is dropped. Thread-safe, and inert in the child of a fork.
 */
#pragma once

#include "capture_file/format.h"
#include "metrics/catalog.h"

struct dm_writer;

/*
 * Writes to `path` if that is new or empty, and never over another capture: it then takes the first free one
 * of name.2.ext, name.3.ext and so on. NULL on failure.
 */
struct dm_writer *dm_writer_create(const char *path, struct dm_error *error);
const char *dm_writer_path(const struct dm_writer *writer);
/* Writes what is left, and the end block. Later calls on the writer do nothing. */
void dm_writer_close(struct dm_writer *writer);
void dm_writer_destroy(struct dm_writer *writer);

/* A string's number. Memory for recognising repeats is bounded. 0 for NULL, "" and on failure. */
uint32_t dm_writer_string(struct dm_writer *writer, const char *text);
void dm_writer_fact(struct dm_writer *writer, const char *key, const char *value);
/* Once, before any record. `passes` has each column's counter pass, or DM_EVERY_PASS. */
void dm_writer_columns(struct dm_writer *writer, const struct dm_counter *const *counters,
                       const uint32_t *passes, uint32_t count);
void dm_writer_record(struct dm_writer *writer, const struct dm_capture_record *record,
                      const union dm_value *values);
void dm_writer_frame(struct dm_writer *writer, const struct dm_capture_frame *frame);
void dm_writer_hot_spot(struct dm_writer *writer, const struct dm_capture_hot_spot *spot);
