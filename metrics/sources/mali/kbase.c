/* Arm's own driver, from release 21 on: the handshake and the GPU's properties. */
#include <string.h>
#include <sys/ioctl.h>

#include "metrics/sources/mali/gpu.h"

struct version {
    uint16_t major, minor;
};

struct property_request {
    uint64_t buffer;
    uint32_t size, flags;
};

#define VERSION_CHECK_JM _IOWR(0x80, 0x00, struct version)
#define SET_FLAGS _IOW(0x80, 0x01, uint32_t)
#define GET_PROPERTIES _IOW(0x80, 0x03, struct property_request)
#define VERSION_CHECK_CSF _IOWR(0x80, 0x34, struct version)

enum {
    MONITOR_ONLY = 1 << 1 /* A context that submits no work. */
};

enum {
    L2_SLICES = 15,
    SHADER_PRESENT = 25,
    L2_PRESENT = 27,
    L2_FEATURES = 29,
    GPU_ID = 55,
    PROPERTY_COUNT
};

static bool is_at_least(struct version version, uint16_t major, uint16_t minor)
{
    return version.major > major || (version.major == major && version.minor >= minor);
}

bool dm_kbase_greet(int device, bool *has_kinstr)
{
    /* Asked for a version that it does not have, the driver answers with its own. */
    struct version version = {0};
    bool is_csf = ioctl(device, VERSION_CHECK_JM, &version);
    if (is_csf && ioctl(device, VERSION_CHECK_CSF, &version))
        return false;
    if (has_kinstr)
        *has_kinstr = is_csf ? is_at_least(version, 1, 17) : is_at_least(version, 11, 37);
    return !ioctl(device, SET_FLAGS, &(uint32_t){MONITOR_ONLY});
}

/* Each is a little-endian key, which holds the ID and the logarithm of the size, and then the value. */
static void parse_properties(const uint8_t *bytes, size_t size, uint64_t values[PROPERTY_COUNT])
{
    uint32_t key;
    for (size_t at = 0; size - at > sizeof(key);) {
        memcpy(&key, bytes + at, sizeof(key));
        at += sizeof(key);
        size_t width = (size_t)1 << (key & 3);
        if (width > size - at)
            break;
        if (key >> 2 < PROPERTY_COUNT)
            memcpy(&values[key >> 2], bytes + at, width);
        at += width;
    }
}

static bool read_properties(int device, uint64_t values[PROPERTY_COUNT])
{
    struct property_request request = {0};
    int size = ioctl(device, GET_PROPERTIES, &request);
    uint8_t *bytes = size < 0 ? NULL : calloc((size_t)size + 1, 1);
    if (!bytes)
        return false;
    request = (struct property_request){.buffer = (uintptr_t)bytes, .size = (uint32_t)size};
    bool is_read = ioctl(device, GET_PROPERTIES, &request) >= 0;
    parse_properties(bytes, (size_t)size, values);
    free(bytes);
    return is_read;
}

bool dm_kbase_describe(int device, struct dm_mali_gpu *gpu)
{
    bool has_kinstr;
    uint64_t values[PROPERTY_COUNT] = {0};
    if (!dm_kbase_greet(device, &has_kinstr) || !read_properties(device, values))
        return false;
    gpu->core_mask = values[SHADER_PRESENT];
    gpu->slices = (uint8_t)values[L2_SLICES];
    dm_mali_decode_registers(gpu, values[GPU_ID], values[L2_PRESENT], values[L2_FEATURES]);
    if (has_kinstr)
        return dm_kinstr_describe(device, gpu);
    gpu->interface = &dm_vinstr_interface;
    return true;
}
