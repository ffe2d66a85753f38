/* Lines on stderr from inside the application. Each distinct line appears once. Thread-safe. */
#pragma once

/* In the order of the `log` setting's values. */
enum dm_log_level {
    DM_LOG_OFF,
    DM_LOG_WARNING,
    DM_LOG_INFO,
};

void dm_log_set_level(enum dm_log_level level);
void dm_log(enum dm_log_level level, const char *format, ...) __attribute__((format(printf, 2, 3), cold));

#define dm_warn(...) dm_log(DM_LOG_WARNING, __VA_ARGS__)
#define dm_inform(...) dm_log(DM_LOG_INFO, __VA_ARGS__)
