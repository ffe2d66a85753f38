/* panfrost and panthor. Requests are written out as numbers, which include their sizes. */
#include <drm.h>
#include <errno.h>
#include <string.h>

#include "tests/mali/fake.h"

static struct file *owner;

static long get_version(struct drm_version *version)
{
    const char *name = kernel_is("panthor") ? "panthor" : "panfrost";
    size_t length = strlen(name);
    if (version->name)
        memcpy(version->name, name, length < version->name_len ? length : version->name_len);
    version->name_len = length;
    return 0;
}

static long get_parameter(uint64_t *argument)
{
    uint64_t product = gpu()->id >> 16;
    const uint64_t values[] = {[0] = product == 0x6956 ? 0x600 : product,
                               [1] = gpu()->id & 0xffff,
                               [2] = gpu()->cores,
                               [4] = gpu()->l2_present,
                               [8] = gpu()->l2_features,
                               [11] = (gpu()->slices - 1) << 8 | 1};
    /* Also refuses padding that is not zero. */
    if (argument[0] >= sizeof(values) / sizeof(*values))
        return -EINVAL;
    argument[1] = values[argument[0]];
    return 0;
}

static long enable(struct file *file, const uint32_t *argument)
{
    if (argument[1] || (!argument[0] && owner != file))
        return -EINVAL;
    if (argument[0] && (option("busy", 0) || (owner && owner != file)))
        return -EBUSY;
    owner = argument[0] ? file : NULL;
    if (owner)
        gpu_start();
    return 0;
}

/* Writes the whole dump, whatever room there is. */
static long dump(const struct file *file, uint32_t *const *argument)
{
    uint64_t everything[4][2];
    memset(everything, 0xff, sizeof(everything));
    int burst = owner == file ? gpu_begin_dump() : -EINVAL;
    if (burst >= 0)
        gpu_dump(burst, everything, *argument);
    return burst < 0 ? burst : 0;
}

long panfrost_ioctl(struct file *file, unsigned request, void *argument)
{
    if (request == DRM_IOCTL_VERSION)
        return get_version(argument);
    /* On panthor these numbers are other calls, which a profiler must not make. */
    if (kernel_is("panthor"))
        __builtin_trap();
    if (request == 0xc0106444)
        return get_parameter(argument);
    if (request != 0x40086446 && request != 0x40086447)
        return -EINVAL;
    if (option("stable", 0))
        return -ENOSYS;
    return request == 0x40086446 ? enable(file, argument) : dump(file, argument);
}

void panfrost_release(struct file *file)
{
    if (owner == file)
        owner = NULL;
}
