#include "cli/decode/oa_rows.h"

#include <inttypes.h>
#include <string.h>

#include "base/number.h"
#include "base/thread.h"
#include "cli/command.h"

static bool supplies(const struct dm_source *source, uint32_t input)
{
    return dm_oa_format_supplies(((const struct dm_oa_rows *)source)->format, input);
}

/* An ID means the same everywhere, so where this set's definition differs, the long one is used. */
static void print_id(const struct dm_catalog *chip, const struct dm_oa_set *set,
                     const struct dm_counter *counter)
{
    const char *id = counter->info.id;
    const struct dm_counter *usual = dm_catalog_find(chip, id);
    bool differs = usual && usual->providers->member->fingerprint != counter->providers->member->fingerprint;
    if (differs && !strncmp(id, "oa.", 3))
        printf(",oa.%s.%s", set->symbol, id + 3);
    else
        printf(",%s", id);
}

bool dm_oa_rows_start(struct dm_oa_rows *rows, const struct dm_oa_tables *tables, const struct dm_oa_set *set,
                      enum dm_oa_format format, uint64_t frequency, struct dm_error *error)
{
    static const struct dm_source_ops ops = {.supplies = supplies};
    rows->source = (struct dm_source){.ops = &ops, .name = "oa", .input_count = DM_OA_INPUT_COUNT};
    rows->format = format;
    rows->frequency = frequency;
    dm_cli_need_memory(dm_catalog_add_set(&rows->catalog, &rows->source, set->binding, set->set));
    uint32_t count = rows->catalog.listed.count;
    if (!count)
        return DM_FAIL(error, "no counter of the set %s is available on its GPU", set->symbol);
    rows->selection = dm_cli_need(dm_selection_create(rows->catalog.listed.items, count));
    rows->results = dm_cli_need(calloc(count, sizeof(*rows->results)));

    struct dm_catalog chip = {0};
    dm_cli_need_memory(dm_oa_tables_list(tables, &rows->source, &chip));
    fputs("begin_ns,end_ns,status", stdout);
    DM_EACH (counter, &rows->catalog.listed)
        print_id(&chip, set, *counter);
    putchar('\n');
    dm_catalog_finish(&chip);
    return true;
}

static uint64_t nanoseconds(const struct dm_oa_rows *rows)
{
    return rows->ticks / rows->frequency * DM_SECOND +
           rows->ticks % rows->frequency * DM_SECOND / rows->frequency;
}

static void print_row(struct dm_oa_rows *rows, const void *report)
{
    struct dm_step *step = rows->selection->steps.items[0];
    dm_step_clear(step, rows->status);
    step->deltas.values[DM_OA_GPU_TIME] = 0;
    dm_oa_accumulate(rows->format, rows->previous, report, step->deltas.values);
    uint8_t status = dm_step_evaluate(step, rows->results);

    uint64_t begin = nanoseconds(rows);
    rows->ticks += step->deltas.values[DM_OA_GPU_TIME];
    printf("%" PRIu64 ",%" PRIu64 ",%u", begin, nanoseconds(rows), status);
    for (uint32_t i = 0; i < rows->catalog.listed.count; i++) {
        char text[DM_NUMBER_SIZE + 1] = ",";
        size_t length = dm_format_value(text + 1, rows->catalog.listed.items[i]->info.type, rows->results[i]);
        fwrite(text, 1, length + 1, stdout);
    }
    putchar('\n');
}

void dm_oa_rows_add(struct dm_oa_rows *rows, const void *report)
{
    if (rows->has_previous)
        print_row(rows, report);
    memcpy(rows->previous, report, dm_oa_report_size(rows->format));
    rows->has_previous = true;
    rows->status = 0;
}

void dm_oa_rows_finish(struct dm_oa_rows *rows)
{
    free(rows->results);
    dm_selection_destroy(rows->selection);
    dm_catalog_finish(&rows->catalog);
}
