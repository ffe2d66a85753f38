/*
 * The application's bytes, made safe for each kind of output. Each function returns a buffer's start, and
 * reads at most DM_CAPTURE_TEXT_LIMIT bytes.
 */
#pragma once

#include <stddef.h>

#include "capture_file/format.h"

enum {
    DM_TEXT_SIZE = 4 * DM_CAPTURE_TEXT_LIMIT + 8
};

/* Valid UTF-8: each byte that is not becomes U+FFFD. */
char *dm_text_utf8(char out[DM_TEXT_SIZE], const char *text);
/* Also one line that cannot steer a terminal: control characters become \n, \x1b and so on. */
char *dm_text_terminal(char out[DM_TEXT_SIZE], const char *text);
/* The same in exactly `width` columns: padded, or with its start replaced by "..." (the end tells more). */
char *dm_text_fit(char out[DM_TEXT_SIZE], const char *text, size_t width);
/* The same in at most `width` columns, with its end replaced by "...". */
char *dm_text_cut(char out[DM_TEXT_SIZE], const char *text, size_t width);
/* The columns that the result of dm_text_terminal takes up. */
size_t dm_text_width(const char *shown);
/*
 * One CSV cell, quoted where needed. Line breaks and tabs are kept, and other control characters become
 * escapes. Text that a spreadsheet would run as a formula gets an apostrophe before it.
 */
char *dm_text_csv(char out[DM_TEXT_SIZE], const char *text);
