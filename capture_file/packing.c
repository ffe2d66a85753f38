#include "capture_file/packing.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/hash.h"

/* A record as a row of words, which are small or steady. Its values follow. */
enum word {
    IDLE,     /* From the end of the record before. */
    DURATION, /* Beyond the time column. */
    FRAME_STEP,
    PASS,
    COUNTER_PASS,
    STATUS,
    QUEUE,
    KIND,
    NAME, /* From here on they say which draw it is. */
    LABEL,
    PASS_NAME,
    PIPELINE,
    SHADERS,
    COMMAND_BUFFER,
    COUNT,
    INSTANCES,
    GEOMETRY,
    VALUES
};

enum {
    HISTORY_WORDS = 1 << 20,
    HISTORY_ROWS = 1 << 15,
    SLOTS = 1 << 16,
    NUMERATORS = 64, /* Only the first columns are tried. */
    REST = 15,       /* Records for which a column is not searched again, after a vain search. */
};

/* A ratio that is another column over a whole number is stored as those two, in a subnormal's bits. */
#define QUOTIENT_END (UINT64_C(1) << 52)

struct column {
    bool is_float;
    uint8_t numerator, rest; /* The packer's guess. */
    uint32_t next_float;
};

struct dm_packing {
    uint32_t column_count, width, time_column, first_float;
    uint32_t row_mask;
    uint64_t rows; /* Since the fresh start. */
    uint64_t distance, last_end;
    uint32_t last_frame;
    struct column *columns;
    uint64_t *zeros, *history;
    uint32_t last_rows[SLOTS]; /* The packer's, by the hash of a draw or of its kind. */
    uint64_t storage[];
};

struct dm_packing *dm_packing_create(const struct dm_capture_column *columns, uint32_t count)
{
    size_t width = VALUES + count, rows = HISTORY_ROWS;
    while (rows * width > HISTORY_WORDS)
        rows /= 2;
    size_t words = (rows + 1) * width;
    struct dm_packing *packing = calloc(1, sizeof(*packing) + words * 8 + count * sizeof(struct column));
    if (!packing)
        return NULL;
    packing->column_count = count;
    packing->width = (uint32_t)width;
    packing->row_mask = (uint32_t)rows - 1;
    packing->zeros = packing->storage;
    packing->history = packing->storage + width;
    packing->columns = (struct column *)(packing->storage + words);
    packing->first_float = count;
    for (uint32_t i = count; i--;) {
        packing->columns[i] = (struct column){.is_float = columns[i].type == DM_TYPE_FLOAT64,
                                              .next_float = packing->first_float};
        packing->first_float = packing->columns[i].is_float ? i : packing->first_float;
    }
    return packing;
}

void dm_packing_begin(struct dm_packing *packing, const struct dm_packed_records *block)
{
    packing->time_column = block->time_column;
    if (block->starts_afresh)
        packing->rows = packing->distance = packing->last_end = packing->last_frame = 0;
}

size_t dm_packing_limit(const struct dm_packing *packing)
{
    return (size_t)(packing->width + 3) * (DM_VARINT_LIMIT + 1);
}

static bool can_reach(const struct dm_packing *packing, uint64_t distance)
{
    return distance <= packing->rows && distance <= packing->row_mask;
}

static uint64_t *row_before(const struct dm_packing *packing, uint64_t distance)
{
    return packing->history + (size_t)((packing->rows - distance) & packing->row_mask) * packing->width;
}

static uint64_t time_of(const struct dm_packing *packing, const union dm_value *values)
{
    return packing->time_column < packing->column_count ? values[packing->time_column].integer : 0;
}

static void advance(struct dm_packing *packing, const struct dm_capture_record *record)
{
    packing->last_end = record->end;
    packing->last_frame = record->frame;
    packing->rows++;
}

/* Through memory, because x87 registers would keep more digits. */
static double divide(uint64_t numerator, uint64_t denominator)
{
    volatile double quotient = (double)numerator / (double)denominator;
    return quotient;
}

static uint64_t as_quotient(const struct dm_packing *packing, const union dm_value *values, double ratio,
                            uint32_t numerator)
{
    if (packing->columns[numerator].is_float || numerator == packing->time_column)
        return 0;
    double denominator = (double)values[numerator].integer / ratio + 0.5;
    if (!(denominator >= 1 && denominator < 0x1p40) ||
        divide(values[numerator].integer, (uint64_t)denominator) != ratio)
        return 0;
    return (uint64_t)denominator * NUMERATORS + numerator;
}

static uint64_t ratio_word(struct dm_packing *packing, const union dm_value *values, uint32_t index)
{
    struct column *column = &packing->columns[index];
    /* A round ratio is the quotient of many pairs, most of which change. */
    if (!(uint32_t)values[index].integer)
        return values[index].integer;
    uint64_t word = as_quotient(packing, values, values[index].real, column->numerator);
    if (!word && column->rest) {
        column->rest--;
        return values[index].integer;
    }
    for (uint32_t i = 0; !word && i < DM_MIN(packing->column_count, (uint32_t)NUMERATORS); i++)
        word = as_quotient(packing, values, values[index].real, i);
    column->numerator = word ? word % NUMERATORS : column->numerator;
    column->rest = word ? 0 : REST;
    return word ? word : values[index].integer;
}

static bool to_row(struct dm_packing *packing, const struct dm_capture_record *record, uint64_t *row)
{
    const union dm_value *values = (const void *)(record + 1);
    const uint64_t words[VALUES] = {
        [IDLE] = record->begin - packing->last_end,
        [DURATION] = record->end - record->begin - time_of(packing, values),
        [FRAME_STEP] = record->frame - packing->last_frame,
        [PASS] = record->pass,
        [COUNTER_PASS] = record->counter_pass,
        [STATUS] = record->status,
        [QUEUE] = record->queue,
        [KIND] = record->kind,
        [NAME] = record->name,
        [LABEL] = record->label,
        [PASS_NAME] = record->pass_name,
        [PIPELINE] = record->pipeline,
        [SHADERS] = record->shaders,
        [COMMAND_BUFFER] = record->command_buffer,
        [COUNT] = record->count,
        [INSTANCES] = record->instances,
        [GEOMETRY] = record->geometry,
    };
    memcpy(row, words, sizeof(words));
    for (uint32_t i = 0; i < packing->column_count; i++) {
        bool is_ratio = packing->columns[i].is_float && values[i].integer;
        if (is_ratio && values[i].integer < QUOTIENT_END)
            return false;
        row[VALUES + i] = is_ratio ? ratio_word(packing, values, i) : values[i].integer;
    }
    return true;
}

static bool values_from_row(const struct dm_packing *packing, const uint64_t *row, union dm_value *values)
{
    memcpy(values, row + VALUES, packing->column_count * sizeof(*values));
    for (uint32_t i = packing->first_float; i < packing->column_count; i = packing->columns[i].next_float) {
        uint64_t word = row[VALUES + i];
        if (!word || word >= QUOTIENT_END)
            continue;
        if (word < NUMERATORS || word % NUMERATORS >= packing->column_count)
            return false;
        values[i].real = divide(row[VALUES + word % NUMERATORS], word / NUMERATORS);
    }
    return true;
}

static void fields_from_row(const struct dm_packing *packing, const uint64_t *row, uint64_t time,
                            struct dm_capture_record *record)
{
    uint64_t begin = packing->last_end + row[IDLE];
    *record = (struct dm_capture_record){
        .begin = begin,
        .end = begin + row[DURATION] + time,
        .frame = packing->last_frame + (uint32_t)row[FRAME_STEP],
        .pass = (uint32_t)row[PASS],
        .counter_pass = (uint32_t)row[COUNTER_PASS],
        .status = (uint8_t)row[STATUS],
        .queue = (uint16_t)row[QUEUE],
        .kind = (uint8_t)row[KIND],
        .name = (uint32_t)row[NAME],
        .label = (uint32_t)row[LABEL],
        .pass_name = (uint32_t)row[PASS_NAME],
        .pipeline = (uint32_t)row[PIPELINE],
        .shaders = (uint32_t)row[SHADERS],
        .command_buffer = (uint32_t)row[COMMAND_BUFFER],
        .count = (uint32_t)row[COUNT],
        .instances = (uint32_t)row[INSTANCES],
        .geometry = row[GEOMETRY],
    };
}

/* The same draw where the last one led or wherever it last was, else the like of it, else the record before.
 */
static uint64_t choose_distance(struct dm_packing *packing, const uint64_t *row)
{
    static const enum word ends[] = {VALUES, GEOMETRY, COMMAND_BUFFER};
    uint64_t chosen = 0;
    for (size_t i = 0; i < DM_COUNT_OF(ends); i++) {
        size_t size = (ends[i] - NAME) * sizeof(*row);
        uint32_t *last = &packing->last_rows[dm_hash(row + NAME, size, 0) % SLOTS];
        const uint64_t distances[] = {packing->distance, (uint32_t)packing->rows - *last};
        for (size_t j = 0; !chosen && j < DM_COUNT_OF(distances); j++) {
            if (can_reach(packing, distances[j]) &&
                !memcmp(row_before(packing, distances[j]) + NAME, row + NAME, size))
                chosen = distances[j];
        }
        *last = (uint32_t)packing->rows;
    }
    return chosen ? chosen : DM_MIN(packing->rows, UINT64_C(1));
}

static uint64_t fold_sign(uint64_t difference)
{
    return difference << 1 ^ -(difference >> 63);
}

static uint64_t unfold_sign(uint64_t folded)
{
    return folded >> 1 ^ -(folded & 1);
}

static uint8_t *put_changes(uint8_t *at, const uint64_t *words, const uint64_t *model, uint32_t count)
{
    uint8_t *groups = at;
    for (uint32_t first = 0; first < count; first += 8) {
        if (first % 64 == 0)
            *(groups = at++) = 0;
        uint8_t *mask = at++;
        *mask = 0;
        for (uint32_t i = first; i < DM_MIN(first + 8, count); i++) {
            if (words[i] != model[i]) {
                *mask |= (uint8_t)(1U << i % 8);
                at = dm_put_varint(at, fold_sign(words[i] - model[i]));
            }
        }
        if (*mask)
            *groups |= (uint8_t)(1U << first / 8 % 8);
        else
            at--;
    }
    return at;
}

static DM_ALWAYS_INLINE bool take_changes(struct dm_cursor *cursor, uint64_t *words, uint32_t count)
{
    for (uint32_t first = 0; first < count; first += 64) {
        for (unsigned groups = dm_take_byte(cursor); groups; groups &= groups - 1) {
            uint32_t group = first + 8 * (uint32_t)__builtin_ctz(groups);
            unsigned mask = dm_take_byte(cursor);
            if (group >= count || mask >> DM_MIN(count - group, 8))
                return false;
            for (uint64_t *eight = words + group; mask; mask &= mask - 1)
                eight[(unsigned)__builtin_ctz(mask)] += unfold_sign(dm_take_varint(cursor));
        }
    }
    return true;
}

uint8_t *dm_pack_record(struct dm_packing *packing, const struct dm_capture_record *record, uint8_t *at)
{
    uint64_t *row = row_before(packing, 0);
    if (!to_row(packing, record, row))
        return NULL;
    uint64_t distance = choose_distance(packing, row);
    const uint64_t *model = distance ? row_before(packing, distance) : packing->zeros;
    at = dm_put_varint(at, fold_sign(distance - packing->distance));
    packing->distance = distance;
    at = put_changes(at, row, model, VALUES);
    /* The values follow their size, which is known only afterwards. */
    uint8_t *changes = at + DM_VARINT_LIMIT;
    size_t size =
        (size_t)(put_changes(changes, row + VALUES, model + VALUES, packing->column_count) - changes);
    at = dm_put_varint(at, size);
    memmove(at, changes, size);
    advance(packing, record);
    return at + size;
}

bool dm_unpack_record(struct dm_packing *packing, struct dm_cursor *shared, struct dm_capture_record *record,
                      bool wants_values)
{
    struct dm_cursor cursor = *shared; /* Stores to the row could alias it otherwise. */
    packing->distance += unfold_sign(dm_take_varint(&cursor));
    if (!can_reach(packing, packing->distance))
        return false;
    uint64_t *row = row_before(packing, 0);
    const uint64_t *model = packing->distance ? row_before(packing, packing->distance) : packing->zeros;
    memcpy(row, model, (wants_values ? packing->width : VALUES) * sizeof(*row));
    if (!take_changes(&cursor, row, VALUES))
        return false;
    uint64_t size = dm_take_varint(&cursor);
    if (size > (uint64_t)(cursor.end - cursor.at))
        return false;
    shared->at = cursor.at + size;
    union dm_value *values = (void *)(record + 1);
    if (wants_values && !(take_changes(&cursor, row + VALUES, packing->column_count) &&
                          cursor.at == shared->at && values_from_row(packing, row, values)))
        return false;
    fields_from_row(packing, row, wants_values ? time_of(packing, values) : 0, record);
    advance(packing, record);
    return !cursor.ran_out;
}
