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
/* Waits, for at most `patience` nanoseconds, until all that it was given is in the file. */
void dm_writer_flush(struct dm_writer *writer, uint64_t patience);
/* For exit handlers, which a signal may have started in the middle of a call on the writer. */
bool dm_writer_is_stuck(struct dm_writer *writer, uint64_t patience);
/* Writes what is left, and the end block. Later calls on the writer do nothing. */
void dm_writer_close(struct dm_writer *writer);
/* The same for every writer of the process. exit() does this by itself. */
void dm_writers_close_all(void);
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
void dm_writer_gap(struct dm_writer *writer, const struct dm_capture_gap *gap);
void dm_writer_event(struct dm_writer *writer, const struct dm_capture_event *event);
void dm_writer_property(struct dm_writer *writer, uint32_t frame, uint32_t position, const char *key,
                        const char *value);
void dm_writer_statistic(struct dm_writer *writer, const struct dm_capture_statistic *statistic);
void dm_writer_sensor(struct dm_writer *writer, const struct dm_capture_sensor *sensor);

/* These fill in the size and coding. What they have no room for is noted as left out. NULL stores no bytes.
 */
void dm_writer_blob(struct dm_writer *writer, struct dm_capture_blob blob, const void *bytes, size_t size);
/* Packs on the caller's thread. There are dm_blob_span() pixels each way, row by row from the top. */
void dm_writer_image(struct dm_writer *writer, struct dm_capture_blob blob, const uint32_t *pixels);
