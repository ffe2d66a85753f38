/* Intel's OA metric files, as IGT and Mesa publish them: one chip's sets, counters and registers. */
#include <ctype.h>
#include <fnmatch.h>
#include <libgen.h>
#include <stdio.h>
#include <string.h>

#include "base/array.h"
#include "metrics/compiler/compiler.h"
#include "metrics/import/merge.h"
#include "metrics/import/oa/counter.h"

struct reading {
    struct dm_oa_scope scope;
    json_t *counters_by_key, *sets;
    const char *chipset;
    bool needs_xe;
    const struct dm_xml_element *place; /* What is being read, for errors. */
    struct dm_error *error;
};

static const struct {
    const char *intel, *own;
} register_kinds[] = {{"NOA", "mux"}, {"OA", "boolean"}, {"FLEX", "flex"}};

static bool recognises(const struct dm_import_file *file)
{
    struct dm_arena arena = {0};
    const struct dm_xml_element *root = dm_xml_peek(file, &arena);
    /* Mesa's Mali files have the same root. */
    bool is_oa = root && !strcmp(root->name, "metrics") &&
                 (dm_xml_attribute(root, "merge_md5") || dm_xml_find(root->first_child, "set"));
    dm_arena_finish(&arena);
    return is_oa;
}

static bool read_word(struct reading *reading, const char *attribute, unsigned long long *word)
{
    const char *text;
    if (!dm_xml_require(reading->place, attribute, &text, reading->error))
        return false;
    char *end;
    *word = strtoull(text, &end, 0);
    return (isdigit((unsigned char)*text) && !*end && *word <= UINT32_MAX) ||
           DM_FAIL(reading->error, "%s \"%s\" is not a 32-bit number", attribute, text);
}

static bool read_writes(struct reading *reading, const struct dm_xml_element *config, const char **writes)
{
    size_t size = 1, length = 0;
    DM_XML_EACH (entry, config, "register")
        size += sizeof("ffffffff=ffffffff");
    char *text = dm_arena_alloc(reading->scope.arena, size);
    if (!(*writes = text))
        return DM_FAIL_MEMORY(reading->error);
    DM_XML_EACH (entry, config, "register") {
        unsigned long long address, value;
        reading->place = entry;
        if (!read_word(reading, "address", &address) || !read_word(reading, "value", &value))
            return false;
        if (address % sizeof(uint32_t))
            return DM_FAIL(reading->error, "address %#llx is not a multiple of 4", address);
        length +=
            (size_t)snprintf(text + length, size - length, "%s%llx=%llx", length ? " " : "", address, value);
    }
    return true;
}

static bool read_registers(struct reading *reading, const struct dm_xml_element *config, json_t *lists)
{
    const char *type, *available, *writes;
    reading->place = config;
    if (!dm_xml_require(config, "type", &type, reading->error) ||
        !dm_oa_translate(&reading->scope, config, "availability", false, &available, reading->error))
        return false;
    for (size_t i = 0; i < DM_COUNT_OF(register_kinds); i++) {
        if (!strcmp(type, register_kinds[i].intel))
            return read_writes(reading, config, &writes) &&
                   (!json_array_append_new(lists, json_pack("{s:s s:s* s:s}", "kind", register_kinds[i].own,
                                                            "available", available, "writes", writes)) ||
                    DM_FAIL_MEMORY(reading->error));
    }
    return DM_FAIL(reading->error, "unknown register type \"%s\"", type);
}

static bool read_counters(struct reading *reading, const struct dm_xml_element *element, json_t *counters)
{
    json_object_clear(reading->scope.is_real);
    DM_XML_EACH (counter, element, "counter") {
        if (!dm_oa_declare_counter(&reading->scope, reading->place = counter, reading->error))
            return false;
    }
    DM_XML_EACH (counter, element, "counter") {
        if (!dm_oa_define_counter(&reading->scope, reading->place = counter, counters, reading->error))
            return false;
    }
    return true;
}

/* Replaces each definition with its key. */
static bool share_counters(struct reading *reading, json_t *counters)
{
    for (size_t i = 0; i < json_array_size(counters); i++) {
        const char *key = dm_merge_counter(reading->counters_by_key, json_array_get(counters, i));
        if (json_array_set_new(counters, i, json_string(key)))
            return false;
    }
    return true;
}

static bool read_chipset(struct reading *reading, const struct dm_xml_element *element)
{
    const char *chipset;
    if (!dm_oa_read_symbol(element, "chipset", &chipset, reading->error))
        return false;
    if (!reading->chipset)
        reading->chipset = chipset;
    return !strcasecmp(chipset, reading->chipset) ||
           DM_FAIL(reading->error, "it is for %s, but the first set is for %s", chipset, reading->chipset);
}

static bool read_set(struct reading *reading, const struct dm_xml_element *element)
{
    const char *symbol, *available, *format = dm_xml_attribute(element, "oa_format");
    reading->place = element;
    if (!dm_oa_read_symbol(element, "symbol_name", &symbol, reading->error) ||
        !read_chipset(reading, element) ||
        !dm_oa_translate(&reading->scope, element, "availability", false, &available, reading->error))
        return false;
    json_t *set =
        json_pack("{s:s s:o s:s* s:{s:s* s:s*} s:[] s:[]}", "symbol", symbol, "name",
                  dm_oa_read_text(element, "name", symbol), "available", available, "properties", "guid",
                  dm_xml_attribute(element, "hw_config_guid"), "oa_format", format, "counters", "registers");
    if (json_array_append_new(reading->sets, set))
        return DM_FAIL_MEMORY(reading->error);

    /* The media engines have an OA unit and a clock of their own, which do not speak for the GPU. */
    bool is_media = format && strstr(format, "_MPEC");
    reading->needs_xe |= format && strstr(format, "_PEC");
    json_t *counters = json_object_get(set, "counters");
    if (!read_counters(reading, element, counters))
        return false;
    if (!(is_media || dm_oa_add_hardware_family(counters)) || !share_counters(reading, counters))
        return DM_FAIL_MEMORY(reading->error);
    DM_XML_EACH (config, element, "register_config") {
        if (!read_registers(reading, config, json_object_get(set, "registers")))
            return false;
    }
    return true;
}

static bool read_sets(struct reading *reading, const struct dm_xml_element *root, const char *path)
{
    DM_XML_EACH (set, root, "set") {
        if (json_array_size(reading->sets) == DM_SET_LIMIT)
            return DM_FAIL(reading->error, "%s:%lu: it has more than %d sets", path, set->line, DM_SET_LIMIT);
        if (read_set(reading, set))
            continue;
        unsigned long line = reading->place->line;
        for (const struct dm_xml_element *outer = reading->place; outer; outer = outer->parent) {
            const char *symbol = dm_xml_attribute(outer, "symbol_name");
            if (symbol)
                dm_error_prefix(reading->error, "%s \"%.120s\"", outer->name, symbol);
        }
        return DM_FAIL_IN(reading->error, "%s:%lu", path, line);
    }
    return reading->chipset || DM_FAIL(reading->error, "%s:%lu: <metrics> has no <set>", path, root->line);
}

/* For a chip that both drivers run, IGT's two files differ only in where they lie. */
static bool lies_among_xe_files(const char *path)
{
    char *full = realpath(path, NULL);
    const char *folder = full ? basename(dirname(full)) : "";
    bool is_xe = !strcmp(folder, "oa-configs") || !strcmp(folder, "xe") || !fnmatch("*-xe", folder, 0);
    free(full);
    return is_xe;
}

static bool name_table(struct reading *reading, json_t *definition, const char *path,
                       const struct dm_import_job *job)
{
    const char *kernel = job->kernel;
    if (kernel && reading->needs_xe && strcmp(kernel, "xe") != 0)
        return DM_FAIL(reading->error, "%s: only the xe kernel driver runs %s", path, reading->chipset);
    bool is_xe = kernel ? !strcmp(kernel, "xe") : reading->needs_xe || lies_among_xe_files(path);
    char *chipset = dm_arena_printf(reading->scope.arena, "%s", reading->chipset);
    for (char *letter = chipset; letter && *letter; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    return !json_object_update_new(definition,
                                   json_pack("{s:s+ s:{s:s s:s s:s*}}", "table", chipset, is_xe ? "-xe" : "",
                                             "properties", "chipset", chipset, "kernel",
                                             is_xe ? "xe" : "i915", "pci_ids", job->pci_ids)) ||
           DM_FAIL_MEMORY(reading->error);
}

/* What only the compiler finds, such as a cycle, is reported here, where the file is known. */
static bool check_definition(json_t *definition, const char *path, struct dm_error *error)
{
    struct dm_table *table = dm_table_compile(definition, error);
    bool compiles = table;
    free(table);
    return compiles || DM_FAIL_IN(error, "%s", path);
}

static bool import_file(struct dm_import_job *job, const struct dm_import_file *file, struct dm_error *error)
{
    json_t *definition = json_pack("{s:n s:s s:s s:n s:{s:s} s:o s:[] s:[]}", "table", "source", "oa",
                                   "prefix", "oa", "properties", "variables", "GpuTimestampFrequency",
                                   "uint64", "inputs", dm_oa_import_inputs(), "counters", "sets");
    if (json_array_append_new(job->definitions, definition))
        return DM_FAIL_MEMORY(error);

    struct dm_arena arena = {0};
    struct reading reading = {
        .scope = {&arena, json_object_get(definition, "inputs"), json_object_get(definition, "variables"),
                  json_object()},
        .counters_by_key = json_object(),
        .sets = json_object_get(definition, "sets"),
        .error = error,
    };
    const struct dm_xml_element *root = dm_xml_read(file, &arena, error);
    bool imported = root && read_sets(&reading, root, file->path) &&
                    name_table(&reading, definition, file->path, job) &&
                    (dm_merge_set_counters(definition, reading.counters_by_key) || DM_FAIL_MEMORY(error)) &&
                    check_definition(definition, file->path, error);
    json_decref(reading.scope.is_real);
    json_decref(reading.counters_by_key);
    dm_arena_finish(&arena);
    return imported;
}

static bool import(struct dm_import_job *job, struct dm_error *error)
{
    for (size_t i = 0; i < job->file_count; i++) {
        if (!import_file(job, &job->files[i], error))
            return false;
    }
    return true;
}

static int compare_sets(const void *left, const void *right)
{
    const char *a = json_string_value(json_object_get(*(json_t *const *)left, "symbol"));
    const char *b = json_string_value(json_object_get(*(json_t *const *)right, "symbol"));
    return dm_set_order(a ? a : "", b ? b : "");
}

static bool arrange(json_t *definition)
{
    json_t *sets = json_object_get(definition, "sets");
    size_t count = json_array_size(sets);
    json_t **sorted = calloc(count + 1, sizeof(json_t *));
    if (!sorted)
        return false;
    for (size_t i = 0; i < count; i++)
        sorted[i] = json_incref(json_array_get(sets, i));
    qsort(sorted, count, sizeof(json_t *), compare_sets);
    for (size_t i = 0; i < count; i++)
        json_array_set_new(sets, i, sorted[i]);
    free(sorted);
    return true;
}

const struct dm_importer dm_oa_importer = {"Intel OA metric XML", recognises, import, arrange};
