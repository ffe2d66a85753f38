/* NVIDIA's management library, which comes with its driver. Only calls that read are made. */
#include <dlfcn.h>
#include <stdio.h>

#include "metrics/sensors/driver.h"

#define LIBRARY "libnvidia-ml.so.1"
#define VERSION_OF(structure, number) ((unsigned)sizeof(structure) | (number) << 24)

enum {
    GRAPHICS_CLOCK = 0,
    MEMORY_CLOCK = 2,
    /* Reasons for a lower clock. The others are idleness and the user's own settings. */
    POWER_CAP = 0x4,
    HARDWARE_SLOWDOWN = 0x8,
    THERMAL_SLOWDOWNS = 0x20 | 0x40,
    POWER_BRAKE = 0x80,
};

struct temperature {
    unsigned version, sensor;
    int celsius;
};

struct memory {
    unsigned version;
    unsigned long long total, reserved, free, used;
};

/* Each function gives 0 for success. Any may be absent from an old library. */
struct nvml {
    struct dm_sensors sensors;
    void *library, *device;
    int (*shutdown)(void);
    int (*clock)(void *device, int which, unsigned *megahertz);
    int (*power)(void *device, unsigned *milliwatts);
    int (*temperature)(void *device, struct temperature *temperature);
    int (*old_temperature)(void *device, int sensor, unsigned *celsius);
    int (*memory)(void *device, struct memory *memory);
    int (*reasons)(void *device, unsigned long long *reasons);
};

#define FIND(function, name) ((function) = (__typeof__(function))dlsym(nvml->library, "nvml" name))

/* OpenGL does not say which GPU it runs on, so without an address there must be only one. */
static bool find_device(struct nvml *nvml, const char *address)
{
    int (*by_address)(const char *, void **), (*count)(unsigned *), (*by_index)(unsigned, void **);
    unsigned found = 0;
    if (*address)
        return FIND(by_address, "DeviceGetHandleByPciBusId_v2") && !by_address(address, &nvml->device);
    return FIND(count, "DeviceGetCount_v2") && !count(&found) && found == 1 &&
           FIND(by_index, "DeviceGetHandleByIndex_v2") && !by_index(0, &nvml->device);
}

static bool open_sensors(struct dm_sensors *sensors, struct dm_probe *gpu)
{
    struct nvml *nvml = (struct nvml *)sensors;
    int (*init)(void);
    /* The program may use it too, and its threads may outlive our use. */
    nvml->library = dlopen(LIBRARY, RTLD_LAZY | RTLD_NODELETE);
    if (!nvml->library || !FIND(init, "Init_v2")) {
        dm_probe_note(gpu, "sensors", false, LIBRARY " cannot be loaded",
                      "install the NVML library of NVIDIA's driver, such as libnvidia-ml1");
        return false;
    }
    int result = init();
    if (result) {
        char detail[64];
        snprintf(detail, sizeof(detail), "NVML did not start: error %d", result);
        dm_probe_note(gpu, "sensors", false, detail, "use NVIDIA's kernel driver, of the library's version");
        return false;
    }
    FIND(nvml->shutdown, "Shutdown");
    FIND(nvml->clock, "DeviceGetClockInfo");
    FIND(nvml->power, "DeviceGetPowerUsage");
    FIND(nvml->temperature, "DeviceGetTemperatureV");
    FIND(nvml->old_temperature, "DeviceGetTemperature");
    FIND(nvml->memory, "DeviceGetMemoryInfo_v2");
    if (!FIND(nvml->reasons, "DeviceGetCurrentClocksEventReasons"))
        FIND(nvml->reasons, "DeviceGetCurrentClocksThrottleReasons");
    if (find_device(nvml, gpu->pci_address))
        return true;
    dm_probe_note(gpu, "sensors", false, "NVML cannot tell which of its GPUs this is", NULL);
    return false;
}

static unsigned causes_of(unsigned long long reasons)
{
    unsigned causes = (reasons & (POWER_CAP | POWER_BRAKE) ? DM_THROTTLE_POWER : 0) |
                      (reasons & THERMAL_SLOWDOWNS ? DM_THROTTLE_TEMPERATURE : 0);
    return !causes && reasons & HARDWARE_SLOWDOWN ? DM_THROTTLE_OTHER : causes;
}

static void read_sensors(struct dm_sensors *sensors, struct dm_sensor_values *values)
{
    const struct nvml *nvml = (struct nvml *)sensors;
    unsigned number;
    if (nvml->clock && !nvml->clock(nvml->device, GRAPHICS_CLOCK, &number))
        dm_sensor_set(values, DM_SENSOR_GPU_CLOCK, number * 1e6);
    if (nvml->clock && !nvml->clock(nvml->device, MEMORY_CLOCK, &number))
        dm_sensor_set(values, DM_SENSOR_MEMORY_CLOCK, number * 1e6);
    if (nvml->power && !nvml->power(nvml->device, &number))
        dm_sensor_set(values, DM_SENSOR_POWER, number / 1e3);

    struct temperature temperature = {.version = VERSION_OF(temperature, 1)};
    if (nvml->temperature && !nvml->temperature(nvml->device, &temperature))
        dm_sensor_set(values, DM_SENSOR_TEMPERATURE, temperature.celsius + DM_ZERO_CELSIUS);
    else if (nvml->old_temperature && !nvml->old_temperature(nvml->device, 0, &number))
        dm_sensor_set(values, DM_SENSOR_TEMPERATURE, number + DM_ZERO_CELSIUS);

    struct memory memory = {.version = VERSION_OF(memory, 2)};
    if (nvml->memory && !nvml->memory(nvml->device, &memory))
        dm_sensor_set(values, DM_SENSOR_MEMORY_USED, (double)memory.used);
    unsigned long long reasons;
    if (nvml->reasons && !nvml->reasons(nvml->device, &reasons))
        dm_sensor_set(values, DM_SENSOR_THROTTLED, causes_of(reasons));
}

static void close_sensors(struct dm_sensors *sensors)
{
    const struct nvml *nvml = (struct nvml *)sensors;
    if (nvml->shutdown)
        nvml->shutdown();
    if (nvml->library)
        dlclose(nvml->library);
}

const struct dm_sensor_driver dm_nvml_sensors = {"NVML", sizeof(struct nvml), open_sensors, read_sensors,
                                                 close_sensors};
