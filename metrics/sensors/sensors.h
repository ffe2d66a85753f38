/*
 * A GPU's clocks, power, temperature, throttling and memory in use, as any user may read them. Reading may
 * wait for firmware, so it belongs on a thread of our own. A GPU that sleeps is never read, which would wake
 * it.
 */
#pragma once

#include "metrics/source.h"

/* In the units of the counters: hertz, watts, kelvin, dm_throttle bits and bytes. */
enum dm_sensor {
    DM_SENSOR_GPU_CLOCK,
    DM_SENSOR_MEMORY_CLOCK,
    DM_SENSOR_POWER,
    DM_SENSOR_TEMPERATURE,
    DM_SENSOR_MEMORY_USED,
    DM_SENSOR_THROTTLED,
    DM_SENSOR_COUNT
};

enum dm_throttle {
    DM_THROTTLE_POWER = 1,
    DM_THROTTLE_TEMPERATURE = 2,
    DM_THROTTLE_CURRENT = 4,
    DM_THROTTLE_OTHER = 8,
};

struct dm_sensor_values {
    uint32_t known; /* A bit per sensor. */
    double values[DM_SENSOR_COUNT];
};

/* One thread at a time may use these. */
struct dm_sensors;

const char *dm_sensor_id(enum dm_sensor sensor);
/* Whether its vendor is one whose sensors can be read. It touches nothing. */
bool dm_may_have_sensors(const struct dm_probe *gpu);
/* Takes the GPU's identity from the probe, and leaves findings there. NULL when it has none. */
struct dm_sensors *dm_sensors_open(struct dm_probe *gpu);
/* A bit per sensor. */
uint32_t dm_sensors_offered(const struct dm_sensors *sensors);
struct dm_sensor_values dm_sensors_read(struct dm_sensors *sensors);
void dm_sensors_close(struct dm_sensors *sensors);
