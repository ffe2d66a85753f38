#include "metrics/timeline.h"
#include "tests/check.h"

/* Samples at 1000, 1100, ... of 7 and of 1000 each; the one that ends at `lost_at` follows a loss. */
static void fill(struct dm_timeline *timeline, size_t bytes, uint64_t lost_at)
{
    assert_true(dm_timeline_init(timeline, 2, bytes));
    for (uint64_t time = 1000; time <= 11000; time += 100)
        dm_timeline_add(timeline, time, (uint64_t[]){7, 1000}, time == lost_at ? DM_STATUS_SAMPLES_LOST : 0);
}

static void short_ranges_are_interpolated(void **state)
{
    struct dm_timeline timeline;
    uint64_t sums[2];
    fill(&timeline, 1 << 16, 0);
    assert_int_equal(dm_timeline_sum(&timeline, 2000, 3000, sums), 0);
    assert_int_equal(sums[0], 70);
    assert_int_equal(dm_timeline_sum(&timeline, 2000, 2950, sums), DM_STATUS_INTERPOLATED);
    assert_int_equal(sums[1], 9500);
    assert_int_equal(dm_timeline_sum(&timeline, 2010, 2030, sums), DM_STATUS_INTERPOLATED);
    assert_int_equal(sums[1], 200);
    dm_timeline_finish(&timeline);
}

static void neighbouring_ranges_add_up(void **state)
{
    struct dm_timeline timeline;
    uint64_t sums[2], total = 0;
    fill(&timeline, 1 << 16, 0);
    for (uint64_t time = 1000; time < 11000; time += 8) {
        dm_timeline_sum(&timeline, time, time + 8, sums);
        total += sums[0];
    }
    assert_int_equal(total, 700);
    dm_timeline_finish(&timeline);
}

static void a_loss_flags_the_ranges_that_touch_it(void **state)
{
    struct dm_timeline timeline;
    uint64_t sums[2];
    fill(&timeline, 1 << 16, 5000);
    assert_int_equal(dm_timeline_sum(&timeline, 1000, 4900, sums), 0);
    assert_int_equal(dm_timeline_sum(&timeline, 1000, 4901, sums), DM_STATUS_SAMPLES_LOST);
    assert_int_equal(dm_timeline_sum(&timeline, 4999, 9000, sums), DM_STATUS_SAMPLES_LOST);
    assert_int_equal(dm_timeline_sum(&timeline, 5000, 9000, sums), 0);
    dm_timeline_finish(&timeline);
}

static void time_beyond_the_kept_samples_is_flagged(void **state)
{
    struct dm_timeline timeline;
    uint64_t sums[2];
    fill(&timeline, 1000, 0);
    assert_int_equal(dm_timeline_sum(&timeline, 10000, 11000, sums), 0);
    assert_int_equal(sums[0], 70);
    assert_int_equal(dm_timeline_sum(&timeline, 2000, 11000, sums), DM_STATUS_SAMPLES_LOST);
    assert_int_equal(dm_timeline_sum(&timeline, 10000, 11001, sums), DM_STATUS_SAMPLES_LOST);
    dm_timeline_finish(&timeline);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(short_ranges_are_interpolated),
        cmocka_unit_test(neighbouring_ranges_add_up),
        cmocka_unit_test(a_loss_flags_the_ranges_that_touch_it),
        cmocka_unit_test(time_beyond_the_kept_samples_is_flagged),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
