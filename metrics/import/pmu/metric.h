/* Metrics: Linux's MetricExpr, and perfmon's Formula with its aliases. */
#pragma once

#include "metrics/import/pmu/table.h"

/* Makes an entry known, so that metrics may refer to each other in any order. */
void dm_pmu_declare_metric(struct dm_pmu_table *table, const json_t *entry, const char *unit);
/* Comes after all events and declarations. */
bool dm_pmu_import_metric(struct dm_pmu_table *table, const json_t *entry, const char *unit,
                          struct dm_error *error);
