/* Reads Linux's pmu-events JSON and Intel's perfmon JSON into one table per CPU. */
#include <glob.h>
#include <regex.h>
#include <string.h>

#include "base/hash.h"
#include "metrics/compiler/text_file.h"
#include "metrics/import/pmu/event.h"
#include "metrics/import/pmu/mapfile.h"
#include "metrics/import/pmu/metric.h"
#include "metrics/sources/pmu/pattern.h"

struct file {
    const char *path, *core;
    json_t *entries;
    struct dm_pmu_table *table;
    size_t imported;
};

struct import {
    struct dm_import_job *job;
    DM_ARRAY(struct file) files;
    dm_pmu_table_list tables;
    struct dm_store earlier;
    struct dm_arena arena;
};

static bool recognises(const struct dm_import_file *file)
{
    return dm_pmu_is_mapfile(file) || strstr(file->bytes, "\"EventName\"") ||
           strstr(file->bytes, "\"MetricName\"") || strstr(file->bytes, "\"ArchStdEvent\"");
}

static json_t *read_entries(const struct dm_import_file *file, struct dm_error *error)
{
    json_t *root = dm_json_parse(file->path, file->bytes, file->size, 0, error);
    if (!root)
        return NULL;
    json_t *entries = json_is_array(root) ? root : json_object_get(root, "Events");
    if (!entries)
        entries = json_object_get(root, "Metrics");
    entries = json_is_array(entries) ? json_incref(entries) : NULL;
    json_decref(root);
    if (!entries)
        dm_error_set(error, "%s: it is not a list of events, and has no list of \"Events\" or \"Metrics\"",
                     file->path);
    if (json_array_size(entries) <= DM_INPUT_LIMIT)
        return entries;
    json_decref(entries);
    dm_error_set(error, "%s: it has more than %d events and metrics", file->path, DM_INPUT_LIMIT);
    return NULL;
}

static bool check_pattern(const char *pattern, struct dm_error *error)
{
    if (!dm_cpu_pattern_check(pattern, error))
        return false;
    regex_t expression;
    int failure = regcomp(&expression, pattern, REG_EXTENDED | REG_NOSUB);
    char cause[128];
    if (!failure) {
        regfree(&expression);
        json_t *text = json_string(pattern);
        bool is_text = text;
        json_decref(text);
        return is_text || DM_FAIL(error, "the CPU pattern is not UTF-8");
    }
    regerror(failure, &expression, cause, sizeof(cause));
    return DM_FAIL(error, "the CPU pattern \"%.200s\" is not a regular expression: %s", pattern, cause);
}

static bool is_same_cpu(const char *a, const char *b)
{
    return a && b ? !strcmp(a, b) : a == b;
}

/* A table holds one CPU's events, so a name that another CPU has gets a suffix. */
static const char *name_table(struct import *import, const char *stem, const char *cpu)
{
    struct dm_arena *arena = &import->arena;
    char *name = dm_arena_printf(arena, "pmu-%.100s", stem);
    if (!name)
        return "";
    for (char *at = name;
         *(at += strspn(at, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-"));)
        *at++ = '_';
    bool is_taken = false;
    DM_EACH (table, &import->tables)
        is_taken |= !strcmp((*table)->name, name) && !is_same_cpu((*table)->cpu, cpu);
    DM_EACH (table, &import->earlier.tables)
        is_taken |= !strcmp(dm_table_text(*table, (*table)->name), name) &&
                    !is_same_cpu(dm_table_property(*table, (*table)->own_properties, "cpu"), cpu);
    return is_taken ? dm_pmu_print(arena, "%s-%06x", name, (unsigned)dm_hash_text(cpu ? cpu : "") & 0xffffff)
                    : name;
}

static struct dm_pmu_table *table_for(struct import *import, const char *stem, const char *cpu)
{
    const char *name = name_table(import, stem, cpu);
    DM_EACH (table, &import->tables) {
        if (!strcmp((*table)->name, name))
            return *table;
    }
    struct dm_pmu_table *table = dm_arena_alloc(&import->arena, sizeof(*table));
    if (!table || !DM_PUSH(&import->tables, table))
        return NULL;
    *table = (struct dm_pmu_table){name, cpu, .siblings = &import->tables, .earlier = &import->earlier,
                                   .arena = &import->arena};
    dm_pmu_table_init(table);
    return table;
}

static bool add_file(struct import *import, const struct dm_import_file *source, struct dm_error *error)
{
    struct dm_import_job *job = import->job;
    struct dm_pmu_mapping mapping = dm_pmu_map(&import->arena, job, source->path);
    if (job->cpu)
        mapping.cpu = mapping.name = job->cpu;
    if (mapping.cpu && !check_pattern(mapping.cpu, error))
        return DM_FAIL_IN(error, "%s%s", job->cpu ? "--cpu" : "mapfile.csv, for ",
                          job->cpu ? "" : source->path);
    if (!mapping.cpu) {
        const char *name = basename(source->path);
        mapping.name = dm_pmu_print(&import->arena, "%.*s", (int)strcspn(name, "."), name);
    }
    struct file file = {source->path, mapping.core, .table = table_for(import, mapping.name, mapping.cpu)};
    if (!file.table || !DM_RESERVE(&import->files, 1))
        return DM_FAIL_MEMORY(error);
    file.entries = read_entries(source, error);
    import->files.items[import->files.count++] = file;
    if (file.entries && !mapping.cpu)
        job->warn(
            "%s: no mapfile.csv says which CPU this is for. \"drawmeter list --table %s\" lists its events, "
            "but they are never opened; import it with --cpu PATTERN to count them",
            file.path, file.table->name);
    return file.entries;
}

/* An architecture's common events lie beside its mapfile, a level or two above a CPU's files. */
static json_t *read_common_entries(struct dm_arena *arena, const char *path)
{
    json_t *common = json_array();
    char *directory = realpath(path, NULL);
    char *slash = directory ? strrchr(directory, '/') : NULL;
    for (int level = 0; slash && level < 3; level++, slash = strrchr(directory, '/')) {
        *slash = '\0';
        glob_t found;
        if (level && !glob(dm_pmu_print(arena, "%s/*.json", directory), 0, NULL, &found)) {
            for (size_t i = 0; i < found.gl_pathc; i++) {
                struct dm_error ignored;
                const char *other = found.gl_pathv[i];
                json_t *entries = dm_text_file_is_regular(other) ? dm_json_read(other, 0, &ignored) : NULL;
                json_array_extend(common, entries);
                json_decref(entries);
            }
            globfree(&found);
        }
    }
    free(directory);
    return common;
}

static void inherit(struct dm_arena *arena, const struct file *file)
{
    json_t *common = NULL, *entry, *standard;
    size_t i, k;
    json_array_foreach (file->entries, i, entry) {
        const char *name = dm_pmu_field(arena, entry, "ArchStdEvent");
        if (*name && !common)
            common = read_common_entries(arena, file->path);
        json_array_foreach (*name ? common : NULL, k, standard) {
            if (!strcasecmp(name, dm_pmu_field(arena, standard, "EventName")) ||
                !strcasecmp(name, dm_pmu_field(arena, standard, "MetricName")))
                arena->failed |= json_object_update_missing(entry, standard) != 0;
        }
    }
    json_decref(common);
}

static const char *unit_of(struct dm_arena *arena, const struct file *file, const json_t *entry)
{
    const char *unit = dm_pmu_field(arena, entry, "Unit");
    return *unit ? unit : file->core;
}

static void import_events(struct import *import, struct file *file)
{
    struct dm_arena *arena = &import->arena;
    inherit(arena, file);
    size_t i;
    json_t *entry;
    json_array_foreach (file->entries, i, entry) {
        const char *name = dm_pmu_field(arena, entry, "EventName"), *unit = unit_of(arena, file, entry);
        const char *standard = dm_pmu_field(arena, entry, "ArchStdEvent");
        bool is_metric = *dm_pmu_field(arena, entry, "MetricName");
        struct dm_error error;
        if (is_metric)
            dm_pmu_declare_metric(file->table, entry, unit);
        if (*name && dm_pmu_import_event(file->table, entry, unit, &error))
            file->imported++;
        else if (*name)
            import->job->warn("%s: skipping event %.200s: %s", file->path, name, error.message);
        else if (!is_metric && *standard)
            import->job->warn("%s: skipping event %.200s: no file in the directories above defines it",
                              file->path, standard);
        else if (!is_metric)
            import->job->warn("%s: skipping entry %zu: it has no EventName or MetricName", file->path, i + 1);
    }
}

static void import_metrics(struct import *import, struct file *file)
{
    size_t i;
    json_t *entry;
    json_array_foreach (file->entries, i, entry) {
        const char *name = dm_pmu_field(&import->arena, entry, "MetricName");
        struct dm_error error;
        if (*name && dm_pmu_import_metric(file->table, entry, unit_of(&import->arena, file, entry), &error))
            file->imported++;
        else if (*name)
            import->job->warn("%s: skipping metric %.200s: %s", file->path, name, error.message);
    }
}

static bool import_files(struct import *import, struct dm_error *error)
{
    const struct dm_import_job *job = import->job;
    for (size_t i = 0; i < job->file_count; i++) {
        if (!dm_pmu_is_mapfile(&job->files[i]) && !add_file(import, &job->files[i], error))
            return false;
    }
    if (!import->files.count)
        return DM_FAIL(error, "%s: a mapfile defines no counters; name the event files that it lists",
                       job->files[0].path);
    DM_EACH (file, &import->files)
        import_events(import, file);
    size_t imported = 0;
    DM_EACH (file, &import->files) {
        import_metrics(import, file);
        imported += file->imported;
    }
    return imported ||
           DM_FAIL(error, "%s: none of its events or metrics can be imported", import->files.items[0].path);
}

static void ignore(const char *message)
{
}

static bool import_job(struct dm_import_job *job, struct dm_error *error)
{
    struct import import = {.job = job};
    bool imported =
        dm_store_load(&import.earlier, "pmu", ignore) ? import_files(&import, error) : DM_FAIL_MEMORY(error);
    DM_EACH (table, &import.tables) {
        bool is_empty = !json_object_size((*table)->counters);
        json_t *definition = dm_pmu_table_finish(*table);
        import.arena.failed |= !is_empty && json_array_append(job->definitions, definition);
        json_decref(definition);
    }
    imported = imported && (!import.arena.failed || DM_FAIL_MEMORY(error));
    DM_EACH (file, &import.files)
        json_decref(file->entries);
    free(import.files.items);
    free(import.tables.items);
    dm_store_finish(&import.earlier);
    dm_arena_finish(&import.arena);
    return imported;
}

const struct dm_importer dm_pmu_importer = {
    .what = "perf event JSON of Linux's pmu-events or Intel's perfmon",
    .recognises = recognises,
    .import = import_job,
};
