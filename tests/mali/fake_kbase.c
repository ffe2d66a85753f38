/* kbase with vinstr and kinstr_prfcnt. Requests are written out as numbers, and structures as offsets. */
#include <errno.h>
#include <string.h>

#include "tests/mali/fake.h"

enum {
    OPENED,
    VERSION_CHECKED,
    READY
};

enum {
    PAGE = 4096,
    OFFER_SIZE = 32,
    OFFER_COUNT = 9,
    ITEM_SIZE = 56, /* Larger than today's 48, as a later kernel's may be. */
    RING = 4,
    SAMPLE_SIZE = 96 << 10,
    FIRST_VALUE = 4096
};

/* By kinstr_prfcnt's block type. */
static const enum block blocks[] = {FRONT_END, TILER, MEMORY, SHADER};

static void put(void *base, size_t offset, size_t size, uint64_t value)
{
    memcpy((char *)base + offset, &value, size);
}

static uint64_t get(const void *base, size_t offset, size_t size)
{
    uint64_t value = 0;
    memcpy(&value, (const char *)base + offset, size);
    return value;
}

static void *get_pointer(const void *base, size_t offset)
{
    void *pointer;
    memcpy((void *)&pointer, (const char *)base + offset, sizeof(pointer));
    return pointer;
}

static uint64_t raw_times[32];

static long vinstr_ioctl(struct file *file, unsigned request, void *argument)
{
    uint32_t index = file->returned % file->buffer_count;
    switch (request) {
    case 0x8004be01:
        put(argument, 0, 4, gpu_dump_size());
        return 0;
    case 0x4004be11:
        return 0;
    case 0x4004be10: {
        int burst = file->written - file->returned == file->buffer_count ? -EBUSY : gpu_begin_dump();
        if (burst < 0)
            return burst;
        index = file->written++ % file->buffer_count;
        raw_times[index] = raw_now();
        gpu_dump(burst, file->enabled, (void *)(file->memory + index * gpu_dump_size()));
        return 0;
    }
    case 0x8010be20:
        if (file->fetched == file->written)
            return -EAGAIN;
        index = file->fetched++ % file->buffer_count;
        put(argument, 0, 8, raw_times[index]);
        put(argument, 8, 8, (uint64_t)index << 32);
        return 0;
    case 0x4010be21:
        if (file->returned == file->fetched)
            return -EPERM;
        if (get(argument, 12, 4) != index)
            return -EINVAL;
        file->returned++;
        return 0;
    default:
        return -EINVAL;
    }
}

static long set_up_vinstr(const void *argument)
{
    static const enum block order[] = {FRONT_END, SHADER, TILER, MEMORY};
    struct file reader = {vinstr_ioctl, .buffer_count = (uint32_t)get(argument, 0, 4)};
    reader.memory_size = reader.buffer_count * gpu_dump_size();
    /* The real driver refuses a ring that is not whole pages only when it is mapped. */
    if (__builtin_popcount(reader.buffer_count) != 1 || reader.buffer_count > 32 || reader.memory_size % PAGE)
        return -EINVAL;
    for (size_t i = 0; i < 4; i++) {
        for (unsigned slot = 0; slot < 64; slot++)
            reader.enabled[order[i]][0] |= (get(argument, 4 + 4 * i, 4) >> slot / 4 & 1) << slot;
    }
    gpu_start();
    return file_create(reader);
}

static uint64_t instances_of(enum block block)
{
    return block == SHADER ? gpu()->cores : block == MEMORY ? (UINT64_C(1) << gpu()->slices) - 1 : 1;
}

/* Blocks are listed last type first, and holes and blocks that are not enabled are left out. */
static void write_blocks(const struct file *file, bool is_burst, uint8_t *item, size_t values)
{
    for (unsigned type = 4; type--;) {
        enum block block = blocks[type];
        const uint64_t *enabled = file->enabled[block];
        unsigned index = 0;
        for (uint64_t left = enabled[0] | enabled[1] ? instances_of(block) : 0; left; left &= left - 1) {
            put(item, 0, 8, 0x2002);
            put(item, 8, 8, type | index++ << 8);
            put(item, 16, 4, values);
            for (unsigned slot = 0; slot < gpu()->words; slot++, values += 8) {
                uint32_t count = gpu_count(is_burst, block, (unsigned)__builtin_ctzll(left), slot);
                put(file->memory, values, 8, enabled[slot / 64] >> slot % 64 & 1 ? count : 0);
            }
            item += ITEM_SIZE;
        }
    }
    put(item, 0, 8, 0);
}

static long write_sample(struct file *file)
{
    int burst = file->written - file->returned == RING - 1 ? -EBUSY : gpu_begin_dump();
    if (burst < 0)
        return burst;
    size_t offset = (size_t)(file->written % RING) * SAMPLE_SIZE;
    uint8_t *item = file->memory + offset;
    put(item, 0, 8, 0x2000);
    put(item, 16, 8, raw_now());
    put(item, 24, 8, file->written++);
    put(item, 40, 4, burst && option("error_sample", 0) ? 1 << 30 : 0);
    item += ITEM_SIZE;
    put(item, 0, 8, 0x2001);
    put(item, 8, 4, 2);
    put(item, 16, 8, burst ? 1000000 : 0);
    put(item, 24, 8, burst ? 777 : 0);
    write_blocks(file, burst, item + ITEM_SIZE, offset + FIRST_VALUE);
    return 0;
}

static long kinstr_ioctl(struct file *file, unsigned request, void *argument)
{
    uint64_t offset = (uint64_t)(file->returned % RING) * SAMPLE_SIZE;
    switch (request) {
    case 0x4010bf00:
        if (get(argument, 0, 8) == 1) {
            file->stage = READY;
            gpu_start();
            return 0;
        }
        return get(argument, 0, 8) == 3 && file->stage == READY ? write_sample(file) : -EINVAL;
    case 0x8010bf01:
        if (file->written == file->returned)
            return -EINVAL;
        if (file->fetched != file->returned)
            return -EBUSY;
        put(argument, 0, 8, file->fetched++);
        put(argument, 8, 8, offset);
        return 0;
    case 0x4010bf10:
        if (file->fetched == file->returned || get(argument, 0, 8) != file->returned ||
            get(argument, 8, 8) != offset)
            return -EINVAL;
        file->returned++;
        return 0;
    default:
        return -EINVAL;
    }
}

static long set_up_kinstr(void *argument)
{
    size_t count = get(argument, 0, 4);
    const uint8_t *item = get_pointer(argument, 8);
    if (get(argument, 4, 4) != 32 || count < 2 || count > 32 || get(item, 32 * (count - 1), 4))
        return -EINVAL;
    struct file reader = {kinstr_ioctl, .memory_size = (size_t)RING * SAMPLE_SIZE};
    bool is_manual = false, has_set = false;
    for (; --count; item += 32) {
        uint64_t header = get(item, 0, 4), type_and_set = get(item, 8, 2);
        if (header == 0x1000 && !type_and_set) {
            is_manual = true;
        } else if (header == 0x1001 && type_and_set < 4) {
            has_set = true;
            reader.enabled[blocks[type_and_set]][0] |= get(item, 16, 8);
            reader.enabled[blocks[type_and_set]][1] |= get(item, 24, 8);
        } else {
            return -EINVAL;
        }
    }
    if (!is_manual || !has_set)
        return -EINVAL;
    put(argument, 0, 4, ITEM_SIZE);
    put(argument, 4, 4, reader.memory_size);
    return file_create(reader);
}

/* Two kinds of request, the clocks, four blocks, a firmware block, and the end. */
static long enumerate(void *argument)
{
    uint8_t *item = get_pointer(argument, 8);
    if (!item) {
        put(argument, 0, 8, OFFER_SIZE | (uint64_t)OFFER_COUNT << 32);
        return 0;
    }
    if (!get(argument, 0, 4) || get(argument, 4, 4) != OFFER_COUNT)
        return -EINVAL;
    memset(item, 0, (size_t)OFFER_SIZE * OFFER_COUNT);
    for (unsigned i = 0; i < 3; i++, item += OFFER_SIZE) {
        put(item, 0, 2, i < 2 ? 1 : 2);
        put(item, 8, 4, i);
    }
    for (unsigned type = 0; type < 5; type++, item += OFFER_SIZE) {
        put(item, 8, 1, type);
        put(item, 12, 2, type < 4 ? (uint64_t)__builtin_popcountll(instances_of(blocks[type])) : 1);
        put(item, 14, 2, gpu()->words);
    }
    return 0;
}

static long get_properties(const void *argument)
{
    const uint64_t properties[][3] = {
        {1, 2, gpu()->id >> 16 & 0xffff},
        {2, 1, 0},
        {15, 0, gpu()->slices},
        {25, 3, gpu()->cores},
        {27, 3, gpu()->l2_present},
        {29, 2, gpu()->l2_features},
        {85, 3, UINT64_MAX},
        {55, gpu()->id >> 32 ? 3 : 2, gpu()->id},
    };
    uint8_t bytes[128];
    size_t size = 0, room = get(argument, 8, 4);
    for (size_t i = 0; i < sizeof(properties) / sizeof(*properties); i++) {
        put(bytes, size, 4, properties[i][0] << 2 | properties[i][1]);
        put(bytes, size + 4, 8, properties[i][2]);
        size += 4 + ((size_t)1 << properties[i][1]);
    }
    if (get(argument, 12, 4) || (room && room < size))
        return -EINVAL;
    if (room)
        memcpy(get_pointer(argument, 0), bytes, size);
    return (long)size;
}

long kbase_ioctl(struct file *file, unsigned request, void *argument)
{
    bool is_csf = option("csf", 0);
    uint64_t minor = option("version", 0);
    if (kernel_is("legacy"))
        return -EINVAL;
    if (request == (is_csf ? 0xc0048034 : 0xc0048000) && file->stage == OPENED) {
        put(argument, 0, 4, (is_csf ? 1 : 11) | minor << 16);
        file->stage = VERSION_CHECKED;
        return 0;
    }
    if (request == 0x40048001 && file->stage == VERSION_CHECKED && get(argument, 0, 4) == 2) {
        file->stage = READY;
        return 0;
    }
    if (file->stage != READY)
        return -EPERM;
    bool has_kinstr = minor >= (is_csf ? 17 : 37), has_vinstr = minor < (is_csf ? 21 : 40);
    if (request == 0x40108003)
        return get_properties(argument);
    if (request == 0x40148008 && has_vinstr)
        return set_up_vinstr(argument);
    if (request == 0xc0108038 && has_kinstr)
        return enumerate(argument);
    return request == 0xc0108039 && has_kinstr ? set_up_kinstr(argument) : -ENOTTY;
}
