#include "layer/vulkan/sources/oa/results.h"

#include "base/thread.h"
#include "layer/vulkan/core/compat.h"

#define MESA(major, minor, patch) VK_MAKE_API_VERSION(0, major, minor, patch)

enum {
    FIRST_COUNTER_WORD = 2,
    REPORTED_A_COUNTERS = 36, /* The others, like B and C, are read from 32-bit registers. */
};

const struct dm_anv_layout *dm_anv_layout(const struct dm_oa_unit *unit, uint32_t mesa_version,
                                          const char **reason)
{
    static const struct dm_anv_layout gen12 = {672, 532, 36, 16, 0}, dg2_in_gen12 = {672, 532, 38, 14, 0},
                                      dg2 = {688, 548, 38, 16, 0}, xe2 = {880, 740, 0, 0, 64};
    uint16_t generation = unit->device.chip->generation;
    if (generation < 120)
        *reason = "ANV misreads the reports of chips before Tiger Lake";
    else if (mesa_version >= MESA(26, 1, 6))
        return generation >= 200 ? &xe2 : generation >= 125 ? &dg2 : &gen12;
    else if (unit->ops->kernel == DM_OA_KERNEL_XE)
        *reason = "on xe it needs Mesa 26.1.6";
    else if (mesa_version < MESA(25, 0, 7))
        *reason = "it needs Mesa 25.0.7";
    else if (generation < 125)
        return &gen12;
    else if (mesa_version < MESA(25, 1, 0))
        return &dg2_in_gen12;
    else
        *reason = "the layout of this chip's results changed between Mesa 25.0 and 26.1.6";
    return NULL;
}

uint32_t dm_anv_layout_words(const struct dm_anv_layout *layout)
{
    return FIRST_COUNTER_WORD + layout->a_count + layout->b_and_c_count + layout->pec_count;
}

bool dm_anv_layout_supplies(const struct dm_anv_layout *layout, uint32_t input)
{
    return input < DM_OA_A + layout->a_count || input - DM_OA_B < layout->b_and_c_count ||
           input - DM_OA_PEC < layout->pec_count;
}

/* Undoes the driver's rounding down. */
static uint64_t to_ticks(uint64_t nanoseconds, uint64_t frequency)
{
    return nanoseconds / DM_SECOND * frequency +
           (nanoseconds % DM_SECOND * frequency + DM_SECOND - 1) / DM_SECOND;
}

/*
 * Across a wrap of the report's timestamp the driver's tick count is negative. It scales the two halves of
 * that apart, so taking the upper one away leaves the lower, whose 31 bits are the true count.
 */
static uint64_t elapsed_ticks(uint64_t nanoseconds, uint64_t frequency)
{
    uint64_t upper = UINT32_MAX * DM_SECOND / frequency;
    uint64_t lower = nanoseconds - (upper << 32);
    return lower <= upper ? to_ticks(lower, frequency) & INT32_MAX : to_ticks(nanoseconds, frequency);
}

/* A 32-bit delta cannot tell one wrap from two, and the clock counter is among the first to wrap. */
static bool may_have_wrapped_twice(const struct dm_anv_layout *layout, const struct dm_oa_device *device,
                                   uint64_t ticks)
{
    double seconds = (double)ticks / (double)device->timestamp_frequency;
    return ticks > INT32_MAX || (layout->a_count && seconds * (double)device->max_frequency >= 0x1p32);
}

void dm_anv_accumulate(const struct dm_anv_layout *layout, const struct dm_oa_device *device,
                       const uint64_t *words, struct dm_deltas *deltas)
{
    uint64_t ticks = elapsed_ticks(words[0], device->timestamp_frequency), *sums = deltas->values;
    sums[DM_OA_GPU_TIME] += ticks;
    sums[DM_OA_GPU_CLOCK] += words[1];
    const uint64_t *word = words + FIRST_COUNTER_WORD;
    /* The driver subtracts the 32-bit registers in 64 bits. */
    for (uint32_t i = 0; i < layout->a_count; i++, word++)
        sums[DM_OA_A + i] += i < REPORTED_A_COUNTERS ? *word : (uint32_t)*word;
    for (uint32_t i = 0; i < layout->b_and_c_count; i++)
        sums[DM_OA_B + i] += (uint32_t)*word++;
    for (uint32_t i = 0; i < layout->pec_count; i++)
        sums[DM_OA_PEC + i] += *word++;

    if (may_have_wrapped_twice(layout, device, ticks)) {
        for (uint32_t input = 0; input < DM_OA_INPUT_COUNT; input++)
            deltas->status[input] |= DM_STATUS_PARTIAL;
    }
}
