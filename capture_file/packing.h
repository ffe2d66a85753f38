/*
 * Codes a record as its differences from an earlier one, which is usually the same draw a frame before.
 * docs/reference/capture-format.md gives the bytes.
 */
#pragma once

#include <stddef.h>

#include "capture_file/format.h"
#include "capture_file/varint.h"

/* What both sides remember between blocks. */
struct dm_packing;

/* NULL when memory runs out. Release it with free(). */
struct dm_packing *dm_packing_create(const struct dm_capture_column *columns, uint32_t count);
/* At the start of each block. */
void dm_packing_begin(struct dm_packing *packing, const struct dm_packed_records *block);
/* The most bytes that one record takes. */
size_t dm_packing_limit(const struct dm_packing *packing);

/* The record's values follow it. Gives the end of what it wrote, or NULL for a record with a subnormal value.
 */
uint8_t *dm_pack_record(struct dm_packing *packing, const struct dm_capture_record *record, uint8_t *at);
/* False for bytes that no record gives. Without its values, a record's times mean nothing either. */
bool dm_unpack_record(struct dm_packing *packing, struct dm_cursor *cursor, struct dm_capture_record *record,
                      bool wants_values);
