/* The mainline driver. libdrm does not ship its header, so the few calls are declared here. */
#include <drm.h>
#include <errno.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#include "metrics/sources/mali/gpu.h"

struct parameter {
    uint32_t name, padding;
    uint64_t value;
};

struct enable {
    uint32_t is_on, counter_set;
};

#define GET_PARAM DRM_IOWR(DRM_COMMAND_BASE + 4, struct parameter)
#define PERFCNT_ENABLE DRM_IOW(DRM_COMMAND_BASE + 6, struct enable)
#define PERFCNT_DUMP DRM_IOW(DRM_COMMAND_BASE + 7, uint64_t)

enum {
    PRODUCT_ID = 0,
    SHADER_PRESENT = 2,
    L2_PRESENT = 4,
    L2_FEATURES = 8,
    MEM_FEATURES = 11
};

/* The dump call takes no length. Should a kernel write more than we expect, it meets a page that faults. */
enum {
    GUARD_BYTES = 64 << 10
};

static bool start(struct dm_mali_session *session)
{
    size_t size = dm_mali_dump_size(session->gpu);
    session->memory_size = size + GUARD_BYTES + GUARD_BYTES;
    session->memory = mmap(NULL, session->memory_size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return session->memory != MAP_FAILED && !mprotect(session->memory, size, PROT_READ | PROT_WRITE) &&
           !ioctl(session->device, PERFCNT_ENABLE, &(struct enable){.is_on = 1});
}

static bool take_sample(struct dm_mali_session *session, struct dm_mali_sample *sample)
{
    uint64_t address = (uintptr_t)session->memory;
    if (ioctl(session->device, PERFCNT_DUMP, &address))
        return false;
    dm_mali_add_dump(session, session->memory, sample);
    return true;
}

static bool read_parameter(int device, uint32_t name, uint64_t *value)
{
    struct parameter parameter = {.name = name};
    bool is_known = !ioctl(device, GET_PARAM, &parameter);
    *value = parameter.value;
    return is_known;
}

bool dm_panfrost_describe(int device, struct dm_mali_gpu *gpu)
{
    static const struct dm_mali_interface interface = {"panfrost", start, take_sample};
    uint64_t product, l2_present, l2_features, memory_features;
    if (!read_parameter(device, PRODUCT_ID, &product) ||
        !read_parameter(device, SHADER_PRESENT, &gpu->core_mask) ||
        !read_parameter(device, L2_PRESENT, &l2_present) ||
        !read_parameter(device, L2_FEATURES, &l2_features) ||
        !read_parameter(device, MEM_FEATURES, &memory_features))
        return false;
    gpu->interface = &interface;
    gpu->slices = (memory_features >> 8 & 0xf) + 1;
    dm_mali_decode_registers(gpu, product << 16, l2_present, l2_features);
    return true;
}

/* Switching off counters that this file does not own is refused, but only after the module's own check. */
bool dm_panfrost_allows_counters(int device)
{
    return !ioctl(device, PERFCNT_ENABLE, &(struct enable){0}) || errno != ENOSYS;
}
