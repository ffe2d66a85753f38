/* CSV as spreadsheets save it: commas, semicolons or tabs, quoted cells, and any kind of line end. */
#pragma once

#include <stdbool.h>

enum {
    DM_CSV_COLUMN_LIMIT = 4,
    DM_CSV_CELL_SIZE = 2048, /* A longer cell is cut, and is then still too long for any use. */
};

struct dm_csv {
    char cells[DM_CSV_COLUMN_LIMIT]
              [DM_CSV_CELL_SIZE];        /* Of the current row, trimmed; "" where it has none. */
    unsigned long line;                  /* On which that row starts. */
    long positions[DM_CSV_COLUMN_LIMIT]; /* Of the wanted columns in the file; -1 for none. */
    const char *rest;
    unsigned long lines_read;
};

/*
 * Looks among the first rows for one that has the first `required` of the headings, which end in NULL, and
 * starts after it. Without one it returns false, and starts at the top with `positions` left to the caller.
 */
bool dm_csv_open(struct dm_csv *csv, const char *bytes, const char *const *headings, int required);
/* False at the end. Rows with nothing in the wanted columns are passed over. */
bool dm_csv_next(struct dm_csv *csv);
