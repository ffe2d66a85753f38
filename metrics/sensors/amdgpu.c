/* hwmon's files have fixed units. The firmware's table, gpu_metrics, adds throttling and an APU's memory
 * clock. */
#include <stdio.h>
#include <string.h>

#include "metrics/sensors/driver.h"

enum {
    TABLE_LIMIT = 4096,
    RESIDENCY_COUNT = 7,
    HOT_SPOT_BIT = 36,
    HOT_SPOT_CELSIUS = 90,
};

/* Offsets in the structures of the kernel's kgd_pp_interface.h, or 0. */
static const struct layout {
    uint8_t format, first_content, last_content;
    uint16_t memory_clock, throttle_word, residencies, hot_spot;
} layouts[] = {
    {1, 3, 3, .memory_clock = 58, .throttle_word = 112, .hot_spot = 6},
    {2, 1, 1, .memory_clock = 80},
    {2, 2, 4, .memory_clock = 80, .throttle_word = 120},
    {3, 0, 0, .memory_clock = 186, .residencies = 228},
};

struct amdgpu {
    struct dm_sensors sensors;
    int hwmon;
    uint8_t table[TABLE_LIMIT];
    ssize_t table_size;
    bool has_residencies;
    uint64_t residencies[RESIDENCY_COUNT];
};

/* NULL for a table that is absent, or of an unknown version. */
static const struct layout *read_table(struct amdgpu *amd)
{
    amd->table_size = dm_sysfs_read(amd->sensors.device, "gpu_metrics", amd->table, sizeof(amd->table));
    for (size_t i = 0; amd->table_size >= 4 && i < DM_COUNT_OF(layouts); i++) {
        if (amd->table[2] == layouts[i].format && amd->table[3] >= layouts[i].first_content &&
            amd->table[3] <= layouts[i].last_content)
            return &layouts[i];
    }
    return NULL;
}

/* A field that the firmware lacks is all ones. */
static bool read_field(const struct amdgpu *amd, size_t offset, size_t size, uint64_t *value)
{
    *value = 0;
    if (!offset || offset + size > (size_t)amd->table_size)
        return false;
    memcpy(value, amd->table + offset, size);
    return *value != UINT64_MAX >> (64 - 8 * size);
}

static void read_throttle_word(const struct amdgpu *amd, const struct layout *layout,
                               struct dm_sensor_values *values)
{
    uint64_t word, celsius;
    if (!read_field(amd, layout->throttle_word, sizeof(word), &word))
        return;
    /* Some firmware keeps this bit set on a cool chip. */
    if (read_field(amd, layout->hot_spot, 2, &celsius) && celsius < HOT_SPOT_CELSIUS)
        word &= ~(UINT64_C(1) << HOT_SPOT_BIT);
    dm_sensor_set(values, DM_SENSOR_THROTTLED,
                  (word & 0xffff ? DM_THROTTLE_POWER : 0) | (word >> 16 & 0xffff ? DM_THROTTLE_CURRENT : 0) |
                      (word >> 32 & 0xffff ? DM_THROTTLE_TEMPERATURE : 0) |
                      (word >> 48 ? DM_THROTTLE_OTHER : 0));
}

/* Each grows while its limit holds the chip back. The fifth is the temperature of the CPU's cores. */
static void read_residencies(struct amdgpu *amd, const struct layout *layout, struct dm_sensor_values *values)
{
    static const uint8_t causes[RESIDENCY_COUNT] = {
        DM_THROTTLE_TEMPERATURE, DM_THROTTLE_POWER,      DM_THROTTLE_POWER, DM_THROTTLE_POWER, 0,
        DM_THROTTLE_TEMPERATURE, DM_THROTTLE_TEMPERATURE};
    unsigned throttled = 0;
    bool has_any = false;
    for (size_t i = 0; layout->residencies && i < RESIDENCY_COUNT; i++) {
        uint64_t count;
        has_any |= read_field(amd, layout->residencies + 4 * i, 4, &count);
        throttled |= count != amd->residencies[i] ? causes[i] : 0;
        amd->residencies[i] = count;
    }
    if (has_any && amd->has_residencies)
        dm_sensor_set(values, DM_SENSOR_THROTTLED, throttled);
    amd->has_residencies = has_any;
}

static void read_sensors(struct dm_sensors *sensors, struct dm_sensor_values *values)
{
    struct amdgpu *amd = (struct amdgpu *)sensors;
    dm_sysfs_sense(amd->hwmon, "freq1_input", 1, 0, DM_SENSOR_GPU_CLOCK, values);
    dm_sysfs_sense(amd->hwmon, "freq2_input", 1, 0, DM_SENSOR_MEMORY_CLOCK, values);
    dm_sysfs_sense(amd->hwmon, "power1_average", 1e-6, 0, DM_SENSOR_POWER, values);
    dm_sysfs_sense(amd->hwmon, "power1_input", 1e-6, 0, DM_SENSOR_POWER, values);
    dm_sysfs_sense(amd->hwmon, "temp1_input", 1e-3, DM_ZERO_CELSIUS, DM_SENSOR_TEMPERATURE, values);
    dm_sysfs_sense(sensors->device, "mem_info_vram_used", 1, 0, DM_SENSOR_MEMORY_USED, values);

    const struct layout *layout = read_table(amd);
    if (!layout)
        return;
    uint64_t megahertz;
    if (!(values->known & 1U << DM_SENSOR_MEMORY_CLOCK) &&
        read_field(amd, layout->memory_clock, 2, &megahertz))
        dm_sensor_set(values, DM_SENSOR_MEMORY_CLOCK, (double)megahertz * 1e6);
    read_throttle_word(amd, layout, values);
    read_residencies(amd, layout, values);
}

static bool open_sensors(struct dm_sensors *sensors, struct dm_probe *gpu)
{
    struct amdgpu *amd = (struct amdgpu *)sensors;
    amd->hwmon = dm_sysfs_open_child(sensors->device, "hwmon", "hwmon");
    const struct layout *layout = read_table(amd);
    if (layout) {
        read_residencies(amd, layout, &(struct dm_sensor_values){0});
    } else if (amd->table_size >= 4) {
        char detail[96];
        snprintf(detail, sizeof(detail), "gpu_metrics has version %u.%u, whose layout is not known",
                 amd->table[2], amd->table[3]);
        dm_probe_note(gpu, "sensors", false, detail, NULL);
    }
    return true;
}

static void close_sensors(struct dm_sensors *sensors)
{
    dm_sysfs_close(((struct amdgpu *)sensors)->hwmon);
}

const struct dm_sensor_driver dm_amdgpu_sensors = {"amdgpu", sizeof(struct amdgpu), open_sensors,
                                                   read_sensors, close_sensors};
