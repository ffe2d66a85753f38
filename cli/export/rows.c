/* The rows that are a capture's entries, field for field. */
#include "cli/export/export.h"

enum shape {
    NUMBER,
    TIME,           /* Absent when 0. */
    FRAME_OR_EVERY, /* Absent for every frame. */
    REAL,
    RECORD_KIND,
    EVENT_KIND,
    CACHE_HIT,
    STRING,
};

struct field {
    const char *name;
    enum shape shape;
    size_t offset, size;
};

#define FIELD(type, member, name, shape) \
    { \
        name, shape, offsetof(struct dm_capture_##type, member), \
            sizeof(((struct dm_capture_##type *)0)->member) \
    }
#define SAME(type, member, shape) FIELD(type, member, #member, shape)

static const struct field record_fields[] = {
    SAME(record, frame, NUMBER),
    SAME(record, kind, RECORD_KIND),
    SAME(record, name, STRING),
    SAME(record, label, STRING),
    SAME(record, queue, NUMBER),
    SAME(record, pass, NUMBER),
    SAME(record, pass_name, STRING),
    SAME(record, pipeline, STRING),
    SAME(record, shaders, STRING),
    SAME(record, command_buffer, STRING),
    FIELD(record, begin, "begin_ns", TIME),
    FIELD(record, end, "end_ns", TIME),
    {0},
};

static const struct field frame_fields[] = {
    SAME(frame, frame, NUMBER),
    FIELD(frame, begin, "begin_ns", NUMBER),
    FIELD(frame, end, "end_ns", NUMBER),
    SAME(frame, submits, NUMBER),
    FIELD(frame, submit_time, "submit_ns", NUMBER),
    FIELD(frame, present_time, "present_ns", NUMBER),
    FIELD(frame, wait_time, "wait_ns", NUMBER),
    FIELD(frame, gpu_time, "gpu_ns", TIME),
    {0},
};

static const struct field hot_spot_fields[] = {
    SAME(hot_spot, shader, STRING),       SAME(hot_spot, function, STRING),
    SAME(hot_spot, file, STRING),         SAME(hot_spot, line, NUMBER),
    SAME(hot_spot, alu_ops, NUMBER),      SAME(hot_spot, texture_ops, NUMBER),
    SAME(hot_spot, buffer_bytes, NUMBER), {0},
};

static const struct field gap_fields[] = {
    SAME(gap, frame, FRAME_OR_EVERY), SAME(gap, count, NUMBER),   SAME(gap, reason, STRING),
    SAME(gap, counters, STRING),      SAME(gap, subject, STRING), {0},
};

static const struct field event_fields[] = {
    SAME(event, frame, NUMBER),
    SAME(event, kind, EVENT_KIND),
    SAME(event, name, STRING),
    SAME(event, thread, NUMBER),
    FIELD(event, begin, "begin_ns", NUMBER),
    FIELD(event, end, "end_ns", NUMBER),
    SAME(event, shaders, STRING),
    SAME(event, bytes, NUMBER),
    SAME(event, calls, NUMBER),
    FIELD(event, flags, "cache_hit", CACHE_HIT),
    {0},
};

static const struct field statistic_fields[] = {
    SAME(statistic, shaders, STRING),     SAME(statistic, pipeline, STRING),
    SAME(statistic, stage, STRING),       FIELD(statistic, name, "statistic", STRING),
    SAME(statistic, value, REAL),         SAME(statistic, common_name, STRING),
    SAME(statistic, description, STRING), {0},
};

static const struct field sensor_fields[] = {
    SAME(sensor, frame, NUMBER),
    FIELD(sensor, id, "sensor", STRING),
    SAME(sensor, value, REAL),
    {0},
};

static const struct field *const fields_by_type[DM_BLOCK_TYPE_END] = {
    [DM_BLOCK_RECORDS] = record_fields,     [DM_BLOCK_FRAMES] = frame_fields,
    [DM_BLOCK_HOT_SPOTS] = hot_spot_fields, [DM_BLOCK_GAPS] = gap_fields,
    [DM_BLOCK_EVENTS] = event_fields,       [DM_BLOCK_STATISTICS] = statistic_fields,
    [DM_BLOCK_SENSORS] = sensor_fields,
};

static union dm_value read_field(const struct field *field, const char *entry)
{
    const void *place = entry + field->offset;
    if (field->size == sizeof(uint32_t))
        return (union dm_value){*(const uint32_t *)place};
    if (field->size == sizeof(uint64_t))
        return *(const union dm_value *)place;
    return (union dm_value){field->size == sizeof(uint16_t) ? *(const uint16_t *)place
                                                            : *(const uint8_t *)place};
}

static void put_field(struct dm_table *table, enum shape shape, union dm_value value)
{
    if (shape == STRING)
        dm_table_string(table, (uint32_t)value.integer);
    else if ((shape == TIME && !value.integer) ||
             (shape == FRAME_OR_EVERY && value.integer == DM_EVERY_FRAME))
        dm_table_absent(table);
    else if (shape <= FRAME_OR_EVERY)
        dm_table_integer(table, value.integer);
    else if (shape == REAL)
        dm_table_real(table, value.real);
    else if (shape == CACHE_HIT)
        dm_table_integer(table, (value.integer & DM_EVENT_CACHE_HIT) != 0);
    else
        dm_table_word(table, shape == RECORD_KIND ? dm_record_kind_name(value.integer)
                                                  : dm_event_kind_name(value.integer));
}

void dm_export_entries(struct dm_export *export, struct dm_table *table)
{
    const struct field *fields = fields_by_type[export->rows];
    bool has_values = export->rows == DM_BLOCK_RECORDS;
    uint32_t column_count;
    const struct dm_capture_column *columns = dm_reader_columns(export->reader, &column_count);
    for (const struct field *field = fields; field->name; field++)
        dm_table_heading(table, field->name);
    for (uint32_t i = 0; has_values && i < column_count; i++)
        dm_table_heading(table, dm_reader_text(export->reader, columns[i].id));
    dm_table_end_row(table);

    for (const void *entry; (entry = dm_export_next(export));) {
        if (export->entries.type != export->rows)
            continue;
        for (const struct field *field = fields; field->name; field++)
            put_field(table, field->shape, read_field(field, entry));
        if (has_values)
            dm_table_values(table, entry);
        dm_table_end_row(table);
        export->written++;
    }
}
