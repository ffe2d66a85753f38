/* What ANV's results mean, release by release. */
#include "base/thread.h"
#include "layer/vulkan/core/compat.h"
#include "layer/vulkan/sources/oa/results.h"
#include "tests/check.h"

#define MESA(major, minor, patch) VK_MAKE_API_VERSION(0, major, minor, patch)

static const struct dm_anv_layout *layout_of(const char *chip, const struct dm_oa_kernel_ops *kernel,
                                             uint32_t version)
{
    const char *reason;
    return dm_anv_layout(&(struct dm_oa_unit){.ops = kernel, .device.chip = dm_oa_chip_by_name(chip)},
                         version, &reason);
}

static void each_release_gets_its_layout(void **state)
{
    const uint32_t older[] = {MESA(25, 0, 7), MESA(25, 2, 6), MESA(25, 3, 0), MESA(26, 1, 1)};
    uint32_t small[DM_ANV_RESULT_LIMIT / 4] = {[532 / 4] = 1},
                                         large[DM_ANV_RESULT_LIMIT / 4] = {[548 / 4] = 1};
    for (size_t i = 0; i < DM_COUNT_OF(older); i++) {
        const struct dm_anv_layout *layout = layout_of("mtlgt3", &dm_oa_i915, older[i]);
        assert_non_null(layout);
        assert_true(layout->size >= 688 && dm_anv_layout_fits(layout, small) &&
                    dm_anv_layout_fits(layout, large));
        assert_false(dm_anv_layout_fits(layout, (uint32_t[DM_ANV_RESULT_LIMIT / 4]){1}));
        assert_true(dm_anv_layout_supplies(layout, DM_OA_C + 5) &&
                    !dm_anv_layout_supplies(layout, DM_OA_C + 6));
    }
    const struct dm_anv_layout *current = layout_of("mtlgt3", &dm_oa_i915, MESA(26, 1, 2));
    assert_true(dm_anv_layout_supplies(current, DM_OA_C + 7) && !dm_anv_layout_fits(current, small));
    assert_non_null(layout_of("lnl", &dm_oa_xe, MESA(26, 1, 2)));
    assert_null(layout_of("lnl", &dm_oa_xe, MESA(25, 2, 6)));
}

/* Long division in two digits of 32 bits, whose first remainder older releases drop. */
static uint64_t to_nanoseconds(uint64_t ticks, uint64_t hertz, bool carries)
{
    uint64_t high = (ticks >> 32) * DM_SECOND, low = (ticks & UINT32_MAX) * DM_SECOND;
    return (high / hertz << 32) + (low + (carries ? high % hertz << 32 : 0)) / hertz;
}

static void a_wrap_of_the_clock_leaves_the_time_right(void **state)
{
    const uint64_t rates[] = {12000000, 12500000, 19200000, 24000000, 38400000};
    const struct dm_anv_layout *layout = layout_of("mtlgt3", &dm_oa_i915, MESA(26, 1, 2));
    for (unsigned kind = 0; kind < 4 * DM_COUNT_OF(rates); kind++) {
        struct dm_oa_device device = {.timestamp_frequency = rates[kind / 4]};
        uint64_t wrap = UINT64_C(1) << (kind & 2 ? 31 : 32);
        for (uint64_t ticks = 1; ticks < 1 << 27; ticks += 1 + ticks / 64) {
            uint64_t words[DM_ANV_RESULT_LIMIT / 8] = {
                to_nanoseconds(ticks - wrap, device.timestamp_frequency, kind & 1)};
            uint64_t values[DM_OA_INPUT_COUNT] = {0};
            uint8_t status[DM_OA_INPUT_COUNT] = {0};
            dm_anv_accumulate(layout, &device, words, &(struct dm_deltas){values, status});
            assert_int_equal(status[DM_OA_GPU_TIME], 0);
            assert_int_equal(values[DM_OA_GPU_TIME], ticks);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_release_gets_its_layout),
                                       cmocka_unit_test(a_wrap_of_the_clock_leaves_the_time_right)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
