/* The stream route over the fake i915 and xe. Each test runs on both. */
#include "base/thread.h"
#include "metrics/selection.h"
#include "metrics/sources/oa/source.h"
#include "metrics/stream.h"
#include "tests/oa/known.h"

static const char *kernel;

static struct rig {
    struct dm_settings settings;
    struct dm_probe probe;
    struct dm_catalog catalog;
    struct dm_selection *selection;
    struct dm_stream *stream;
    struct dm_error error;
    union dm_value values[3];
} rig;

static void stop(void)
{
    dm_stream_stop(rig.stream);
    dm_selection_destroy(rig.selection);
    rig.stream = NULL;
    rig.selection = NULL;
}

static int set_up(void **state)
{
    alarm(120);
    fake_start(kernel, FAKE_METEOR_LAKE);
    rig = (struct rig){0};
    dm_settings_init(&rig.settings, NULL);
    return 0;
}

static int tear_down(void **state)
{
    stop();
    dm_catalog_finish(&rig.catalog);
    dm_probe_finish(&rig.probe);
    dm_settings_finish(&rig.settings);
    return fake_gpu.open_streams || (fake_gpu.configs && !fake_gpu.keeps_configs) ? -1 : 0;
}

/* NULL when there is no source. */
static struct dm_source *probe(uint32_t pci_id)
{
    rig.probe = (struct dm_probe){
        .vendor_id = 0x8086, .device_id = pci_id, .render_minor = -1, .settings = &rig.settings};
    dm_oa_probe(&rig.probe);
    struct dm_source *source = rig.probe.sources[0];
    assert_int_equal(rig.probe.findings.count, 1);
    assert_int_equal(rig.probe.displaces_driver, source != NULL);
    assert_true(!source || source->ops->list(source, &rig.catalog));
    return source;
}

static bool try_start(const char *first, const char *second, const char *third)
{
    stop();
    const struct dm_counter *counters[] = {dm_catalog_find(&rig.catalog, first),
                                           dm_catalog_find(&rig.catalog, second),
                                           dm_catalog_find(&rig.catalog, third)};
    assert_true(counters[0] && counters[1] && counters[2]);
    rig.selection = dm_selection_create(counters, 3);
    assert_int_equal(rig.selection->pass_count, 1);
    const struct dm_step *step = rig.selection->steps.items[0];
    rig.stream = dm_stream_start(step->source, &step->config, &rig.error);
    return rig.stream;
}

static bool try_render_basic(void)
{
    return try_start("oa.GpuCoreClocks", "oa.SamplerTexels", "oa.GtiWriteThroughput");
}

static void start_meteor_lake(void)
{
    assert_non_null(probe(FAKE_METEOR_LAKE));
    assert_true(try_render_basic());
}

/* Gives the status. The work before and after the range must not be counted. */
static uint8_t measure(uint32_t units, enum fake_fault fault)
{
    fake_work(100);
    uint64_t begin = dm_now();
    fake_work(units);
    fake_gpu.fault = fault;
    for (unsigned rounds = 0; fake_gpu.fault && fault != FAKE_UNPLUGGED; dm_back_off(&rounds))
        dm_stream_has_reached(rig.stream, UINT64_MAX);
    uint64_t end = dm_now();
    fake_work(100);
    for (unsigned rounds = 0; !dm_stream_has_reached(rig.stream, end);)
        dm_back_off(&rounds);

    struct dm_step *step = rig.selection->steps.items[0];
    dm_step_clear(step, 0);
    dm_stream_sum(rig.stream, begin, end, &step->deltas);
    return dm_step_evaluate(step, rig.values);
}

static void assert_render_basic(uint32_t pci_id, uint64_t units)
{
    assert_int_equal(measure((uint32_t)units, FAKE_NO_FAULT), DM_STATUS_SHARED);
    assert_int_equal(rig.values[0].integer, units * FAKE_CLOCKS);
    assert_int_equal(rig.values[1].integer, units * FAKE_A(28) * 4);
    assert_int_equal(rig.values[2].integer, units * written_bytes(pci_id));
}

static void sets_can_be_switched(void **state)
{
    start_meteor_lake();
    assert_contains(rig.probe.findings.items->detail, "stream route");
    assert_render_basic(FAKE_METEOR_LAKE, 3);
    assert_true(try_start("oa.Counter0", "oa.Counter9", "oa.GpuTime"));
    assert_int_equal(measure(5, FAKE_NO_FAULT), DM_STATUS_SHARED);
    assert_int_equal(rig.values[0].integer, 5 * FAKE_B(0, test_set_writes(FAKE_METEOR_LAKE)));
    assert_int_equal(rig.values[1].integer, 5 * FAKE_C(1, test_set_writes(FAKE_METEOR_LAKE)));
    assert_int_equal(fake_gpu.configs, 0);
}

static void time_is_counted_on_the_oa_clock(void **state)
{
    probe(FAKE_METEOR_LAKE);
    assert_true(try_start("oa.GpuTime", "oa.GpuTime", "oa.GpuTime"));
    uint64_t begin = dm_now() + 30 * DM_MILLISECOND, end = begin + 200 * DM_MILLISECOND;
    for (unsigned rounds = 0; !dm_stream_has_reached(rig.stream, end);)
        dm_back_off(&rounds);
    struct dm_step *step = rig.selection->steps.items[0];
    dm_stream_sum(rig.stream, begin, end, &step->deltas);
    dm_step_evaluate(step, rig.values);
    /* Mixing up the two clocks would double or halve it. */
    assert_near(rig.values[0].integer, 200e6, 30e6);
}

static void an_imported_chip_is_measured(void **state)
{
    need_imports();
    bool is_xe = !strcmp(kernel, "xe");
    uint32_t pci_id = is_xe ? FAKE_LUNAR_LAKE : FAKE_TIGER_LAKE;
    fake_start(kernel, pci_id);
    assert_non_null(probe(pci_id));
    if (!is_xe) {
        assert_true(try_render_basic());
        assert_render_basic(pci_id, 3);
        return;
    }
    assert_true(try_start("oa.IA_VERTEX", "oa.XVE_ACTIVE", "oa.COMMAND_PARSER_COMPUTE_ENGINE_BUSY"));
    assert_int_equal(measure(8, FAKE_NO_FAULT), DM_STATUS_SHARED);
    assert_int_equal(rig.values[0].integer, 8 * FAKE_PEC(33));
    assert_near(rig.values[1].real, 100.0 * FAKE_PEC(24) / 64 / FAKE_CLOCKS, 1e-3);
    assert_near(rig.values[2].real, 100.0 * FAKE_PEC(39) / 2 / FAKE_CLOCKS, 1e-3);
}

static void a_chip_without_a_table_names_its_file(void **state)
{
    fake_start(kernel, 0x46a6);
    assert_null(probe(0x46a6));
    assert_contains(rig.probe.findings.items->fix, "drawmeter import oa-adl.xml");
}

static void missing_privilege_names_the_sysctl(void **state)
{
    const char *sysctl = !strcmp(kernel, "xe") ? "sysctl dev.xe.observation_paranoid=0"
                                               : "sysctl dev.i915.perf_stream_paranoid=0";
    assert_non_null(probe(FAKE_METEOR_LAKE));
    fake_gpu.is_paranoid = true;
    assert_false(try_render_basic());
    assert_contains(rig.error.message, sysctl);

    struct dm_probe refused = {
        .vendor_id = 0x8086, .device_id = FAKE_METEOR_LAKE, .render_minor = 128, .settings = &rig.settings};
    dm_oa_probe(&refused);
    assert_int_equal(refused.source_count, 0);
    assert_contains(refused.findings.items->fix, sysctl);
    dm_probe_finish(&refused);
}

static void a_busy_unit_is_refused_until_it_is_free(void **state)
{
    struct dm_source *source = probe(FAKE_METEOR_LAKE);
    assert_non_null(source);
    fake_gpu.is_busy = true;
    assert_false(source->ops->try_lock(source));
    assert_false(try_render_basic());
    assert_contains(rig.error.message, "another program");
    fake_gpu.is_busy = false;
    assert_true(source->ops->try_lock(source));
    assert_false(source->ops->try_lock(source));
    source->ops->unlock(source);
    assert_true(source->ops->try_lock(source));
}

static void a_configuration_of_another_process_is_used_and_left(void **state)
{
    fake_gpu.keeps_configs = true;
    start_meteor_lake();
    fake_gpu.keeps_configs = false;
    assert_true(try_render_basic());
    assert_render_basic(FAKE_METEOR_LAKE, 3);
    assert_int_equal(fake_gpu.duplicates, 1);
    assert_int_equal(fake_gpu.configs, 1);
    fake_gpu.keeps_configs = true;
}

static void short_reads_lose_nothing(void **state)
{
    fake_gpu.read_limit = 7;
    start_meteor_lake();
    assert_render_basic(FAKE_METEOR_LAKE, 3);
}

static void a_timestamp_wrap_loses_nothing(void **state)
{
    fake_gpu.wraps_soon = true;
    start_meteor_lake();
    assert_render_basic(FAKE_METEOR_LAKE, 3);
}

static void a_loss_flags_its_range_alone(void **state)
{
    start_meteor_lake();
    for (enum fake_fault fault = FAKE_LOST_REPORT; fault <= FAKE_OVERFLOW; fault++) {
        assert_int_equal(measure(3, fault), DM_STATUS_SHARED | DM_STATUS_SAMPLES_LOST);
        assert_render_basic(FAKE_METEOR_LAKE, 5);
    }
}

static void a_dead_stream_flags_results_and_holds_nobody_up(void **state)
{
    start_meteor_lake();
    assert_true(measure(3, FAKE_UNPLUGGED) & DM_STATUS_INVALID);
}

#define STREAM_TEST(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(int argc, char **argv)
{
    kernel = argv[argc - 1];
    const struct CMUnitTest tests[] = {
        STREAM_TEST(sets_can_be_switched),
        STREAM_TEST(time_is_counted_on_the_oa_clock),
        STREAM_TEST(an_imported_chip_is_measured),
        STREAM_TEST(a_chip_without_a_table_names_its_file),
        STREAM_TEST(missing_privilege_names_the_sysctl),
        STREAM_TEST(a_busy_unit_is_refused_until_it_is_free),
        STREAM_TEST(a_configuration_of_another_process_is_used_and_left),
        STREAM_TEST(short_reads_lose_nothing),
        STREAM_TEST(a_timestamp_wrap_loses_nothing),
        STREAM_TEST(a_loss_flags_its_range_alone),
        STREAM_TEST(a_dead_stream_flags_results_and_holds_nobody_up),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
