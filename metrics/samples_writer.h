/*
 * Saves one source's raw samples, in one file per configuration. A failure is logged and ends that file;
 * measuring goes on.
 */
#pragma once

#include "metrics/source.h"

struct dm_samples_file;

/* Touches no file yet. NULL when memory ran out. Thread-safe once created. */
struct dm_samples_folder *dm_samples_folder_create(const char *directory, uint32_t vendor_id,
                                                   uint32_t device_id);
void dm_samples_folder_destroy(struct dm_samples_folder *folder);

/* NULL when the source is not recorded. One thread at a time uses a file; each call accepts NULL. */
struct dm_samples_file *dm_samples_file_begin(struct dm_source *source, const struct dm_config *config);
void dm_samples_file_add(struct dm_samples_file *file, uint64_t time, const uint64_t *deltas, uint8_t status);
void dm_samples_file_flush(struct dm_samples_file *file);
void dm_samples_file_end(struct dm_samples_file *file);
