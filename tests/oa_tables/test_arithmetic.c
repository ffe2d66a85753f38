/* The Meteor Lake tables where libi915_perf misreads the device, and what it has no counterpart for. */
#include "metrics/builtin.h"
#include "tests/oa_tables/subject.h"

enum {
    GT3 = 0x7d55,
    EUS = 8 * EUS_PER_CORE,
};

static void the_tables_are_whole_and_small(void **state)
{
    static const struct {
        const char *name;
        uint32_t sets, counters;
    } chips[] = {{"mtlgt2", 149, 1402}, {"mtlgt3", 251, 2332}};
    size_t size = 0;
    for (size_t i = 0; i < DM_COUNT_OF(chips); i++) {
        const struct dm_table *table = dm_builtin_table(chips[i].name);
        uint32_t count = 0;
        for (uint32_t n = 0; n < table->members.count; n++) {
            const struct dm_table_counter *counter =
                &dm_table_counters(table)[dm_table_members(table)[n].counter];
            count += !strncmp(dm_table_text(table, counter->id), "oa.", 3);
        }
        assert_int_equal(table->sets.count, chips[i].sets);
        assert_int_equal(count, chips[i].counters);
        size += table->size;
    }
    assert_in_range(size, 1, 1000000);
}

static bool offers(uint8_t first_slice, uint8_t second_slice, const char *id)
{
    struct subject subject;
    subject_init(&subject, dm_builtin_table("mtlgt3"),
                 &(struct gpu){GT3, .cores = {first_slice, second_slice}});
    bool is_offered = dm_catalog_find(&subject.catalog, id);
    subject_finish(&subject);
    return is_offered;
}

static void counters_follow_slices_and_cores(void **state)
{
    assert_true(offers(0xf, 0x8, "oa.PS_OUTPUT_AVAILABLE_CPIPE2")); /* $GtSlice1 */
    assert_false(offers(0xf, 0, "oa.PS_OUTPUT_AVAILABLE_CPIPE2"));
    assert_true(offers(0xe, 0x1, "oa.SAMPLER_BUSY_XECORE4")); /* $GtSlice1XeCore0 */
    assert_false(offers(0xf, 0xe, "oa.SAMPLER_BUSY_XECORE4"));
    assert_true(offers(0x1, 0, "oa.RenderBasic.SamplersBusy")); /* $XeCoreMask & 1 */
    assert_false(offers(0xe, 0xf, "oa.RenderBasic.SamplersBusy"));
}

/* Ten seconds at 2 GHz, which is past where Intel's own frequency equation wraps. */
static void one_pass_gives_occupancy_and_the_hardware_family(void **state)
{
    const uint64_t clocks = 20000000000;
    const struct {
        const char *id;
        double value;
    } expected[] = {
        {"oa.GpuTime", 10e9},
        {"gpu.cycles", 20e9},
        {"gpu.frequency", 2e9},
        {"gpu.busy", 50},
        {"shader.busy", 25},
        {"oa.XveThreadOccupancy", 12.5},
        {"memory.bytes_read", 32 * 1000},
        {"memory.bytes_written", 32 * 3000},
    };
    struct subject subject;
    subject_init(&subject, dm_builtin_table("mtlgt3"), &(struct gpu){GT3, .cores = {0xf, 0xf}});
    const struct dm_counter *counters[DM_COUNT_OF(expected)];
    for (size_t i = 0; i < DM_COUNT_OF(expected); i++)
        assert_non_null(counters[i] = dm_catalog_find(&subject.catalog, expected[i].id));
    struct dm_selection *selection = dm_selection_create(counters, DM_COUNT_OF(counters));
    assert_int_equal(selection->pass_count, 1);

    uint64_t *inputs = selection->steps.items[0]->deltas.values;
    inputs[DM_OA_GPU_TIME] = 10ull * TIMESTAMP_HZ;
    inputs[DM_OA_GPU_CLOCK] = clocks;
    inputs[DM_OA_A] = clocks / 2;
    inputs[DM_OA_A + 7] = EUS * clocks / 4;
    inputs[DM_OA_A + 9] = EUS * clocks / 8; /* In eights: one of each engine's 8 threads. */
    inputs[DM_OA_A + 36] = 1000;
    inputs[DM_OA_A + 37] = 3000;
    union dm_value results[DM_COUNT_OF(expected)];
    dm_step_evaluate(selection->steps.items[0], results);
    for (size_t i = 0; i < DM_COUNT_OF(expected); i++)
        assert_near(counters[i]->info.type == DM_TYPE_FLOAT64 ? results[i].real : (double)results[i].integer,
                    expected[i].value, expected[i].value * 1e-12);
    dm_selection_destroy(selection);
    subject_finish(&subject);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_tables_are_whole_and_small),
        cmocka_unit_test(counters_follow_slices_and_cores),
        cmocka_unit_test(one_pass_gives_occupancy_and_the_hardware_family),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
