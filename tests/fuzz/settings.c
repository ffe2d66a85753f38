/* The input is a settings file, and each of its lines is also a variable of the environment. */
#include "base/settings.h"

#include <string.h>
#include <unistd.h>

#include "base/array.h"
#include "capture_file/frame_list.h"
#include "tests/fuzz/commands.h"

static void read_complaint(const char *message)
{
    PROMISE(*message && strlen(message) < sizeof(struct dm_error));
}

static void check(const struct dm_settings *settings)
{
    /* A value that was kept is one that the parser takes, and with the same result. */
    struct dm_settings again;
    dm_settings_init(&again, read_complaint);
#define DM_SETTING(name, key, ...) \
    dm_settings_set(&again, key, dm_setting_text(settings, DM_SETTING_##name), "again");
#include "settings.inc"
#undef DM_SETTING
    for (int setting = 0; setting < DM_SETTING_COUNT; setting++) {
        PROMISE(!strcmp(dm_setting_text(&again, setting), dm_setting_text(settings, setting)));
        PROMISE(dm_setting_number(&again, setting) == dm_setting_number(settings, setting));
        PROMISE(dm_setting_number(settings, setting) >= 0);
    }
    dm_settings_finish(&again);

    struct dm_frame_list frames = {0};
    struct dm_error error = {""};
    PROMISE(dm_frame_list_parse(&frames, dm_setting_text(settings, DM_SETTING_FRAMES), &error) ||
            *error.message);
    for (uint32_t i = 0; i < frames.count; i++)
        PROMISE(dm_frame_list_has(&frames, frames.ranges[i].first) &&
                !dm_frame_list_is_past(&frames, frames.ranges[i].last));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    /* The first of a name counts, so the input cannot choose another file. */
    char home[] = "XDG_DATA_HOME=" BUILD_DIRECTORY "/tests/no-user-data", file[64];
    snprintf(file, sizeof(file), "VK_LAYER_SETTINGS_PATH=%s", write_memory_file(FIRST_INPUT, data, size));
    DM_ARRAY(char *) variables = {0};
    PROMISE(DM_PUSH(&variables, home) && DM_PUSH(&variables, file));
    char *text = dm_cli_need(strndup((const char *)data, size));
    for (char *rest = text; rest;)
        PROMISE(DM_PUSH(&variables, strsep(&rest, "\n")));
    PROMISE(DM_PUSH(&variables, NULL));

    char **usual = environ;
    environ = variables.items;
    struct dm_settings settings;
    dm_settings_init(&settings, read_complaint);
    dm_settings_load(&settings);
    environ = usual;
    free(variables.items);
    free(text);
    check(&settings);
    dm_settings_finish(&settings);
    return 0;
}
