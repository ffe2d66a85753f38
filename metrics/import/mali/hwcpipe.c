/* HWCPipe's lists of names, as a table with a row for each GPU and slot. They have no descriptions. */
#include <string.h>

#include "metrics/import/csv.h"
#include "metrics/import/mali/import.h"

enum {
    LINE_LIMIT = 1 << 16
};

enum column {
    GPU,
    BLOCK,
    INDEX,
    NAME,
    COLUMN_COUNT
};

struct gpu {
    const struct dm_mali_product *product;
    struct dm_mali_table table;
};

typedef DM_ARRAY(struct gpu) gpu_list;

static bool open_list(struct dm_csv *csv, const struct dm_import_file *file)
{
    return dm_csv_open(csv, file->bytes, (const char *[]){"gpu", "block", "index", "name", NULL},
                       COLUMN_COUNT);
}

bool dm_mali_is_hwcpipe(const struct dm_import_file *file)
{
    struct dm_csv csv;
    return open_list(&csv, file);
}

static struct dm_mali_table *table_of(struct dm_mali_import *import, gpu_list *gpus,
                                      const struct dm_mali_product *product)
{
    DM_EACH (gpu, gpus) {
        if (gpu->product == product)
            return &gpu->table;
    }
    if (!DM_RESERVE(gpus, 1))
        return NULL;
    gpus->items[gpus->count] =
        (struct gpu){product, {import, product->name, "names", product->ids, json_object()}};
    return &gpus->items[gpus->count++].table;
}

static void add_counter(struct dm_mali_table *table, const struct dm_csv *csv, const char *path,
                        enum dm_mali_block block, long slot)
{
    struct dm_mali_import *import = table->import;
    struct dm_mali_counter counter = {dm_mali_block_name(block),
                                      csv->cells[NAME],
                                      "",
                                      "",
                                      "",
                                      "",
                                      .equation = dm_mali_slot_equation(import, block, slot, 0)};
    const char *id = DM_MALI_FORMAT(import, "mali.%s.%s", counter.block, counter.symbol);
    const char *earlier =
        json_string_value(json_object_get(json_object_get(table->counters, id), "equation"));
    if (earlier && strcmp(earlier, counter.equation) != 0) {
        /* HWCPipe calls two slots L2_EXT_R_BUF_FULL. */
        counter.symbol = DM_MALI_FORMAT(import, "%s_%ld", counter.symbol, slot);
        import->job->warn("%s:%lu: an earlier slot is also called \"%s\", so this one is %s", path, csv->line,
                          csv->cells[NAME], counter.symbol);
    } else {
        /* An import comes before the built-in table, and must not cost a counter its unit and text. */
        dm_mali_describe_as_built_in(id, &counter);
    }
    dm_mali_table_add(table, &counter);
}

static void add_row(struct dm_mali_import *import, gpu_list *gpus, const struct dm_csv *csv, const char *path)
{
    const struct dm_mali_product *product = dm_mali_find_product(csv->cells[GPU]);
    if (!product) {
        import->job->warn("%s:%lu: skipping \"%s\": \"%s\" is not a Mali GPU that this version knows", path,
                          csv->line, csv->cells[NAME], csv->cells[GPU]);
        return;
    }
    enum dm_mali_block block = dm_mali_find_block(csv->cells[BLOCK]);
    long slot = block == DM_MALI_BLOCK_COUNT ? -1 : dm_mali_whole_number(csv->cells[INDEX]);
    if (!dm_mali_check_slot(import, path, csv->line, csv->cells[NAME], slot))
        return;
    struct dm_mali_table *table = table_of(import, gpus, product);
    if (table)
        add_counter(table, csv, path, block, slot);
    import->arena.failed |= !table;
}

bool dm_mali_import_hwcpipe(struct dm_mali_import *import, const struct dm_import_file *file)
{
    struct dm_csv csv;
    gpu_list gpus = {0};
    for (open_list(&csv, file); dm_csv_next(&csv) && csv.line <= LINE_LIMIT;)
        add_row(import, &gpus, &csv, file->path);
    bool imported = gpus.count || DM_FAIL(import->error, "%s: no row has a known GPU and slot", file->path);
    if (csv.line > LINE_LIMIT)
        imported = DM_FAIL(import->error, "%s: it has more than %d lines", file->path, LINE_LIMIT);
    DM_EACH (gpu, &gpus)
        imported &= dm_mali_table_finish(&gpu->table, file->path);
    free(gpus.items);
    return imported;
}
