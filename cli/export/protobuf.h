/* The part of protobuf's wire format that a Perfetto trace needs. A zeroed message is empty and valid. */
#pragma once

#include "base/array.h"

struct dm_protobuf {
    DM_ARRAY(uint8_t) bytes;
    uint32_t starts[8]; /* Of the open submessages. */
    uint32_t depth;
};

void dm_protobuf_integer(struct dm_protobuf *message, uint32_t field, uint64_t value);
void dm_protobuf_double(struct dm_protobuf *message, uint32_t field, double value);
/* Bytes that are not UTF-8 are replaced. */
void dm_protobuf_text(struct dm_protobuf *message, uint32_t field, const char *text);
void dm_protobuf_open(struct dm_protobuf *message, uint32_t field);
void dm_protobuf_close(struct dm_protobuf *message);
