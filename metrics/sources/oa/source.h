/* What the two routes to the OA unit have in common as sources. */
#pragma once

#include "metrics/sources/oa/unit.h"

#define DM_OA_SOURCE_NAME "oa"

struct dm_oa_access {
    struct dm_oa_unit unit;
    _Atomic bool is_locked;
};

/* False while another device of this process has the lock, or any program has a stream. */
bool dm_oa_try_lock(struct dm_oa_access *access);
/* Adds the source, which hides the driver's counters, and says so in a finding. */
void dm_oa_offer(struct dm_probe *probe, struct dm_source *source, const struct dm_oa_unit *unit,
                 const char *route);

/* The stream route. */
void dm_oa_probe(struct dm_probe *probe);
