/* Writes CSV or JSON Lines, which have the same fields, a cell at a time. */
#pragma once

#include <stdio.h>

#include "capture_file/reader.h"

struct dm_table;

struct dm_table *dm_table_create(FILE *output, const struct dm_reader *reader, bool is_json);
/* Writes what is left. */
void dm_table_destroy(struct dm_table *table);

/* The headings are the first row. Each later row has a cell for every heading. */
void dm_table_heading(struct dm_table *table, const char *name);
void dm_table_end_row(struct dm_table *table);

void dm_table_absent(struct dm_table *table);
void dm_table_integer(struct dm_table *table, uint64_t integer);
void dm_table_real(struct dm_table *table, double real);
/* A word of our own, which needs no escape. */
void dm_table_word(struct dm_table *table, const char *word);
void dm_table_text(struct dm_table *table, const char *text);
/* One of the reader's. */
void dm_table_string(struct dm_table *table, uint32_t string);
/* A cell for each of the reader's columns. */
void dm_table_values(struct dm_table *table, const struct dm_capture_record *record);
