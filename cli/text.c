#include "cli/text.h"

#include <locale.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <wchar.h>

#include "base/array.h"

#define REPLACEMENT "\xef\xbf\xbd"

/* Only the character type: numbers keep the C locale's form. */
__attribute__((constructor)) static void use_utf8(void)
{
    setlocale(LC_CTYPE, "C.UTF-8");
}

/* The character's length in bytes, or 0 if it is invalid. */
static size_t decode(const char *text, size_t size, wchar_t *character)
{
    size_t length = mbrtowc(character, text, size, &(mbstate_t){0});
    return length > size || *character > 0x10ffff ? 0 : length;
}

/* Includes the marks that reorder or break a line. */
static bool is_control(wchar_t character)
{
    return character < ' ' || (character >= 0x7f && character < 0xa0) ||
           (character >= 0x2028 && character <= 0x202e) || (character >= 0x2066 && character <= 0x2069);
}

static char *escape(char *out, wchar_t character)
{
    if (character == '\n' || character == '\r' || character == '\t')
        return stpcpy(out, character == '\n' ? "\\n" : character == '\r' ? "\\r" : "\\t");
    return out + sprintf(out, character < 0x80 ? "\\x%02x" : "\\u%04x", (unsigned)character);
}

enum style {
    PLAIN,
    TERMINAL,
    CSV
};

/* Returns the end. */
static char *convert(char *out, const char *text, enum style style)
{
    const char *end = text + strnlen(text, DM_CAPTURE_TEXT_LIMIT);
    while (text < end) {
        wchar_t character;
        size_t length = decode(text, (size_t)(end - text), &character);
        if (!length)
            out = stpcpy(out, REPLACEMENT);
        else if (style != PLAIN && is_control(character) && !(style == CSV && strchr("\n\r\t", *text)))
            out = escape(out, character);
        else if (style == CSV && character == '"')
            out = stpcpy(out, "\"\"");
        else
            out = mempcpy(out, text, length);
        text += DM_MAX(length, 1);
    }
    *out = '\0';
    return out;
}

char *dm_text_utf8(char out[DM_TEXT_SIZE], const char *text)
{
    convert(out, text, PLAIN);
    return out;
}

char *dm_text_terminal(char out[DM_TEXT_SIZE], const char *text)
{
    convert(out, text, TERMINAL);
    return out;
}

/* Steps over one character, and returns its width. */
static size_t step(const char **shown)
{
    wchar_t character;
    size_t length = decode(*shown, strnlen(*shown, 4), &character);
    int width = length ? wcwidth(character) : 1;
    *shown += DM_MAX(length, 1);
    return width < 0 ? 1 : (size_t)width;
}

size_t dm_text_width(const char *shown)
{
    size_t width = 0;
    while (*shown)
        width += step(&shown);
    return width;
}

char *dm_text_fit(char out[DM_TEXT_SIZE], const char *text, size_t width)
{
    char shown[DM_TEXT_SIZE];
    const char *kept = dm_text_terminal(shown, text);
    size_t used = dm_text_width(kept);
    size_t dots = used > width ? DM_MIN(width, 3) : 0;
    while (used + dots > width)
        used -= step(&kept);
    char *end = stpcpy(mempcpy(out, "...", dots), kept);
    size_t padding = DM_MIN(width - used - dots, (size_t)(out + DM_TEXT_SIZE - 1 - end));
    memset(end, ' ', padding);
    end[padding] = '\0';
    return out;
}

char *dm_text_cut(char out[DM_TEXT_SIZE], const char *text, size_t width)
{
    if (dm_text_width(dm_text_terminal(out, text)) <= width)
        return out;
    size_t dots = DM_MIN(width, 3), used = 0, length = 0;
    for (const char *next = out; (used += step(&next)) + dots <= width;)
        length = (size_t)(next - out);
    *(char *)mempcpy(out + length, "...", dots) = '\0';
    return out;
}

char *dm_text_csv(char out[DM_TEXT_SIZE], const char *text)
{
    char first = text[strspn(text, " \n")];
    bool is_formula = first && strchr("=+-@\t\r", first);
    bool needs_quotes = strpbrk(text, ",;\"\n\r\t");
    char *end = out;
    if (needs_quotes)
        *end++ = '"';
    if (is_formula)
        *end++ = '\'';
    end = convert(end, text, CSV);
    stpcpy(end, needs_quotes ? "\"" : "");
    return out;
}
