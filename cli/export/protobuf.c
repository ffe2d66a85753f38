#include "cli/export/protobuf.h"

#include <string.h>

#include "cli/command.h"
#include "cli/text.h"

enum {
    VARINT = 0,
    FIXED64 = 1,
    DELIMITED = 2,
    VARINT_LIMIT = 10
};

static uint32_t encode(uint8_t *bytes, uint64_t value)
{
    uint32_t size = 0;
    for (; value >= 0x80; value >>= 7)
        bytes[size++] = (uint8_t)(value | 0x80);
    bytes[size++] = (uint8_t)value;
    return size;
}

static void put_varint(struct dm_protobuf *message, uint64_t value)
{
    dm_cli_need_memory(DM_RESERVE(&message->bytes, VARINT_LIMIT));
    message->bytes.count += encode(message->bytes.items + message->bytes.count, value);
}

static void put_bytes(struct dm_protobuf *message, const void *bytes, size_t size)
{
    dm_cli_need_memory(DM_RESERVE(&message->bytes, size));
    memcpy(message->bytes.items + message->bytes.count, bytes, size);
    message->bytes.count += size;
}

void dm_protobuf_integer(struct dm_protobuf *message, uint32_t field, uint64_t value)
{
    put_varint(message, field << 3 | VARINT);
    put_varint(message, value);
}

void dm_protobuf_double(struct dm_protobuf *message, uint32_t field, double value)
{
    put_varint(message, field << 3 | FIXED64);
    put_bytes(message, &value, sizeof(value));
}

void dm_protobuf_text(struct dm_protobuf *message, uint32_t field, const char *text)
{
    char valid[DM_TEXT_SIZE];
    size_t size = strlen(dm_text_utf8(valid, text));
    put_varint(message, field << 3 | DELIMITED);
    put_varint(message, size);
    put_bytes(message, valid, size);
}

void dm_protobuf_open(struct dm_protobuf *message, uint32_t field)
{
    put_varint(message, field << 3 | DELIMITED);
    message->starts[message->depth++] = message->bytes.count;
}

void dm_protobuf_close(struct dm_protobuf *message)
{
    uint32_t start = message->starts[--message->depth], size = message->bytes.count - start;
    uint8_t length[VARINT_LIMIT];
    uint32_t shift = encode(length, size);
    put_bytes(message, length, shift);
    memmove(message->bytes.items + start + shift, message->bytes.items + start, size);
    memcpy(message->bytes.items + start, length, shift);
}
