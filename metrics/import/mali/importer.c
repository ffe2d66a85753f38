#include <string.h>

#include "metrics/import/mali/import.h"

enum kind {
    FOREIGN,
    GATOR,
    MESA,
    DATABASE
};

static enum kind kind_of(const struct dm_xml_element *first)
{
    static const struct {
        const char *element;
        enum kind kind;
    } kinds[] = {
        {"events", GATOR},
        {"category", GATOR},
        {"counter_set", GATOR},
        {"HardwareLayout", DATABASE},
        {"CounterInfoList", DATABASE},
        {"ProductInfoList", DATABASE},
    };
    if (first && !strcmp(first->name, "metrics") && dm_xml_attribute(first, "id"))
        return MESA;
    for (size_t i = 0; first && i < DM_COUNT_OF(kinds); i++) {
        if (!strcmp(first->name, kinds[i].element))
            return kinds[i].kind;
    }
    return FOREIGN;
}

static bool is_xml(const struct dm_import_file *file)
{
    struct dm_arena arena = {0};
    enum kind kind = kind_of(dm_xml_peek(file, &arena));
    dm_arena_finish(&arena);
    return kind != FOREIGN;
}

static bool recognises(const struct dm_import_file *file)
{
    return is_xml(file) || dm_mali_is_hwcpipe(file);
}

static bool import_file(struct dm_mali_import *import, const struct dm_import_file *file,
                        dm_mali_documents *database)
{
    if (!is_xml(file))
        return dm_mali_import_hwcpipe(import, file);
    struct dm_mali_document document = {file->path, dm_xml_read_all(file, &import->arena, import->error)};
    if (!document.top)
        return false;
    switch (kind_of(document.top->first_child)) {
    case GATOR:
        return dm_mali_import_gator(import, &document);
    case MESA:
        return dm_mali_import_mesa(import, &document);
    default:
        return DM_PUSH(database, document) || DM_FAIL_MEMORY(import->error);
    }
}

static bool import_files(struct dm_import_job *job, struct dm_error *error)
{
    struct dm_mali_import import = {.job = job, .error = error};
    dm_mali_documents database = {0};
    bool imported = true;
    for (size_t i = 0; imported && i < job->file_count; i++)
        imported = import_file(&import, &job->files[i], &database);
    imported = imported && (!database.count || dm_mali_import_database(&import, &database));
    free(database.items);
    dm_arena_finish(&import.arena);
    return imported;
}

const struct dm_importer dm_mali_importer = {
    .what =
        "Mali XML from gator, Mesa or libGPUCounters; a Mali CSV with the columns gpu, block, index and name",
    .recognises = recognises,
    .import = import_files,
};
