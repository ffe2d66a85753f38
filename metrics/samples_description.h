/* The first chunk of a recording: all that a machine without the source's tables needs to evaluate it. */
#pragma once

#include "metrics/samples_format.h"
#include "metrics/source.h"

/* Describes every counter that the configuration's inputs suffice for, whether it was selected or not. */
void dm_samples_describe(struct dm_samples_buffer *buffer, struct dm_source *source,
                         const struct dm_config *config, uint32_t vendor_id, uint32_t device_id);
