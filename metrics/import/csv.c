#include "metrics/import/csv.h"

#include <string.h>

#include "metrics/compiler/text_file.h"

enum {
    TITLE_ROW_LIMIT = 20
};

/* True when the row has another. */
static bool read_cell(struct dm_csv *csv, char cell[DM_CSV_CELL_SIZE])
{
    const char *at = csv->rest + strspn(csv->rest, " ");
    bool is_quoted = *at == '"';
    size_t length = 0;
    for (at += is_quoted; *at && (is_quoted || !strchr(",;\t\r\n", *at)); at++) {
        if (is_quoted && *at == '"' && at[1] != '"') {
            is_quoted = false;
            continue;
        }
        at += is_quoted && *at == '"';
        csv->lines_read += *at == '\n';
        if (length < DM_CSV_CELL_SIZE - 1 && (length || *at != ' '))
            cell[length++] = *at;
    }
    while (length && cell[length - 1] == ' ')
        length--;
    cell[length] = '\0';

    bool ends_row = !*at || *at == '\r' || *at == '\n';
    csv->lines_read += ends_row;
    csv->rest = at + (*at != '\0') + (*at == '\r' && at[1] == '\n');
    return !ends_row;
}

static void start_over(struct dm_csv *csv, const char *bytes)
{
    csv->rest = dm_text_start(bytes);
    csv->line = csv->lines_read = 0;
}

static bool read_headings(struct dm_csv *csv, const char *const *headings, int required)
{
    for (int i = 0; i < DM_CSV_COLUMN_LIMIT; i++)
        csv->positions[i] = -1;
    char cell[DM_CSV_CELL_SIZE];
    for (long position = 0, has_more = true; has_more; position++) {
        has_more = read_cell(csv, cell);
        for (int i = 0; headings[i]; i++) {
            if (csv->positions[i] < 0 && !strcasecmp(cell, headings[i]))
                csv->positions[i] = position;
        }
    }
    while (required && csv->positions[required - 1] >= 0)
        required--;
    return !required;
}

bool dm_csv_open(struct dm_csv *csv, const char *bytes, const char *const *headings, int required)
{
    start_over(csv, bytes);
    for (int row = 0; row <= TITLE_ROW_LIMIT; row++) {
        if (read_headings(csv, headings, required))
            return true;
    }
    start_over(csv, bytes);
    return false;
}

bool dm_csv_next(struct dm_csv *csv)
{
    bool is_empty = true;
    while (is_empty && *csv->rest) {
        csv->line = csv->lines_read + 1;
        for (int i = 0; i < DM_CSV_COLUMN_LIMIT; i++)
            *csv->cells[i] = '\0';
        char unwanted[DM_CSV_CELL_SIZE];
        for (long position = 0, has_more = true; has_more; position++) {
            char *cell = unwanted;
            for (int i = 0; i < DM_CSV_COLUMN_LIMIT; i++)
                cell = csv->positions[i] == position ? csv->cells[i] : cell;
            has_more = read_cell(csv, cell);
            is_empty &= cell == unwanted || !*cell;
        }
    }
    return !is_empty;
}
