#include "metrics/import/import.h"

#include <string.h>

#include "metrics/compiler/compiler.h"
#include "metrics/compiler/text_file.h"
#include "metrics/import/merge.h"
#include "metrics/import/xml.h"

extern const struct dm_importer dm_oa_importer;
extern const struct dm_importer dm_mali_importer;
extern const struct dm_importer dm_pmu_importer;

static const struct dm_importer *const importers[] = {&dm_oa_importer, &dm_mali_importer, &dm_pmu_importer};

typedef DM_ARRAY(struct dm_import_file) file_list;

static bool looks_like_xml(const struct dm_import_file *file)
{
    const char *text = dm_text_start(file->bytes);
    return text[strspn(text, " \t\r\n")] == '<';
}

/* Expat decodes XML itself. */
static bool is_text(const struct dm_import_file *file, struct dm_error *error)
{
    struct dm_arena arena = {0};
    bool is_readable = dm_text_check(file->path, file->bytes, file->size, error) || dm_xml_peek(file, &arena);
    dm_arena_finish(&arena);
    return is_readable;
}

/* XML that fails before its first element gets the parser's own reason. */
static void describe_foreign(const struct dm_import_file *file, struct dm_error *error)
{
    struct dm_arena arena = {0};
    const char *kinds = "";
    for (size_t i = 0; kinds && i < DM_COUNT_OF(importers); i++)
        kinds = dm_arena_printf(&arena, "%s%s%s", kinds, *kinds ? "; " : "", importers[i]->what);
    const struct dm_xml_element *root = dm_xml_peek(file, &arena);
    if (root)
        dm_error_set(error, "%s:%lu: XML that starts with <%.100s> is none of these: %s", file->path,
                     root->line, root->name, kinds ? kinds : "");
    else if (!looks_like_xml(file) || dm_xml_read(file, &arena, error))
        dm_error_set(error, "%s: %s none of these: %s", file->path,
                     file->size ? "it is" : "the file is empty, so it is", kinds ? kinds : "");
    dm_arena_finish(&arena);
}

static bool find_importer(const struct dm_import_file *file, size_t *index, struct dm_error *error)
{
    if (!is_text(file, error))
        return false;
    for (*index = 0; *index < DM_COUNT_OF(importers); ++*index) {
        if (importers[*index]->recognises(file))
            return true;
    }
    describe_foreign(file, error);
    return false;
}

/* Puts the file on its importer's list. */
static bool sort_file(const struct dm_import *import, file_list *lists, const char *path,
                      struct dm_error *error)
{
    struct dm_import_file file = {.path = path};
    file.bytes = dm_text_file_read(path, &file.size, error);
    bool is_sorted = file.bytes;
    size_t i = 0;
    if (is_sorted && !find_importer(&file, &i, error)) {
        if ((is_sorted = import->skips_foreign_files))
            import->options.warn("passing over %s", error->message);
    } else if (is_sorted && (is_sorted = DM_PUSH(&lists[i], file) || DM_FAIL_MEMORY(error))) {
        return true;
    }
    free((void *)file.bytes);
    return is_sorted;
}

static bool compile(struct dm_imported_table *table, struct dm_error *error)
{
    if (table->importer->arrange && !table->importer->arrange(table->definition))
        return DM_FAIL_MEMORY(error);
    free(table->image);
    table->image = dm_table_compile(table->definition, error);
    return table->image || DM_FAIL_IN(error, "table \"%s\"", table->name);
}

bool dm_import_keep(struct dm_imported_table *table, json_t *earlier, struct dm_error *error)
{
    return (dm_merge_definitions(table->definition, earlier) || DM_FAIL_MEMORY(error)) &&
           compile(table, error);
}

static void finish_table(struct dm_imported_table *table)
{
    json_decref(table->definition);
    free(table->image);
}

static bool add_table(struct dm_import *import, const struct dm_importer *importer, json_t *definition,
                      struct dm_error *error)
{
    struct dm_imported_table table = {importer, .definition = definition};
    if (json_unpack(definition, "{s:s s:s}", "table", &table.name, "source", &table.source) || !*table.name ||
        strchr(table.name, '/'))
        return DM_FAIL(error, "%s: \"%s\" cannot name a table", importer->what, table.name ? table.name : "");

    DM_EACH (slot, &import->tables) {
        if (strcmp(slot->name, table.name) != 0 || strcmp(slot->source, table.source) != 0)
            continue;
        struct dm_imported_table earlier = *slot;
        json_incref(definition);
        *slot = table;
        bool kept = dm_import_keep(slot, earlier.definition, error);
        finish_table(&earlier);
        return kept;
    }
    if (!DM_PUSH(&import->tables, table))
        return DM_FAIL_MEMORY(error);
    json_incref(definition);
    return compile(&import->tables.items[import->tables.count - 1], error);
}

static bool run_importer(struct dm_import *import, const struct dm_importer *importer, const file_list *files,
                         struct dm_error *error)
{
    struct dm_import_job job = import->options;
    job.files = files->items;
    job.file_count = files->count;
    job.definitions = json_array();
    bool imported = job.definitions ? importer->import(&job, error) : DM_FAIL_MEMORY(error);
    for (size_t i = 0; imported && i < json_array_size(job.definitions); i++)
        imported = add_table(import, importer, json_array_get(job.definitions, i), error);
    json_decref(job.definitions);
    return imported;
}

bool dm_import_files(struct dm_import *import, char *const *paths, size_t count, struct dm_error *error)
{
    file_list lists[DM_COUNT_OF(importers)] = {0};
    bool imported = true;
    for (size_t i = 0; imported && i < count; i++)
        imported = sort_file(import, lists, paths[i], error);
    for (size_t i = 0; i < DM_COUNT_OF(importers); i++) {
        imported = imported && (!lists[i].count || run_importer(import, importers[i], &lists[i], error));
        DM_EACH (file, &lists[i])
            free((void *)file->bytes);
        free(lists[i].items);
    }
    return imported;
}

void dm_import_finish(struct dm_import *import)
{
    DM_EACH (table, &import->tables)
        finish_table(table);
    free(import->tables.items);
}
