#include "metrics/import/pmu/mapfile.h"

#include <limits.h>
#include <string.h>

#include "metrics/compiler/text_file.h"
#include "metrics/import/csv.h"
#include "metrics/import/pmu/table.h"
#include "metrics/sources/pmu/pattern.h"

enum column {
    CPU,
    FILENAME,
    CORE_ROLE
};

enum {
    LEVELS_UP = 4
};

/* Some of Linux's have no heading, or have it in a comment. */
static bool open_mapfile(struct dm_csv *csv, const char *bytes)
{
    if (dm_csv_open(csv, bytes, (const char *[]){"Family-model", "Filename", "Core Role Name", NULL}, 2))
        return true;
    memcpy(csv->positions, (long[DM_CSV_COLUMN_LIMIT]){0, 2, 6, -1}, sizeof(csv->positions));
    return false;
}

bool dm_pmu_is_mapfile(const struct dm_import_file *file)
{
    struct dm_csv csv;
    return open_mapfile(&csv, file->bytes) || !strcmp(basename(file->path), "mapfile.csv");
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

static void read_row(struct dm_arena *arena, const struct dm_csv *csv, const char *path,
                     struct dm_pmu_mapping *mapping)
{
    const char *columns[] = {csv->cells[CPU], csv->cells[FILENAME], csv->cells[CORE_ROLE]};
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

/* A pattern that has grown too long is left for the importer to refuse. */
static void read_mapfile(struct dm_arena *arena, const char *bytes, const char *path,
                         struct dm_pmu_mapping *mapping)
{
    struct dm_csv csv;
    open_mapfile(&csv, bytes);
    while (dm_csv_next(&csv) && !(mapping->cpu && strlen(mapping->cpu) > DM_CPU_PATTERN_LIMIT))
        read_row(arena, &csv, path, mapping);
}

static void read_nearby(struct dm_arena *arena, const struct dm_import_job *job, const char *mapfile,
                        const char *path, struct dm_pmu_mapping *mapping)
{
    if (!dm_text_file_is_regular(mapfile))
        return;
    size_t size;
    struct dm_error error;
    char *bytes = dm_text_file_read(mapfile, &size, &error);
    if (bytes && dm_text_check(mapfile, bytes, size, &error))
        read_mapfile(arena, bytes, path, mapping);
    else
        job->warn("%s", error.message);
    free(bytes);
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
            read_mapfile(arena, file->bytes, path, &mapping);
    }
    memcpy(directory, path, sizeof(path));
    char *slash;
    for (int level = 0; !mapping.cpu && level < LEVELS_UP && (slash = strrchr(directory, '/')); level++) {
        *slash = '\0';
        read_nearby(arena, job, dm_pmu_print(arena, "%s/mapfile.csv", directory), path, &mapping);
    }
    return mapping;
}
