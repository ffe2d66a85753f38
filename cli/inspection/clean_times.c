#include "cli/inspection/clean_times.h"

#include <math.h>

#include "base/hash.h"
#include "cli/analysis/spread.h"
#include "cli/command.h"

enum {
    EACH_SIDE = 4,
    FARTHEST = 1000,
};

/* A draw whose vertices are streamed has other geometry in every frame, and is known by its arguments. */
enum likeness {
    SAME_GEOMETRY,
    SAME_ARGUMENTS,
    LIKENESS_COUNT
};

struct neighbours {
    uint32_t count, frames[2 * EACH_SIDE];
};

static struct neighbours find_neighbours(const struct dm_inspection *inspection, uint32_t frame)
{
    struct neighbours found = {0};
    for (int64_t step = -1; step <= 1; step += 2) {
        uint32_t limit = found.count + EACH_SIDE;
        for (int64_t distance = 1; distance <= FARTHEST && found.count < limit; distance++) {
            int64_t other = frame + step * distance;
            if (other >= 0 && other < UINT32_MAX && !dm_map_get(&inspection->inspected, (uint64_t)other + 1))
                found.frames[found.count++] = (uint32_t)other;
        }
    }
    return found;
}

void dm_clean_times_init(struct dm_clean_times *times, const struct dm_inspection *inspection)
{
    *times = (struct dm_clean_times){.inspection = inspection,
                                     .first = UINT32_MAX,
                                     .time_column = dm_reader_find_column(inspection->reader, "gpu.time")};
    DM_EACH (frame, &inspection->frames) {
        struct neighbours around = find_neighbours(inspection, frame->number);
        times->first = DM_MIN(times->first, frame->number);
        times->last = DM_MAX(times->last, frame->number);
        for (uint32_t i = 0; frame->is_inspected && i < around.count; i++) {
            times->first = DM_MIN(times->first, around.frames[i]);
            times->last = DM_MAX(times->last, around.frames[i]);
            if (!dm_map_get(&times->wanted, around.frames[i] + 1ULL))
                dm_cli_need_memory(dm_map_insert(&times->wanted, around.frames[i] + 1ULL, true));
        }
    }
}

static uint64_t in_frame(uint64_t identity, uint32_t frame)
{
    return dm_hash(&frame, sizeof(frame), identity);
}

/* Equal draws are told apart by their order, so each record of a frame is identified once, in turn. */
static uint64_t identify(struct dm_clean_times *times, const struct dm_capture_record *record,
                         enum likeness likeness)
{
    const uint64_t fields[] = {
        record->kind,  record->queue,     record->name,
        record->label, record->pass_name, record->shaders,
        record->count, record->instances, likeness == SAME_GEOMETRY ? record->geometry : 0};
    uint64_t identity = dm_hash(fields, sizeof(fields), likeness), key = in_frame(identity, record->frame);
    uint64_t occurrence = dm_map_remove(&times->occurrences, key) + 1;
    dm_cli_need_memory(dm_map_insert(&times->occurrences, key, occurrence));
    return dm_hash(&occurrence, sizeof(occurrence), identity);
}

double dm_own_time(const struct dm_reader *reader, int time_column, const struct dm_capture_record *record)
{
    uint32_t count;
    const struct dm_capture_column *columns = dm_reader_columns(reader, &count);
    if (time_column >= 0 && columns[time_column].type == DM_TYPE_UINT64 &&
        dm_record_has(record, &columns[time_column]))
        return (double)dm_record_values(record)[time_column].integer;
    return record->end && record->end >= record->begin ? (double)(record->end - record->begin) : NAN;
}

void dm_clean_times_add(struct dm_clean_times *times, const struct dm_capture_record *record)
{
    if (!dm_map_get(&times->wanted, record->frame + 1ULL))
        return;
    double time = dm_own_time(times->inspection->reader, times->time_column, record);
    for (enum likeness likeness = 0; likeness < LIKENESS_COUNT; likeness++) {
        uint64_t key = in_frame(identify(times, record, likeness), record->frame);
        if (time < (double)INTPTR_MAX && !(record->status & DM_STATUS_INVALID))
            dm_cli_need_memory(dm_map_insert(&times->times, key, (uintptr_t)time + 1));
    }
}

static void take_median(const struct dm_clean_times *times, const struct neighbours *around,
                        uint64_t identity, struct dm_inspected_draw *draw)
{
    double samples[DM_COUNT_OF(around->frames)];
    for (uint32_t i = 0; i < around->count; i++) {
        uintptr_t stored = dm_map_get(&times->times, in_frame(identity, around->frames[i]));
        samples[i] = stored ? (double)(stored - 1) : NAN;
    }
    struct dm_spread spread = dm_spread_of(samples, around->count);
    draw->time = spread.count ? spread.median.value : NAN;
    draw->time_frames = spread.count;
}

void dm_clean_times_assign(struct dm_clean_times *times, struct dm_inspected_frame *frame)
{
    struct neighbours around = find_neighbours(times->inspection, frame->number);
    DM_EACH (draw, &frame->draws) {
        draw->time = NAN;
        for (enum likeness likeness = 0; frame->is_inspected && likeness < LIKENESS_COUNT; likeness++) {
            uint64_t identity = identify(times, draw->record, likeness);
            if (!draw->time_frames)
                take_median(times, &around, identity, draw);
        }
    }
}

void dm_clean_times_finish(struct dm_clean_times *times)
{
    dm_map_finish(&times->wanted, NULL);
    dm_map_finish(&times->occurrences, NULL);
    dm_map_finish(&times->times, NULL);
}
