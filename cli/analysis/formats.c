/* Prints a document as text, Markdown or JSON. */
#include <ctype.h>
#include <string.h>

#include "base/array.h"
#include "cli/analysis/document.h"
#include "cli/command.h"
#include "cli/text.h"

enum {
    COLUMN_LIMIT = 32
};

static int width_of(const json_t *cell)
{
    return (int)dm_text_width(json_string_value(cell));
}

static void print_table(const json_t *rows)
{
    int widths[COLUMN_LIMIT] = {0};
    size_t r, c;
    json_t *row, *cell;
    json_array_foreach (rows, r, row) {
        json_array_foreach (row, c, cell)
            widths[c % COLUMN_LIMIT] = DM_MAX(widths[c % COLUMN_LIMIT], width_of(cell));
    }
    json_array_foreach (rows, r, row) {
        json_array_foreach (row, c, cell)
            printf("  %*s%s", c + 1 == json_array_size(row) ? 0 : widths[c % COLUMN_LIMIT] - width_of(cell),
                   "", json_string_value(cell));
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

/* Whether Markdown, GitHub's included, could take the character for markup or for part of a link. */
static bool is_markup(const char *text, const char *at)
{
    bool is_first = at == text + strspn(text, " ");
    bool ends_a_number = at > text && at == text + strspn(text, "0123456789") && (!at[1] || at[1] == ' ');
    switch (*at) {
    case '_':
        return at == text || !isalnum((unsigned char)at[-1]) || !isalnum((unsigned char)at[1]);
    case '-':
    case '+':
    case '=':
        return is_first && !isdigit((unsigned char)at[1]);
    case ')':
        return ends_a_number;
    case '.':
        return ends_a_number || (at - text >= 3 && !strncasecmp(at - 3, "www", 3));
    case ':':
        return at[1] == '/' || isalpha((unsigned char)at[1]);
    default:
        return strchr("\\`*[]<>|&~$#@", *at);
    }
}

static void print_markdown_text(const char *before, const json_t *string, const char *after)
{
    const char *text = json_string_value(string);
    fputs(before, stdout);
    /* Indentation would vanish, or make a block of code. */
    for (; *text == ' '; text++)
        fputs("&nbsp;", stdout);
    for (const char *at = text; *at; at++) {
        if (is_markup(text, at))
            putchar('\\');
        putchar(*at);
    }
    fputs(after, stdout);
}

static void print_markdown_table(const json_t *rows)
{
    size_t r, c;
    json_t *row, *cell;
    json_array_foreach (rows, r, row) {
        fputs(r ? "|" : "\n|", stdout);
        json_array_foreach (row, c, cell)
            print_markdown_text(" ", cell, " |");
        putchar('\n');
        for (c = 1; !r && c <= json_array_size(row); c++)
            fputs(c < json_array_size(row) ? "| ---: " : "| --- |\n", stdout);
    }
}

static void print_markdown(const json_t *document)
{
    size_t s, l;
    json_t *section, *line;
    json_array_foreach (document, s, section) {
        print_markdown_text(s ? "\n### " : "## ", json_object_get(section, "title"), "\n");
        json_array_foreach (json_object_get(section, "lines"), l, line)
            print_markdown_text(l ? "- " : "\n- ", line, "\n");
        print_markdown_table(json_object_get(section, "rows"));
    }
}

void dm_document_write(const json_t *document, enum dm_format format)
{
    if (format == DM_FORMAT_TEXT) {
        dm_document_print(document);
    } else if (format == DM_FORMAT_MARKDOWN) {
        print_markdown(document);
    } else {
        json_t *root = dm_cli_need(json_pack("{sO}", "sections", document));
        json_dumpf(root, stdout, JSON_COMPACT);
        putchar('\n');
        json_decref(root);
    }
}
