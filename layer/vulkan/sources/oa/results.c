#include "layer/vulkan/sources/oa/results.h"

#include <string.h>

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
    /* DG2's results had the size of Gen12's, without room for C6 and C7, up to 25.2.6 at least. */
    static const struct dm_anv_layout gen12 = {672, 532, 36, 16, 0, 0},
                                      either_dg2 = {688, 548, 38, 14, 0, 532}, dg2 = {688, 548, 38, 16, 0, 0},
                                      xe2 = {880, 740, 0, 0, 64, 0};
    uint16_t generation = unit->device.chip->generation;
    if (generation < 120)
        *reason = "ANV misreads the reports of chips before Tiger Lake";
    else if (mesa_version >= MESA(26, 1, 2))
        return generation >= 200 ? &xe2 : generation >= 125 ? &dg2 : &gen12;
    else if (unit->ops->kernel == DM_OA_KERNEL_XE)
        *reason = "on xe it needs Mesa 26.1.2";
    else if (mesa_version < MESA(25, 0, 7))
        *reason = "it needs Mesa 25.0.7";
    else
        return generation >= 125 ? &either_dg2 : &gen12;
    return NULL;
}

static bool has_one_pair(const void *result, uint32_t offset)
{
    uint32_t pairs;
    memcpy(&pairs, (const char *)result + offset, sizeof(pairs));
    return offset && pairs == 1;
}

bool dm_anv_layout_fits(const struct dm_anv_layout *layout, const void *result)
{
    return has_one_pair(result, layout->count_offset) || has_one_pair(result, layout->older_count_offset);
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

/* The ticks for which (carry + ticks in nanoseconds) / frequency gives exactly this, or UINT64_MAX. */
static uint64_t unscale(uint64_t nanoseconds, uint64_t carry, uint64_t frequency)
{
    uint64_t product = nanoseconds * frequency;
    uint64_t ticks = product > carry ? (product - carry + DM_SECOND - 1) / DM_SECOND : 0;
    return ticks <= UINT32_MAX && (carry + ticks * DM_SECOND) / frequency == nanoseconds ? ticks & INT32_MAX
                                                                                         : UINT64_MAX;
}

/*
 * Across a wrap of the report's timestamp the driver's tick count is negative. It scales the two halves of
 * that apart, so taking the upper one away leaves the lower, whose 31 bits are the true count. Later releases
 * carry the upper one's remainder into it. Few values are whole ticks, which tells the two ways apart;
 * UINT64_MAX where it does not.
 */
static uint64_t elapsed_ticks(uint64_t nanoseconds, uint64_t frequency)
{
    uint64_t upper = UINT32_MAX * DM_SECOND / frequency, carry = UINT32_MAX * DM_SECOND % frequency << 32;
    uint64_t lower = nanoseconds - (upper << 32);
    if (lower > upper + carry / frequency + 1)
        return to_ticks(nanoseconds, frequency);
    uint64_t plain = unscale(lower, 0, frequency), carried = unscale(lower, carry, frequency);
    return plain == UINT64_MAX || carried == UINT64_MAX || plain == carried ? DM_MIN(plain, carried)
                                                                            : UINT64_MAX;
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
    if (ticks == UINT64_MAX) {
        deltas->status[DM_OA_GPU_TIME] |= DM_STATUS_INVALID;
        ticks = 0;
    }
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
