/*
 * Saves one source's raw samples, in one file per configuration. A failure is logged and ends that file;
 * measuring goes on.
 */
#pragma once

#include "metrics/source.h"

struct dm_recording;

/* Touches no file yet. NULL when memory ran out. Thread-safe once created. */
struct dm_recorder *dm_recorder_create(const char *directory, uint32_t vendor_id, uint32_t device_id);
void dm_recorder_destroy(struct dm_recorder *recorder);

/* NULL when the source is not recorded. One thread at a time uses a recording; each call accepts NULL. */
struct dm_recording *dm_recording_begin(struct dm_source *source, const struct dm_config *config);
void dm_recording_add(struct dm_recording *recording, uint64_t time, const uint64_t *deltas, uint8_t status);
void dm_recording_flush(struct dm_recording *recording);
void dm_recording_end(struct dm_recording *recording);
