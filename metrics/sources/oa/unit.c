#include "metrics/sources/oa/unit.h"

#include <dirent.h>
#include <drm.h>
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/descriptor.h"
#include "base/log.h"

#define SYSFS_DEVICE "/sys/dev/char/226:%d/device"

enum {
    FIRST_RENDER_MINOR = 128,
    RENDER_MINORS = 64,
};

int dm_oa_ioctl(int file, unsigned long request, void *argument)
{
    int result;
    do
        result = ioctl(file, request, argument);
    while (result < 0 && (errno == EINTR || errno == EAGAIN));
    return result < 0 ? -errno : result;
}

static uint64_t read_number(const char *folder, const char *name)
{
    char path[256], text[32] = "";
    snprintf(path, sizeof(path), "%s/%s", folder, name);
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return 0;
    ssize_t length = read(file, text, sizeof(text) - 1);
    close(file);
    return length > 0 ? strtoull(text, NULL, 0) : 0;
}

uint64_t dm_oa_unit_read_number(const struct dm_oa_unit *unit, const char *name)
{
    return read_number(unit->card, name);
}

bool dm_oa_unit_fail(const struct dm_oa_unit *unit, const char *action, int result, struct dm_error *error)
{
    if (result == -EACCES)
        return DM_FAIL(error, "cannot %s: it needs sysctl %s=0, or CAP_PERFMON as an ambient capability",
                       action, unit->ops->sysctl);
    if (result == -EBUSY)
        return DM_FAIL(error, "cannot %s: another program is using the OA unit", action);
    return DM_FAIL(error, "cannot %s: %s says: %s", action, unit->ops->name, strerror(-result));
}

__attribute__((format(printf, 3, 4))) static bool refuse(struct dm_probe *probe, const char *fix,
                                                         const char *format, ...)
{
    char detail[sizeof(struct dm_error)];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(detail, sizeof(detail), format, arguments);
    va_end(arguments);
    dm_probe_note(probe, "oa", false, detail, fix);
    dm_inform("no Intel OA counters: %s", detail);
    return false;
}

static int find_render_minor(const struct dm_probe *probe)
{
    for (int minor = FIRST_RENDER_MINOR; minor < FIRST_RENDER_MINOR + RENDER_MINORS; minor++) {
        char folder[64];
        snprintf(folder, sizeof(folder), SYSFS_DEVICE, minor);
        if (read_number(folder, "vendor") == DM_OA_VENDOR &&
            read_number(folder, "device") == probe->device_id)
            return minor;
    }
    return -1;
}

static void find_card(struct dm_oa_unit *unit, int minor)
{
    int length = snprintf(unit->card, sizeof(unit->card), SYSFS_DEVICE "/drm", minor);
    DIR *folder = opendir(unit->card);
    if (!folder)
        return;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        if (!strncmp(entry->d_name, "card", 4))
            snprintf(unit->card + length, sizeof(unit->card) - (size_t)length, "/%.16s", entry->d_name);
    }
    closedir(folder);
}

static bool open_node(struct dm_oa_unit *unit, struct dm_probe *probe)
{
    int minor = probe->render_minor >= 0 ? probe->render_minor : find_render_minor(probe);
    if (minor < 0)
        return refuse(probe, NULL, "this GPU has no render node");
    char path[32], name[16] = "";
    snprintf(path, sizeof(path), "/dev/dri/renderD%d", minor);
    unit->file = dm_descriptor_keep(open(path, O_RDWR | O_CLOEXEC));
    if (unit->file < 0)
        return refuse(probe, NULL, "cannot open %s: %s", path, strerror(errno));

    struct drm_version version = {.name = name, .name_len = sizeof(name) - 1};
    dm_oa_ioctl(unit->file, DRM_IOCTL_VERSION, &version);
    unit->ops = !strcmp(name, dm_oa_i915.name) ? &dm_oa_i915
                : !strcmp(name, dm_oa_xe.name) ? &dm_oa_xe
                                               : NULL;
    find_card(unit, minor);
    return unit->ops || refuse(probe, NULL, "the kernel driver \"%s\" is neither i915 nor xe", name);
}

/* Both kernel drivers check the caller before they look for the configuration, which does not exist. */
static bool check_privilege(const struct dm_oa_unit *unit, struct dm_probe *probe)
{
    int result = unit->ops->remove_configuration(unit, UINT64_MAX);
    if (result == -ENOENT)
        return true;
    if (result != -EACCES)
        return refuse(probe, NULL, "%s offers no OA unit on this GPU: %s", unit->ops->name,
                      strerror(-result));
    char fix[96];
    snprintf(fix, sizeof(fix), "sudo sysctl %s=0", unit->ops->sysctl);
    return refuse(probe, fix, "%s keeps the OA unit for privileged programs", unit->ops->name);
}

static void complain(const char *message)
{
    dm_warn("%s", message);
}

bool dm_oa_unit_open(struct dm_oa_unit *unit, struct dm_probe *probe)
{
    *unit = (struct dm_oa_unit){.file = -1};
    if (!open_node(unit, probe) || !check_privilege(unit, probe))
        return false;
    probe->failed |= !dm_oa_tables_load(&unit->tables, complain);
    unit->device.chip = dm_oa_tables_chip(&unit->tables, probe->device_id);
    if (!unit->device.chip)
        return refuse(probe,
                      "drawmeter import --pci-ids ID FILE, with that ID and the chip's oa-*.xml from "
                      "src/intel/perf in Mesa's source",
                      "no table is for PCI ID %04x", probe->device_id);

    struct dm_error error;
    unit->format = dm_oa_chip_format(unit->device.chip);
    if (!unit->ops->describe(unit, &error))
        return refuse(probe, NULL, "%s", error.message);
    if (!unit->clock_frequency || unit->device.timestamp_frequency < unit->clock_frequency)
        return refuse(probe, NULL, "%s does not give the frequency of the GPU's clock", unit->ops->name);
    unit->device.min_frequency = dm_oa_unit_read_number(unit, unit->ops->min_frequency_file) * 1000000;
    unit->device.max_frequency = dm_oa_unit_read_number(unit, unit->ops->max_frequency_file) * 1000000;
    return true;
}

bool dm_oa_unit_bind(struct dm_oa_unit *unit, struct dm_probe *probe)
{
    const struct dm_oa_chip *chip = unit->device.chip;
    probe->failed |= !dm_oa_tables_bind(&unit->tables, chip, unit->ops->kernel, &unit->device);
    if (unit->tables.sets.count)
        return true;
    char fix[160];
    snprintf(fix, sizeof(fix), "drawmeter import oa-%s.xml, from %s", chip->name, dm_oa_chip_origin(chip));
    return refuse(probe, fix, "there is no table for %s", chip->name);
}

void dm_oa_unit_finish(struct dm_oa_unit *unit)
{
    if (unit->file >= 0)
        close(unit->file);
    dm_oa_tables_finish(&unit->tables);
}
