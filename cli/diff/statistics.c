#include "cli/diff/statistics.h"

#include <math.h>

#include "base/hash.h"
#include "cli/command.h"

static uint64_t key_of(const char *shaders, const struct dm_stage_statistic *value)
{
    const uint64_t parts[] = {dm_hash_text(shaders), dm_hash_text(value->stage), dm_hash_text(value->name)};
    return dm_hash(parts, sizeof(parts), 0);
}

void dm_statistics_add(struct dm_statistics *statistics, const struct dm_reader *reader,
                       const struct dm_capture_statistic *statistic)
{
    if (!isfinite(statistic->value))
        return;
    struct dm_stage_statistic value = {
        .shaders = dm_reader_text(reader, statistic->shaders),
        .stage = dm_reader_text(reader, statistic->stage),
        .name = dm_reader_text(reader, statistic->name),
        .common_name = dm_reader_text(reader, statistic->common_name),
        .lowest = statistic->value,
        .highest = statistic->value,
    };
    uint64_t key = key_of(value.shaders, &value);
    if (!dm_map_get(&statistics->positions, key))
        dm_cli_need_memory(DM_PUSH(&statistics->all, value) &&
                           dm_map_insert(&statistics->positions, key, statistics->all.count));
    struct dm_stage_statistic *known = &statistics->all.items[dm_map_get(&statistics->positions, key) - 1];
    known->lowest = fmin(known->lowest, statistic->value);
    known->highest = fmax(known->highest, statistic->value);
}

const struct dm_stage_statistic *dm_statistics_find(const struct dm_statistics *statistics,
                                                    const char *shaders,
                                                    const struct dm_stage_statistic *like)
{
    uintptr_t position = dm_map_get(&statistics->positions, key_of(shaders, like));
    return position ? &statistics->all.items[position - 1] : NULL;
}

void dm_statistics_finish(struct dm_statistics *statistics)
{
    dm_map_finish(&statistics->positions, NULL);
    free(statistics->all.items);
}
