#include "cli/top/recent.h"

#include <math.h>

#include "base/hash.h"
#include "base/thread.h"
#include "cli/command.h"

#define WINDOW_TIME (500 * DM_MILLISECOND)

static struct dm_top_row *find_row(struct dm_top_rows *rows, struct dm_top_key key)
{
    uint64_t hash = dm_hash(&key, sizeof(key), 0);
    uintptr_t position = dm_map_get(&rows->positions, hash);
    if (!position) {
        position = rows->list.count + 1;
        dm_cli_need_memory(DM_PUSH(&rows->list, (struct dm_top_row){.key = key}) &&
                           dm_map_insert(&rows->positions, hash, position));
    }
    return &rows->list.items[position - 1];
}

static void merge_row(struct dm_top_rows *rows, struct dm_top_key key, const struct dm_top_row *row)
{
    struct dm_top_row *total = find_row(rows, key);
    total->records += row->records;
    for (size_t i = 0; i < DM_TOP_COLUMN_LIMIT; i++) {
        total->sums[i] += row->sums[i];
        total->measured[i] += row->measured[i];
    }
}

static void finish_rows(struct dm_top_rows *rows)
{
    free(rows->list.items);
    dm_map_finish(&rows->positions, NULL);
}

static void add_record(struct dm_recent *recent, const struct dm_capture_record *record)
{
    struct dm_top_key key = {record->frame, record->name, record->label, record->pass_name,
                             record->pipeline ? record->pipeline : record->shaders};
    struct dm_top_row *row = find_row(&recent->pending, key);
    row->records++;
    for (uint32_t i = 0; i < recent->column_count; i++) {
        union dm_value value = dm_record_values(record)[recent->positions[i]];
        double real = recent->columns[i]->type == DM_TYPE_UINT64 ? (double)value.integer : value.real;
        if (dm_record_has(record, recent->columns[i]) && isfinite(real)) {
            row->sums[i] += real;
            row->measured[i]++;
        }
    }
}

/* Records of later frames may have arrived already, from another queue. */
static void add_frame(struct dm_recent *recent, const struct dm_capture_frame *frame)
{
    struct dm_top_window *window = &recent->filling;
    struct dm_top_rows later = {0};
    bool measured[DM_TOP_COLUMN_LIMIT] = {0};
    bool has_records = false;
    DM_EACH (row, &recent->pending.list) {
        struct dm_top_key key = row->key;
        if (key.frame > frame->frame) {
            merge_row(&later, key, row);
            continue;
        }
        key.frame = 0;
        merge_row(&window->rows, key, row);
        has_records = true;
        for (size_t i = 0; i < DM_TOP_COLUMN_LIMIT; i++)
            measured[i] |= row->measured[i] > 0;
    }
    finish_rows(&recent->pending);
    recent->pending = later;
    if (!has_records)
        return;

    for (size_t i = 0; i < DM_TOP_COLUMN_LIMIT; i++)
        window->measured[i] += measured[i];
    window->first = window->frames++ ? window->first : frame->frame;
    window->last = frame->frame;
    window->time += frame->end - frame->begin;
    window->gpu_time += frame->gpu_time;
    window->slowest = DM_MAX(window->slowest, frame->end - frame->begin);
    if (window->time >= WINDOW_TIME) {
        finish_rows(&recent->filled.rows);
        recent->filled = *window;
        *window = (struct dm_top_window){0};
    }
}

bool dm_recent_read(struct dm_recent *recent)
{
    struct dm_entries entries;
    if (!dm_reader_next(recent->reader, &entries))
        return false;
    for (uint32_t i = 0; i < entries.count; i++) {
        if (entries.type == DM_BLOCK_RECORDS)
            add_record(recent, dm_entry_at(&entries, i));
        else if (entries.type == DM_BLOCK_FRAMES)
            add_frame(recent, dm_entry_at(&entries, i));
    }
    return true;
}

void dm_recent_settle(struct dm_recent *recent)
{
    struct dm_top_window *shown = &recent->filled, *rest = &recent->filling;
    if (!shown->frames || !rest->frames)
        return;
    DM_EACH (row, &rest->rows.list)
        merge_row(&shown->rows, row->key, row);
    for (size_t i = 0; i < DM_TOP_COLUMN_LIMIT; i++)
        shown->measured[i] += rest->measured[i];
    shown->frames += rest->frames;
    shown->last = rest->last;
    shown->time += rest->time;
    shown->gpu_time += rest->gpu_time;
    shown->slowest = DM_MAX(shown->slowest, rest->slowest);
    finish_rows(&rest->rows);
    *rest = (struct dm_top_window){0};
}

const struct dm_top_window *dm_recent_window(const struct dm_recent *recent)
{
    return recent->filled.frames ? &recent->filled : &recent->filling;
}

double dm_recent_value(const struct dm_recent *recent, const struct dm_top_row *row, uint32_t column)
{
    enum dm_unit unit = recent->columns[column]->unit;
    bool adds_up = unit == DM_UNIT_COUNT || unit == DM_UNIT_NANOSECONDS || unit == DM_UNIT_BYTES ||
                   unit == DM_UNIT_CYCLES || unit == DM_UNIT_JOULES;
    if (!row->measured[column])
        return NAN;
    return row->sums[column] /
           (double)(adds_up ? dm_recent_window(recent)->measured[column] : row->measured[column]);
}

void dm_recent_finish(struct dm_recent *recent)
{
    finish_rows(&recent->pending);
    finish_rows(&recent->filling.rows);
    finish_rows(&recent->filled.rows);
}
