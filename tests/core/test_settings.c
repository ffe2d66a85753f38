#include <sys/stat.h>
#include <unistd.h>

#include "base/settings.h"
#include "tests/check.h"

static char complaint[1024];
static int complaints;

static void complain(const char *message)
{
    snprintf(complaint, sizeof(complaint), "%s", message);
    complaints++;
}

static void write_file(const char *path, const char *text)
{
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fputs(text, file);
    fclose(file);
}

static int64_t wait_limit(void)
{
    struct dm_settings settings;
    complaints = 0;
    dm_settings_init(&settings, complain);
    dm_settings_set(&settings, "wait_limit_ms", "1", "the application");
    dm_settings_load(&settings);
    int64_t value = dm_setting_number(&settings, DM_SETTING_WAIT_LIMIT_MS);
    dm_settings_finish(&settings);
    return value;
}

static void each_route_beats_the_one_before(void **state)
{
    char directory[] = "/tmp/drawmeter-settings-XXXXXX";
    assert_non_null(mkdtemp(directory));
    assert_int_equal(chdir(directory), 0);
    clearenv();
    assert_int_equal(wait_limit(), 1);

    write_file("vk_layer_settings.txt", "\xef\xbb\xbf"
                                        "drawmeter_perf.wait_limit_ms = 2 # two\r\nother_layer.key = 9\r\n");
    assert_int_equal(wait_limit(), 2);
    write_file("chosen.txt", "# drawmeter_perf.log = x\n\tdrawmeter_perf_implicit.wait_limit_ms=3");
    setenv("VK_LAYER_SETTINGS_PATH", "chosen.txt", 1);
    assert_int_equal(wait_limit(), 3);
    assert_int_equal(mkdir("vulkan", 0700) + mkdir("vulkan/settings.d", 0700), 0);
    write_file("vulkan/settings.d/vk_layer_settings.txt", "drawmeter_perf.wait_limit_ms = 4\n");
    setenv("XDG_DATA_HOME", directory, 1);
    assert_int_equal(wait_limit(), 4);

    const char *variables[] = {"VK_WAIT_LIMIT_MS", "VK_PERF_WAIT_LIMIT_MS", "VK_DRAWMETER_PERF_WAIT_LIMIT_MS",
                               "VK_DRAWMETER_PERF_IMPLICIT_WAIT_LIMIT_MS", "DRAWMETER_WAIT_LIMIT_MS"};
    for (int i = 0; i < 5; i++) {
        setenv(variables[i], (char[]){(char)('5' + i), 0}, 1);
        assert_int_equal(wait_limit(), 5 + i);
        assert_int_equal(complaints, 0);
    }
    const char *litter[] = {"vulkan/settings.d/vk_layer_settings.txt",
                            "vulkan/settings.d",
                            "vulkan",
                            "chosen.txt",
                            "vk_layer_settings.txt",
                            directory};
    for (size_t i = 0; i < DM_COUNT_OF(litter); i++)
        assert_int_equal(remove(litter[i]), 0);
}

static void bad_input_gets_one_complaint_and_changes_nothing(void **state)
{
    const char *const cases[][3] = {
        {"DRAWMETER_WAIT_LIMIT_MS", "soon", "\"soon\""}, {"DRAWMETER_WAIT_LIMIT_MS", "0", "from 1 to 600000"},
        {"DRAWMETER_LOG", "loud", "off,warning,info"},   {"DRAWMETER_SERIALIZE", "maybe", "true or false"},
        {"DRAWMETER_SERIALISE", "1", "unknown setting"},
    };
    for (size_t i = 0; i < DM_COUNT_OF(cases); i++) {
        clearenv();
        setenv("DRAWMETER", "1", 1);
        setenv("DRAWMETER_DISABLE", "1", 1);
        setenv(cases[i][0], cases[i][1], 1);
        assert_int_equal(wait_limit(), 1);
        assert_int_equal(complaints, 1);
        assert_contains(complaint, cases[i][0]);
        assert_contains(complaint, cases[i][2]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_route_beats_the_one_before),
        cmocka_unit_test(bad_input_gets_one_complaint_and_changes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
