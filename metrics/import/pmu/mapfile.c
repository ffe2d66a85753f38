#include "metrics/import/pmu/mapfile.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "metrics/import/pmu/table.h"

enum column {
    CPU,
    VERSION,
    FILENAME,
    EVENT_TYPE,
    CORE_TYPE,
    NATIVE_MODEL,
    CORE_ROLE,
    COLUMN_COUNT
};

enum {
    LEVELS_UP = 4
};

const char *dm_pmu_text(const struct dm_import_file *file)
{
    return file->bytes + (strncmp(file->bytes, "\xef\xbb\xbf", 3) ? 0 : 3);
}

bool dm_pmu_is_mapfile(const struct dm_import_file *file)
{
    const char *text = dm_pmu_text(file);
    return !strncasecmp(text + (*text == '"'), "Family-model", strlen("Family-model")) ||
           !strcmp(basename(file->path), "mapfile.csv");
}

/* Linux names the file's directory. perfmon names the file, which is unique wherever it was saved. */
static bool names_file(const char *filename, const char *path)
{
    if (strstr(filename, ".json"))
        return !strcmp(basename(filename), basename(path));
    size_t length = strlen(filename), directory = (size_t)(basename(path) - path);
    if (!length || directory < length + 2)
        return false;
    const char *tail = path + directory - length - 1;
    return tail[-1] == '/' && !strncmp(tail, filename, length);
}

static const char *core_of(const char *role)
{
    if (!strcmp(role, "Core"))
        return "cpu_core";
    if (!strcmp(role, "Atom"))
        return "cpu_atom";
    return strcmp(role, "LowPower_Atom") ? "" : "cpu_lowpower";
}

static void read_row(struct dm_arena *arena, char *line, const char *path, struct dm_pmu_mapping *mapping)
{
    const char *columns[COLUMN_COUNT];
    for (int i = 0; i < COLUMN_COUNT; i++) {
        char *cell = line ? strsep(&line, ",;") : NULL;
        cell = cell ? cell + strspn(cell, " \"") : NULL;
        columns[i] = cell ? strsep(&cell, " \"\r\n") : "";
    }
    if (!*columns[CPU] || *columns[CPU] == '#' || !names_file(columns[FILENAME], path))
        return;
    const char *name = columns[FILENAME] + (*columns[FILENAME] == '/');
    mapping->cpu = dm_pmu_print(arena, "%s%s%s", mapping->cpu ? mapping->cpu : "", mapping->cpu ? "|" : "",
                                columns[CPU]);
    mapping->name = strstr(name, ".json") ? dm_pmu_print(arena, "%.*s", (int)strcspn(name, "/."), name)
                                          : dm_pmu_print(arena, "%s", basename(name));
    if (*columns[CORE_ROLE])
        mapping->core = core_of(columns[CORE_ROLE]);
}

static void read_mapfile(struct dm_arena *arena, FILE *file, const char *path, struct dm_pmu_mapping *mapping)
{
    if (!file)
        return;
    char *line = NULL;
    for (size_t size = 0; getline(&line, &size, file) > 0;)
        read_row(arena, line, path, mapping);
    free(line);
    fclose(file);
}

struct dm_pmu_mapping dm_pmu_map(struct dm_arena *arena, const struct dm_import_job *job, const char *given)
{
    struct dm_pmu_mapping mapping = {.core = ""};
    char path[PATH_MAX], directory[PATH_MAX];
    if (!realpath(given, path))
        return mapping;
    for (size_t i = 0; !mapping.cpu && i < job->file_count; i++) {
        const struct dm_import_file *file = &job->files[i];
        if (dm_pmu_is_mapfile(file))
            read_mapfile(arena, fmemopen((void *)file->bytes, file->size, "r"), path, &mapping);
    }
    memcpy(directory, path, sizeof(path));
    char *slash;
    for (int level = 0; !mapping.cpu && level < LEVELS_UP && (slash = strrchr(directory, '/')); level++) {
        *slash = '\0';
        read_mapfile(arena, fopen(dm_pmu_print(arena, "%s/mapfile.csv", directory), "re"), path, &mapping);
    }
    return mapping;
}
