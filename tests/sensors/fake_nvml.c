/* An NVML with one GPU, at 0000:41:00.0. DM_TEST_NVML_ERROR fails its start, and DM_TEST_NVML_REASONS slows
 * it. */
#include <stdlib.h>
#include <string.h>

enum {
    INVALID_ARGUMENT = 2,
    NOT_FOUND = 6,
    WRONG_VERSION = 25
};

int fake_nvml_starts, fake_nvml_users;

static int number_in(const char *variable)
{
    const char *text = getenv(variable);
    return text ? (int)strtol(text, NULL, 0) : 0;
}

int nvmlInit_v2(void)
{
    fake_nvml_starts++;
    fake_nvml_users += !number_in("DM_TEST_NVML_ERROR");
    return number_in("DM_TEST_NVML_ERROR");
}

int nvmlShutdown(void)
{
    fake_nvml_users--;
    return 0;
}

int nvmlDeviceGetHandleByPciBusId_v2(const char *address, void **device)
{
    *device = &fake_nvml_users;
    return strcmp(address, "0000:41:00.0") ? NOT_FOUND : 0;
}

int nvmlDeviceGetCount_v2(unsigned *count)
{
    *count = 1;
    return 0;
}

int nvmlDeviceGetHandleByIndex_v2(unsigned index, void **device)
{
    *device = &fake_nvml_users;
    return index ? INVALID_ARGUMENT : 0;
}

int nvmlDeviceGetClockInfo(void *device, int which, unsigned *megahertz)
{
    *megahertz = (const unsigned[]){1980, 1, 2619, 3}[which];
    return device ? 0 : INVALID_ARGUMENT;
}

int nvmlDeviceGetPowerUsage(void *device, unsigned *milliwatts)
{
    *milliwatts = 312500;
    return 0;
}

int nvmlDeviceGetTemperature(void *device, int sensor, unsigned *celsius)
{
    *celsius = 70;
    return sensor ? INVALID_ARGUMENT : 0;
}

int nvmlDeviceGetMemoryInfo_v2(void *device, void *memory)
{
    struct {
        unsigned version;
        unsigned long long total, reserved, free, used;
    } *answer = memory;
    answer->used = 5ULL << 30;
    return answer->version == (sizeof(*answer) | 2 << 24) ? 0 : WRONG_VERSION;
}

int nvmlDeviceGetCurrentClocksThrottleReasons(void *device, unsigned long long *reasons)
{
    *reasons = (unsigned)number_in("DM_TEST_NVML_REASONS");
    return 0;
}
