/* kbase's newer counter interface, kinstr_prfcnt: 64-bit values, found through a list of items. */
#include <errno.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#include "base/descriptor.h"
#include "metrics/sources/mali/gpu.h"

enum item_type {
    END_OF_LIST = 0, /* Also the type of a block's entry in the enumeration, whose length is known. */
    OFFERS_BLOCK = 0,
    OFFERS_CLOCKS = 2,
    REQUEST_MODE = 0x1000,
    REQUEST_ENABLE,
    SAMPLE_HEADER = 0x2000,
    SAMPLE_CLOCKS,
    SAMPLE_BLOCK
};

struct header {
    uint16_t type, version;
    uint32_t padding;
};

struct offer {
    struct header header;
    union {
        struct {
            uint8_t type, set, padding[2];
            uint16_t instances, slots;
        } block;
        uint32_t clock_count;
    };
};

/* With its zeros, a mode request asks for manual sampling. */
struct request {
    struct header header;
    uint8_t block_type, set, padding[6];
    uint64_t mask[2];
};

struct metadata {
    struct header header;
    union {
        struct {
            uint64_t begin, end, sequence, user_data;
            uint32_t flags;
        } sample;
        struct {
            uint32_t count, padding;
            uint64_t cycles[4];
        } clocks;
        struct {
            uint8_t type, index, set, padding;
            uint32_t state, offset;
        } block;
    };
};

struct enumeration {
    uint32_t item_size, item_count;
    uint64_t items;
};

union setup {
    struct {
        uint32_t item_count, item_size;
        uint64_t items;
    } in;
    struct {
        uint32_t item_size, memory_size;
    } out;
};

struct command {
    uint16_t code, padding[3];
    uint64_t user_data;
};

struct access {
    uint64_t sequence, offset;
};

#define ENUMERATE _IOWR(0x80, 0x38, struct enumeration)
#define SETUP _IOWR(0x80, 0x39, union setup)
#define COMMAND _IOW(0xbf, 0x00, struct command)
#define GET_SAMPLE _IOR(0xbf, 0x01, struct access)
#define PUT_SAMPLE _IOW(0xbf, 0x10, struct access)

enum {
    COMMAND_START = 1,
    COMMAND_SAMPLE = 3,
    SAMPLE_FAILED = 1 << 30,
    PRIMARY_SET = 0
};

/* By the kernel's block type. Its later types, for firmware and stream groups, are in no table. */
static const enum dm_mali_block blocks[] = {DM_MALI_JM, DM_MALI_TILER, DM_MALI_L2, DM_MALI_SHADER};

static uint32_t fill_requests(const struct dm_mali_session *session, struct request *requests)
{
    uint32_t count = 0;
    requests[count++].header.type = REQUEST_MODE;
    for (size_t type = 0; type < DM_COUNT_OF(blocks); type++) {
        uint32_t first = session->starts[blocks[type]], end = session->starts[blocks[type] + 1];
        /* A session without any block is refused, so the front end is always named. */
        if (first == end && blocks[type] != DM_MALI_JM)
            continue;
        struct request *request = &requests[count++];
        *request = (struct request){.header.type = REQUEST_ENABLE,
                                    .block_type = (uint8_t)type,
                                    .mask = {(1U << DM_MALI_HEADER_SLOTS) - 1}};
        for (uint32_t i = first; i < end; i++) {
            uint32_t slot = session->inputs[i] % DM_MALI_SLOTS;
            request->mask[slot / 64] |= UINT64_C(1) << slot % 64;
        }
    }
    requests[count++].header.type = END_OF_LIST;
    return count;
}

static bool start(struct dm_mali_session *session)
{
    struct request requests[DM_MALI_BLOCK_COUNT + 2] = {0};
    union setup setup = {.in = {fill_requests(session, requests), sizeof(*requests), (uintptr_t)requests}};
    if (!dm_kbase_greet(session->device, NULL))
        return false;
    session->reader = dm_descriptor_keep(ioctl(session->device, SETUP, &setup));
    if (session->reader < 0)
        return false;
    if (setup.out.item_size < sizeof(struct metadata)) {
        errno = EPROTO;
        return false;
    }
    session->stride = setup.out.item_size;
    session->memory_size = setup.out.memory_size;
    session->memory = mmap(NULL, session->memory_size, PROT_READ, MAP_PRIVATE, session->reader, 0);
    return session->memory != MAP_FAILED &&
           !ioctl(session->reader, COMMAND, &(struct command){.code = COMMAND_START});
}

/* False when the bytes lie outside the mapping. */
static bool read_at(const struct dm_mali_session *session, uint64_t offset, void *target, size_t size)
{
    if (offset > session->memory_size || size > session->memory_size - offset)
        return false;
    memcpy(target, (const char *)session->memory + offset, size);
    return true;
}

static void add_block(const struct dm_mali_session *session, enum dm_mali_block block, uint64_t offset,
                      struct dm_mali_sample *sample)
{
    for (uint32_t i = session->starts[block]; i < session->starts[block + 1]; i++) {
        uint64_t count;
        if (read_at(session, offset + session->inputs[i] % DM_MALI_SLOTS * sizeof(count), &count,
                    sizeof(count)))
            dm_mali_add_count(sample, i, count);
        else
            sample->status |= DM_STATUS_INVALID;
    }
}

static void add_items(const struct dm_mali_session *session, uint64_t offset, struct dm_mali_sample *sample)
{
    for (struct metadata item; read_at(session, offset, &item, sizeof(item)); offset += session->stride) {
        if (item.header.type == END_OF_LIST)
            return;
        if (item.header.type == SAMPLE_HEADER) {
            sample->raw_time = item.sample.end;
            if (item.sample.flags & SAMPLE_FAILED)
                break;
        } else if (item.header.type == SAMPLE_BLOCK && item.block.type < DM_COUNT_OF(blocks)) {
            add_block(session, blocks[item.block.type], item.block.offset, sample);
        }
    }
    sample->status |= DM_STATUS_INVALID;
}

static bool take_sample(struct dm_mali_session *session, struct dm_mali_sample *sample)
{
    struct access access = {0};
    if (ioctl(session->reader, COMMAND, &(struct command){.code = COMMAND_SAMPLE}) ||
        ioctl(session->reader, GET_SAMPLE, &access))
        return false;
    add_items(session, access.offset, sample);
    return !ioctl(session->reader, PUT_SAMPLE, &access);
}

/* A kernel that was built for another counter set offers nothing that a table names. */
static void accept_offer(const struct offer *offer, struct dm_mali_gpu *gpu)
{
    if (offer->header.type == OFFERS_BLOCK && offer->block.instances &&
        offer->block.type < DM_COUNT_OF(blocks) && offer->block.set == PRIMARY_SET)
        gpu->slots[blocks[offer->block.type]] = offer->block.slots;
}

bool dm_kinstr_describe(int device, struct dm_mali_gpu *gpu)
{
    static const struct dm_mali_interface interface = {"kbase kinstr_prfcnt", start, take_sample};
    struct enumeration enumeration = {0};
    if (ioctl(device, ENUMERATE, &enumeration))
        return false;
    char *items = calloc((size_t)enumeration.item_count + 1, enumeration.item_size + sizeof(struct offer));
    enumeration.items = (uintptr_t)items;
    bool is_read = items && !ioctl(device, ENUMERATE, &enumeration);
    gpu->interface = &interface;
    memset(gpu->slots, 0, sizeof(gpu->slots));
    for (size_t i = 0; is_read && i < enumeration.item_count; i++) {
        struct offer offer;
        memcpy(&offer, items + i * enumeration.item_size, sizeof(offer));
        accept_offer(&offer, gpu);
    }
    free(items);
    return is_read;
}
