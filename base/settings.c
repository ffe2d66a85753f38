#include "base/settings.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/array.h"
#include "base/error.h"

#define FILE_NAME "vk_layer_settings.txt"
#define BLANKS " \t\r\n\f\v"

enum {
    FILE_LIMIT = 1 << 20
};

enum type {
    TYPE_BOOL,
    TYPE_INT,
    TYPE_ENUM,
    TYPE_STRING,
    TYPE_SAVE_FILE,
    TYPE_SAVE_FOLDER,
};

static const struct declaration {
    const char *key;
    enum type type;
    const char *fallback;
    const char *choices; /* Separated by commas. */
    int64_t minimum, maximum;
} declarations[] = {
#define DM_SETTING(name, ...) {__VA_ARGS__},
#include "settings.inc"
#undef DM_SETTING
};

static int find_choice(const char *choices, const char *value)
{
    for (int position = 0; *choices; position++) {
        size_t length = strcspn(choices, ",");
        if (length == strlen(value) && !strncasecmp(choices, value, length))
            return position;
        choices += length + (choices[length] == ',');
    }
    return -1;
}

static bool parse(const struct declaration *declaration, const char *value, int64_t *number,
                  struct dm_error *error)
{
    char *end;
    switch (declaration->type) {
    case TYPE_BOOL:
        *number = find_choice("0,1,false,true,off,on,no,yes", value) % 2;
        return *number >= 0 || DM_FAIL(error, "use true or false");
    case TYPE_ENUM:
        *number = find_choice(declaration->choices, value);
        return *number >= 0 || DM_FAIL(error, "use one of %s", declaration->choices);
    case TYPE_INT:
        *number = strtoll(value, &end, 10);
        if (end != value && !*end && *number >= declaration->minimum && *number <= declaration->maximum)
            return true;
        return DM_FAIL(error, "use a whole number from %" PRId64 " to %" PRId64, declaration->minimum,
                       declaration->maximum);
    default:
        *number = 0;
        return true;
    }
}

static int find_setting(const char *key)
{
    for (int setting = 0; setting < DM_SETTING_COUNT; setting++) {
        if (!strcasecmp(declarations[setting].key, key))
            return setting;
    }
    return -1;
}

static bool assign(struct dm_settings *settings, const char *key, const char *value, struct dm_error *error)
{
    int setting = find_setting(key);
    if (setting < 0)
        return DM_FAIL(error, "ignoring unknown setting \"%s\"", key);

    int64_t number;
    if (!parse(&declarations[setting], value, &number, error))
        return DM_FAIL_IN(error, "ignoring value \"%s\" of setting \"%s\"", value, declarations[setting].key);
    const char *text = dm_arena_copy(&settings->arena, value, strlen(value) + 1);
    if (!text)
        return DM_FAIL_MEMORY(error);
    settings->values[setting].text = text;
    settings->values[setting].number = number;
    return true;
}

void dm_settings_set(struct dm_settings *settings, const char *key, const char *value, const char *origin)
{
    struct dm_error error;
    if (!assign(settings, key, value, &error)) {
        dm_error_prefix(&error, "%s", origin);
        settings->complain(error.message);
    }
}

void dm_settings_init(struct dm_settings *settings, void (*complain)(const char *message))
{
    *settings = (struct dm_settings){.complain = complain};
    for (int setting = 0; setting < DM_SETTING_COUNT; setting++) {
        struct dm_error unused;
        settings->values[setting].text = declarations[setting].fallback;
        parse(&declarations[setting], declarations[setting].fallback, &settings->values[setting].number,
              &unused);
    }
}

void dm_settings_finish(struct dm_settings *settings)
{
    dm_arena_finish(&settings->arena);
}

static char *trim(char *text)
{
    text += strspn(text, BLANKS);
    for (size_t length = strlen(text); length && strchr(BLANKS, text[length - 1]); length--)
        text[length - 1] = '\0';
    return text;
}

static char *after_prefix(char *text, const char *prefix)
{
    return strncasecmp(text, prefix, strlen(prefix)) ? NULL : text + strlen(prefix);
}

static void read_file(struct dm_settings *settings, FILE *file, const char *path)
{
    char *line = NULL;
    size_t capacity = 0;
    for (unsigned number = 1; getline(&line, &capacity, file) >= 0; number++) {
        line[strcspn(line, "#")] = '\0';
        char *after_mark = after_prefix(line, "\xef\xbb\xbf");
        char *name = trim(after_mark ? after_mark : line);
        char *key = after_prefix(name, "drawmeter_perf.");
        if (!key && !(key = after_prefix(name, "drawmeter_perf_implicit.")))
            continue;

        char *value = key + strcspn(key, "=");
        if (*value)
            *value++ = '\0';
        char origin[PATH_MAX + 16];
        snprintf(origin, sizeof(origin), "%s:%u", path, number);
        dm_settings_set(settings, trim(key), trim(value), origin);
    }
    free(line);
}

/* True when the file exists: only the first one found counts. */
static bool load_file(struct dm_settings *settings, const char *start, const char *rest)
{
    char path[PATH_MAX];
    struct stat status;
    if (!start || !*start || snprintf(path, sizeof(path), "%s%s", start, rest) >= (int)sizeof(path) ||
        stat(path, &status) || !S_ISREG(status.st_mode))
        return false;

    FILE *file = status.st_size <= FILE_LIMIT ? fopen(path, "re") : NULL;
    if (file) {
        read_file(settings, file, path);
        fclose(file);
        return true;
    }
    struct dm_error error;
    if (status.st_size > FILE_LIMIT)
        dm_error_set(&error, "ignoring %s: it is larger than the limit of %d MiB", path, FILE_LIMIT >> 20);
    else
        dm_error_set(&error, "cannot read %s: %s", path, strerror(errno));
    settings->complain(error.message);
    return true;
}

static void load_first_file(struct dm_settings *settings)
{
    const char *data_home = secure_getenv("XDG_DATA_HOME");
    const char *chosen = secure_getenv("VK_LAYER_SETTINGS_PATH");
    bool found = data_home && *data_home ? load_file(settings, data_home, "/vulkan/settings.d/" FILE_NAME)
                                         : load_file(settings, secure_getenv("HOME"),
                                                     "/.local/share/vulkan/settings.d/" FILE_NAME);
    if (!found && !load_file(settings, chosen, "/" FILE_NAME) && !load_file(settings, chosen, ""))
        load_file(settings, ".", "/" FILE_NAME);
}

/* Weakest first. Other programs' variables share the first two. */
static const struct {
    const char *prefix;
    bool is_ours;
} variable_routes[] = {
    {"VK_", false},
    {"VK_PERF_", false},
    {"VK_DRAWMETER_PERF_", true},
    {"VK_DRAWMETER_PERF_IMPLICIT_", true},
    {"DRAWMETER_", true},
};

static void load_variable(struct dm_settings *settings, const char *entry, size_t route)
{
    const char *prefix = variable_routes[route].prefix;
    const char *equals = strchr(entry, '=');
    if (strncmp(entry, prefix, strlen(prefix)) != 0 || !equals || !equals[1])
        return;

    char name[128];
    snprintf(name, sizeof(name), "%.*s", (int)(equals - entry), entry);
    char *key = name + strlen(prefix);
    bool is_elsewhere = !strcmp(name, "DRAWMETER_DISABLE") || after_prefix(key, "IMPLICIT_");
    if (!is_elsewhere && (variable_routes[route].is_ours || find_setting(key) >= 0))
        dm_settings_set(settings, key, equals + 1, name);
}

void dm_settings_load(struct dm_settings *settings)
{
    load_first_file(settings);
    for (size_t route = 0; route < DM_COUNT_OF(variable_routes); route++) {
        for (char **entry = environ; entry && *entry; entry++)
            load_variable(settings, *entry, route);
    }
}
