/*
 * What a report says, apart from how it is shown: a JSON array of sections, each with a title, lines of
 * prose and a table, any of which may be empty. A table's last column is text, and the others are figures.
 * Everything added is first made safe for a terminal, and valid UTF-8.
 */
#pragma once

#include <jansson.h>

#include "base/number.h"

#define DM_PRINTF(position) __attribute__((format(printf, position, position + 1)))

json_t *dm_safe_string(const char *text);

json_t *dm_document_create(void);
/* These add to the latest section. A table's first row is its heading. */
void dm_section(json_t *document, const char *format, ...) DM_PRINTF(2);
void dm_line(json_t *document, const char *format, ...) DM_PRINTF(2);
void dm_row(json_t *document);
void dm_cell(json_t *document, const char *format, ...) DM_PRINTF(2);
void dm_quantity_cell(json_t *document, double value, enum dm_unit unit);
/* A row of cells, which "|" separates. */
void dm_heading(json_t *document, const char *cells);
/* On stdout. */
void dm_document_print(const json_t *document);
