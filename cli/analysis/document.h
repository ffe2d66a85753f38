/*
 * What a report says, apart from how it is shown: a JSON array of sections, each with a title, lines of
 * prose and a table, any of which may be empty. A table's last column is text, and the others are figures.
 * Everything added is first made safe for a terminal, and valid UTF-8. docs/guides/report.md has the fields.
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
/* A figure, with its exact value for JSON. */
void dm_words_cell(json_t *document, double value, struct dm_words words);
void dm_quantity_cell(json_t *document, double value, enum dm_unit unit);
/* Cells, which "|" separates. */
void dm_cells(json_t *document, const char *cells);
/* A row of them. */
void dm_heading(json_t *document, const char *cells);
void dm_share_cell(json_t *document, double part, double whole);
void dm_number_cell(json_t *document, uint32_t number);

/* A name for the latest section that stays the same from report to report. */
void dm_section_id(json_t *document, const char *id);
/* These take the link: an object that says what the latest row or line is about. */
void dm_link_row(json_t *document, json_t *link);
void dm_link_line(json_t *document, json_t *link);

enum dm_format {
    DM_FORMAT_TEXT,
    DM_FORMAT_MARKDOWN,
    DM_FORMAT_JSON,
};

/* On stdout. */
void dm_document_write(const json_t *document, enum dm_format format);
/* As text. */
void dm_document_print(const json_t *document);
