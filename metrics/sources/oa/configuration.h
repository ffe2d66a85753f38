/*
 * Register configurations in the kernel. They outlive the process that uploads them, whereas a stream keeps
 * its own reference. So each is removed as soon as its stream is open, and a later crash leaves nothing.
 */
#pragma once

#include "metrics/sources/oa/unit.h"

/* Uploads the set under this GUID, in place of whatever had it. Gives the ID, or a negative errno value. */
int dm_oa_configuration_replace(const struct dm_oa_unit *unit, const struct dm_config *config,
                                const char *guid);
/* Opens a stream of the set. Gives its file, or a negative errno value. */
int dm_oa_configuration_open(const struct dm_oa_unit *unit, const struct dm_config *config, uint32_t exponent,
                             bool is_enabled);
/* Waits until the multiplexers of a new stream carry its signals. xe leaves that to its caller. */
void dm_oa_configuration_settle(void);
/* Whether a stream of the set could be opened now: 0, or a negative errno value. Only trying tells. */
int dm_oa_configuration_try(const struct dm_oa_unit *unit, const struct dm_config *config);
