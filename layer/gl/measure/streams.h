/* The stream sources of the GPU that the process's first context is on. Thread-safe. */
#pragma once

#include "metrics/selection.h"
#include "metrics/stream.h"

/* Probes on the first call, which needs a current context. */
const struct dm_probe *dm_gl_probe(void);

/* Starts the step's stream, or joins it. False while others use it with another configuration. */
bool dm_gl_stream_acquire(const struct dm_step *step);
void dm_gl_stream_release(const struct dm_step *step);
/* For a step that holds its stream. NULL if that could not be started. */
struct dm_stream *dm_gl_stream_of(const struct dm_step *step);
/* Stops the streams that nothing uses. */
void dm_gl_streams_rest(void);
