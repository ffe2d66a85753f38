/* Finds the kernel driver behind an Arm GPU. It starts no counter, and leaves no file open. */
#include <drm.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "metrics/sources/mali/gpu.h"

enum {
    VENDOR_ARM = 0x13b5,
    FIRST_RENDER_MINOR = 128,
    RENDER_MINORS_SEARCHED = 8
};

static void note_failure(struct dm_probe *probe, const char *what, const char *path, const char *fix)
{
    char detail[160];
    snprintf(detail, sizeof(detail), "cannot %s %s: %s", what, path, strerror(errno));
    dm_probe_note(probe, "mali", false, detail, fix);
}

static void probe_panfrost(struct dm_probe *probe, int device, struct dm_mali_gpu *gpu)
{
    if (!dm_panfrost_allows_counters(device))
        dm_probe_note(probe, "mali", false,
                      "panfrost counts its counter calls as unstable, and refuses them while its "
                      "unstable_ioctls parameter is off",
                      "as root: echo 1 > /sys/module/panfrost/parameters/unstable_ioctls, or boot with "
                      "panfrost.unstable_ioctls=1");
    else if (dm_panfrost_describe(device, gpu))
        dm_mali_add_source(probe, gpu);
    else
        note_failure(probe, "read the GPU's registers from", gpu->path, "use Linux 5.4 or later");
}

/* These return whether the node settled the matter. */
static bool probe_render_node(struct dm_probe *probe, int minor)
{
    struct dm_mali_gpu gpu = {0};
    snprintf(gpu.path, sizeof(gpu.path), "/dev/dri/renderD%d", minor);
    snprintf(gpu.devfreq, sizeof(gpu.devfreq), "/sys/class/drm/renderD%d/device/devfreq", minor);
    int device = open(gpu.path, O_RDWR | O_CLOEXEC);
    if (device < 0)
        return false;
    char name[16] = {0};
    ioctl(device, DRM_IOCTL_VERSION, &(struct drm_version){.name_len = sizeof(name) - 1, .name = name});
    bool is_panfrost = !strcmp(name, "panfrost"), is_panthor = !strcmp(name, "panthor");
    if (is_panfrost)
        probe_panfrost(probe, device, &gpu);
    if (is_panthor)
        dm_probe_note(probe, "mali", false, "the panthor kernel driver has no counter interface",
                      "hardware counters need Arm's kbase driver; the other counters work as they are");
    close(device);
    return is_panfrost || is_panthor;
}

static bool probe_kbase(struct dm_probe *probe)
{
    struct dm_mali_gpu gpu = {.path = "/dev/mali0", .devfreq = "/sys/class/misc/mali0/device/devfreq"};
    int device = open(gpu.path, O_RDWR | O_CLOEXEC);
    if (device < 0 && errno == ENOENT)
        return false;
    if (device < 0) {
        note_failure(probe, "open", gpu.path, "join the group that owns /dev/mali0");
        return true;
    }
    if (dm_kbase_describe(device, &gpu))
        dm_mali_add_source(probe, &gpu);
    else
        note_failure(probe, "talk to kbase on", gpu.path, "use kbase release 21 or later");
    close(device);
    return true;
}

/* Over kbase, a driver names no render node or the display's. Older Mesa names none either. */
void dm_mali_probe(struct dm_probe *probe)
{
    if (probe->vendor_id != VENDOR_ARM)
        return;
    bool is_settled =
        (probe->render_minor >= 0 && probe_render_node(probe, probe->render_minor)) || probe_kbase(probe);
    for (int i = 0; !is_settled && probe->render_minor < 0 && i < RENDER_MINORS_SEARCHED; i++)
        is_settled = probe_render_node(probe, FIRST_RENDER_MINOR + i);
    if (!is_settled)
        dm_probe_note(probe, "mali", false, "neither /dev/mali0 nor a panfrost render node can be opened",
                      "give this user, or this container, access to the GPU's device file");
}
