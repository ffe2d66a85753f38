/* The sensors that capture keeps with each frame, on real RADV with made-up files. */
#include <unistd.h>

#include "tests/sensors/sysfs.h"
#include "tests/vulkan/captured.h"

/* The readings of one sensor in the file so far. */
static uint32_t count_readings(const char *id, double value, uint32_t *last_frame)
{
    struct dm_reader *reader = dm_reader_open(capture_path("c.dmc"), &(struct dm_error){0});
    uint32_t count = 0;
    for (struct dm_entries entries; reader && dm_reader_next(reader, &entries);) {
        for (uint32_t i = 0; entries.type == DM_BLOCK_SENSORS && i < entries.count; i++) {
            const struct dm_capture_sensor *sensor = dm_entry_at(&entries, i);
            if (!strcmp(dm_reader_text(reader, sensor->id), id) && fabs(sensor->value - value) < 1e-9) {
                count++;
                *last_frame = sensor->frame;
            }
        }
    }
    if (reader)
        dm_reader_close(reader);
    return count;
}

static void run_until_stored(struct app *app, const char *id, double value, uint32_t *frame)
{
    while (!count_readings(id, value, frame)) {
        end_frame(app, 0, NULL);
        usleep(10000);
    }
}

static void frames_follow_the_clock(void **state)
{
    uint32_t fast, slow, warm;
    capture_start_app(*state, "draw", (struct options){.no_extension = true});
    run_until_stored(*state, "sensor.gpu_clock", 1.6e9, &fast);
    put("hwmon/hwmon3/freq1_input", "200000000\n");
    run_until_stored(*state, "sensor.gpu_clock", 2e8, &slow);
    capture_read(*state);
    uint32_t clocks =
        count_readings("sensor.gpu_clock", 1.6e9, &fast) + count_readings("sensor.gpu_clock", 2e8, &slow);
    assert_true(fast < slow);
    assert_int_equal(count_readings("sensor.temperature", 334.15, &warm), clocks);
    assert_int_equal(dm_reader_find_column(captured.reader, "sensor.power"), -1);
}

static void the_setting_turns_them_off(void **state)
{
    setenv("DRAWMETER_SENSORS", "0", 1);
    capture_start_app(*state, "draw", (struct options){.no_extension = true});
    for (int frame = 0; frame < 10; frame++) {
        end_frame(*state, 0, NULL);
        usleep(10000);
    }
    capture_read(*state);
    assert_int_equal(count_readings("sensor.temperature", 334.15, &(uint32_t){0}), 0);
}

int main(void)
{
    sysfs_create();
    put_amd_hwmon();
    const struct CMUnitTest tests[] = {CAPTURE_TEST(frames_follow_the_clock),
                                       CAPTURE_TEST(the_setting_turns_them_off)};
    return cmocka_run_group_tests(tests, NULL, NULL) | sysfs_remove();
}
