/* What the sensors of each kernel driver or library share. */
#pragma once

#include <sys/types.h>

#include "metrics/sensors/sensors.h"

#define DM_ZERO_CELSIUS 273.15

struct dm_sensor_driver {
    const char *name;
    size_t size; /* Of its structure, which starts with a dm_sensors. */
    /* False, with a finding, when there is nothing to read. It may add to `offered`. */
    bool (*open)(struct dm_sensors *sensors, struct dm_probe *gpu);
    void (*read)(struct dm_sensors *sensors, struct dm_sensor_values *values);
    void (*close)(struct dm_sensors *sensors); /* Optional. Also called when `open` failed. */
};

struct dm_sensors {
    const struct dm_sensor_driver *driver;
    int device; /* Its folder in sysfs, or -1. */
    uint32_t offered;
};

extern const struct dm_sensor_driver dm_amdgpu_sensors, dm_intel_sensors, dm_nvml_sensors;

static inline void dm_sensor_set(struct dm_sensor_values *values, enum dm_sensor sensor, double value)
{
    values->known |= 1U << sensor;
    values->values[sensor] = value;
}

/* These take a folder of -1 too. The first gives the first folder in `path` whose name begins so, or -1. */
int dm_sysfs_open_child(int folder, const char *path, const char *prefix);
int dm_sysfs_open_folder(int folder, const char *path);
void dm_sysfs_close(int folder);
ssize_t dm_sysfs_read(int folder, const char *name, void *bytes, size_t size);
bool dm_sysfs_number(int folder, const char *name, double *number);
/* Sets the sensor to the file's number times `scale` plus `offset`, unless it is known already. */
void dm_sysfs_sense(int folder, const char *name, double scale, double offset, enum dm_sensor sensor,
                    struct dm_sensor_values *values);
