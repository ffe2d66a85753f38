#include "cli/analysis/profile.h"

#include <ctype.h>
#include <string.h>

#include "cli/command.h"
#include "cli/progress.h"

enum {
    PROGRESS_STEP = 4096,
};

static void find_parts(const struct dm_profile *profile, struct dm_column *column)
{
    /* Names that start with a dot follow the column's own stage. */
    static const char *const quotients[][3] = {
        {"vs.reuse", "ia.vertices", "vs.invocations"},
        {"fs.per_primitive", "fs.per_primitive", "clip.primitives_out"},
        {".alu_per_invocation", ".alu_ops", ".counted_invocations"},
        {".texture_per_invocation", ".texture_ops", ".counted_invocations"},
        {".alu_texture_ratio", ".alu_ops", ".texture_ops"},
    };
    for (size_t i = 0; i < DM_COUNT_OF(quotients); i++) {
        int stage = quotients[i][0][0] == '.' ? (int)strcspn(column->id, ".") : 0;
        if (strcmp(column->id + stage, quotients[i][0]) != 0)
            continue;
        column->numerator =
            dm_profile_column(profile, dm_words("%.*s%s", stage, column->id, quotients[i][1]).text);
        column->denominator =
            dm_profile_column(profile, dm_words("%.*s%s", stage, column->id, quotients[i][2]).text);
        if (column->numerator >= 0 && column->denominator >= 0)
            column->combination = DM_COMBINE_QUOTIENT;
    }
}

static enum dm_combination combination_of(enum dm_unit unit)
{
    switch (unit) {
    case DM_UNIT_COUNT:
    case DM_UNIT_NANOSECONDS:
    case DM_UNIT_BYTES:
    case DM_UNIT_CYCLES:
    case DM_UNIT_JOULES:
        return DM_COMBINE_SUM;
    case DM_UNIT_BITMASK:
        return DM_COMBINE_NOT;
    default:
        return DM_COMBINE_MEAN;
    }
}

static void sort_column(struct dm_profile *profile, uint32_t index)
{
    const struct dm_column *column = &profile->columns[index];
    struct dm_slice *last =
        profile->plain_columns.count ? &profile->plain_columns.items[profile->plain_columns.count - 1] : NULL;
    if (column->combination != DM_COMBINE_SUM || column->is_real || column->pass != DM_EVERY_PASS)
        dm_cli_need_memory(DM_PUSH(&profile->other_columns, (int)index));
    else if (last && last->first + last->count == index)
        last->count++;
    else
        dm_cli_need_memory(DM_PUSH(&profile->plain_columns, (struct dm_slice){index, 1}));
}

void dm_profile_init(struct dm_profile *profile, struct dm_reader *reader)
{
    profile->reader = reader;
    const struct dm_capture_column *stored = dm_reader_columns(profile->reader, &profile->column_count);
    profile->columns = dm_cli_need(calloc(profile->column_count + 1, sizeof(*profile->columns)));
    for (uint32_t i = 0; i < profile->column_count; i++) {
        struct dm_column *column = &profile->columns[i];
        *column = (struct dm_column){
            .id = dm_profile_text(profile, stored[i].id),
            .unit = stored[i].unit,
            .combination = combination_of(stored[i].unit),
            .is_real = stored[i].type == DM_TYPE_FLOAT64,
            .is_timed = (stored[i].flags & DM_COUNTER_TIMED) || stored[i].unit == DM_UNIT_NANOSECONDS,
            .pass = stored[i].pass,
        };
        sort_column(profile, i);
        column->numerator = column->denominator = -1;
        if (column->combination == DM_COMBINE_MEAN)
            find_parts(profile, column);
    }
    profile->time_column = dm_profile_column(profile, "gpu.time");
    profile->work.column_count = profile->column_count;
    profile->total = dm_work_create(profile->column_count);
}

bool dm_profile_next(struct dm_profile *profile, struct dm_entries *entries, const char *activity)
{
    if (!dm_reader_next(profile->reader, entries)) {
        dm_progress_clear();
        return false;
    }
    /* Asking for the progress is a system call, and a block may hold a single entry. */
    profile->unshown += entries->count;
    if (profile->unshown >= PROGRESS_STEP) {
        profile->unshown = 0;
        dm_progress_show(activity, dm_reader_progress(profile->reader));
    }
    return true;
}

uint32_t dm_profile_first_use(const struct dm_profile *profile, uint32_t shaders)
{
    if (profile->skipped_early_frames && !dm_map_get(&profile->late_compiles, shaders))
        return DM_NEVER;
    uintptr_t after = dm_map_get(&profile->first_uses, shaders);
    return !after || (profile->first_frame && after - 1 == profile->first_frame) ? DM_NEVER
                                                                                 : (uint32_t)(after - 1);
}

struct dm_work_key dm_work_family_of(const struct dm_profile *profile, const struct dm_capture_record *record)
{
    struct dm_work_key key = {
        .kind = record->kind, .name = record->name, .label = record->label, .shaders = record->shaders};
    if (profile->options.is_repeatable)
        return key;
    key.pipeline = record->pipeline;
    key.pass_name = record->pass_name;
    /* A pass without a name goes by its size, which many share. */
    if (!record->pass_name || isdigit((unsigned char)*dm_profile_text(profile, record->pass_name)))
        key.pass = record->pass;
    return key;
}

struct dm_work_key dm_work_key_of(const struct dm_profile *profile, const struct dm_capture_record *record)
{
    struct dm_work_key key = dm_work_family_of(profile, record);
    if (profile->options.tells_draws_apart && dm_record_has_arguments(record))
        dm_draws_identify(&profile->draws, &key, record);
    return key;
}

void dm_profile_add(const struct dm_profile *profile, struct dm_work *work,
                    const struct dm_capture_record *record)
{
    double time = dm_record_time(profile, record);
    if (work->frame != record->frame) {
        work->time_squares += work->frame_time * work->frame_time;
        work->frame_time = 0;
        work->frame = record->frame;
    }
    work->frame_time += time;
    work->time += time;
    if (time > work->longest) {
        work->longest = time;
        work->slowest = (struct dm_place){record->frame, profile->position};
        work->slowest_shaders = record->shaders;
    }
    work->records++;
    work->status |= record->status;
    work->elements += record->count;
    work->instances += record->instances;
    const union dm_value *values = dm_record_values(record);
    DM_EACH (span, &profile->plain_columns) {
#pragma GCC unroll 4
        for (size_t i = span->first, end = i + span->count; i < end; i++) {
            work->sums[i].sum += (double)values[i].integer;
            work->sums[i].weight++;
        }
    }
    DM_EACH (other, &profile->other_columns) {
        int i = *other;
        const struct dm_column *column = &profile->columns[i];
        double value = dm_record_value(profile, record, i);
        if (column->combination == DM_COMBINE_QUOTIENT && column->numerator == i) {
            /* One that is not known adds nothing, as its denominator adds nothing. */
            value *= dm_record_value(profile, record, column->denominator);
            value = isnan(value) && dm_record_value(profile, record, column->denominator) == 0 ? 0 : value;
        }
        dm_sum_add(&work->sums[i], column, value, time);
    }
}

void dm_profile_finish(struct dm_profile *profile)
{
    dm_work_set_finish(&profile->work);
    free(profile->total);
    dm_frame_times_finish(&profile->frames);
    dm_draws_finish(&profile->draws);
    dm_gaps_finish(&profile->gaps);
    dm_events_finish(&profile->events);
    dm_stutters_finish(&profile->stutters);
    dm_map_finish(&profile->first_uses, NULL);
    dm_map_finish(&profile->late_compiles, NULL);
    free(profile->phases.all.items);
    free(profile->sensors.all.items);
    free(profile->columns);
    free(profile->plain_columns.items);
    free(profile->other_columns.items);
    if (profile->reader)
        dm_reader_close(profile->reader);
}

static double sum_per_frame(const struct dm_profile *profile, const struct dm_work *work, int column)
{
    /* Records of other counter passes are taken to be like those that were measured. */
    const struct dm_sum *sum = &work->sums[column];
    if (!work->records)
        return 0;
    return sum->weight > 0 ? dm_per_frame(profile, sum->sum * ((double)work->records / sum->weight)) : NAN;
}

double dm_work_value(const struct dm_profile *profile, const struct dm_work *work, int column)
{
    if (column < 0)
        return NAN;
    const struct dm_column *about = &profile->columns[column];
    if (about->combination == DM_COMBINE_SUM)
        return sum_per_frame(profile, work, column);
    if (about->combination == DM_COMBINE_NOT || work->sums[column].weight <= 0)
        return NAN;
    if (about->combination == DM_COMBINE_MEAN)
        return work->sums[column].sum / work->sums[column].weight;
    double denominator = sum_per_frame(profile, work, about->denominator);
    return denominator > 0 ? sum_per_frame(profile, work, about->numerator) / denominator : NAN;
}

/* The second counter stands in on a device without the first. */
static double time_per(const struct dm_profile *profile, const struct dm_work *work, const char *id,
                       const char *other_id)
{
    int column = dm_profile_column(profile, id);
    double count = dm_work_value(profile, work, column < 0 ? dm_profile_column(profile, other_id) : column);
    return count > 0 && work->time > 0 ? dm_per_frame(profile, work->time) / count : NAN;
}

double dm_work_time_per_fragment(const struct dm_profile *profile, const struct dm_work *work)
{
    return time_per(profile, work, "fs.invocations", "samples.passed");
}

double dm_work_time_per_vertex(const struct dm_profile *profile, const struct dm_work *work)
{
    return time_per(profile, work, "vs.invocations", "ia.vertices");
}
