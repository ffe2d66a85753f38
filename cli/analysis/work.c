#include "cli/analysis/work.h"

#include "cli/command.h"

enum {
    OUTLIER_FACTOR = 20
};

struct dm_work *dm_work_create(uint32_t column_count)
{
    return dm_cli_need(calloc(1, sizeof(struct dm_work) + column_count * sizeof(struct dm_sum)));
}

void dm_work_add(struct dm_work *work, const struct dm_work *part, uint32_t column_count)
{
    if (part->longest > work->longest) {
        work->slowest = part->slowest;
        work->slowest_shaders = part->slowest_shaders;
    }
    work->status |= part->status;
    work->elements += part->elements;
    work->instances += part->instances;
    work->records += part->records;
    work->time += part->time;
    work->longest = DM_MAX(work->longest, part->longest);
    work->cost += part->cost;
    for (uint32_t i = 0; i < column_count; i++) {
        work->sums[i].sum += part->sums[i].sum;
        work->sums[i].weight += part->sums[i].weight;
    }
}

struct dm_work *dm_work_set_find(const struct dm_work_set *set, const struct dm_work_key *key)
{
    return dm_map_pointer(&set->by_key, dm_work_key_hash(key));
}

struct dm_work *dm_work_set_get(struct dm_work_set *set, const struct dm_work_key *key)
{
    struct dm_work *work = dm_work_set_find(set, key);
    if (work)
        return work;
    work = dm_work_create(set->column_count);
    work->key = *key;
    work->index = set->all.count;
    dm_cli_need_memory(DM_PUSH(&set->all, work));
    dm_cli_need_memory(dm_map_insert(&set->by_key, dm_work_key_hash(key), (uintptr_t)work));
    return work;
}

static int compare_costs(const void *left, const void *right)
{
    const struct dm_work *a = *(struct dm_work *const *)left, *b = *(struct dm_work *const *)right;
    if (a->cost != b->cost)
        return a->cost < b->cost ? 1 : -1;
    return (a->index > b->index) - (a->index < b->index);
}

void dm_work_set_sort(struct dm_work_set *set)
{
    if (set->all.count)
        qsort(set->all.items, set->all.count, sizeof(*set->all.items), compare_costs);
}

void dm_work_set_finish(struct dm_work_set *set)
{
    dm_map_finish(&set->by_key, free);
    free(set->all.items);
}

bool dm_work_has_outlier(const struct dm_work *work)
{
    double others = work->time - work->longest;
    return work->records > 2 && work->longest > others &&
           work->longest * (double)(work->records - 1) > OUTLIER_FACTOR * others;
}
