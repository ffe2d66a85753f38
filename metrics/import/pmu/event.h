/* Events of Linux's pmu-events JSON and of Intel's perfmon JSON. */
#pragma once

#include "metrics/import/pmu/table.h"

enum {
    DM_PMU_NAME_LIMIT = 200
};

/* `unit` is the entry's, or for a core event the kind of core that the mapfile gives. */
bool dm_pmu_import_event(struct dm_pmu_table *table, const json_t *entry, const char *unit,
                         struct dm_error *error);
/* The counters that an event may use, where its file does not say. */
const char *dm_pmu_usual_counters(const char *pmu);
