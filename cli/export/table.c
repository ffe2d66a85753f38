#include "cli/export/table.h"

#include <jansson.h>
#include <math.h>
#include <string.h>

#include "base/array.h"
#include "base/digits.h"
#include "base/number.h"
#include "cli/command.h"
#include "cli/text.h"

enum {
    REMEMBERED_STRINGS = 1 << 12,
    FULL = 1 << 16,
    LONGEST_PIECE = 6 * DM_CAPTURE_TEXT_LIMIT + 8, /* In JSON a byte may become \u0001. */
};

struct piece {
    char *bytes;
    size_t length;
};

struct dm_table {
    FILE *output;
    const struct dm_reader *reader;
    const struct dm_capture_column *columns;
    uint32_t column_count;
    bool is_json;
    DM_ARRAY(struct piece) keys; /* In JSON, what comes before each value. */
    uint32_t cell;               /* How many the row has so far. */
    struct {
        uint32_t string;
        struct piece encoded;
    } remembered[REMEMBERED_STRINGS];
    char *end;
    char buffer[FULL + 2 * LONGEST_PIECE];
};

struct dm_table *dm_table_create(FILE *output, const struct dm_reader *reader, bool is_json)
{
    struct dm_table *table = dm_cli_need(calloc(1, sizeof(*table)));
    table->output = output;
    table->reader = reader;
    table->columns = dm_reader_columns(reader, &table->column_count);
    table->is_json = is_json;
    table->end = table->buffer;
    return table;
}

static char *flush(struct dm_table *table, const char *end)
{
    fwrite(table->buffer, 1, (size_t)(end - table->buffer), table->output);
    return table->buffer;
}

void dm_table_destroy(struct dm_table *table)
{
    flush(table, table->end);
    for (size_t i = 0; i < REMEMBERED_STRINGS; i++)
        free(table->remembered[i].encoded.bytes);
    DM_EACH (key, &table->keys)
        free(key->bytes);
    free(table->keys.items);
    free(table);
}

static struct piece encode(const struct dm_table *table, const char *text)
{
    char safe[DM_TEXT_SIZE], *bytes;
    if (table->is_json) {
        json_t *string = dm_cli_need(json_string(dm_text_utf8(safe, text)));
        bytes = dm_cli_need(json_dumps(string, JSON_ENCODE_ANY | JSON_ENSURE_ASCII));
        json_decref(string);
    } else {
        bytes = dm_cli_need(strdup(dm_text_csv(safe, text)));
    }
    return (struct piece){bytes, strlen(bytes)};
}

/* Returns where the value goes, with room for any. */
static DM_ALWAYS_INLINE char *begin_cell(struct dm_table *table, char *end, uint32_t cell, bool is_json)
{
    if (DM_UNLIKELY(end > table->buffer + FULL))
        end = flush(table, end);
    if (is_json)
        return mempcpy(end, table->keys.items[cell].bytes, table->keys.items[cell].length);
    *end = ',';
    return end + (cell != 0);
}

static DM_ALWAYS_INLINE char *next_cell(struct dm_table *table)
{
    return begin_cell(table, table->end, table->cell++, table->is_json);
}

void dm_table_heading(struct dm_table *table, const char *name)
{
    if (!table->is_json) {
        dm_table_text(table, name);
        return;
    }
    struct piece encoded = encode(table, name), key = {.length = encoded.length + 2};
    dm_cli_need_memory(asprintf(&key.bytes, "%c%s:", table->keys.count ? ',' : '{', encoded.bytes) >= 0 &&
                       DM_PUSH(&table->keys, key));
    free(encoded.bytes);
}

void dm_table_end_row(struct dm_table *table)
{
    if (table->cell && table->is_json)
        *table->end++ = '}';
    if (table->cell)
        *table->end++ = '\n';
    table->cell = 0;
}

static DM_ALWAYS_INLINE char *put_absent(char *end, bool is_json)
{
    return is_json ? stpcpy(end, "null") : end;
}

static DM_ALWAYS_INLINE char *put_integer(char *end, uint64_t integer)
{
    if (integer >= 10)
        return dm_put_integer(end, integer);
    *end = (char)('0' + integer);
    return end + 1;
}

static DM_ALWAYS_INLINE char *put_real(char *end, double real, bool is_json)
{
    if (is_json && !isfinite(real))
        return put_absent(end, is_json);
    return end + dm_format_value(end, DM_TYPE_FLOAT64, (union dm_value){.real = real});
}

void dm_table_absent(struct dm_table *table)
{
    table->end = put_absent(next_cell(table), table->is_json);
}

void dm_table_integer(struct dm_table *table, uint64_t integer)
{
    table->end = put_integer(next_cell(table), integer);
}

void dm_table_real(struct dm_table *table, double real)
{
    table->end = put_real(next_cell(table), real, table->is_json);
}

void dm_table_word(struct dm_table *table, const char *word)
{
    char *end = next_cell(table);
    table->end = table->is_json ? stpcpy(stpcpy(stpcpy(end, "\""), word), "\"") : stpcpy(end, word);
}

void dm_table_text(struct dm_table *table, const char *text)
{
    struct piece encoded = encode(table, text);
    table->end = mempcpy(next_cell(table), encoded.bytes, encoded.length);
    free(encoded.bytes);
}

void dm_table_string(struct dm_table *table, uint32_t string)
{
    if (!string && !table->is_json) {
        dm_table_absent(table);
        return;
    }
    __typeof__(table->remembered[0]) *slot = &table->remembered[string % REMEMBERED_STRINGS];
    if (DM_UNLIKELY(!slot->encoded.bytes || slot->string != string)) {
        free(slot->encoded.bytes);
        slot->string = string;
        slot->encoded = encode(table, dm_reader_text(table->reader, string));
    }
    table->end = mempcpy(next_cell(table), slot->encoded.bytes, slot->encoded.length);
}

/* Most of an export's time is spent here, so there is a copy for each format, with its state in registers. */
static DM_ALWAYS_INLINE void put_values(struct dm_table *table, const struct dm_capture_record *record,
                                        bool is_json)
{
    const struct dm_capture_column *column = table->columns;
    const union dm_value *value = dm_record_values(record);
    char *end = table->end;
    uint32_t cell = table->cell;
    for (uint32_t last = cell + table->column_count; cell < last; cell++, column++, value++) {
        end = begin_cell(table, end, cell, is_json);
        if (!dm_record_has(record, column))
            end = put_absent(end, is_json);
        else if (column->type == DM_TYPE_UINT64 || !value->integer)
            end = put_integer(end, value->integer);
        else
            end = put_real(end, value->real, is_json);
    }
    table->end = end;
    table->cell = cell;
}

void dm_table_values(struct dm_table *table, const struct dm_capture_record *record)
{
    if (table->is_json)
        put_values(table, record, true);
    else
        put_values(table, record, false);
}
