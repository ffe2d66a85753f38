/*
 * The settings that json/settings.json declares. Later calls override earlier ones, so read from the
 * weakest route to the strongest: init, the application's own values, then dm_settings_load.
 */
#pragma once

#include <stdint.h>
#include <stdio.h>

#include "base/arena.h"

enum dm_setting {
#define DM_SETTING(name, ...) DM_SETTING_##name,
#include "settings.inc"
#undef DM_SETTING
    DM_SETTING_COUNT
};

struct dm_settings {
    struct {
        const char *text;
        int64_t number; /* BOOL: 0 or 1. INT: the value. ENUM: the choice's position. */
    } values[DM_SETTING_COUNT];
    struct dm_arena arena;
    /* Hears of each unknown key and bad value; the setting then keeps the value it had. */
    void (*complain)(const char *message);
};

void dm_settings_init(struct dm_settings *settings, void (*complain)(const char *message));
void dm_settings_finish(struct dm_settings *settings);

/* `origin` names the route in complaints. */
void dm_settings_set(struct dm_settings *settings, const char *key, const char *value, const char *origin);
/* Reads vk_layer_settings.txt, then the environment. */
void dm_settings_load(struct dm_settings *settings);

static inline int64_t dm_setting_number(const struct dm_settings *settings, enum dm_setting setting)
{
    return settings->values[setting].number;
}

static inline const char *dm_setting_text(const struct dm_settings *settings, enum dm_setting setting)
{
    return settings->values[setting].text;
}
