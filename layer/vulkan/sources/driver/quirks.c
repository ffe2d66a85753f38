#include "layer/vulkan/sources/driver/quirks.h"

#include <fnmatch.h>

#define MESA(major, minor, patch) VK_MAKE_API_VERSION(0, major, minor, patch)
#define RADV VK_DRIVER_ID_MESA_RADV
#define TURNIP VK_DRIVER_ID_MESA_TURNIP
#define V3DV VK_DRIVER_ID_MESA_V3DV
#define ANV VK_DRIVER_ID_INTEL_OPEN_SOURCE_MESA

static const struct {
    VkDriverId driver;
    uint32_t fixed_in;
    uint32_t quirks;
} drivers[] = {
    {RADV, 0, DM_QUIRK_ONE_PASS_POOLS | DM_QUIRK_PINS_CLOCKS | DM_QUIRK_SERIALISES},
    {RADV, MESA(26, 2, 6), DM_QUIRK_NEEDS_PRIMING},
    {TURNIP, 0, DM_QUIRK_SERIALISES},
    {V3DV, 0, DM_QUIRK_WHOLE_PASSES | DM_QUIRK_SERIALISES},
    {ANV, 0, DM_QUIRK_SERIALISES},
};

#define HARDWARE(id, name, description, unit, type) \
    { \
        id, name, "Hardware", description, DM_UNIT_##unit, DM_TYPE_##type, DM_COUNTER_TIMED \
    }

static const struct dm_counter_info cycles = HARDWARE(
    "gpu.cycles", "GPU cycles", "Cycles of the GPU's core clock in which it had work.", CYCLES, UINT64);
static const struct dm_counter_info shader_busy =
    HARDWARE("shader.busy", "Shader cores busy", "Share of cycles in which the shader cores executed.",
             PERCENT, FLOAT64);
static const struct dm_counter_info bytes_read =
    HARDWARE("memory.bytes_read", "Memory bytes read", "Bytes that the GPU read from beyond its L2 cache.",
             BYTES, UINT64);
static const struct dm_counter_info bytes_written =
    HARDWARE("memory.bytes_written", "Memory bytes written",
             "Bytes that the GPU wrote beyond its L2 cache, by RADV's formula, which may be up to 1.5 times "
             "too high.",
             BYTES, UINT64);

/* The first that applies is taken. */
static const struct dm_counter_quirk counters[] = {
    {RADV, MESA(25, 0, 7), "VRAM * size",
     .fault = "this RADV reads only one slice of the L2 cache, so its byte counts are not listed"},
    {RADV, 0, "VRAM read size", .neutral = &bytes_read},
    {RADV, 0, "VRAM write size", .neutral = &bytes_written},
    {RADV, 0, "GPU active cycles", .neutral = &cycles},
    {RADV, 0, "* cache hit ratio", .is_percent = true},
    {RADV, 0, "?ALU Busy", .is_per_cycle = true},
    {TURNIP, 0, "Clocks", .neutral = &cycles},
    {TURNIP, 0, "% Shaders Busy", .is_per_cycle = true, .neutral = &shader_busy},
    {V3DV, 0, "cycle-count", .neutral = &cycles},
};

static bool applies(const struct dm_gpu *gpu, VkDriverId driver, uint32_t fixed_in)
{
    return gpu->driver_id == driver && (!fixed_in || gpu->properties.driverVersion < fixed_in);
}

uint32_t dm_driver_quirks(const struct dm_gpu *gpu)
{
    uint32_t quirks = 0;
    for (size_t i = 0; i < DM_COUNT_OF(drivers); i++)
        quirks |= applies(gpu, drivers[i].driver, drivers[i].fixed_in) ? drivers[i].quirks : 0;
    return quirks;
}

const struct dm_counter_quirk *dm_counter_quirk(const struct dm_gpu *gpu, const char *name)
{
    static const struct dm_counter_quirk none;
    for (size_t i = 0; i < DM_COUNT_OF(counters); i++) {
        if (applies(gpu, counters[i].driver, counters[i].fixed_in) && !fnmatch(counters[i].name, name, 0))
            return &counters[i];
    }
    return &none;
}
