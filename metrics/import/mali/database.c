/* libGPUCounters' database: layouts give slots, counter files give text and equations, and one file IDs. */
#include <glob.h>
#include <libgen.h>
#include <string.h>
#include <sys/stat.h>

#include "metrics/compiler/text_file.h"
#include "metrics/import/mali/import.h"

enum {
    SHIFT_LIMIT = 32,
    PRODUCTS_LIMIT = 1000, /* Bytes of one GPU's IDs. */
};

static const struct dm_xml_element *root_of(const struct dm_mali_document *document, const char *name)
{
    return dm_xml_find(document->top->first_child, name);
}

static bool is_loaded(const dm_mali_documents *documents, const struct stat *status)
{
    struct stat other;
    DM_EACH (document, documents) {
        if (!stat(document->path, &other) && other.st_dev == status->st_dev && other.st_ino == status->st_ino)
            return true;
    }
    return false;
}

static bool load(struct dm_mali_import *import, dm_mali_documents *documents, const char *path)
{
    struct stat status;
    if (stat(path, &status) || !S_ISREG(status.st_mode) || is_loaded(documents, &status))
        return true;
    struct dm_import_file file = {.path = DM_MALI_FORMAT(import, "%s", path)};
    file.bytes = dm_text_file_read(path, &file.size, import->error);
    struct dm_mali_document document = {
        file.path, file.bytes ? dm_xml_read_all(&file, &import->arena, import->error) : NULL};
    free((void *)file.bytes);
    return document.top && (DM_PUSH(documents, document) || DM_FAIL_MEMORY(import->error));
}

/* `pattern` is relative to the database's directory. Any part of the database may be missing. */
static bool load_around(struct dm_mali_import *import, dm_mali_documents *documents,
                        struct dm_mali_document given, const char *pattern)
{
    char *path = dm_arena_printf(&import->arena, "%s", given.path);
    const char *directory = path ? dirname(path) : "";
    char *literal = dm_arena_alloc(&import->arena, 2 * strlen(directory) + 1), *end = literal;
    if (!path || !literal)
        return DM_FAIL_MEMORY(import->error);
    for (; *directory; *end++ = *directory++) {
        if (strchr("*?[\\", *directory))
            *end++ = '\\';
    }
    glob_t found = {0};
    glob(DM_MALI_FORMAT(import, "%s/%s%s", literal, root_of(&given, "ProductInfoList") ? "" : "../", pattern),
         0, NULL, &found);
    bool loaded = true;
    for (size_t i = 0; loaded && i < found.gl_pathc; i++)
        loaded = load(import, documents, found.gl_pathv[i]);
    globfree(&found);
    return loaded;
}

static bool has_root(const dm_mali_documents *documents, const char *name)
{
    DM_EACH (document, documents) {
        if (root_of(document, name))
            return true;
    }
    return false;
}

/* No file is of use alone. Layouts that were named choose the GPUs; without any, all are imported. */
static bool complete(struct dm_mali_import *import, dm_mali_documents *documents)
{
    bool has_layouts = has_root(documents, "HardwareLayout");
    for (uint32_t i = 0, given = documents->count; i < given; i++) {
        if (!load_around(import, documents, documents->items[i], "counterinfo/*.xml") ||
            !load_around(import, documents, documents->items[i], "Mali-ProductInfo.xml") ||
            (!has_layouts && !load_around(import, documents, documents->items[i], "hardwarelayout/*.xml")))
            return false;
    }
    return has_root(documents, "HardwareLayout") ||
           DM_FAIL(import->error,
                   "%s: this part of libGPUCounters has no slots; also name the GPU's file from "
                   "hardwarelayout/",
                   documents->items[0].path);
}

static bool has_child(const struct dm_xml_element *element, const char *name, const char *text)
{
    DM_XML_EACH (child, element, name) {
        if (!strcmp(child->text, text))
            return true;
    }
    return false;
}

static const char *list_products(struct dm_mali_import *import, const dm_mali_documents *documents,
                                 const char *key)
{
    const char *ids = "";
    DM_EACH (document, documents) {
        DM_XML_EACH (list, document->top, "ProductInfoList") {
            DM_XML_EACH (product, list, "ProductInfo") {
                if (!has_child(product, "DatabaseKey", key))
                    continue;
                DM_XML_EACH (id, product, "Id") {
                    ids = DM_MALI_FORMAT(import, "%s%s%s", ids, *ids ? " " : "", id->text);
                    if (strlen(ids) > PRODUCTS_LIMIT)
                        return NULL;
                }
            }
        }
    }
    return ids;
}

/* A name has a definition for each family of GPUs. Those in files that were named come first. */
static bool list_entries(const dm_mali_documents *documents, const char *key, dm_mali_entries *entries)
{
    DM_EACH (document, documents) {
        DM_XML_EACH (list, document->top, "CounterInfoList") {
            DM_XML_EACH (info, list, "CounterInfo") {
                const struct dm_xml_element *gpus = dm_xml_find(info->first_child, "SupportedGPUs");
                struct dm_mali_entry entry = {
                    .element = info, .path = document->path, .name = dm_mali_child_text(info, "MachineName")};
                bool is_wanted = gpus && has_child(gpus, "GPU", key);
                for (uint32_t i = 0; is_wanted && i < entries->count; i++)
                    is_wanted = strcmp(entries->items[i].name, entry.name) != 0;
                if (is_wanted && !DM_PUSH(entries, entry))
                    return false;
            }
        }
    }
    return true;
}

struct dm_mali_counter dm_mali_describe(const struct dm_xml_element *info)
{
    return (struct dm_mali_counter){.name = dm_mali_child_text(info, "HumanName"),
                                    .category = dm_mali_child_text(info, "GroupName"),
                                    .description = dm_mali_child_text(info, "ShortDescription"),
                                    .unit = dm_mali_child_text(info, "Units")};
}

static bool is_source(const struct dm_mali_entry *entry, const char *symbol)
{
    return has_child(entry->element, "SourceName", symbol) ||
           has_child(entry->element, "SourceAlias", symbol);
}

static void add_slot(struct dm_mali_table *table, const char *path, enum dm_mali_block block,
                     const struct dm_xml_element *element, dm_mali_entries *entries)
{
    const char *symbol = dm_mali_attribute(element, "name");
    long slot = dm_mali_number(element, "index", -1), shift = dm_mali_number(element, "shift", 0);
    bool is_usable = block != DM_MALI_BLOCK_COUNT && shift >= 0 && shift <= SHIFT_LIMIT;
    if (!dm_mali_check_slot(table->import, path, element->line, symbol, is_usable ? slot : -1))
        return;
    struct dm_mali_counter counter = {.name = "", .category = "", .description = "", .unit = ""};
    DM_EACH (entry, entries) {
        if (!*counter.name && is_source(entry, symbol))
            counter = dm_mali_describe(entry->element);
    }
    counter.block = dm_mali_block_name(block);
    counter.symbol = symbol;
    counter.equation = dm_mali_slot_equation(table->import, block, slot, shift);
    const char *id = dm_mali_table_add(table, &counter);
    DM_EACH (entry, entries) {
        if (is_source(entry, symbol)) {
            entry->id = id;
            entry->depth = shift != 0;
        }
    }
}

static bool import_layout(struct dm_mali_import *import, const dm_mali_documents *documents, const char *path,
                          const struct dm_xml_element *layout)
{
    const char *key = dm_mali_attribute(layout, "gpu");
    struct dm_mali_table table = {.import = import,
                                  .gpu = !strncmp(key, "Mali", 4) && key[4] ? key + 5 : key,
                                  .products = list_products(import, documents, key)};
    if (!table.products)
        return DM_FAIL(import->error, "%s:%lu: the product IDs of \"%s\" take more than %d bytes", path,
                       layout->line, key, PRODUCTS_LIMIT);
    const struct dm_mali_product *product = dm_mali_find_product(table.gpu);
    if (!*table.products && !product)
        return DM_FAIL(import->error,
                       "%s:%lu: the product ID of \"%s\" is unknown; also name Mali-ProductInfo.xml", path,
                       layout->line, key);
    table.products = *table.products ? table.products : product->ids;

    dm_mali_entries entries = {0};
    import->arena.failed |= !list_entries(documents, key, &entries);
    if (!entries.count)
        import->job->warn("%s: %s gets no descriptions or equations without the files of counterinfo/", path,
                          key);
    table.counters = json_object();
    DM_XML_EACH (block, layout, "CounterBlock") {
        /* The other banks are other counter sets, which the kernels do not offer beside the first. */
        enum dm_mali_block type = dm_mali_number(block, "bank", 0)
                                      ? DM_MALI_BLOCK_COUNT
                                      : dm_mali_find_block(dm_mali_attribute(block, "type"));
        DM_XML_EACH (counter, block, "Counter")
            add_slot(&table, path, type, counter, &entries);
    }
    if (json_object_size(table.counters))
        dm_mali_add_equations(&table, &entries);
    free(entries.items);
    return dm_mali_table_finish(&table, path);
}

bool dm_mali_import_database(struct dm_mali_import *import, dm_mali_documents *documents)
{
    if (!complete(import, documents))
        return false;
    DM_EACH (document, documents) {
        DM_XML_EACH (layout, document->top, "HardwareLayout") {
            if (!import_layout(import, documents, document->path, layout))
                return false;
        }
    }
    return true;
}
