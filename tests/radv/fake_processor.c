/* The command processor of an RDNA2 GPU, as far as queries need one. */
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "tests/radv/fake.h"

enum opcode {
    DISPATCH_DIRECT = 0x15,
    COND_EXEC = 0x22,
    DRAW_INDEX_2 = 0x27,
    DRAW_INDEX_AUTO = 0x2d,
    NUM_INSTANCES = 0x2f,
    WRITE_DATA = 0x37,
    INDIRECT_BUFFER = 0x3f,
    COPY_DATA = 0x40,
    RELEASE_MEM = 0x49,
    DMA_DATA = 0x50,
    SET_UCONFIG_REG = 0x79,
};

enum {
    FIRST_REGISTER = 0x30000,
    PERFMON_CONTROL = 0x36020,
    SQ_COUNTERS = 0x34700,
};

/* A block's counters lie 8 bytes apart. */
static const struct block {
    uint32_t first_counter, selects[16];
} blocks[] = {
    {0x34028, {0x3601c}},                            /* CPF */
    {0x34100, {0x36100}},                            /* GRBM */
    {0x34d00, {0x36d00, 0x36d08, 0x36d10, 0x36d14}}, /* TCP */
    {0x34e00, {0x36e00, 0x36e08, 0x36e10, 0x36e14}}, /* GL2C */
    {0x34e80, {0x36e80, 0x36e88, 0x36e8c, 0x36e90}}, /* GL1C */
    {SQ_COUNTERS, {0x36700, 0x36704, 0x36708, 0x3670c, 0x36710, 0x36714, 0x36718, 0x3671c, 0x36720, 0x36724}},
};

static uint32_t registers[0x4000], instances = 1;
static uint64_t work, shaded_work;

static uint32_t field(uint32_t word, unsigned first, unsigned width)
{
    return word >> first & ((1U << width) - 1);
}

static uint64_t wide(const uint32_t *words)
{
    return words[0] | (uint64_t)words[1] << 32;
}

static void store(const uint32_t *address, const void *bytes, size_t size)
{
    void *to = fake_memory_at(wide(address));
    if (to && bytes)
        memmove(to, bytes, size);
}

static uint64_t read_counter(uint32_t address)
{
    for (size_t i = 0; i < sizeof(blocks) / sizeof(*blocks); i++) {
        uint32_t index = (address - blocks[i].first_counter) / 8;
        if (index < 16 && blocks[i].selects[index])
            return field(registers[(blocks[i].selects[index] - FIRST_REGISTER) / 4], 0, 9) *
                   (blocks[i].first_counter == SQ_COUNTERS ? shaded_work : work);
    }
    return 0;
}

static void add_work(uint64_t amount, uint64_t copies)
{
    work += amount;
    shaded_work += amount * copies;
}

static void set_registers(const uint32_t *body, uint32_t count)
{
    uint32_t first = field(body[0], 0, 14);
    memcpy(registers + first, body + 1, (count - 1) * sizeof(*body));
    if (first == (PERFMON_CONTROL - FIRST_REGISTER) / 4 && !field(body[1], 0, 4))
        work = shaded_work = 0;
}

static void copy_data(const uint32_t *body)
{
    enum {
        FROM_COUNTER = 4,
        FROM_PACKET = 5
    };
    uint32_t source = field(body[0], 0, 4);
    uint64_t value = source == FROM_COUNTER ? read_counter(body[1] * 4) : wide(body + 1);
    if ((source == FROM_COUNTER || source == FROM_PACKET) && field(body[0], 8, 4))
        store(body + 3, &value, field(body[0], 16, 1) ? 8 : 4);
}

static void transfer(const uint32_t *body)
{
    enum {
        FROM_PACKET = 2,
        TO_MEMORY = 0,
        TO_CACHE = 3
    };
    uint32_t target = field(body[0], 20, 2), size = field(body[5], 0, 26);
    uint32_t *to = fake_memory_at(wide(body + 3));
    if (!to || (target != TO_MEMORY && target != TO_CACHE))
        return;
    if (field(body[0], 29, 2) != FROM_PACKET)
        store(body + 3, fake_memory_at(wide(body + 1)), size);
    for (uint32_t i = 0; field(body[0], 29, 2) == FROM_PACKET && i < size / 4; i++)
        __atomic_store_n(&to[i], body[1], __ATOMIC_RELEASE);
}

/* Gives the number of words to skip after the packet. */
static uint32_t run_packet(enum opcode opcode, const uint32_t *body, uint32_t count)
{
    switch (opcode) {
    case COND_EXEC:
        return *(const uint32_t *)fake_memory_at(wide(body)) ? 0 : field(body[3], 0, 14);
    case NUM_INSTANCES:
        instances = body[0];
        break;
    case DRAW_INDEX_AUTO:
        add_work(body[0], instances);
        break;
    case DRAW_INDEX_2:
        add_work(body[3], instances);
        break;
    case DISPATCH_DIRECT:
        add_work((uint64_t)body[0] * body[1] * body[2], 1);
        break;
    case SET_UCONFIG_REG:
        set_registers(body, count);
        break;
    case WRITE_DATA:
        if (field(body[0], 8, 4))
            store(body + 1, body + 3, (count - 3) * sizeof(*body));
        break;
    case COPY_DATA:
        copy_data(body);
        break;
    case DMA_DATA:
        transfer(body);
        break;
    case RELEASE_MEM:
        /* It selects one or two words of its own, or else the clock, which stands still. */
        if (field(body[1], 29, 3))
            store(body + 2, body + 4, field(body[1], 29, 3) == 1 ? 4 : 8);
        break;
    case INDIRECT_BUFFER:
        fake_run_buffer(wide(body), field(body[2], 0, 20));
        return field(body[2], 20, 1) ? UINT32_MAX : 0; /* A chained buffer does not return. */
    }
    return 0;
}

void fake_run_buffer(uint64_t address, uint32_t count)
{
    const uint32_t *words = fake_memory_at(address);
    if (!words)
        abort();
    for (uint64_t at = 0; at < count;) {
        uint32_t header = words[at++], length = field(header, 16, 14) + 1;
        bool is_padding = field(header, 30, 2) != 3 || length == 1 << 14;
        if (!is_padding)
            at += (uint64_t)length + run_packet(field(header, 8, 8), words + at, length);
    }
}
