#include "layer/gl/measure/streams.h"

#include <dirent.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include "layer/gl/measure/context.h"
#include "metrics/channel.h"

enum {
    DRM_MAJOR = 226,
    FIRST_RENDER_MINOR = 128,
    VENDOR_ARM = 0x13b5,
};

static struct dm_probe probe;
static struct dm_lock lock;
/* One that failed stays active, so that it is not tried for every range. */
static struct dm_channel channels[DM_SOURCE_LIMIT];

/* GLX has no way to ask, but the driver has its node open. */
static int find_render_minor(void)
{
    int found = -1;
    DIR *descriptors = opendir("/proc/self/fd");
    for (const struct dirent *entry; descriptors && found < 0 && (entry = readdir(descriptors));) {
        struct stat status;
        if (!fstatat(dirfd(descriptors), entry->d_name, &status, 0) && S_ISCHR(status.st_mode) &&
            major(status.st_rdev) == DRM_MAJOR && minor(status.st_rdev) >= FIRST_RENDER_MINOR)
            found = (int)minor(status.st_rdev);
    }
    if (descriptors)
        closedir(descriptors);
    return found;
}

static uint32_t read_pci_id(int render_minor, const char *name)
{
    char text[64];
    snprintf(text, sizeof(text), "/sys/dev/char/%d:%d/device/%s", DRM_MAJOR, render_minor, name);
    FILE *file = fopen(text, "re");
    uint32_t id = file && fgets(text, sizeof(text), file) ? (uint32_t)strtoul(text, NULL, 16) : 0;
    if (file)
        fclose(file);
    return id;
}

static void run_probes(void)
{
    probe.settings = dm_gl_settings();
    probe.render_minor = find_render_minor();
    probe.vendor_id =
        strstr(dm_gl_string(GL_RENDERER), "Mali") ? VENDOR_ARM : read_pci_id(probe.render_minor, "vendor");
    /* NVIDIA's driver has no render node open. */
    if (strstr(dm_gl_string(GL_VERSION), "NVIDIA"))
        probe = (struct dm_probe){.vendor_id = 0x10de, .render_minor = -1, .settings = probe.settings};
    probe.device_id = read_pci_id(probe.render_minor, "device");
    for (dm_probe_function *const *run = dm_stream_probes; *run; run++)
        (*run)(&probe);
    for (uint32_t i = 0; i < probe.source_count; i++)
        channels[i].source = probe.sources[i];
}

const struct dm_probe *dm_gl_probe(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, run_probes);
    return &probe;
}

static struct dm_channel *channel_of(const struct dm_step *step)
{
    uint32_t i = 0;
    while (probe.sources[i] != step->source)
        i++;
    return &channels[i];
}

bool dm_gl_stream_acquire(const struct dm_step *step)
{
    struct dm_channel *channel = channel_of(step);
    dm_lock(&lock, DM_LOCK_SCHEDULE);
    bool is_covered = dm_channel_delivers(channel, &step->config);
    bool is_acquired = is_covered || !channel->users;
    if (is_acquired && !is_covered)
        dm_channel_configure(channel, &step->config);
    channel->users += is_acquired;
    dm_unlock(&lock, DM_LOCK_SCHEDULE);
    return is_acquired;
}

void dm_gl_stream_release(const struct dm_step *step)
{
    dm_lock(&lock, DM_LOCK_SCHEDULE);
    channel_of(step)->users--;
    dm_unlock(&lock, DM_LOCK_SCHEDULE);
}

struct dm_stream *dm_gl_stream_of(const struct dm_step *step)
{
    return channel_of(step)->stream;
}

void dm_gl_streams_rest(void)
{
    dm_lock(&lock, DM_LOCK_SCHEDULE);
    for (uint32_t i = 0; i < DM_SOURCE_LIMIT; i++) {
        if (!channels[i].users)
            dm_channel_stop(&channels[i]);
    }
    dm_unlock(&lock, DM_LOCK_SCHEDULE);
}
