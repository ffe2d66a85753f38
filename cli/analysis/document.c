#include "cli/analysis/document.h"

#include <math.h>
#include <string.h>

#include "cli/command.h"
#include "cli/text.h"

json_t *dm_safe_string(const char *text)
{
    char safe[DM_TEXT_SIZE];
    return dm_cli_need(json_string(dm_text_terminal(safe, text)));
}

static void append(json_t *array, json_t *value)
{
    dm_cli_need_memory(!json_array_append_new(array, value));
}

static json_t *last(const json_t *array)
{
    return json_array_get(array, json_array_size(array) - 1);
}

static json_t *format_string(const char *format, va_list arguments)
{
    char *text;
    dm_cli_need_memory(vasprintf(&text, format, arguments) >= 0);
    json_t *string = dm_safe_string(text);
    free(text);
    return string;
}

json_t *dm_document_create(void)
{
    return dm_cli_need(json_array());
}

void dm_section(json_t *document, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    append(document, json_pack("{so s[] s[] s[]}", "title", format_string(format, arguments), "lines", "rows",
                               "values"));
    va_end(arguments);
}

void dm_line(json_t *document, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    append(json_object_get(last(document), "lines"), format_string(format, arguments));
    va_end(arguments);
}

void dm_row(json_t *document)
{
    append(json_object_get(last(document), "rows"), json_array());
    append(json_object_get(last(document), "values"), json_array());
}

void dm_cell(json_t *document, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    append(last(json_object_get(last(document), "rows")), format_string(format, arguments));
    va_end(arguments);
    append(last(json_object_get(last(document), "values")), json_null());
}

void dm_words_cell(json_t *document, double value, struct dm_words words)
{
    dm_cell(document, "%s", words.text);
    json_t *values = last(json_object_get(last(document), "values"));
    bool is_whole = value == floor(value) && fabs(value) < 0x1p53;
    if (isfinite(value))
        json_array_set_new(values, json_array_size(values) - 1,
                           is_whole ? json_integer((json_int_t)value) : json_real(value));
}

void dm_share_cell(json_t *document, double part, double whole)
{
    dm_words_cell(document, part / whole, dm_share(part, whole));
}

void dm_number_cell(json_t *document, uint32_t number)
{
    dm_words_cell(document, number, dm_words("%u", number));
}

void dm_quantity_cell(json_t *document, double value, enum dm_unit unit)
{
    dm_words_cell(document, value, dm_quantity(value, unit));
}

void dm_heading(json_t *document, const char *cells)
{
    dm_row(document);
    dm_cells(document, cells);
}

void dm_cells(json_t *document, const char *cells)
{
    while (*cells) {
        int length = (int)strcspn(cells, "|");
        dm_cell(document, "%.*s", length, cells);
        cells += length + (cells[length] == '|');
    }
}

void dm_section_id(json_t *document, const char *id)
{
    dm_cli_need_memory(!json_object_set_new(last(document), "id", json_string(id)));
}

static void link_last(json_t *section, const char *links_key, const char *items_key, json_t *link)
{
    if (!json_object_get(section, links_key))
        dm_cli_need_memory(!json_object_set_new(section, links_key, json_array()));
    json_t *links = json_object_get(section, links_key);
    while (json_array_size(links) + 1 < json_array_size(json_object_get(section, items_key)))
        append(links, json_null());
    append(links, link);
}

void dm_link_row(json_t *document, json_t *link)
{
    link_last(last(document), "links", "rows", link);
}

void dm_link_line(json_t *document, json_t *link)
{
    link_last(last(document), "line_links", "lines", link);
}
