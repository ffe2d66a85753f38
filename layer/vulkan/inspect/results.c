#include "layer/vulkan/inspect/results.h"

struct result {
    struct dm_read read; /* Its part counts from the execution's first. */
    bool owns_copy;
};

/* Beside an execution. */
struct results {
    struct dm_addon addon;
    struct dm_device *device;
    const struct dm_execution *execution; /* NULL unless it is inspected, or made copies for nothing. */
    DM_ARRAY(struct result) list;         /* By key. */
    uint32_t next_resumed;
    bool has_run;
};

static void clear(void *addon)
{
    struct results *results = addon;
    if (!results->execution)
        return;
    DM_EACH (result, &results->list) {
        if (result->owns_copy)
            dm_staging_finish(&result->read.staging, results->device);
    }
    /* The program may keep a spent command buffer for long. One whose submit failed is not spent. */
    DM_EACH (part, &results->execution->parts) {
        struct dm_notes *notes = dm_notes_of(part->recording);
        if (notes && !notes->is_reusable && results->has_run)
            dm_notes_release_copies(notes);
    }
    free(results->list.items);
    *results = (struct results){.addon = results->addon};
}

static const struct dm_addon_type results_type = {sizeof(struct results), clear, NULL};

static struct results *results_of(const struct dm_execution *execution)
{
    struct results *results =
        execution->is_inspected ? dm_addon_find(&execution->addons, &results_type) : NULL;
    return results && results->execution ? results : NULL;
}

void dm_results_work_submitted(struct dm_device *device, struct dm_execution *execution)
{
    bool perturbs = false;
    DM_EACH (part, &execution->parts) {
        const struct dm_notes *notes = dm_notes_of(part->recording);
        perturbs |= notes && notes->perturbs;
    }
    execution->is_perturbed |= perturbs;
    struct results *results =
        execution->is_inspected || perturbs ? dm_addon_get(&execution->addons, &results_type) : NULL;
    if (results) {
        results->device = device;
        results->execution = execution;
    }
}

void dm_results_work_harvested(struct dm_reading *reading)
{
    struct results *results = dm_addon_find(&reading->execution->addons, &results_type);
    if (results && results->execution)
        results->has_run = true;
}

static int compare_keys(const void *left, const void *right)
{
    const struct dm_read_key *a = left, *b = right;
    if (a->kind != b->kind)
        return a->kind < b->kind ? -1 : 1;
    if (a->part != b->part)
        return a->part < b->part ? -1 : 1;
    return (a->number > b->number) - (a->number < b->number);
}

/* Only the command buffers that resume a part's last pass can follow it in an execution. */
static bool later_part_may_write(const struct dm_execution *execution, const struct dm_part *earlier)
{
    DM_EACH_PRIMARY (part, execution) {
        const struct dm_notes *notes = dm_notes_of(part->recording);
        if (part > earlier && notes && notes->may_write)
            return true;
    }
    return false;
}

static void add_result(struct results *results, const struct dm_part *part, const struct dm_notes *notes,
                       const struct dm_read *read)
{
    const struct dm_execution *execution = results->execution;
    if (!DM_PUSH(&results->list, (struct result){.read = *read}))
        return;
    struct result *result = &results->list.items[results->list.count - 1];
    struct dm_read *own = &result->read;
    own->key.part += (uint32_t)(part - execution->parts.items);
    if (own->key.kind == DM_READ_RESUMED) {
        /* So that they sort as they ran: it ended after the last child that its recording had by then. */
        own->key.part = 2 * (own->key.part + own->key.number) + (own->key.number > 0);
        own->key.number = results->list.count;
    }
    if (read->refusal || (read->staging.size && !notes->is_reusable))
        return;
    own->staging = (struct dm_staging){0};
    result->owns_copy = true;
    if (read->staging.size)
        own->refusal = dm_staging_save(&own->staging, results->device, execution->epilogue, &read->staging);
    else if (later_part_may_write(execution, part))
        own->refusal = "a command buffer that resumes its pass may overwrite them";
    else
        own->refusal =
            dm_staging_fill(&own->staging, results->device, execution->epilogue, &read->origin, false);
}

void dm_results_epilogue_recorded(struct dm_device *device, const struct dm_execution *execution)
{
    struct results *results = results_of(execution);
    if (!results)
        return;
    DM_EACH_PRIMARY (primary, execution) {
        for (const struct dm_part *part = primary; part <= primary + primary->recording->children.count;
             part++) {
            const struct dm_notes *notes = dm_notes_of(part->recording);
            for (uint32_t i = 0; notes && i < notes->reads.count; i++) {
                if (part == primary || !dm_read_is_pending(&notes->reads.items[i]))
                    add_result(results, part, notes, &notes->reads.items[i]);
            }
        }
    }
    if (results->list.count)
        qsort(results->list.items, results->list.count, sizeof(struct result), compare_keys);
}

const struct dm_read *dm_results_find(const struct dm_execution *execution, const struct dm_part *part,
                                      enum dm_read_kind kind, uint32_t number)
{
    const struct results *results = results_of(execution);
    struct dm_read_key key = {(uint32_t)(part - execution->parts.items), kind, number};
    return results && results->list.count
               ? bsearch(&key, results->list.items, results->list.count, sizeof(struct result), compare_keys)
               : NULL;
}

const struct dm_read *dm_results_take_resumed(const struct dm_execution *execution)
{
    struct results *results = results_of(execution);
    while (results && results->next_resumed < results->list.count) {
        const struct dm_read *read = &results->list.items[results->next_resumed++].read;
        if (read->key.kind == DM_READ_RESUMED)
            return read;
    }
    return NULL;
}
