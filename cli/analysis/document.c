#include "cli/analysis/document.h"

#include <math.h>
#include <string.h>

#include "base/array.h"
#include "cli/command.h"
#include "cli/text.h"

enum {
    COLUMN_LIMIT = 16
};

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
    append(document, json_pack("{so s[] s[]}", "title", format_string(format, arguments), "lines", "rows"));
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
}

void dm_cell(json_t *document, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    append(last(json_object_get(last(document), "rows")), format_string(format, arguments));
    va_end(arguments);
}

void dm_quantity_cell(json_t *document, double value, enum dm_unit unit)
{
    dm_cell(document, "%s", dm_quantity(value, unit).text);
}

void dm_heading(json_t *document, const char *cells)
{
    dm_row(document);
    while (*cells) {
        int length = (int)strcspn(cells, "|");
        dm_cell(document, "%.*s", length, cells);
        cells += length + (cells[length] == '|');
    }
}

static void print_table(const json_t *rows)
{
    int widths[COLUMN_LIMIT] = {0};
    size_t r, c;
    json_t *row, *cell;
    json_array_foreach (rows, r, row) {
        json_array_foreach (row, c, cell)
            widths[c % COLUMN_LIMIT] = DM_MAX(widths[c % COLUMN_LIMIT], (int)json_string_length(cell));
    }
    json_array_foreach (rows, r, row) {
        json_array_foreach (row, c, cell)
            printf("  %*s", cell == last(row) ? 0 : widths[c % COLUMN_LIMIT], json_string_value(cell));
        putchar('\n');
    }
}

void dm_document_print(const json_t *document)
{
    size_t s, l;
    json_t *section, *line;
    json_array_foreach (document, s, section) {
        printf("%s%s\n", s ? "\n" : "", json_string_value(json_object_get(section, "title")));
        json_array_foreach (json_object_get(section, "lines"), l, line)
            printf("  %s\n", json_string_value(line));
        print_table(json_object_get(section, "rows"));
    }
}
