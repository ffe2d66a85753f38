/* CSV for a run of OA reports: a row for each pair of neighbours, with every counter of their set. */
#pragma once

#include "metrics/selection.h"
#include "metrics/sources/oa/tables.h"

/* Zeroed, it can be finished. */
struct dm_oa_rows {
    struct dm_source source;
    enum dm_oa_format format;
    uint64_t frequency;
    struct dm_catalog catalog;
    struct dm_selection *selection;
    union dm_value *results;

    bool has_previous;
    uint8_t previous[DM_OA_REPORT_LIMIT];
    uint64_t ticks; /* From the first report to the previous one. */
    uint8_t status; /* Of the next row. */
};

/* Prints the heading. `frequency` is that of the reports' timestamps. */
bool dm_oa_rows_start(struct dm_oa_rows *rows, const struct dm_oa_tables *tables, const struct dm_oa_set *set,
                      enum dm_oa_format format, uint64_t frequency, struct dm_error *error);
void dm_oa_rows_add(struct dm_oa_rows *rows, const void *report);
void dm_oa_rows_finish(struct dm_oa_rows *rows);
