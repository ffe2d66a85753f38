/* kbase's older counter interface: a mapped ring of dumps in the hardware's layout. */
#include <errno.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#include "base/descriptor.h"
#include "metrics/sources/mali/gpu.h"

/* Bit n of a mask enables slots 4n to 4n + 3. */
struct setup {
    uint32_t buffer_count, jm, shader, tiler, l2;
};

struct buffer {
    uint64_t time;
    uint32_t event, index;
};

#define READER_SETUP _IOW(0x80, 0x08, struct setup)
#define GET_BUFFER_SIZE _IOR(0xbe, 0x01, uint32_t)
#define DUMP _IOW(0xbe, 0x10, uint32_t)
#define CLEAR _IOW(0xbe, 0x11, uint32_t)
#define GET_BUFFER _IOR(0xbe, 0x20, struct buffer)
#define PUT_BUFFER _IOW(0xbe, 0x21, struct buffer)

/* One would do, but the ring must be whole pages to be mapped, and a block is 256 bytes. */
enum {
    BUFFER_COUNT = 16
};

static uint32_t enable_mask(const struct dm_mali_session *session, enum dm_mali_block block)
{
    uint32_t mask = 0;
    for (uint32_t i = session->starts[block]; i < session->starts[block + 1]; i++)
        mask |= 1U << session->inputs[i] % DM_MALI_SLOTS / 4;
    return mask;
}

static bool start(struct dm_mali_session *session)
{
    struct setup setup = {
        .buffer_count = BUFFER_COUNT,
        .jm = enable_mask(session, DM_MALI_JM),
        .shader = enable_mask(session, DM_MALI_SHADER),
        .tiler = enable_mask(session, DM_MALI_TILER),
        .l2 = enable_mask(session, DM_MALI_L2),
    };
    if (!dm_kbase_greet(session->device, NULL))
        return false;
    session->reader = dm_descriptor_keep(ioctl(session->device, READER_SETUP, &setup));
    if (session->reader < 0 || ioctl(session->reader, GET_BUFFER_SIZE, &session->stride))
        return false;
    if (session->stride < dm_mali_dump_size(session->gpu) || session->stride % sizeof(uint32_t)) {
        errno = EPROTO;
        return false;
    }
    session->memory_size = (size_t)session->stride * BUFFER_COUNT;
    session->memory = mmap(NULL, session->memory_size, PROT_READ, MAP_PRIVATE, session->reader, 0);
    return session->memory != MAP_FAILED && !ioctl(session->reader, CLEAR, NULL);
}

/* The dump is in the ring when its call returns. */
static bool take_sample(struct dm_mali_session *session, struct dm_mali_sample *sample)
{
    struct buffer buffer = {0};
    if (ioctl(session->reader, DUMP, NULL) || ioctl(session->reader, GET_BUFFER, &buffer))
        return false;
    const uint32_t *ring = session->memory;
    if (buffer.index < BUFFER_COUNT)
        dm_mali_add_dump(session, ring + session->stride / sizeof(*ring) * buffer.index, sample);
    else
        sample->status |= DM_STATUS_INVALID;
    sample->raw_time = buffer.time;
    return !ioctl(session->reader, PUT_BUFFER, &buffer);
}

const struct dm_mali_interface dm_vinstr_interface = {"kbase vinstr", start, take_sample};
