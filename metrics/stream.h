/* A running stream source: its sampler, the thread that polls it, and its timeline. Thread-safe. */
#pragma once

#include "metrics/source.h"

struct dm_stream;

/* A stream source's open hardware. One thread at a time calls it. */
struct dm_sampler {
    /*
     * Hands over, through dm_stream_add, the samples that have arrived; hardware that is sampled on
     * demand takes one now. It is called once at the start, then every `period`, and early whenever a
     * result is waiting for a sample. It may block: no caller of the stream waits for it.
     */
    void (*poll)(struct dm_sampler *sampler, struct dm_stream *stream);
    void (*stop)(struct dm_sampler *sampler);
    uint64_t period; /* Nanoseconds. */
};

/* Has taken its first sample when it returns. NULL on failure. */
struct dm_stream *dm_stream_start(struct dm_source *source, const struct dm_config *config,
                                  struct dm_error *error);
void dm_stream_stop(struct dm_stream *stream);

/* For samplers. `deltas` has one value per input of the configuration; see dm_timeline_add. */
void dm_stream_add(struct dm_stream *stream, uint64_t time, const uint64_t *deltas, uint8_t status);

/* Times are CLOCK_MONOTONIC nanoseconds. When the answer is no, the sampler is polled at once. */
bool dm_stream_has_reached(struct dm_stream *stream, uint64_t time);
void dm_stream_sum(struct dm_stream *stream, uint64_t begin, uint64_t end, struct dm_deltas *deltas);
