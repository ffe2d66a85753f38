/* i915 and xe have the same facts under different names. Only discrete cards have hwmon. */
#include <stdio.h>

#include "base/thread.h"
#include "metrics/sensors/driver.h"

#define ENERGY_INTERVAL (10 * DM_MILLISECOND)

struct intel {
    struct dm_sensors sensors;
    int gt, hwmon;
    bool is_xe;
    double clock;
    double microjoules;
    uint64_t energy_time; /* 0 before the first reading. */
    struct dm_sensor_values power;
};

static bool read_flag(const struct intel *intel, const char *reason, bool *is_set)
{
    char name[64];
    snprintf(name, sizeof(name), "%s%s",
             !intel->is_xe ? "throttle_reason_"
             : reason      ? "throttle/reason_"
                           : "throttle/",
             reason ? reason : "status");
    double number = 0;
    bool exists = dm_sysfs_number(intel->gt, name, &number);
    *is_set = number != 0;
    return exists;
}

static void read_throttling(const struct intel *intel, struct dm_sensor_values *values)
{
    static const struct {
        const char *name;
        enum dm_throttle cause;
    } reasons[] = {
        {"pl1", DM_THROTTLE_POWER},
        {"pl2", DM_THROTTLE_POWER},
        {"pl4", DM_THROTTLE_POWER},
        {"thermal", DM_THROTTLE_TEMPERATURE},
        {"prochot", DM_THROTTLE_TEMPERATURE},
        {"ratl", DM_THROTTLE_TEMPERATURE},
        {"vr_thermalert", DM_THROTTLE_TEMPERATURE},
        {"vr_tdc", DM_THROTTLE_CURRENT},
    };
    bool is_throttled, applies;
    if (!read_flag(intel, NULL, &is_throttled))
        return;
    unsigned causes = 0;
    for (size_t i = 0; is_throttled && i < DM_COUNT_OF(reasons); i++)
        causes |= read_flag(intel, reasons[i].name, &applies) && applies ? reasons[i].cause : 0;
    dm_sensor_set(values, DM_SENSOR_THROTTLED, is_throttled && !causes ? DM_THROTTLE_OTHER : causes);
}

/* False without an energy meter. */
static bool update_power(struct intel *intel)
{
    uint64_t now = dm_now();
    double microjoules;
    if (intel->energy_time && now - intel->energy_time < ENERGY_INTERVAL)
        return true;
    intel->power.known = 0;
    if (!dm_sysfs_number(intel->hwmon, "energy1_input", &microjoules) &&
        !dm_sysfs_number(intel->hwmon, "energy2_input", &microjoules))
        return false;
    if (intel->energy_time && microjoules >= intel->microjoules)
        dm_sensor_set(&intel->power, DM_SENSOR_POWER,
                      (microjoules - intel->microjoules) * 1e3 / (double)(now - intel->energy_time));
    intel->microjoules = microjoules;
    intel->energy_time = now;
    return true;
}

static bool read_clock(const struct intel *intel, double *megahertz)
{
    return dm_sysfs_number(intel->gt, intel->is_xe ? "act_freq" : "rps_act_freq_mhz", megahertz);
}

static void read_sensors(struct dm_sensors *sensors, struct dm_sensor_values *values)
{
    struct intel *intel = (struct intel *)sensors;
    update_power(intel);
    *values = intel->power;
    /* It reads 0 in the naps between frames, which says nothing of how fast the work ran. */
    double megahertz;
    if (read_clock(intel, &megahertz) && (intel->clock = megahertz > 0 ? megahertz * 1e6 : intel->clock) > 0)
        dm_sensor_set(values, DM_SENSOR_GPU_CLOCK, intel->clock);
    dm_sysfs_sense(intel->hwmon, "temp1_input", 1e-3, DM_ZERO_CELSIUS, DM_SENSOR_TEMPERATURE, values);
    dm_sysfs_sense(intel->hwmon, "temp2_input", 1e-3, DM_ZERO_CELSIUS, DM_SENSOR_TEMPERATURE, values);
    read_throttling(intel, values);
}

static bool open_sensors(struct dm_sensors *sensors, struct dm_probe *gpu)
{
    struct intel *intel = (struct intel *)sensors;
    intel->hwmon = dm_sysfs_open_child(sensors->device, "hwmon", "hwmon");
    intel->gt = dm_sysfs_open_folder(sensors->device, "tile0/gt0/freq0");
    intel->is_xe = intel->gt >= 0;
    if (!intel->is_xe) {
        int card = dm_sysfs_open_child(sensors->device, "drm", "card");
        intel->gt = dm_sysfs_open_folder(card, "gt/gt0");
        dm_sysfs_close(card);
    }
    sensors->offered = (uint32_t)update_power(intel) << DM_SENSOR_POWER |
                       (uint32_t)read_clock(intel, &(double){0}) << DM_SENSOR_GPU_CLOCK;
    return true;
}

static void close_sensors(struct dm_sensors *sensors)
{
    dm_sysfs_close(((struct intel *)sensors)->gt);
    dm_sysfs_close(((struct intel *)sensors)->hwmon);
}

const struct dm_sensor_driver dm_intel_sensors = {"i915 or xe", sizeof(struct intel), open_sensors,
                                                  read_sensors, close_sensors};
