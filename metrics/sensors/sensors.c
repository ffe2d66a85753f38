#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "metrics/sensors/driver.h"

const char *dm_sensor_id(enum dm_sensor sensor)
{
    static const char *const ids[DM_SENSOR_COUNT] = {"sensor.gpu_clock",   "sensor.memory_clock",
                                                     "sensor.power",       "sensor.temperature",
                                                     "sensor.memory_used", "sensor.throttled"};
    return ids[sensor];
}

static const struct dm_sensor_driver *driver_for(uint32_t vendor)
{
    return vendor == 0x1002   ? &dm_amdgpu_sensors
           : vendor == 0x8086 ? &dm_intel_sensors
           : vendor == 0x10de ? &dm_nvml_sensors
                              : NULL;
}

bool dm_may_have_sensors(const struct dm_probe *gpu)
{
    return driver_for(gpu->vendor_id);
}

static int open_device(const struct dm_probe *gpu)
{
    const char *root = secure_getenv("SYSFS_PATH");
    char path[PATH_MAX];
    snprintf(path, sizeof(path), "%s/dev/char/226:%d/device", root ? root : "/sys", gpu->render_minor);
    int device = gpu->render_minor < 0 ? -1 : dm_sysfs_open_folder(AT_FDCWD, path);
    if (device >= 0 || !*gpu->pci_address)
        return device;
    snprintf(path, sizeof(path), "%s/bus/pci/devices/%s", root ? root : "/sys", gpu->pci_address);
    return dm_sysfs_open_folder(AT_FDCWD, path);
}

/* "suspending" counts too. */
static bool is_asleep(const struct dm_sensors *sensors)
{
    char state[sizeof("suspend")] = "";
    dm_sysfs_read(sensors->device, "power/runtime_status", state, sizeof(state) - 1);
    return !strcmp(state, "suspend");
}

static void note_offered(const struct dm_sensors *sensors, struct dm_probe *gpu)
{
    char lists[2][256] = {"", ""};
    for (int sensor = 0; sensor < DM_SENSOR_COUNT; sensor++) {
        char *list = lists[sensors->offered >> sensor & 1];
        size_t length = strlen(list);
        snprintf(list + length, sizeof(lists[0]) - length, "%s%s", length ? ", " : "", dm_sensor_id(sensor));
    }
    char detail[320];
    snprintf(detail, sizeof(detail), "%s, from %s", lists[true], sensors->driver->name);
    if (*lists[true])
        dm_probe_note(gpu, "sensors", true, detail, NULL);
    snprintf(detail, sizeof(detail), "%s does not give %s for this GPU", sensors->driver->name, lists[false]);
    if (*lists[false])
        dm_probe_note(gpu, "sensors", false, detail, NULL);
}

struct dm_sensors *dm_sensors_open(struct dm_probe *gpu)
{
    const struct dm_sensor_driver *driver = driver_for(gpu->vendor_id);
    if (!driver) {
        dm_probe_note(gpu, "sensors", false, "they are read only on GPUs of AMD, Intel and NVIDIA", NULL);
        return NULL;
    }
    struct dm_sensors *sensors = calloc(1, driver->size);
    gpu->failed |= !sensors;
    if (!sensors)
        return NULL;
    sensors->device = open_device(gpu);
    if (is_asleep(sensors)) {
        dm_probe_note(gpu, "sensors", false, "the GPU is asleep, and is not woken for them",
                      "ask again while a program uses it");
    } else if (sensors->device < 0 && driver != &dm_nvml_sensors) {
        dm_probe_note(gpu, "sensors", false, "the GPU's folder is not in sysfs",
                      "in a container, mount /sys");
    } else if ((sensors->driver = driver)->open(sensors, gpu)) {
        sensors->offered |= dm_sensors_read(sensors).known;
        note_offered(sensors, gpu);
    }
    if (sensors->offered)
        return sensors;
    dm_sensors_close(sensors);
    return NULL;
}

uint32_t dm_sensors_offered(const struct dm_sensors *sensors)
{
    return sensors->offered;
}

struct dm_sensor_values dm_sensors_read(struct dm_sensors *sensors)
{
    struct dm_sensor_values values = {0};
    if (!is_asleep(sensors))
        sensors->driver->read(sensors, &values);
    return values;
}

void dm_sensors_close(struct dm_sensors *sensors)
{
    if (!sensors)
        return;
    if (sensors->driver && sensors->driver->close)
        sensors->driver->close(sensors);
    dm_sysfs_close(sensors->device);
    free(sensors);
}
