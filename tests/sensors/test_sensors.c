/* Sensors over made-up files and a made-up NVML. */
#include <dlfcn.h>
#include <sys/inotify.h>
#include <unistd.h>

#include "base/thread.h"
#include "metrics/selection.h"
#include "metrics/sensors/sensors.h"
#include "metrics/stream.h"
#include "tests/sensors/sysfs.h"

enum {
    AMD = 0x1002,
    INTEL = 0x8086,
    NVIDIA = 0x10de
};

dm_probe_function dm_sensors_probe;

static struct dm_probe gpu;
static struct dm_sensors *sensors;

static int set_up(void **state)
{
    sysfs_create();
    return 0;
}

static void forget(void)
{
    dm_sensors_close(sensors);
    dm_probe_finish(&gpu);
    sensors = NULL;
    gpu = (struct dm_probe){0};
}

static int tear_down(void **state)
{
    forget();
    return sysfs_remove();
}

static bool open_gpu(uint32_t vendor)
{
    forget();
    gpu = (struct dm_probe){.vendor_id = vendor, .render_minor = 128, .pci_address = "0000:41:00.0"};
    return (sensors = dm_sensors_open(&gpu));
}

/* -1 when it is unknown. */
static double sense(enum dm_sensor sensor)
{
    struct dm_sensor_values values = dm_sensors_read(sensors);
    return values.known >> sensor & 1 ? values.values[sensor] : -1;
}

static void assert_obstacle(const char *text)
{
    DM_EACH (finding, &gpu.findings) {
        if (!finding->works && strstr(finding->detail, text))
            return;
    }
    fail_msg("no finding says \"%s\"", text);
}

struct field {
    size_t offset, size;
    uint64_t value;
};

static void put_metrics(uint8_t format, uint8_t content, size_t size, const struct field *fields)
{
    uint8_t table[264];
    memset(table, 0xff, sizeof(table));
    memcpy(table, (uint8_t[]){size & 255, size >> 8, format, content}, 4);
    for (; fields && fields->size; fields++)
        memcpy(table + fields->offset, &fields->value, fields->size);
    put_bytes("gpu_metrics", table, size);
}

static void a_steam_deck_has_all_six(void **state)
{
    put_amd_hwmon();
    put_metrics(2, 4, 168, (struct field[]){{80, 2, 800}, {120, 8, 1 << 4 | 1 << 16}, {0}});
    assert_true(open_gpu(AMD));
    const double expected[DM_SENSOR_COUNT] = {1.6e9, 800e6, 15.25, 334.15, 1 << 29, 1 | 4};
    for (int sensor = 0; sensor < DM_SENSOR_COUNT; sensor++)
        assert_near(sense(sensor), expected[sensor], 1e-9);
}

static void a_cool_hot_spot_is_no_throttling(void **state)
{
    put_amd_hwmon();
    put("hwmon/hwmon3/freq2_input", "1000000000\n");
    for (uint64_t celsius = 50; celsius <= 110; celsius += 60) {
        put_metrics(1, 3, 120,
                    (struct field[]){{6, 2, celsius}, {58, 2, 96}, {112, 8, UINT64_C(1) << 36}, {0}});
        assert_true(open_gpu(AMD));
        assert_near(sense(DM_SENSOR_THROTTLED), celsius == 110 ? 2 : 0, 0);
        assert_near(sense(DM_SENSOR_MEMORY_CLOCK), 1e9, 0);
    }
}

static void a_growing_residency_is_throttling(void **state)
{
    put_metrics(3, 0, 264, (struct field[]){{186, 2, 937}, {232, 4, 10}, {248, 4, 7}, {0}});
    assert_true(open_gpu(AMD));
    assert_near(sense(DM_SENSOR_THROTTLED), 0, 0);
    put_metrics(3, 0, 264, (struct field[]){{186, 2, 937}, {232, 4, 11}, {248, 4, 7}, {0}});
    assert_near(sense(DM_SENSOR_THROTTLED), 1, 0);
    assert_near(sense(DM_SENSOR_THROTTLED), 0, 0);
    assert_near(sense(DM_SENSOR_MEMORY_CLOCK), 937e6, 0);
}

static void a_bad_table_costs_only_its_sensors(void **state)
{
    put_amd_hwmon();
    const struct field throttled[] = {{120, 8, 1}, {0}};
    for (int fault = 0; fault < 3; fault++) {
        /* Cut short, without the field, and of a later version. */
        put_metrics(2, fault == 2 ? 9 : 2, fault ? 128 : 124, fault == 1 ? NULL : throttled);
        assert_true(open_gpu(AMD));
        assert_near(sense(DM_SENSOR_THROTTLED), -1, 0);
        assert_near(sense(DM_SENSOR_GPU_CLOCK), 1.6e9, 0);
        assert_obstacle("sensor.throttled");
    }
    assert_obstacle("gpu_metrics has version 2.9");
}

static void a_sleeping_gpu_is_not_read(void **state)
{
    put_amd_hwmon();
    put_metrics(2, 2, 128, NULL);
    assert_true(open_gpu(AMD));
    put("power/runtime_status", "suspended\n");
    int watcher = inotify_init1(IN_NONBLOCK);
    const char *const names[] = {"gpu_metrics", "hwmon/hwmon3/freq1_input"};
    char path[256];
    for (size_t i = 0; i < DM_COUNT_OF(names); i++) {
        snprintf(path, sizeof(path), "%s/dev/char/226:128/device/%s", sysfs, names[i]);
        assert_true(inotify_add_watch(watcher, path, IN_OPEN) >= 0);
    }
    assert_int_equal(dm_sensors_read(sensors).known, 0);
    assert_false(open_gpu(AMD));
    assert_obstacle("asleep");
    assert_int_equal(read(watcher, path, sizeof(path)), -1);
    close(watcher);
}

static void i915_keeps_its_clock_through_naps(void **state)
{
    put("drm/card1/gt/gt0/rps_act_freq_mhz", "1350\n");
    put("drm/card1/gt/gt0/throttle_reason_status", "1\n");
    put("drm/card1/gt/gt0/throttle_reason_pl1", "1\n");
    put("drm/card1/gt/gt0/throttle_reason_thermal", "0\n");
    assert_true(open_gpu(INTEL));
    assert_int_equal(dm_sensors_offered(sensors), 1 << DM_SENSOR_GPU_CLOCK | 1 << DM_SENSOR_THROTTLED);
    put("drm/card1/gt/gt0/rps_act_freq_mhz", "0\n");
    assert_near(sense(DM_SENSOR_GPU_CLOCK), 1.35e9, 0);
    assert_near(sense(DM_SENSOR_THROTTLED), 1, 0);
}

static void xe_has_power_from_energy(void **state)
{
    put("tile0/gt0/freq0/act_freq", "2400\n");
    put("tile0/gt0/freq0/throttle/status", "1\n");
    put("tile0/gt0/freq0/throttle/reason_prochot", "1\n");
    put("hwmon/hwmon5/energy1_input", "7000000\n");
    put("hwmon/hwmon5/temp2_input", "55000\n");
    uint64_t before = dm_now();
    assert_true(open_gpu(INTEL));
    usleep(20000);
    put("hwmon/hwmon5/energy1_input", "9000000\n");
    double watts = sense(DM_SENSOR_POWER);
    assert_true(watts >= 2 / ((double)(dm_now() - before) / 1e9) && watts <= 2 / 0.02);
    assert_near(sense(DM_SENSOR_GPU_CLOCK), 2.4e9, 0);
    assert_near(sense(DM_SENSOR_TEMPERATURE), 328.15, 1e-9);
    assert_near(sense(DM_SENSOR_THROTTLED), 2, 0);
}

static void a_missing_library_is_named(void **state)
{
    skip_unless(!dlopen("libnvidia-ml.so.1", RTLD_LAZY), "this machine has NVML");
    assert_false(open_gpu(NVIDIA));
    assert_obstacle("libnvidia-ml.so.1 cannot be loaded");
}

static void nvml_is_read_and_given_back(void **state)
{
    void *fake = dlopen(FAKE_NVML, RTLD_NOW);
    const int *starts = dlsym(fake, "fake_nvml_starts"), *users = dlsym(fake, "fake_nvml_users");
    skip_unless(dlopen("libnvidia-ml.so.1", RTLD_LAZY) == fake, "this machine has NVML");
    assert_true(open_gpu(NVIDIA));
    const double expected[DM_SENSOR_COUNT] = {1980e6, 2619e6, 312.5, 343.15, 5.0 * (1 << 30), 0};
    for (int sensor = 0; sensor < DM_SENSOR_COUNT; sensor++)
        assert_near(sense(sensor), expected[sensor], 1e-9);
    const struct {
        const char *reasons;
        int causes;
    } slowdowns[] = {{"0x1", 0}, {"0x4", 1}, {"0x48", 2}, {"0x8", 8}, {"0xa0", 3}};
    for (size_t i = 0; i < DM_COUNT_OF(slowdowns); i++) {
        setenv("DM_TEST_NVML_REASONS", slowdowns[i].reasons, 1);
        assert_near(sense(DM_SENSOR_THROTTLED), slowdowns[i].causes, 0);
    }
    forget();
    gpu = (struct dm_probe){.vendor_id = NVIDIA, .render_minor = -1};
    assert_non_null(sensors = dm_sensors_open(&gpu));

    setenv("DM_TEST_NVML_ERROR", "9", 1);
    assert_false(open_gpu(NVIDIA));
    assert_obstacle("error 9");
    put("power/runtime_status", "suspended\n");
    assert_false(open_gpu(NVIDIA));
    assert_int_equal(*starts, 3);
    assert_int_equal(*users, 0);
}

static void a_range_gets_the_means(void **state)
{
    put_amd_hwmon();
    put_metrics(2, 2, 128, (struct field[]){{120, 8, UINT64_C(1) << 33}, {0}});
    gpu = (struct dm_probe){.vendor_id = AMD, .render_minor = 128};
    dm_sensors_probe(&gpu);
    struct dm_catalog catalog = {0};
    assert_true(gpu.source_count == 1 && gpu.sources[0]->ops->list(gpu.sources[0], &catalog));
    assert_null(dm_catalog_find(&catalog, "sensor.memory_clock"));
    assert_int_equal(catalog.listed.count, 5);
    struct dm_selection *selection = dm_selection_create(catalog.listed.items, catalog.listed.count);
    struct dm_step *step = selection->steps.items[0];
    struct dm_stream *stream = dm_stream_start(step->source, &step->config, &(struct dm_error){0});
    assert_non_null(stream);
    uint64_t begin = dm_now(), end = begin + 3 * DM_MILLISECOND;
    for (unsigned rounds = 0; !dm_stream_has_reached(stream, end);)
        dm_back_off(&rounds);
    dm_stream_sum(stream, begin, end, &step->deltas);
    dm_stream_stop(stream);

    union dm_value values[5];
    assert_int_equal(dm_step_evaluate(step, values) & ~DM_STATUS_INTERPOLATED, DM_STATUS_SHARED);
    const double expected[] = {1.6e9, 15.25, 334.15, 1 << 29};
    for (size_t i = 0; i < DM_COUNT_OF(expected); i++)
        assert_near(values[i].real / expected[i], 1, 1e-5);
    assert_int_equal(values[4].integer, 2);
    dm_selection_destroy(selection);
    dm_catalog_finish(&catalog);
}

#define TEST(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_steam_deck_has_all_six),          TEST(a_cool_hot_spot_is_no_throttling),
        TEST(a_growing_residency_is_throttling), TEST(a_bad_table_costs_only_its_sensors),
        TEST(a_sleeping_gpu_is_not_read),        TEST(i915_keeps_its_clock_through_naps),
        TEST(xe_has_power_from_energy),          TEST(a_missing_library_is_named),
        TEST(nvml_is_read_and_given_back),       TEST(a_range_gets_the_means),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
