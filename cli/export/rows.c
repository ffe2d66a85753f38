/* CSV and JSON Lines, which have the same fields. */
#include <jansson.h>
#include <math.h>
#include <string.h>

#include "base/array.h"
#include "base/number.h"
#include "cli/command.h"
#include "cli/export/export.h"
#include "cli/text.h"

enum shape {
    NUMBER,
    TIME, /* Absent when 0. */
    KIND,
    STRING,
};

struct field {
    const char *name;
    enum shape shape;
    size_t offset, size;
};

#define FIELD(type, member, name, shape) \
    { \
        name, shape, offsetof(struct type, member), sizeof(((struct type *)0)->member) \
    }
#define RECORD(member, shape) FIELD(dm_capture_record, member, #member, shape)
#define FRAME(member, name) FIELD(dm_capture_frame, member, name, NUMBER)
#define SPOT(member, shape) FIELD(dm_capture_hot_spot, member, #member, shape)

static const struct field record_fields[] = {
    RECORD(frame, NUMBER),
    RECORD(kind, KIND),
    RECORD(name, STRING),
    RECORD(label, STRING),
    RECORD(queue, NUMBER),
    RECORD(pass, NUMBER),
    RECORD(pass_name, STRING),
    RECORD(pipeline, STRING),
    RECORD(shaders, STRING),
    RECORD(command_buffer, STRING),
    FIELD(dm_capture_record, begin, "begin_ns", TIME),
    FIELD(dm_capture_record, end, "end_ns", TIME),
    {0},
};

static const struct field frame_fields[] = {
    FRAME(frame, "frame"),
    FRAME(begin, "begin_ns"),
    FRAME(end, "end_ns"),
    FRAME(submits, "submits"),
    FRAME(submit_time, "submit_ns"),
    FRAME(present_time, "present_ns"),
    FRAME(wait_time, "wait_ns"),
    FIELD(dm_capture_frame, gpu_time, "gpu_ns", TIME),
    {0},
};

static const struct field hot_spot_fields[] = {
    SPOT(shader, STRING),  SPOT(function, STRING),    SPOT(file, STRING),         SPOT(line, NUMBER),
    SPOT(alu_ops, NUMBER), SPOT(texture_ops, NUMBER), SPOT(buffer_bytes, NUMBER), {0},
};

enum {
    REMEMBERED_STRINGS = 1 << 12
};

struct table {
    FILE *output;
    const struct dm_reader *reader;
    bool is_json;
    const struct field *fields;
    const struct dm_capture_column *columns;
    uint32_t column_count;
    DM_ARRAY(char *) leads; /* What comes before each value: a comma, or in JSON also the key. */
    DM_ARRAY(char) line;
    struct {
        uint32_t string;
        char *cell;
    } remembered[REMEMBERED_STRINGS];
};

/* The caller frees it. */
static char *encode(const struct table *table, const char *text)
{
    char safe[DM_TEXT_SIZE];
    if (!table->is_json)
        return dm_cli_need(strdup(dm_text_csv(safe, text)));
    json_t *string = dm_cli_need(json_string(dm_text_utf8(safe, text)));
    char *encoded = dm_cli_need(json_dumps(string, JSON_ENCODE_ANY | JSON_ENSURE_ASCII));
    json_decref(string);
    return encoded;
}

static void put(struct table *table, const char *text)
{
    size_t length = strlen(text);
    dm_cli_need_memory(DM_RESERVE(&table->line, length));
    memcpy(table->line.items + table->line.count, text, length);
    table->line.count += length;
}

static void put_string(struct table *table, uint32_t string)
{
    __typeof__(table->remembered[0]) *slot = &table->remembered[string % REMEMBERED_STRINGS];
    if (!slot->cell || slot->string != string) {
        free(slot->cell);
        slot->string = string;
        slot->cell = encode(table, dm_reader_text(table->reader, string));
    }
    put(table, slot->cell);
}

static void put_value(struct table *table, bool exists, enum dm_type type, union dm_value value)
{
    if (table->is_json && (!exists || (type == DM_TYPE_FLOAT64 && !isfinite(value.real)))) {
        put(table, "null");
    } else if (exists) {
        dm_cli_need_memory(DM_RESERVE(&table->line, DM_NUMBER_SIZE));
        table->line.count += dm_format_value(table->line.items + table->line.count, type, value);
    }
}

static void put_field(struct table *table, const struct field *field, const char *entry)
{
    union dm_value value = {0};
    memcpy(&value.integer, entry + field->offset, field->size);
    if (field->shape == STRING) {
        put_string(table, (uint32_t)value.integer);
    } else if (field->shape == KIND) {
        put(table, table->is_json ? "\"" : "");
        put(table, dm_record_kind_name(value.integer));
        put(table, table->is_json ? "\"" : "");
    } else {
        put_value(table, field->shape != TIME || value.integer, DM_TYPE_UINT64, value);
    }
}

static void end_line(struct table *table)
{
    put(table, table->is_json ? "}\n" : "\n");
    fwrite(table->line.items, 1, table->line.count, table->output);
    table->line.count = 0;
}

static void add_heading(struct table *table, const char *name)
{
    bool is_first = !table->leads.count;
    char *cell = encode(table, name), *lead = NULL;
    if (table->is_json) {
        dm_cli_need_memory(asprintf(&lead, "%c%s:", is_first ? '{' : ',', cell) >= 0);
    } else {
        lead = dm_cli_need(strdup(is_first ? "" : ","));
        put(table, lead);
        put(table, cell);
    }
    free(cell);
    dm_cli_need_memory(DM_PUSH(&table->leads, lead));
}

static void write_row(struct table *table, const void *entry)
{
    const struct field *field = table->fields;
    uint32_t column = 0;
    DM_EACH (lead, &table->leads) {
        put(table, *lead);
        if (field->name) {
            put_field(table, field++, entry);
        } else if (column < table->column_count) {
            put_value(table, dm_record_has(entry, &table->columns[column]), table->columns[column].type,
                      dm_record_values(entry)[column]);
            column++;
        }
    }
    end_line(table);
}

static void write_table(struct dm_export *export, bool is_json)
{
    struct table table = {.output = export->output, .reader = export->reader, .is_json = is_json};
    table.fields = export->rows == DM_BLOCK_RECORDS  ? record_fields
                   : export->rows == DM_BLOCK_FRAMES ? frame_fields
                                                     : hot_spot_fields;
    if (export->rows == DM_BLOCK_RECORDS)
        table.columns = dm_reader_columns(export->reader, &table.column_count);
    for (const struct field *field = table.fields; field->name; field++)
        add_heading(&table, field->name);
    for (uint32_t i = 0; i < table.column_count; i++)
        add_heading(&table, dm_reader_text(export->reader, table.columns[i].id));
    if (!is_json)
        end_line(&table);

    for (const void *entry; (entry = dm_export_next(export));) {
        if (export->entries.type == export->rows)
            write_row(&table, entry);
    }

    for (size_t i = 0; i < REMEMBERED_STRINGS; i++)
        free(table.remembered[i].cell);
    DM_EACH (lead, &table.leads)
        free(*lead);
    free(table.leads.items);
    free(table.line.items);
}

void dm_export_csv(struct dm_export *export)
{
    write_table(export, false);
}

void dm_export_jsonl(struct dm_export *export)
{
    write_table(export, true);
}
